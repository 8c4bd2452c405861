package setwise6

import (
	"reflect"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/setwise/setwise/go/internal/engine"
	"github.com/setwise/setwise/go/internal/wrapper"
)

// A reply is the provider's response to any of the four calls, with pointers to
// the fields that the engine reads or replaces.
type reply struct {
	call     engine.Call
	response any // nil if the provider gave none
	err      error

	state            **tfprotov6.DynamicValue
	diagnostics      *[]*tfprotov6.Diagnostic
	requiresReplace  *[]*tftypes.AttributePath
	private          []byte
	legacy, deferred bool
}

// received copies the response, since the provider may keep it for another call.
func received[Response any](response *Response, err error) reply {
	r := reply{err: err, state: new(*tfprotov6.DynamicValue), requiresReplace: new([]*tftypes.AttributePath)}
	copied := new(Response)
	if response != nil {
		*copied, r.response = *response, copied
	}
	switch c := any(copied).(type) {
	case *tfprotov6.ValidateResourceConfigResponse:
		r.call, r.diagnostics = engine.Validate, &c.Diagnostics
	case *tfprotov6.ReadResourceResponse:
		r.call, r.diagnostics, r.state, r.private = engine.Read, &c.Diagnostics, &c.NewState, c.Private
		r.deferred = c.Deferred != nil
	case *tfprotov6.PlanResourceChangeResponse:
		r.call, r.diagnostics, r.state, r.private = engine.Plan, &c.Diagnostics, &c.PlannedState, c.PlannedPrivate
		r.requiresReplace, r.legacy, r.deferred = &c.RequiresReplace, c.UnsafeToUseLegacyTypeSystem, c.Deferred != nil
	case *tfprotov6.ApplyResourceChangeResponse:
		r.call, r.diagnostics, r.state, r.private = engine.Apply, &c.Diagnostics, &c.NewState, c.Private
		r.legacy = c.UnsafeToUseLegacyTypeSystem
	}
	return r
}

func (r reply) forEngine() engine.Answer {
	return engine.Answer{
		State: value(*r.state), Private: r.private, RequiresReplace: wrapper.PathSteps(*r.requiresReplace),
		Legacy: r.legacy, Deferred: r.deferred, Failed: r.err != nil || r.response == nil || failed(*r.diagnostics),
	}
}

func (r reply) equalsApartFromState(other reply) bool {
	state := *r.state
	*r.state = *other.state
	isEqual := reflect.DeepEqual(r.response, other.response)
	*r.state = state
	return isEqual
}

func (r reply) amend(outcome engine.Outcome) {
	replace(r.state, outcome.State)
	if outcome.ClearsRequiresReplace {
		*r.requiresReplace = nil
	}
	for _, added := range outcome.Diagnostics {
		severity := tfprotov6.DiagnosticSeverityWarning
		if added.Severity == "error" {
			severity = tfprotov6.DiagnosticSeverityError
		}
		*r.diagnostics = append(slices.Clip(*r.diagnostics), &tfprotov6.Diagnostic{Severity: severity, Summary: added.Summary, Detail: added.Detail})
	}
}

// errors returns why the call failed, if it did.
func (r reply) errors() []*tfprotov6.Diagnostic {
	if r.err != nil {
		return []*tfprotov6.Diagnostic{{Severity: tfprotov6.DiagnosticSeverityError, Summary: "The provider failed", Detail: r.err.Error()}}
	}
	return slices.DeleteFunc(slices.Clone(*r.diagnostics), func(d *tfprotov6.Diagnostic) bool { return !isError(d) })
}
