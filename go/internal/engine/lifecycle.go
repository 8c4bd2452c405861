package engine

import (
	"sync"

	"github.com/setwise/setwise/go/internal/wasm"
)

// A Call is a SETWISE_CALL_ constant.
type Call int32

const (
	Validate Call = iota + 1
	Read
	Plan
	Apply
)

// A Lifecycle is one resource type of a provider, with its rules.
//
// All its exchanges share one instance of the library, because that remembers
// which states were just imported. They take turns in it, and none holds it
// while the provider works.
type Lifecycle struct {
	compile func() (*instance, error)
	handles [Apply + 1]bool

	mu      sync.Mutex
	current *instance // nil after a trap
}

// CompileLifecycle checks a schema and its rules, both JSON. It keeps the slices.
func CompileLifecycle(block, rules []byte, resourceType string) (*Lifecycle, error) {
	l := &Lifecycle{compile: func() (*instance, error) {
		return compiled(wasm.Xsetwise_lifecycle_compile, block, rules, []byte(resourceType))
	}}
	err := l.withInstance(func(in *instance) error {
		for call := Validate; call <= Apply; call++ {
			l.handles[call] = wasm.Xsetwise_lifecycle_handles(in.module, in.handle, int32(call)) != 0
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return l, nil
}

// Handles reports whether the rules can change such a call, without entering
// the library. A nil Lifecycle handles none.
func (l *Lifecycle) Handles(call Call) bool { return l != nil && l.handles[call] }

// NoteImport takes the state that an import or a move returned.
func (l *Lifecycle) NoteImport(state Input) error {
	return l.withInstance(func(in *instance) error {
		_, err := in.call([]Input{state}, nil, func(table, _, buffer int32) int32 {
			return wasm.Xsetwise_lifecycle_note_import(in.module, in.handle, table, buffer)
		})
		return err
	})
}

// withInstance turns a trap into an error, and abandons the instance that hit it.
func (l *Lifecycle) withInstance(use func(*instance) error) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer func() {
		if recover() != nil {
			l.current, err = nil, errStopped
		}
	}()
	if l.current == nil {
		if l.current, err = l.compile(); err != nil {
			return err
		}
	}
	return use(l.current)
}
