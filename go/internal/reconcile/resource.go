package reconcile

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/setwise/setwise/go/internal/engine"
)

// A Resource is one resource type with its rules.
type Resource struct {
	name      string
	lifecycle *engine.Lifecycle

	mu    sync.Mutex
	stubs map[string]int // by mark: imported or moved, and not read yet
}

// A Warning becomes a diagnostic.
type Warning struct {
	Summary string
	Detail  string
}

// An Exchange is one call on its way through the provider.
type Exchange struct {
	// Sent holds what replaces the request's fields.
	Sent engine.Replacements

	resource *Resource
	after    engine.Step
	split    engine.Step
	fields   engine.Fields
	flags    engine.Flags
	warnings []Warning
}

// Read begins a ReadResource.
func (r *Resource) Read(prior engine.Input) *Exchange {
	flags := engine.PriorIsStub.If(r.takeStub(prior))
	e := r.begin(engine.BeforeRead, engine.AfterRead, engine.Fields{engine.Prior: prior}, flags)
	e.split = engine.SplitRead
	return e
}

// Plan begins a PlanResourceChange.
func (r *Resource) Plan(prior, config, proposed engine.Input, private []byte) *Exchange {
	e := r.begin(engine.BeforePlan, engine.AfterPlan, engine.Fields{prior, config, proposed, {Data: private}}, 0)
	e.split = engine.SplitPlan
	return e
}

// Apply begins an ApplyResourceChange.
func (r *Resource) Apply(prior, config, planned engine.Input, private []byte) *Exchange {
	return r.begin(engine.BeforeApply, engine.AfterApply, engine.Fields{prior, config, planned, {Data: private}}, 0)
}

func (r *Resource) begin(before, after engine.Step, fields engine.Fields, flags engine.Flags) *Exchange {
	e := &Exchange{resource: r, after: after, fields: fields, flags: flags}
	e.Sent = e.run(before)
	return e
}

// Answer returns what replaces the provider's state, if anything does, and the
// warnings of the whole exchange.
func (e *Exchange) Answer(state engine.Input, flags engine.Flags) ([]byte, []Warning) {
	e.fields[engine.State], e.flags = state, e.flags|flags
	replacements := e.run(e.after)
	return replacements[engine.State], slices.Compact(e.warnings)
}

func (e *Exchange) run(step engine.Step) engine.Replacements {
	var report struct{ Warnings []Warning }
	replacements, text, err := e.resource.lifecycle.Run(step, e.fields, e.flags)
	if err == nil {
		err = json.Unmarshal(text, &report)
	}
	if err != nil {
		detail := fmt.Sprintf("setwise could not process this %s (%v), and left it to the provider.", e.resource.name, err)
		e.warnings = append(e.warnings, Warning{"Nested blocks were not reconciled", detail})
		return engine.Replacements{}
	}
	e.warnings = append(e.warnings, report.Warnings...)
	return replacements
}

// NoteStub notes the state that an import or a move returned. Terraform reads
// it next, from the same process.
func (r *Resource) NoteStub(state engine.Input) {
	if mark := r.mark(state); mark != "" {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.stubs[mark]++
	}
}

// takeStub reports whether prior was noted as a stub, and forgets it.
func (r *Resource) takeStub(prior engine.Input) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.stubs) == 0 {
		return false
	}
	mark := r.mark(prior)
	count := r.stubs[mark]
	if r.stubs[mark]--; count <= 1 {
		delete(r.stubs, mark)
	}
	return count > 0
}

// mark is empty for a state that cannot be read. The Read that follows says so.
func (r *Resource) mark(state engine.Input) string {
	var report struct{ Mark string }
	if _, text, err := r.lifecycle.Run(engine.Mark, engine.Fields{engine.State: state}, 0); err != nil || json.Unmarshal(text, &report) != nil {
		return ""
	}
	return report.Mark
}
