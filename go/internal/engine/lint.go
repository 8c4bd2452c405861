package engine

import "github.com/setwise/setwise/go/internal/wasm"

// Lint returns the JSON of a schema's findings. It is no method, so that the
// linker can leave it out of a provider.
func Lint(s *Schema) (result []byte, err error) {
	err = s.withInstance(func(in *instance) (err error) {
		result, err = in.call(nil, nil, func(_, _, buffer int32) int32 {
			return wasm.Xsetwise_lint(in.module, in.handle, buffer)
		})
		return err
	})
	return result, err
}
