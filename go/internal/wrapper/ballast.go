package wrapper

import (
	"runtime"
	"sync"
	"weak"

	"github.com/setwise/setwise/go/internal/engine"
)

const (
	largeRequest = 16 << 10
	ballastSize  = 64 << 20
)

var (
	ballastMu sync.Mutex
	ballast   weak.Pointer[[ballastSize]byte]
)

// DelayCollection makes garbage collections rarer until done is called, if the
// request is large and its type has an "independent" set.
//
// The framework makes garbage in proportion to the square of a set's size, and
// Go collects whenever a provider's small heap has doubled. So all such
// exchanges keep one block of memory alive, which counts as heap but is never
// touched. No setting of the process changes.
func DelayCollection(lifecycle *engine.Lifecycle, request engine.Request) (done func()) {
	if !lifecycle.Handles(engine.Validate) || len(request.Prior.Data)+len(request.Config.Data) < largeRequest {
		return func() {}
	}
	ballastMu.Lock()
	defer ballastMu.Unlock()
	block := ballast.Value()
	if block == nil {
		block = new([ballastSize]byte)
		ballast = weak.Make(block)
	}
	return func() { runtime.KeepAlive(block) }
}
