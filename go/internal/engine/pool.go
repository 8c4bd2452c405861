package engine

import "sync"

// errStopped is returned when the WebAssembly code traps.
var errStopped = &Error{Kind: "internal", Message: "the engine stopped: it ran out of memory or has a bug"}

// A pool holds instances of the library that were all set up alike.
//
// An instance serves one call at a time, so concurrent calls get one each. The
// garbage collector takes idle instances, and with them all that the library
// allocated, so nothing needs closing.
type pool struct {
	create func() (*instance, error)
	idle   sync.Pool
}

// withInstance turns a trap into an error, and abandons the instance that hit it.
func (p *pool) withInstance(use func(*instance) error) (err error) {
	defer func() {
		if recover() != nil {
			err = errStopped
		}
	}()
	in, _ := p.idle.Get().(*instance)
	if in == nil {
		if in, err = p.create(); err != nil {
			return err
		}
	}
	err = use(in)
	p.idle.Put(in)
	return err
}

// try reports whether an instance can be set up.
func (p *pool) try() error {
	return p.withInstance(func(*instance) error { return nil })
}
