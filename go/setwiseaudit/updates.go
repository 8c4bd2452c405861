package setwiseaudit

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	ctyjson "github.com/hashicorp/go-cty/cty/json"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// A schemaFunction is a kind of function that can make the SDK invent an element.
type schemaFunction struct {
	kind, name, fix string
	isOn            func(*schema.Schema) bool
}

var schemaFunctions = []schemaFunction{
	{
		"state-func", "StateFunc", "Take the StateFunc out, and give the attribute a `compare` rule.",
		func(s *schema.Schema) bool { return s.StateFunc != nil },
	},
	{
		"diff-suppress", "DiffSuppressFunc", "Have the function return false when the new value is empty, or take it out and give the attribute a `compare` rule.",
		func(s *schema.Schema) bool { return s.DiffSuppressFunc != nil },
	},
}

// checkUpdates has the SDK update a set from one element to another, with one
// function at a time, and counts the elements that Update reads.
func checkUpdates(root block, set place) (findings []Finding) {
	elements := set.field().block
	for _, function := range schemaFunctions {
		var names []string
		var example []any
		for _, leaf := range elements.leaves(nil) {
			if !function.isOn(leaf.field().Schema) || !leaf.field().isConfigurable() || !elements.canBeFilled() {
				continue
			}
			suspect := newUpdater(root, set, leaf.field(), function)
			for _, edit := range edits(elements, leaf) {
				if suspect.invents(edit) && !newUpdater(root, set, nil, function).invents(edit) {
					if names = append(names, leaf.path()); example == nil {
						example = edit[:]
					}
					break
				}
			}
		}
		if names != nil {
			message := "because of the " + function.name + " of " + quoted(names) + ", Update reads an extra element after the first of these is edited into the second"
			findings = append(findings, newFinding(function.kind, message, function.fix, names, example...))
		}
	}
	return findings
}

// edits returns elements before and after. They hold no maps, which cause phantoms of their own.
func edits(b block, leaf place) (found [][2]any) {
	values := leaf.field().values()
	if len(values) == 0 {
		return nil
	}
	filled := func(pick func(int) int) any {
		return b.filled(func(f *field) bool { return !f.isCollection() && !f.Computed }, pick, 0)
	}
	before, after := filled(first), filled(func(count int) int { return 1 % count })
	for _, value := range values[:min(len(values), len(plainTexts))] {
		found = append(found, [2]any{with(before, leaf, values[0]), with(after, leaf, value)})
	}
	if !leaf.field().Required {
		found = append(found, [2]any{with(before, leaf, nil), with(after, leaf, values[0])})
	}
	return found
}

// An updater serves a copy of a resource that only notes how large one set is.
type updater struct {
	server *schema.GRPCProviderServer
	typ    cty.Type
	set    place
	read   int
}

// newUpdater keeps no StateFunc or DiffSuppressFunc but the one of this kind on the suspect.
func newUpdater(root block, set place, suspect *field, function schemaFunction) *updater {
	u := &updater{set: set}
	key := strings.ReplaceAll(set.path(), ".", ".0.")
	note := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		d.SetId("audit")
		u.read = d.Get(key).(*schema.Set).Len()
		return nil
	}
	resource := &schema.Resource{Schema: root.copied(suspect, function), CreateContext: note, UpdateContext: note}
	u.typ = resource.CoreConfigSchema().ImpliedType()
	u.server = schema.NewGRPCProviderServer(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"audit": resource}})
	return u
}

func (b block) copied(suspect *field, function schemaFunction) map[string]*schema.Schema {
	fields := make(map[string]*schema.Schema, len(b))
	for _, f := range b {
		s := *f.Schema
		s.StateFunc, s.DiffSuppressFunc, s.DefaultFunc = nil, nil, nil
		if f == suspect && function.name == "StateFunc" {
			s.StateFunc = f.StateFunc
		} else if f == suspect {
			s.DiffSuppressFunc = f.DiffSuppressFunc
		}
		if f.block != nil {
			s.Elem = &schema.Resource{Schema: f.block.copied(suspect, function)}
		}
		fields[f.name] = &s
	}
	return fields
}

// invents reports whether Update reads more than the one configured element. An
// edit that fails, or that replaces the resource, shows nothing.
func (u *updater) invents(edit [2]any) (found bool) {
	defer func() { found = recover() == nil && found }()
	state := cty.NullVal(u.typ)
	for _, element := range edit {
		var ok bool
		if state, ok = u.apply(state, element); !ok {
			return false
		}
	}
	return u.read > 1
}

// apply plans and applies one element, by the calls that Terraform makes.
func (u *updater) apply(prior cty.Value, element any) (_ cty.Value, ok bool) {
	for _, f := range slices.Backward(u.set) {
		element = map[string]any{f.name: []any{element}}
	}
	if !prior.IsNull() {
		element.(map[string]any)["id"] = "audit"
	}
	text, _ := json.Marshal(element)
	config, err := ctyjson.Unmarshal(text, u.typ)
	if err != nil {
		return prior, false
	}
	encode := func(value cty.Value) *tfprotov5.DynamicValue {
		bytes, _ := msgpack.Marshal(value, u.typ) // it has that type
		return &tfprotov5.DynamicValue{MsgPack: bytes}
	}
	plan, err := u.server.PlanResourceChange(context.Background(), &tfprotov5.PlanResourceChangeRequest{
		TypeName: "audit", PriorState: encode(prior), ProposedNewState: encode(config), Config: encode(config),
	})
	if err != nil || plan.PlannedState == nil || !prior.IsNull() && len(plan.RequiresReplace) > 0 {
		return prior, false
	}
	applied, err := u.server.ApplyResourceChange(context.Background(), &tfprotov5.ApplyResourceChangeRequest{
		TypeName: "audit", PriorState: encode(prior), PlannedState: plan.PlannedState, Config: encode(config), PlannedPrivate: plan.PlannedPrivate,
	})
	if err != nil || applied.NewState == nil {
		return prior, false
	}
	state, err := msgpack.Unmarshal(applied.NewState.MsgPack, u.typ)
	return state, err == nil
}
