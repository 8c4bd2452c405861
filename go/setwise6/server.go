// Package setwise6 wraps a provider that speaks protocol 6.
package setwise6

import (
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/internal/engine"
	"github.com/setwise/setwise/go/internal/reconcile"
)

// Wrap returns a server that answers as provider does, except at the paths that
// the rules name, where it
//
//   - reconciles Read with the prior state, and Apply with the plan;
//   - makes stable values follow their element in Plan;
//   - hands Plan the prior value where the configuration means the same.
//
// It warns of a write that the API lost. It leaves alone deletes, errors,
// deferrals, the plans of replacements, and every other call.
//
// A rule that names no resource type is an error when Terraform loads the
// schema. Any other faulty rule is an error when a named type is validated.
func Wrap(provider tfprotov6.ProviderServer, rules ...setwise.Rule) tfprotov6.ProviderServer {
	return withOptionalCalls(newServer(provider, rules), provider)
}

// Validate reports a rule that cannot apply to the provider, such as one with a
// misspelt resource type or path. It is for the provider's unit tests.
func Validate(provider tfprotov6.ProviderServer, rules ...setwise.Rule) error {
	return newServer(provider, rules).named.Check(context.Background())
}

type server struct {
	tfprotov6.ProviderServer
	named *reconcile.Provider
}

func newServer(provider tfprotov6.ProviderServer, rules []setwise.Rule) *server {
	s := &server{ProviderServer: provider}
	s.named = reconcile.NewProvider(rules, s.loadSchemas)
	return s
}

func (s *server) GetProviderSchema(ctx context.Context, req *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	resp, err := s.ProviderServer.GetProviderSchema(ctx, req)
	if err != nil || resp == nil || failed(resp.Diagnostics) {
		return resp, err
	}
	if err := s.named.Learn(schemas(resp)); err != nil {
		refused := *resp // the provider may keep its answer for the next call
		refused.Diagnostics = slices.Concat(resp.Diagnostics, setupError(err))
		return &refused, nil
	}
	return resp, nil
}

func (s *server) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	resource, err := s.named.Resource(ctx, req.TypeName)
	if resource != nil {
		err = s.named.Check(ctx)
	}
	if err != nil {
		return &tfprotov6.ValidateResourceConfigResponse{Diagnostics: setupError(err)}, nil
	}
	if resource == nil {
		return s.ProviderServer.ValidateResourceConfig(ctx, req)
	}
	return s.validateCall(ctx, req).make(resource.Validate(value(req.Config)))
}

func (s *server) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	resource, err := s.named.Resource(ctx, req.TypeName)
	if err != nil {
		return &tfprotov6.ReadResourceResponse{NewState: req.CurrentState, Private: req.Private, Diagnostics: setupError(err)}, nil
	}
	if resource == nil {
		return s.ProviderServer.ReadResource(ctx, req)
	}
	exchange := resource.Read(value(req.CurrentState))
	resp, err := s.readCall(ctx, req).make(exchange)
	if err == nil && resp != nil {
		amend(exchange, &resp.NewState, &resp.Diagnostics, engine.Deferred.If(resp.Deferred != nil))
	}
	return resp, err
}

func (s *server) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	resource, err := s.named.Resource(ctx, req.TypeName)
	if err != nil {
		return &tfprotov6.PlanResourceChangeResponse{Diagnostics: setupError(err)}, nil
	}
	if resource == nil {
		return s.ProviderServer.PlanResourceChange(ctx, req)
	}
	exchange := resource.Plan(value(req.PriorState), value(req.Config), value(req.ProposedNewState), req.PriorPrivate)
	resp, err := s.planCall(ctx, req).make(exchange)
	if err == nil && resp != nil {
		amend(exchange, &resp.PlannedState, &resp.Diagnostics, engine.Deferred.If(resp.Deferred != nil)|
			engine.Legacy.If(resp.UnsafeToUseLegacyTypeSystem)|engine.Replaces.If(len(resp.RequiresReplace) > 0))
	}
	return resp, err
}

func (s *server) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	// Plan has reported faulty rules, and nothing here may fail an apply.
	resource, _ := s.named.Resource(ctx, req.TypeName)
	if resource == nil {
		return s.ProviderServer.ApplyResourceChange(ctx, req)
	}
	exchange, sent := resource.Apply(value(req.PriorState), value(req.Config), value(req.PlannedState), req.PlannedPrivate), *req
	replace(&sent.PriorState, exchange.Sent[engine.Prior])
	replace(&sent.Config, exchange.Sent[engine.Config])
	replace(&sent.PlannedState, exchange.Sent[engine.Planned])
	if private := exchange.Sent[engine.Private]; len(private) > 0 {
		sent.PlannedPrivate = private
	}
	resp, err := s.ProviderServer.ApplyResourceChange(ctx, &sent)
	if err == nil && resp != nil {
		amend(exchange, &resp.NewState, &resp.Diagnostics, engine.Legacy.If(resp.UnsafeToUseLegacyTypeSystem))
	}
	return resp, err
}

func (s *server) ImportResourceState(ctx context.Context, req *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	resp, err := s.ProviderServer.ImportResourceState(ctx, req)
	if err != nil || resp == nil || failed(resp.Diagnostics) {
		return resp, err
	}
	for _, imported := range resp.ImportedResources {
		if imported != nil {
			s.noteStub(ctx, imported.TypeName, imported.State)
		}
	}
	return resp, nil
}

func (s *server) MoveResourceState(ctx context.Context, req *tfprotov6.MoveResourceStateRequest) (*tfprotov6.MoveResourceStateResponse, error) {
	resp, err := s.ProviderServer.MoveResourceState(ctx, req)
	if err == nil && resp != nil && !failed(resp.Diagnostics) {
		s.noteStub(ctx, req.TargetTypeName, resp.TargetState)
	}
	return resp, err
}

func (s *server) noteStub(ctx context.Context, resourceType string, state *tfprotov6.DynamicValue) {
	// The Read that follows reports faulty rules.
	if resource, _ := s.named.Resource(ctx, resourceType); resource != nil {
		resource.NoteStub(value(state))
	}
}

func (s *server) loadSchemas(ctx context.Context) (reconcile.Schemas, error) {
	resp, err := s.ProviderServer.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{})
	if err != nil {
		return nil, err
	}
	if resp == nil || failed(resp.Diagnostics) {
		return nil, errors.New("the provider did not return its schema")
	}
	return schemas(resp), nil
}
