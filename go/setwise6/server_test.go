package setwise6

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	setwise "github.com/setwise/setwise/go"
)

var thing = &tfprotov6.Schema{Block: &tfprotov6.SchemaBlock{
	Attributes: []*tfprotov6.SchemaAttribute{
		{Name: "id", Type: tftypes.String, Computed: true},
		{Name: "password", Type: tftypes.String, Optional: true, WriteOnly: true},
		{Name: "tags", Type: tftypes.Map{ElementType: tftypes.String}, Optional: true},
	},
	BlockTypes: []*tfprotov6.SchemaNestedBlock{{
		TypeName: "rule",
		Nesting:  tfprotov6.SchemaNestedBlockNestingModeList,
		Block: &tfprotov6.SchemaBlock{Attributes: []*tfprotov6.SchemaAttribute{
			{Name: "id", Type: tftypes.String, Optional: true, Computed: true},
			{Name: "name", Type: tftypes.String, Required: true},
			{Name: "note", Type: tftypes.String, Optional: true},
			{Name: "secret", Type: tftypes.String, Optional: true, WriteOnly: true},
		}},
	}},
}}

var rules = []setwise.Rule{
	{Resource: "named_*", Path: "rule", Key: []string{"name"}},
	{Resource: "named_thing", Path: "rule.id", Stable: true},
	{Resource: "named_thing", Zero: "same"},
}

// A fake gives the same answer to Read, Plan, Apply and Import.
type fake struct {
	tfprotov6.ProviderServer
	state       *tfprotov6.DynamicValue
	diagnostics []*tfprotov6.Diagnostic
	deferred    *tfprotov6.Deferred
	replace     []*tftypes.AttributePath
	err         error
	schemaErr   error
}

var (
	private  = []byte("private")
	identity = &tfprotov6.ResourceIdentityData{}
)

func (f *fake) GetProviderSchema(context.Context, *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	return &tfprotov6.GetProviderSchemaResponse{
		ResourceSchemas: map[string]*tfprotov6.Schema{"named_thing": thing, "other_thing": thing},
	}, f.schemaErr
}

func (f *fake) ReadResource(context.Context, *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return &tfprotov6.ReadResourceResponse{
		NewState: f.state, Diagnostics: f.diagnostics, Deferred: f.deferred, Private: private, NewIdentity: identity,
	}, f.err
}

func (f *fake) PlanResourceChange(context.Context, *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return &tfprotov6.PlanResourceChangeResponse{
		PlannedState: f.state, Diagnostics: f.diagnostics, Deferred: f.deferred, RequiresReplace: f.replace,
		PlannedPrivate: private, PlannedIdentity: identity, UnsafeToUseLegacyTypeSystem: true,
	}, f.err
}

func (f *fake) ApplyResourceChange(context.Context, *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return &tfprotov6.ApplyResourceChangeResponse{
		NewState: f.state, Diagnostics: f.diagnostics, Private: private, NewIdentity: identity, UnsafeToUseLegacyTypeSystem: true,
	}, f.err
}

func (f *fake) ImportResourceState(_ context.Context, req *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	return &tfprotov6.ImportResourceStateResponse{
		ImportedResources: []*tfprotov6.ImportedResource{{TypeName: req.TypeName, State: f.state}},
	}, nil
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func js(text string) *tfprotov6.DynamicValue { return &tfprotov6.DynamicValue{JSON: []byte(text)} }

func wire(text string) *tfprotov6.DynamicValue {
	encoded := must(tfprotov6.NewDynamicValue(thing.ValueType(), must(js(text).Unmarshal(thing.ValueType()))))
	return &encoded
}

func expectState(t *testing.T, got *tfprotov6.DynamicValue, want string) {
	t.Helper()
	if value := must(got.Unmarshal(thing.ValueType())); !value.Equal(must(js(want).Unmarshal(thing.ValueType()))) {
		t.Errorf("got %v, want %s", value, want)
	}
}

func read(s tfprotov6.ProviderServer, prior *tfprotov6.DynamicValue) *tfprotov6.ReadResourceResponse {
	return must(s.ReadResource(context.Background(), &tfprotov6.ReadResourceRequest{TypeName: "named_thing", CurrentState: prior}))
}

func plan(s tfprotov6.ProviderServer, prior, config string) *tfprotov6.PlanResourceChangeResponse {
	return must(s.PlanResourceChange(context.Background(), &tfprotov6.PlanResourceChangeRequest{
		TypeName: "named_thing", PriorState: wire(prior), Config: wire(config), ProposedNewState: wire(config),
	}))
}

func apply(s tfprotov6.ProviderServer, planned string) *tfprotov6.ApplyResourceChangeResponse {
	return must(s.ApplyResourceChange(context.Background(), &tfprotov6.ApplyResourceChangeRequest{
		TypeName: "named_thing", PlannedState: wire(planned),
	}))
}

const (
	withNull  = `{"id": "x", "rule": [{"id": "1", "name": "a"}]}`
	withEmpty = `{"id": "x", "rule": [{"id": "1", "name": "a", "note": ""}]}`
)

func TestReadKeepsPriorSpellingAndNothingElseChanges(t *testing.T) {
	for _, encode := range []func(string) *tfprotov6.DynamicValue{wire, js} {
		resp := read(Wrap(&fake{state: encode(withEmpty)}, rules...), encode(withNull))
		expectState(t, &tfprotov6.DynamicValue{MsgPack: resp.NewState.MsgPack}, withNull)
		if want := (&tfprotov6.ReadResourceResponse{NewState: resp.NewState, Private: private, NewIdentity: identity}); !reflect.DeepEqual(resp, want) {
			t.Errorf("got %+v, want %+v", resp, want)
		}
	}
}

func TestPlanMovesStableValuesButNotConfiguredOrWriteOnlyOnes(t *testing.T) {
	provider := &fake{state: wire(`{"id": "x", "rule": [{"id": "1", "name": "b"}, {"id": "mine", "name": "a"}]}`)}
	resp := plan(Wrap(provider, rules...),
		`{"id": "x", "rule": [{"id": "1", "name": "a"}, {"id": "2", "name": "b"}]}`,
		`{"password": "SECRET", "rule": [{"name": "b", "secret": "SECRET"}, {"id": "mine", "name": "a"}]}`)
	expectState(t, resp.PlannedState, `{"id": "x", "rule": [{"id": "2", "name": "b"}, {"id": "mine", "name": "a"}]}`)
	if !resp.UnsafeToUseLegacyTypeSystem || string(resp.PlannedPrivate) != "private" || resp.Diagnostics != nil {
		t.Errorf("got %+v", resp)
	}
}

func TestAnEmptyPlanStaysEmptyWhenElementsLookAlike(t *testing.T) {
	const prior = `{"id": "x", "rule": [{"id": "3", "name": "a"}, {"id": "1", "name": "a"}, {"id": "2", "name": "a"}]}`
	unordered := setwise.Rule{Resource: "named_thing", Path: "rule", Unordered: true}
	for _, rules := range [][]setwise.Rule{rules, {rules[1]}, {rules[1], unordered}} {
		resp := plan(Wrap(&fake{state: wire(prior)}, rules...), prior, `{"rule": [{"name": "a"}, {"name": "a"}, {"name": "a"}]}`)
		expectState(t, resp.PlannedState, prior)
	}
}

func TestApplyKeepsPlannedSpelling(t *testing.T) {
	resp := apply(Wrap(&fake{state: wire(withEmpty)}, rules...), withNull)
	expectState(t, resp.NewState, withNull)
	if resp.Diagnostics != nil {
		t.Errorf("got %+v", resp.Diagnostics[0])
	}
}

func TestApplyWarnsWithSchemaNamesAlone(t *testing.T) {
	const applied = `{"tags": {"SECRET-key": "SECRET-2"}, "rule": [{"name": "SECRET-name", "note": "SECRET-4"}]}`
	resp := apply(Wrap(&fake{state: wire(applied)}, rules...),
		`{"tags": {"SECRET-key": "SECRET-1"}, "rule": [{"name": "SECRET-name", "note": "SECRET-3"}]}`)
	expectState(t, resp.NewState, applied)
	if len(resp.Diagnostics) != 1 {
		t.Fatalf("got %d diagnostics", len(resp.Diagnostics))
	}
	warning := resp.Diagnostics[0]
	if failed(resp.Diagnostics) || !strings.Contains(warning.Detail, ": rule.note, tags.") || strings.Contains(warning.Summary+warning.Detail, "SECRET") {
		t.Errorf("got %+v", warning)
	}
}

func TestAnswersThatAreLeftAlone(t *testing.T) {
	const all = "read plan apply"
	// Each of Read, Plan and Apply would alter this answer.
	answer := wire(`{"id": "x", "rule": [{"id": "9", "name": "a", "note": ""}]}`)
	cases := []struct {
		name, calls     string
		provider        fake
		typeName, prior string
	}{
		{"another type", all, fake{state: answer}, "other_thing", withNull},
		{"a type that the provider lacks", all, fake{state: answer}, "named_nothing", withNull},
		{"an error diagnostic", all, fake{state: answer, diagnostics: setupError(errors.New("no"))}, "named_thing", withNull},
		{"a failed call", all, fake{state: answer, err: errors.New("no")}, "named_thing", withNull},
		{"a deferral", "read plan", fake{state: answer, deferred: &tfprotov6.Deferred{}}, "named_thing", withNull},
		{"a replacement", "plan", fake{state: answer, replace: []*tftypes.AttributePath{nil}}, "named_thing", withNull},
		{"a deleted resource", all, fake{state: wire(`null`)}, "named_thing", withNull},
		{"no state", all, fake{}, "named_thing", withNull},
		{"nothing before", all, fake{state: answer}, "named_thing", `null`},
	}
	for _, c := range cases {
		prior := wire(c.prior)
		call := func(s tfprotov6.ProviderServer, name string) (any, error) {
			switch name {
			case "read":
				return s.ReadResource(t.Context(), &tfprotov6.ReadResourceRequest{TypeName: c.typeName, CurrentState: prior})
			case "plan":
				return s.PlanResourceChange(t.Context(), &tfprotov6.PlanResourceChangeRequest{
					TypeName: c.typeName, PriorState: prior, Config: wire(`{"rule": [{"name": "a"}]}`), ProposedNewState: prior,
				})
			}
			return s.ApplyResourceChange(t.Context(), &tfprotov6.ApplyResourceChangeRequest{TypeName: c.typeName, PlannedState: prior})
		}
		for name := range strings.FieldsSeq(c.calls) {
			want, wantErr := call(&c.provider, name)
			if got, err := call(Wrap(&c.provider, rules...), name); !reflect.DeepEqual(got, want) || err != wantErr {
				t.Errorf("%s, in %s: got %+v, want %+v", c.name, name, got, want)
			}
		}
	}
}

func TestOnlyTheFirstReadAfterAnImportIsLeftAlone(t *testing.T) {
	const stub, remote = `{"id": "new", "rule": []}`, `{"id": "new", "tags": {}, "rule": []}`
	provider := &fake{state: js(stub)}
	s := Wrap(provider, rules...)
	must(s.ImportResourceState(t.Context(), &tfprotov6.ImportResourceStateRequest{TypeName: "named_thing"}))

	provider.state = wire(withEmpty)
	expectState(t, read(s, wire(withNull)).NewState, withNull) // another resource, meanwhile
	provider.state = wire(remote)
	expectState(t, read(s, wire(stub)).NewState, remote)
	expectState(t, read(s, wire(stub)).NewState, stub)
}

func TestAnAnswerThatDoesNotFitIsKeptWithAWarning(t *testing.T) {
	provider := &fake{state: js(`{"tags": {"SECRET": []}}`)}
	resp := apply(Wrap(provider, rules...), withNull)
	if resp.NewState != provider.state || len(resp.Diagnostics) != 1 || failed(resp.Diagnostics) || strings.Contains(resp.Diagnostics[0].Detail, "SECRET") {
		t.Errorf("got %+v", resp)
	}
}

func expectError(t *testing.T, diagnostics []*tfprotov6.Diagnostic, text string) {
	t.Helper()
	if !failed(diagnostics) || !strings.Contains(diagnostics[0].Detail, text) {
		t.Errorf("want an error with %q, got %+v", text, diagnostics)
	}
}

func TestARuleThatNamesNoTypeFailsTheSchema(t *testing.T) {
	schemaWith := func(rules ...setwise.Rule) []*tfprotov6.Diagnostic {
		return must(Wrap(&fake{}, rules...).GetProviderSchema(t.Context(), nil)).Diagnostics
	}
	expectError(t, schemaWith(setwise.Rule{Resource: "named_thin", Zero: "same"}), `"named_thin"`)
	expectError(t, schemaWith(setwise.Rule{Path: "rule", Unordered: true}), "no Resource")
	if got := schemaWith(rules...); got != nil {
		t.Errorf("good rules: got %+v", got[0])
	}
}

func TestAFaultyRuleFailsReadAndPlanButNeverApply(t *testing.T) {
	provider := &fake{state: wire(withEmpty)}
	s := Wrap(provider, setwise.Rule{Resource: "named_thing", Path: "rule.nite", Local: true})
	expectError(t, read(s, wire(withNull)).Diagnostics, "note")
	expectError(t, plan(s, withNull, withNull).Diagnostics, "note")
	if resp := apply(s, withNull); resp.NewState != provider.state || resp.Diagnostics != nil {
		t.Errorf("apply: got %+v", resp)
	}
}

func TestTheSchemaIsAskedForAgainAfterAFailure(t *testing.T) {
	provider := &fake{state: wire(withEmpty), schemaErr: context.Canceled}
	s := Wrap(provider, rules...)
	expectError(t, read(s, wire(withNull)).Diagnostics, "canceled")
	provider.schemaErr = nil
	expectState(t, read(s, wire(withNull)).NewState, withNull)
}
