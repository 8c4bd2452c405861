package setwise6

import (
	"context"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	setwise "github.com/setwise/setwise/go"
)

// A recorder is a fake that also validates and moves, and notes what it is asked.
type recorder struct {
	fake
	schemaCalls int
	planRequest *tfprotov6.PlanResourceChangeRequest
}

func (r *recorder) GetProviderSchema(ctx context.Context, req *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	r.schemaCalls++
	return r.fake.GetProviderSchema(ctx, req)
}

func (r *recorder) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	r.planRequest = req
	return r.fake.PlanResourceChange(ctx, req)
}

func (r *recorder) ValidateResourceConfig(context.Context, *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return &tfprotov6.ValidateResourceConfigResponse{}, nil
}

func (r *recorder) MoveResourceState(context.Context, *tfprotov6.MoveResourceStateRequest) (*tfprotov6.MoveResourceStateResponse, error) {
	return &tfprotov6.MoveResourceStateResponse{TargetState: r.state}, nil
}

func validateConfig(s tfprotov6.ProviderServer, resourceType string) []*tfprotov6.Diagnostic {
	return must(s.ValidateResourceConfig(context.Background(), &tfprotov6.ValidateResourceConfigRequest{TypeName: resourceType})).Diagnostics
}

func TestAFaultyRuleIsFoundByValidateAndByValidation(t *testing.T) {
	for want, rule := range map[string]setwise.Rule{
		"did you mean `note`": {Resource: "named_thing", Path: "rule.nite", Local: true},
		"did you mean `tags`": {Resource: "named_*", Path: "tagz", Local: true},
		"rule[0].stable":      {Resource: "named_thing", Path: "tags", Stable: true},
	} {
		if err := Validate(&fake{}, rule); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		s := Wrap(&recorder{}, rule)
		expectError(t, validateConfig(s, "named_thing"), want)
		if got := validateConfig(s, "other_thing"); got != nil {
			t.Errorf("a type without rules: got %+v", got[0])
		}
	}
	if err := Validate(&fake{}, setwise.Rule{Resource: "named_thin", Zero: "same"}); err == nil {
		t.Error("a misspelt type was accepted")
	}
	if err := Validate(&fake{}, rules...); err != nil {
		t.Errorf("good rules: got %v", err)
	}
}

func TestTheSchemaIsFetchedOnce(t *testing.T) {
	for _, terraformAsks := range []bool{true, false} {
		provider := &recorder{fake: fake{state: wire(withNull)}}
		s := Wrap(provider, rules...)
		if terraformAsks {
			must(s.GetProviderSchema(t.Context(), nil))
		}
		validateConfig(s, "named_thing")
		read(s, wire(withNull))
		plan(s, withNull, withNull)
		if provider.schemaCalls != 1 {
			t.Errorf("got %d calls", provider.schemaCalls)
		}
	}
}

func TestAMovesStubKeepsNoNull(t *testing.T) {
	const stub, remote = `{"id": "x", "rule": []}`, `{"id": "x", "tags": {}, "rule": []}`
	provider := &recorder{fake: fake{state: js(stub)}}
	s := Wrap(provider, setwise.Rule{Resource: "named_thing", Zero: "same"})
	must(s.MoveResourceState(t.Context(), &tfprotov6.MoveResourceStateRequest{TargetTypeName: "named_thing"}))
	provider.state = wire(remote)
	expectState(t, read(s, wire(stub)).NewState, remote)
	expectState(t, read(s, wire(stub)).NewState, stub)
}

func TestPlanIsHandedTheIgnoredValueInARequestOfItsOwn(t *testing.T) {
	const prior = `{"rule": [{"name": "a", "note": "outside"}]}`
	config := wire(`{"rule": [{"name": "a", "note": "mine"}]}`)
	provider := &recorder{fake: fake{state: wire(prior)}}
	s := Wrap(provider, rules[0], setwise.Rule{Resource: "named_thing", Path: "rule.note"}.With(setwise.IgnoreChanges()))
	request := &tfprotov6.PlanResourceChangeRequest{TypeName: "named_thing", PriorState: wire(prior), Config: config, ProposedNewState: config}
	must(s.PlanResourceChange(t.Context(), request))
	expectState(t, provider.planRequest.Config, prior)
	expectState(t, provider.planRequest.ProposedNewState, prior)
	if request.Config != config || request.ProposedNewState != config {
		t.Error("the caller's request was changed")
	}
}

func TestAWithheldValueIsAWarning(t *testing.T) {
	provider := &fake{state: wire(`{"rule": [{"name": "a"}]}`)}
	s := Wrap(provider, setwise.Rule{Resource: "named_thing", Path: "rule.note", Local: true})
	resp := read(s, wire(`{"rule": [{"name": "a", "note": "SECRET-1"}, {"name": "a", "note": "SECRET-2"}]}`))
	expectState(t, resp.NewState, `{"rule": [{"name": "a"}]}`)
	if len(resp.Diagnostics) != 1 || failed(resp.Diagnostics) {
		t.Fatalf("got %+v", resp.Diagnostics)
	}
	if detail := resp.Diagnostics[0].Detail; !strings.Contains(detail, "a `key`") || strings.Contains(detail, "SECRET") {
		t.Errorf("got %s", detail)
	}
}
