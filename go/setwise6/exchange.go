package setwise6

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/setwise/setwise/go/internal/engine"
)

// requests holds Terraform's request, and what the other calls that it can lead
// to take from it. The engine supplies their values.
type requests struct {
	validate tfprotov6.ValidateResourceConfigRequest
	read     tfprotov6.ReadResourceRequest
	plan     tfprotov6.PlanResourceChangeRequest
	apply    tfprotov6.ApplyResourceChangeRequest
}

// exchange sends the provider what the engine asks for, until the engine says
// how to answer. own is the answer to start from if none of the provider's fits.
func exchange[Response any](ctx context.Context, provider tfprotov6.ProviderServer, lifecycle *engine.Lifecycle, request engine.Request, base requests, own *Response) (*Response, error) {
	var replies []reply
	outcome, err := lifecycle.Exchange(request, func(outgoing engine.Outgoing) engine.Answer {
		next := base.send(ctx, provider, outgoing)
		answer := next.forEngine()
		answer.SameAsLast = len(replies) > 0 && next.equalsApartFromState(replies[len(replies)-1])
		replies = append(replies, next)
		return answer
	})
	if err != nil {
		outcome = withoutEngine(err, request.Call, &replies, func() reply {
			return base.send(ctx, provider, engine.Outgoing{Call: request.Call})
		})
	}
	chosen := received(own, nil)
	if outcome.Answer >= 0 {
		chosen = replies[outcome.Answer]
	}
	if chosen.response == nil || chosen.err != nil {
		response, _ := chosen.response.(*Response)
		return response, chosen.err
	}
	chosen.amend(outcome)
	if outcome.Answer < 0 && failed(*chosen.diagnostics) && len(replies) > 0 {
		*chosen.diagnostics = append(*chosen.diagnostics, replies[len(replies)-1].errors()...)
	}
	return chosen.response.(*Response), nil
}

func (r requests) send(ctx context.Context, provider tfprotov6.ProviderServer, outgoing engine.Outgoing) reply {
	switch outgoing.Call {
	case engine.Validate:
		replace(&r.validate.Config, outgoing.Config)
		return received(provider.ValidateResourceConfig(ctx, &r.validate))
	case engine.Read:
		replace(&r.read.CurrentState, outgoing.Prior)
		replacePrivate(&r.read.Private, outgoing.Private)
		return received(provider.ReadResource(ctx, &r.read))
	case engine.Plan:
		replace(&r.plan.PriorState, outgoing.Prior)
		replace(&r.plan.Config, outgoing.Config)
		replace(&r.plan.ProposedNewState, outgoing.Planned)
		replacePrivate(&r.plan.PriorPrivate, outgoing.Private)
		return received(provider.PlanResourceChange(ctx, &r.plan))
	}
	replace(&r.apply.PriorState, outgoing.Prior)
	replace(&r.apply.Config, outgoing.Config)
	replace(&r.apply.PlannedState, outgoing.Planned)
	replacePrivate(&r.apply.PlannedPrivate, outgoing.Private)
	return received(provider.ApplyResourceChange(ctx, &r.apply))
}

// withoutEngine ends an exchange in which the engine ran out of memory or met a
// bug. The provider's own answer stands. But no write is begun without the
// rules, since it could delete what they hide.
func withoutEngine(cause error, call engine.Call, replies *[]reply, sendUnchanged func() reply) engine.Outcome {
	isWrite := func(r reply) bool { return r.call == engine.Apply }
	answer := slices.IndexFunc(*replies, isWrite)
	if call != engine.Apply {
		answer, *replies = len(*replies), append(*replies, sendUnchanged())
	}
	diagnostic := engine.Diagnostic{
		Severity: "warning", Summary: "Nested blocks were not reconciled",
		Detail: fmt.Sprintf("setwise could not process this resource (%v), and left it to the provider.", cause),
	}
	if answer < 0 {
		diagnostic.Severity = "error"
		diagnostic.Detail = fmt.Sprintf("setwise could not process this resource (%v), and nothing was changed.", cause)
	}
	return engine.Outcome{Answer: answer, Diagnostics: []engine.Diagnostic{diagnostic}}
}
