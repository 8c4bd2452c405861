package main

import (
	"slices"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/vendored/opentofu/configs/configschema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/vendored/opentofu/plans/objchange"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
)

type plan struct {
	proposeInput
	Planned []byte `json:"planned"`
}

type verdict struct {
	Faults []string `json:"faults"`
	// Unchanged says that Terraform would propose the prior state.
	Unchanged bool `json:"unchanged"`
	// Panicked says that AssertPlanValid did, as it can on a null element of a nested attribute.
	Panicked bool `json:"panicked"`
}

// judge decides whether Terraform would accept a plan of setwise's.
func judge(p plan) (verdict, error) {
	root := p.Schema.shape()
	schema := root.coreBlock()
	prior, config := must(msgpack.Unmarshal(p.Prior, root.ty)), must(msgpack.Unmarshal(p.Config, root.ty))
	planned, err := msgpack.Unmarshal(p.Planned, root.ty)
	if err != nil {
		return verdict{Faults: []string{"unreadable: " + err.Error()}}, nil
	}

	result := verdict{Faults: []string{}}
	err = caught(func() error {
		for _, fault := range objchange.AssertPlanValid(schema, prior, config, planned) {
			result.Faults = append(result.Faults, fault.Error())
		}
		return nil
	})
	result.Panicked = err != nil
	if result.Panicked && !holdsNullElement(config) {
		result.Faults = append(result.Faults, err.Error())
	}
	if !keepsConfig(root, config, planned) {
		result.Faults = append(result.Faults, "the plan alters the configuration")
	}
	result.Unchanged = objchange.ProposedNew(schema, prior, config).RawEquals(prior)
	hasDefault := slices.ContainsFunc(p.Rules, func(r rule) bool { return r["default"] != nil })
	if result.Unchanged && !hasDefault && !planned.RawEquals(prior) {
		result.Faults = append(result.Faults, "the plan is an update, where Terraform sees none")
	}
	return result, nil
}

func holdsNullElement(value cty.Value) bool {
	for path, part := range cty.DeepValues(value) {
		if len(path) > 0 && part.IsNull() && part.Type().IsObjectType() {
			if _, isElement := path[len(path)-1].(cty.IndexStep); isElement {
				return true
			}
		}
	}
	return false
}

// keepsConfig looks inside sets, where AssertPlanValid does not: a plan is its
// configuration, with only unset computed attributes filled in.
func keepsConfig(s *shape, config, planned cty.Value) bool {
	if config.IsNull() || planned.IsNull() || !config.IsKnown() || !planned.IsKnown() {
		return config.IsNull() == planned.IsNull() && config.IsKnown() == planned.IsKnown()
	}
	switch s.kind {
	case kindObject:
		return !slices.ContainsFunc(s.fields, func(f field) bool {
			configured := config.GetAttr(f.name)
			return !(f.computed && configured.IsNull()) && !keepsConfig(f.shape, configured, planned.GetAttr(f.name))
		})
	case kindList, kindMap:
		for entries := config.ElementIterator(); entries.Next(); {
			key, entry := entries.Element()
			if planned.HasIndex(key).False() || !keepsConfig(s.member, entry, planned.Index(key)) {
				return false
			}
		}
		return config.LengthInt() == planned.LengthInt()
	case kindSet:
		return keepsMembers(s.member, config.AsValueSlice(), planned.AsValueSlice())
	}
	return config.RawEquals(planned)
}

// keepsMembers allows the set to shrink, since a default can make two members equal.
func keepsMembers(member *shape, config, planned []cty.Value) bool {
	used := make([]bool, len(planned))
	for _, configured := range config {
		found := false
		for i, candidate := range planned {
			if keepsConfig(member, configured, candidate) {
				found, used[i] = true, true
			}
		}
		if !found {
			return false
		}
	}
	return len(planned) <= len(config) && !slices.Contains(used, false)
}

var coreNesting = map[string]configschema.NestingMode{
	"single": configschema.NestingSingle,
	"group":  configschema.NestingGroup,
	"list":   configschema.NestingList,
	"set":    configschema.NestingSet,
	"map":    configschema.NestingMap,
}

// coreBlock declares an object as Terraform holds a provider's schema.
func (s *shape) coreBlock() *configschema.Block {
	declared := &configschema.Block{
		Attributes: map[string]*configschema.Attribute{},
		BlockTypes: map[string]*configschema.NestedBlock{},
	}
	for _, f := range s.fields {
		if f.isBlock {
			declared.BlockTypes[f.name] = &configschema.NestedBlock{Block: *f.element().coreBlock(), Nesting: coreNesting[f.nesting]}
			continue
		}
		attribute := &configschema.Attribute{Required: f.required, Optional: f.optional, Computed: f.computed}
		if f.nesting == "" {
			attribute.Type = f.ty
		} else {
			attribute.NestedType = &configschema.Object{Attributes: f.element().coreBlock().Attributes, Nesting: coreNesting[f.nesting]}
		}
		declared.Attributes[f.name] = attribute
	}
	return declared
}
