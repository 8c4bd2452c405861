// Package setwise6 wraps a provider that speaks protocol 6.
package setwise6

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/internal/engine"
	"github.com/setwise/setwise/go/internal/wrapper"
)

// Wrap returns a server that answers as provider does, except at the paths that
// the rules name. There it reconciles Read with the prior state and Apply with
// the plan, and keeps out of Plan what the rules call no change. It may call
// Read and Plan on its own before an update, so that the update keeps what the
// rules hide. docs/lifecycle.md has each step.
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
	named *wrapper.Provider
	// hasRead tells a first plan from the one that Terraform repeats during an
	// apply, where it configures the provider anew and reads nothing.
	hasRead atomic.Bool
}

func newServer(provider tfprotov6.ProviderServer, rules []setwise.Rule) *server {
	s := &server{ProviderServer: provider}
	s.named = wrapper.NewProvider(rules, s.loadSchemas)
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

func (s *server) ConfigureProvider(ctx context.Context, req *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error) {
	s.hasRead.Store(false)
	return s.ProviderServer.ConfigureProvider(ctx, req)
}

func (s *server) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	lifecycle, err := s.named.Lifecycle(ctx, req.TypeName)
	if lifecycle != nil {
		err = s.named.Check(ctx)
	}
	own := &tfprotov6.ValidateResourceConfigResponse{Diagnostics: setupError(err)}
	if err != nil {
		return own, nil
	} else if !lifecycle.Handles(engine.Validate) {
		return s.ProviderServer.ValidateResourceConfig(ctx, req)
	}
	request := engine.Request{Call: engine.Validate, Config: value(req.Config)}
	return exchange(lifecycle, request, own, senders{engine.Validate: s.validating(ctx, *req)})
}

func (s *server) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	s.hasRead.Store(true)
	lifecycle, err := s.named.Lifecycle(ctx, req.TypeName)
	own := &tfprotov6.ReadResourceResponse{
		NewState: req.CurrentState, Private: req.Private, NewIdentity: req.CurrentIdentity, Diagnostics: setupError(err),
	}
	if err != nil {
		return own, nil
	} else if !lifecycle.Handles(engine.Read) {
		return s.ProviderServer.ReadResource(ctx, req)
	}
	request := engine.Request{Call: engine.Read, Prior: value(req.CurrentState), Private: req.Private}
	return exchange(lifecycle, request, own, senders{engine.Read: s.reading(ctx, *req)})
}

func (s *server) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	lifecycle, err := s.named.Lifecycle(ctx, req.TypeName)
	own := &tfprotov6.PlanResourceChangeResponse{
		PlannedPrivate: req.PriorPrivate, PlannedIdentity: req.PriorIdentity, Diagnostics: setupError(err),
	}
	if err != nil {
		return own, nil
	} else if !lifecycle.Handles(engine.Plan) {
		return s.ProviderServer.PlanResourceChange(ctx, req)
	}
	request := engine.Request{
		Call: engine.Plan, IsFirstPlan: s.hasRead.Load(),
		Prior: value(req.PriorState), Config: value(req.Config), Planned: value(req.ProposedNewState), Private: req.PriorPrivate,
	}
	return exchange(lifecycle, request, own, senders{
		engine.Read: s.reading(ctx, tfprotov6.ReadResourceRequest{TypeName: req.TypeName, ProviderMeta: req.ProviderMeta, CurrentIdentity: req.PriorIdentity}),
		engine.Plan: s.planning(ctx, *req),
	})
}

func (s *server) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	s.hasRead.Store(false)
	lifecycle, _ := s.named.Lifecycle(ctx, req.TypeName) // Plan has reported faulty rules
	if !lifecycle.Handles(engine.Apply) {
		return s.ProviderServer.ApplyResourceChange(ctx, req)
	}
	own := &tfprotov6.ApplyResourceChangeResponse{NewState: req.PriorState, Private: req.PlannedPrivate, NewIdentity: req.PlannedIdentity}
	request := engine.Request{
		Call:  engine.Apply,
		Prior: value(req.PriorState), Config: value(req.Config), Planned: value(req.PlannedState), Private: req.PlannedPrivate,
	}
	return exchange(lifecycle, request, own, senders{
		engine.Read:  s.reading(ctx, tfprotov6.ReadResourceRequest{TypeName: req.TypeName, ProviderMeta: req.ProviderMeta, CurrentIdentity: req.PlannedIdentity}),
		engine.Plan:  s.planning(ctx, tfprotov6.PlanResourceChangeRequest{TypeName: req.TypeName, ProviderMeta: req.ProviderMeta, PriorIdentity: req.PlannedIdentity}),
		engine.Apply: s.applying(ctx, *req),
	})
}

func (s *server) ImportResourceState(ctx context.Context, req *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	resp, err := s.ProviderServer.ImportResourceState(ctx, req)
	if err != nil || resp == nil || failed(resp.Diagnostics) {
		return resp, err
	}
	for _, imported := range resp.ImportedResources {
		if imported != nil {
			s.noteImport(ctx, imported.TypeName, imported.State)
		}
	}
	return resp, nil
}

func (s *server) MoveResourceState(ctx context.Context, req *tfprotov6.MoveResourceStateRequest) (*tfprotov6.MoveResourceStateResponse, error) {
	resp, err := s.ProviderServer.MoveResourceState(ctx, req)
	if err == nil && resp != nil && !failed(resp.Diagnostics) {
		s.noteImport(ctx, req.TargetTypeName, resp.TargetState)
	}
	return resp, err
}

// noteImport leaves any error to the Read that follows, which meets it too.
func (s *server) noteImport(ctx context.Context, resourceType string, state *tfprotov6.DynamicValue) {
	if lifecycle, _ := s.named.Lifecycle(ctx, resourceType); lifecycle.Handles(engine.Read) {
		_ = lifecycle.NoteImport(value(state))
	}
}

func (s *server) loadSchemas(ctx context.Context) (wrapper.Schemas, error) {
	resp, err := s.ProviderServer.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{})
	if err != nil {
		return nil, err
	}
	if resp == nil || failed(resp.Diagnostics) {
		return nil, errors.New("the provider did not return its schema")
	}
	return schemas(resp), nil
}
