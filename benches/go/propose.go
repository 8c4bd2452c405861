package main

import (
	"maps"
	"slices"
	"strings"
)

// proposeInput has no answer: setwise proposes, and judge gives the verdict.
type proposeInput struct {
	Schema *block `json:"schema"`
	Rules  []rule `json:"rules"`
	// Prior and Config are as Terraform sends them.
	Prior  []byte `json:"prior"`
	Config []byte `json:"config"`
}

// rule is an entry of setwise's rules file.
type rule map[string]any

func proposeCase(g *generator) any {
	input := &proposeInput{Schema: g.resource(), Rules: []rule{}}
	root := input.Schema.shape()
	g.asConfig = true
	config := g.value(root)

	g.asConfig = false
	var prior any
	if g.chance(95) {
		prior = g.applied(root, config)
	}

	g.asConfig, g.unknowns = true, pick(g, 0, 0, 30)
	config = g.edited(root, config, pick(g, 0, 5, 10, 25))
	input.Prior, input.Config = root.toWire(prior), root.toWire(config)
	if g.chance(50) {
		input.Rules = g.rules(root, nil)
	}
	return input
}

// applied is a state that applying config could leave, with computed attributes filled in.
func (g *generator) applied(s *shape, config any) any {
	switch value := config.(type) {
	case []any:
		members := slices.Clone(value)
		for i := range members {
			if s.member != nil {
				members[i] = g.applied(s.member, members[i])
			}
		}
		return members
	case map[string]any:
		entries := maps.Clone(value)
		for _, key := range sortedKeys(entries) {
			if s.kind == kindMap {
				entries[key] = g.applied(s.member, entries[key])
			} else if f := s.field(key); f.computed && entries[key] == nil {
				entries[key] = g.fieldValue(f)
			} else {
				entries[key] = g.applied(f.shape, entries[key])
			}
		}
		return entries
	}
	return config
}

// rules scatters the rules that bear on a plan over the blocks and nested types below object.
func (g *generator) rules(object *shape, parent []string) []rule {
	rules := []rule{}
	for _, f := range object.fields {
		path := append(slices.Clone(parent), f.name)
		add := func(percent int, key string, value any) {
			if g.chance(percent) {
				rules = append(rules, rule{"path": strings.Join(path, "."), key: value})
			}
		}
		add(10, "zero", "distinct")
		if f.computed {
			add(60, "stable", true)
		}
		if f.kind == kindString {
			add(20, "compare", "ignore-case")
			if !f.required {
				add(20, "default", "web")
			}
		}
		if f.nesting == "" {
			continue
		}
		element := f.element()
		if f.kind == kindList {
			add(30, "ordered", false)
		}
		key := slices.IndexFunc(element.fields, func(f field) bool { return f.kind == kindString && !f.computed })
		if key >= 0 && (f.kind == kindList || f.kind == kindSet) {
			add(50, "key", []string{element.fields[key].name})
		}
		rules = append(rules, g.rules(element, path)...)
	}
	return rules
}
