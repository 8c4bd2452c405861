package engine

import (
	"bytes"

	"github.com/setwise/setwise/go/internal/wasm"
)

// A RulesOperation is a SETWISE_RULES_ constant.
type RulesOperation int32

const (
	RulesFromTOML RulesOperation = iota + 1
	RulesFromJSON
	NamedTypes
	CheckNames
	CheckRules
)

// handleless serves the calls that need no schema.
var handleless = pool{create: func() (*instance, error) { return &instance{module: wasm.New()}, nil }}

// OnRules returns the result of an operation on rules.
func OnRules(operation RulesOperation, arguments ...[]byte) (result []byte, err error) {
	inputs := make([]Input, len(arguments))
	for i, argument := range arguments {
		inputs[i].Data = argument
	}
	err = handleless.withInstance(func(in *instance) (err error) {
		result, err = in.call(inputs, nil, func(table, _, buffer int32) int32 {
			return wasm.Xsetwise_rules(in.module, int32(operation), table, int32(len(inputs)), buffer)
		})
		return err
	})
	return result, err
}

// Version returns the library's version.
func Version() string {
	in := instance{module: wasm.New()}
	text, _, _ := bytes.Cut(in.from(wasm.Xsetwise_version(in.module)), []byte{0})
	return string(text)
}
