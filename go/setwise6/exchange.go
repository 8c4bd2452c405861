package setwise6

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/setwise/setwise/go/internal/engine"
	"github.com/setwise/setwise/go/internal/wrapper"
)

// senders make the calls that one of Terraform's requests can lead to.
type senders map[engine.Call]func(engine.Outgoing) reply

// exchange sends the provider what the engine asks for, until the engine says
// how to answer. own is the answer to start from if none of the provider's fits.
func exchange[Response any](lifecycle *engine.Lifecycle, request engine.Request, own *Response, send senders) (*Response, error) {
	defer wrapper.DelayCollection(lifecycle, request)()
	var replies []reply
	outcome, err := lifecycle.Exchange(request, func(outgoing engine.Outgoing) engine.Answer {
		next := send[outgoing.Call](outgoing)
		answer := next.forEngine()
		answer.SameAsLast = len(replies) > 0 && next.equalsApartFromState(replies[len(replies)-1])
		replies = append(replies, next)
		return answer
	})
	if err != nil {
		outcome = withoutEngine(err, request.Call, &replies, send)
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

// Each sender starts from a copy of req, and replaces what the engine supplies.

func (s *server) validating(ctx context.Context, req tfprotov6.ValidateResourceConfigRequest) func(engine.Outgoing) reply {
	return func(outgoing engine.Outgoing) reply {
		sent := req
		replace(&sent.Config, outgoing.Config)
		return received(s.ProviderServer.ValidateResourceConfig(ctx, &sent))
	}
}

func (s *server) reading(ctx context.Context, req tfprotov6.ReadResourceRequest) func(engine.Outgoing) reply {
	return func(outgoing engine.Outgoing) reply {
		sent := req
		replace(&sent.CurrentState, outgoing.Prior)
		replacePrivate(&sent.Private, outgoing.Private)
		return received(s.ProviderServer.ReadResource(ctx, &sent))
	}
}

func (s *server) planning(ctx context.Context, req tfprotov6.PlanResourceChangeRequest) func(engine.Outgoing) reply {
	return func(outgoing engine.Outgoing) reply {
		sent := req
		replace(&sent.PriorState, outgoing.Prior)
		replace(&sent.Config, outgoing.Config)
		replace(&sent.ProposedNewState, outgoing.Planned)
		replacePrivate(&sent.PriorPrivate, outgoing.Private)
		return received(s.ProviderServer.PlanResourceChange(ctx, &sent))
	}
}

func (s *server) applying(ctx context.Context, req tfprotov6.ApplyResourceChangeRequest) func(engine.Outgoing) reply {
	return func(outgoing engine.Outgoing) reply {
		sent := req
		replace(&sent.PriorState, outgoing.Prior)
		replace(&sent.Config, outgoing.Config)
		replace(&sent.PlannedState, outgoing.Planned)
		replacePrivate(&sent.PlannedPrivate, outgoing.Private)
		return received(s.ProviderServer.ApplyResourceChange(ctx, &sent))
	}
}

// withoutEngine ends an exchange in which the engine ran out of memory or met a
// bug. The provider's own answer stands. But no write is begun without the
// rules, since it could delete what they hide.
func withoutEngine(cause error, call engine.Call, replies *[]reply, send senders) engine.Outcome {
	isWrite := func(r reply) bool { return r.call == engine.Apply }
	answer := slices.IndexFunc(*replies, isWrite)
	if call != engine.Apply {
		answer, *replies = len(*replies), append(*replies, send[call](engine.Outgoing{}))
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
