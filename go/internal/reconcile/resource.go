package reconcile

import (
	"bytes"
	"slices"
	"sync"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/internal/schemajson"
)

// A Resource is one resource type with its rules.
type Resource struct {
	name   string
	block  schemajson.Block
	schema *setwise.Schema

	mu    sync.Mutex
	stubs []setwise.Value // imported, and not read yet
}

// An Outcome amends a provider's answer. Its zero value leaves the answer alone.
type Outcome struct {
	// State, if not nil, replaces the provider's value. It is MessagePack.
	State   []byte
	Warning *Warning
}

// Imported notes the stub that an import returned. Terraform reads it next,
// from the same process.
func (r *Resource) Imported(stub setwise.Value) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stubs = append(r.stubs, stub)
}

// TakeStub reports whether prior came straight from an import, and forgets it.
func (r *Resource) TakeStub(prior setwise.Value) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	// Terraform encodes the stub anew, so the bytes may differ.
	i := slices.IndexFunc(r.stubs, func(stub setwise.Value) bool {
		violations, err := r.schema.Check(stub, prior)
		return err == nil && len(violations) == 0
	})
	if i >= 0 {
		r.stubs = slices.Delete(r.stubs, i, i+1)
	}
	return i >= 0
}

// Read reconciles what the provider read with the prior state.
func (r *Resource) Read(prior, remote setwise.Value) Outcome {
	if anyNull(prior, remote) {
		return Outcome{}
	}
	return r.outcome(r.schema.Refresh(prior, remote))
}

// Plan makes stable values follow their element in an update.
func (r *Resource) Plan(prior, config, planned setwise.Value) Outcome {
	if anyNull(prior, config, planned) {
		return Outcome{}
	}
	return r.outcome(r.schema.CarryStable(prior, config, planned))
}

// Apply reconciles the provider's result with the plan, and warns of what
// still differs.
func (r *Resource) Apply(planned, applied setwise.Value) Outcome {
	if anyNull(planned, applied) {
		return Outcome{}
	}
	outcome := r.outcome(r.schema.Refresh(planned, applied))
	if outcome.State == nil {
		return outcome
	}
	violations, err := r.schema.Check(planned, setwise.Value{MsgPack: outcome.State})
	if err != nil {
		return Outcome{Warning: r.notReconciled(err)}
	}
	if len(violations) > 0 {
		outcome.Warning = r.inconsistent(violations)
	}
	return outcome
}

func (r *Resource) outcome(state setwise.Value, err error) Outcome {
	if err != nil {
		return Outcome{Warning: r.notReconciled(err)}
	}
	return Outcome{State: state.MsgPack}
}

var msgPackNull = []byte{0xc0}

func anyNull(values ...setwise.Value) bool {
	return slices.ContainsFunc(values, func(v setwise.Value) bool {
		if len(v.MsgPack) > 0 {
			return bytes.Equal(v.MsgPack, msgPackNull)
		}
		text := bytes.TrimSpace(v.JSON)
		return len(text) == 0 || string(text) == "null"
	})
}
