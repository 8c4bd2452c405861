package setwise6

import (
	"context"
	"reflect"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/setwise/setwise/go/internal/engine"
	"github.com/setwise/setwise/go/internal/reconcile"
)

// A call is one request to the provider, whose answer is an R.
type call[R any] struct {
	// send makes it with these fields replaced.
	send func(engine.Replacements) (*R, error)
	// parts finds an answer's state and diagnostics.
	parts func(*R) (**tfprotov6.DynamicValue, []*tfprotov6.Diagnostic)
}

func (s *server) validateCall(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) call[tfprotov6.ValidateResourceConfigResponse] {
	return call[tfprotov6.ValidateResourceConfigResponse]{
		send: func(fields engine.Replacements) (*tfprotov6.ValidateResourceConfigResponse, error) {
			sent := *req
			replace(&sent.Config, fields[engine.Config])
			return s.ProviderServer.ValidateResourceConfig(ctx, &sent)
		},
		parts: func(resp *tfprotov6.ValidateResourceConfigResponse) (**tfprotov6.DynamicValue, []*tfprotov6.Diagnostic) {
			return new(*tfprotov6.DynamicValue), resp.Diagnostics
		},
	}
}

func (s *server) readCall(ctx context.Context, req *tfprotov6.ReadResourceRequest) call[tfprotov6.ReadResourceResponse] {
	return call[tfprotov6.ReadResourceResponse]{
		send: func(fields engine.Replacements) (*tfprotov6.ReadResourceResponse, error) {
			sent := *req
			replace(&sent.CurrentState, fields[engine.Prior])
			return s.ProviderServer.ReadResource(ctx, &sent)
		},
		parts: func(resp *tfprotov6.ReadResourceResponse) (**tfprotov6.DynamicValue, []*tfprotov6.Diagnostic) {
			return &resp.NewState, resp.Diagnostics
		},
	}
}

func (s *server) planCall(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) call[tfprotov6.PlanResourceChangeResponse] {
	return call[tfprotov6.PlanResourceChangeResponse]{
		send: func(fields engine.Replacements) (*tfprotov6.PlanResourceChangeResponse, error) {
			sent := *req
			replace(&sent.PriorState, fields[engine.Prior])
			replace(&sent.Config, fields[engine.Config])
			replace(&sent.ProposedNewState, fields[engine.Planned])
			return s.ProviderServer.PlanResourceChange(ctx, &sent)
		},
		parts: func(resp *tfprotov6.PlanResourceChangeResponse) (**tfprotov6.DynamicValue, []*tfprotov6.Diagnostic) {
			return &resp.PlannedState, resp.Diagnostics
		},
	}
}

// make makes the call in batches if the rules allow and the answers add up, and
// else whole.
func (c call[R]) make(exchange *reconcile.Exchange) (*R, error) {
	if joined := c.inBatches(exchange); joined != nil {
		return joined, nil
	}
	return c.send(exchange.Sent)
}

func (c call[R]) inBatches(exchange *reconcile.Exchange) *R {
	var common *R
	var states [][]byte
	for _, batch := range exchange.Split() {
		answer, err := c.send(batch)
		if err != nil || answer == nil {
			return nil
		}
		rest := *answer
		state, diagnostics := c.parts(&rest)
		var msgPack []byte
		if *state != nil {
			msgPack, *state = (*state).MsgPack, nil
		}
		if failed(diagnostics) || common != nil && !reflect.DeepEqual(*common, rest) {
			return nil
		}
		common, states = &rest, append(states, msgPack)
	}
	if common == nil {
		return nil
	}
	joined, addUp := exchange.Join(states)
	if !addUp {
		return nil
	}
	state, _ := c.parts(common)
	replace(state, states[0])
	replace(state, joined)
	return common
}
