// Package setwise6 wraps a provider that speaks protocol 6.
package setwise6

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/internal/reconcile"
	"github.com/setwise/setwise/go/internal/schemajson"
)

// Wrap returns a server that answers as provider does, except that for the
// resource types that the rules name it
//
//   - reconciles Read with the prior state;
//   - makes stable values follow their element in Plan;
//   - reconciles Apply with the plan, and warns of attributes that still differ.
//
// It leaves alone replacements, deletes, imports and the first Read after one,
// errors, deferrals, private data and every other call.
//
// A rule that names no resource type is an error when Terraform loads the
// schema. Any other faulty rule is an error in Read and Plan of its type.
func Wrap(provider tfprotov6.ProviderServer, rules ...setwise.Rule) tfprotov6.ProviderServer {
	s := &server{ProviderServer: provider}
	s.named = reconcile.NewProvider(rules, s.loadSchemas)
	return withOptionalCalls(s, provider)
}

type server struct {
	tfprotov6.ProviderServer
	named *reconcile.Provider
}

func (s *server) GetProviderSchema(ctx context.Context, req *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	resp, err := s.ProviderServer.GetProviderSchema(ctx, req)
	if err != nil || resp == nil || failed(resp.Diagnostics) {
		return resp, err
	}
	if err := s.named.CheckNames(slices.Collect(maps.Keys(resp.ResourceSchemas))); err != nil {
		refused := *resp // the provider may keep its answer for the next call
		refused.Diagnostics = slices.Concat(resp.Diagnostics, setupError(err))
		return &refused, nil
	}
	return resp, nil
}

func (s *server) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	resource, err := s.named.Resource(ctx, req.TypeName)
	if err != nil {
		return &tfprotov6.ReadResourceResponse{NewState: req.CurrentState, Private: req.Private, Diagnostics: setupError(err)}, nil
	}
	prior := value(req.CurrentState)
	if resource == nil || resource.TakeStub(prior) {
		return s.ProviderServer.ReadResource(ctx, req)
	}
	resp, err := s.ProviderServer.ReadResource(ctx, req)
	if err == nil && resp != nil && !failed(resp.Diagnostics) && resp.Deferred == nil {
		amend(&resp.NewState, &resp.Diagnostics, resource.Read(prior, value(resp.NewState)))
	}
	return resp, err
}

func (s *server) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	resource, err := s.named.Resource(ctx, req.TypeName)
	if err != nil {
		return &tfprotov6.PlanResourceChangeResponse{Diagnostics: setupError(err)}, nil
	}
	resp, err := s.ProviderServer.PlanResourceChange(ctx, req)
	if resource != nil && err == nil && resp != nil && !failed(resp.Diagnostics) && resp.Deferred == nil && len(resp.RequiresReplace) == 0 {
		amend(&resp.PlannedState, &resp.Diagnostics, resource.Plan(value(req.PriorState), value(req.Config), value(resp.PlannedState)))
	}
	return resp, err
}

func (s *server) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	// Plan has reported faulty rules, and nothing here may fail an apply.
	resource, _ := s.named.Resource(ctx, req.TypeName)
	resp, err := s.ProviderServer.ApplyResourceChange(ctx, req)
	if resource != nil && err == nil && resp != nil && !failed(resp.Diagnostics) {
		amend(&resp.NewState, &resp.Diagnostics, resource.Apply(value(req.PlannedState), value(resp.NewState)))
	}
	return resp, err
}

func (s *server) ImportResourceState(ctx context.Context, req *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	resp, err := s.ProviderServer.ImportResourceState(ctx, req)
	if err != nil || resp == nil || failed(resp.Diagnostics) {
		return resp, err
	}
	for _, imported := range resp.ImportedResources {
		if imported == nil {
			continue
		}
		// The Read that follows reports faulty rules.
		if resource, _ := s.named.Resource(ctx, imported.TypeName); resource != nil {
			resource.Imported(value(imported.State))
		}
	}
	return resp, nil
}

func (s *server) loadSchemas(ctx context.Context, wanted func(string) bool) (map[string]schemajson.Block, error) {
	resp, err := s.ProviderServer.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{})
	if err != nil {
		return nil, err
	}
	if resp == nil || failed(resp.Diagnostics) {
		return nil, errors.New("the provider did not return its schema")
	}
	blocks := map[string]schemajson.Block{}
	for name, schema := range resp.ResourceSchemas {
		if wanted(name) {
			blocks[name] = schemajson.FromProtocol6(schema)
		}
	}
	return blocks, nil
}
