package main

import (
	"math"
	"reflect"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// directAnswer is what the SDK's Set does with values that a provider built itself.
type directAnswer struct {
	Schema *block `json:"schema"`
	// SetFunc names HashString or HashInt, in place of the default.
	SetFunc string `json:"set_func,omitempty"`
	A       []any  `json:"a"`
	B       []any  `json:"b"`
	// Hashed covers A and then B. The text is always the default function's.
	Hashed []hashed `json:"hashed"`
	// Sets holds each result's List, as positions in A followed by B.
	Sets      map[string][]int `json:"sets"`
	Contains  []bool           `json:"contains"`
	Equal     bool             `json:"equal"`
	HashEqual bool             `json:"hash_equal"`
	// EqualFilled is Equal once each missing key holds nil. setwise cannot tell the two apart.
	EqualFilled bool   `json:"equal_filled"`
	Misfit      string `json:"misfit,omitempty"`
	Refused     string `json:"refused,omitempty"`
}

func directCase(g *generator) any {
	g.missing, g.collides = 30, true
	answer := &directAnswer{Schema: g.sdkSet(), Hashed: []hashed{}, Sets: map[string][]int{}, Contains: []bool{}}
	set := answer.Schema.shape().field("s").shape
	hash := defaultHash(set.sdkSchema())
	if set.member.kind == kindString && g.chance(50) {
		answer.SetFunc, hash = "HashString", schema.HashString
	} else if set.member.kind == kindInt && g.chance(50) {
		answer.SetFunc, hash = "HashInt", schema.HashInt
	}
	answer.A = g.members(set, pick(g, 0, 1, 2, 3, 5, 12), false)
	answer.B = g.edited(set, answer.A, pick(g, 0, 5, 30)).([]any)
	answer.Misfit = misfitIn(set, slices.Concat(answer.A, answer.B), false)
	if err := caught(func() error { answer.fill(set, hash); return nil }); err != nil {
		answer.Refused = err.Error()
	}
	return answer
}

func (answer *directAnswer) fill(set *shape, hash schema.SchemaSetFunc) {
	left, right := set.membersToSDK(answer.A), set.membersToSDK(answer.B)
	all, declared := slices.Concat(left, right), set.sdkSchema()
	for _, element := range all {
		answer.Hashed = append(answer.Hashed, hashed{hashText(declared, element), hash(element)})
	}
	a, b := schema.NewSet(hash, left), schema.NewSet(hash, right)
	added, removed := schema.CopySet(a), schema.CopySet(a)
	for _, element := range right {
		answer.Contains = append(answer.Contains, a.Contains(element))
		added.Add(element)
		removed.Remove(element)
	}
	answer.Equal, answer.HashEqual = a.Equal(b), a.HashEqual(b)
	filled := func(elements []any) *schema.Set {
		return schema.NewSet(hash, set.membersToSDK(withNils(set, elements)))
	}
	answer.EqualFilled = filled(answer.A).Equal(filled(answer.B))
	results := map[string]*schema.Set{
		"a": a, "b": b, "added": added, "removed": removed,
		"union": a.Union(b), "intersection": a.Intersection(b), "difference": a.Difference(b),
	}
	for name, result := range results {
		answer.Sets[name] = []int{}
		for _, element := range result.List() {
			position := slices.IndexFunc(all, func(given any) bool { return identical(given, element) })
			answer.Sets[name] = append(answer.Sets[name], position)
		}
	}
}

// identical tells which of several elements with one code a set kept.
func identical(a, b any) bool {
	switch a.(type) {
	case map[string]any, []any, *schema.Set:
		return b != nil && reflect.ValueOf(a).Pointer() == reflect.ValueOf(b).Pointer()
	case float64:
		// Unlike ==, this tells 0 from -0.
		return b != nil && math.Float64bits(a.(float64)) == math.Float64bits(b.(float64))
	}
	return a == b
}

// withNils copies a value, giving each object all of its keys.
func withNils(s *shape, value any) any {
	if members, isSequence := value.([]any); isSequence {
		filled := []any{}
		for _, member := range members {
			filled = append(filled, withNils(s.member, member))
		}
		return filled
	}
	if s.kind != kindObject || value == nil {
		return value
	}
	filled := map[string]any{}
	for _, f := range s.fields {
		filled[f.name] = withNils(f.shape, value.(map[string]any)[f.name])
	}
	return filled
}
