package main

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

func (g *generator) value(s *shape) any {
	switch s.kind {
	case kindString:
		return g.text()
	case kindInt:
		return g.integer()
	case kindFloat:
		if g.chance(g.misfits) {
			return pick[json.Number](g, "1e400", "-1.8e308")
		}
		return g.float()
	case kindBool:
		return g.chance(50)
	case kindDynamic:
		return pick[any](g, g.text(), g.integer(), g.chance(50))
	case kindList, kindSet, kindMap:
		return g.collection(s, false)
	case kindTuple:
		items := []any{}
		for _, f := range s.fields {
			items = append(items, g.fieldValue(f))
		}
		return items
	}
	attributes := map[string]any{}
	for _, f := range s.fields {
		if value := g.fieldValue(f); value != nil || !g.chance(g.missing) {
			attributes[f.name] = value
		}
	}
	return attributes
}

func (g *generator) fieldValue(f field) any {
	// Terraform never writes null for a group, nor for a collection of blocks.
	neverNull := f.nesting == "group" || g.missing == 0 && f.isBlock && f.nesting != "single"
	switch {
	case g.asConfig && f.computedOnly():
		return nil
	case f.nesting != "group" && g.chance(g.unknowns):
		return unknown()
	case !neverNull && !(g.asConfig && f.required) && g.chance(g.nulls):
		return nil
	case f.member != nil:
		return g.collection(f.shape, f.isBlock)
	}
	return g.value(f.shape)
}

func (g *generator) collection(s *shape, ofBlocks bool) any {
	size := pick(g, 0, 1, 1, 2, 2, 3)
	if s.kind != kindMap {
		return g.members(s, size, ofBlocks)
	}
	entries := map[string]any{}
	for range size {
		entries[g.mapKey()] = g.member(s, ofBlocks)
	}
	return entries
}

// members often makes one member from another, so that a collection holds near twins.
func (g *generator) members(s *shape, size int, ofBlocks bool) []any {
	members := []any{}
	for i := range size {
		if i > 0 && g.chance(30) {
			members = append(members, g.edited(s.member, members[g.IntN(i)], 20))
		} else {
			members = append(members, g.member(s, ofBlocks))
		}
	}
	return members
}

// member is never a null or unknown block, since Terraform has no way to say one.
func (g *generator) member(s *shape, isBlock bool) any {
	switch {
	case !isBlock && g.chance(g.nullMembers):
		return nil
	case !isBlock && g.chance(g.unknowns):
		return unknown()
	}
	return g.value(s.member)
}

// edited copies a value and changes about percent of its parts. Many of the
// changes are to spelling, to order or between null and zero.
func (g *generator) edited(s *shape, value any, percent int) any {
	if value == nil || isUnknown(value) {
		return value
	}
	switch s.kind {
	case kindList, kindSet, kindMap:
		return g.editedCollection(s, value, percent, false)
	case kindTuple:
		items := slices.Clone(value.([]any))
		for i, f := range s.fields {
			items[i] = g.editedField(f, items[i], percent)
		}
		return items
	case kindObject:
		attributes := maps.Clone(value.(map[string]any))
		for _, f := range s.fields {
			if attribute, present := attributes[f.name]; present {
				attributes[f.name] = g.editedField(f, attribute, percent)
			}
		}
		return attributes
	}
	if g.chance(percent) {
		return g.value(s)
	}
	if g.chance(percent) {
		return g.respelt(s, value)
	}
	return value
}

func (g *generator) editedField(f field, value any, percent int) any {
	fixed := g.asConfig && (f.required || f.computedOnly()) || f.isBlock && f.nesting != "single"
	switch {
	case g.chance(percent / 2):
		return g.fieldValue(f)
	case !fixed && g.chance(3*percent):
		return g.edited(f.shape, g.flipped(f.shape, value), percent)
	case f.isBlock && f.member != nil && value != nil && !isUnknown(value):
		return g.editedCollection(f.shape, value, percent, true)
	}
	return g.edited(f.shape, value, percent)
}

func (g *generator) editedCollection(s *shape, value any, percent int, ofBlocks bool) any {
	edit := func(member any) any {
		if !ofBlocks && g.nullMembers > 0 && g.chance(3*percent) {
			member = g.flipped(s.member, member)
		}
		return g.edited(s.member, member, percent)
	}
	if entries, isMap := value.(map[string]any); isMap {
		entries = maps.Clone(entries)
		for _, key := range sortedKeys(entries) {
			entries[key] = edit(entries[key])
			if g.chance(percent / 2) {
				delete(entries, key)
			}
		}
		return entries
	}
	members, original := []any{}, value.([]any)
	for _, member := range original {
		if g.chance(percent) {
			member = pick(g, original...)
		}
		if !g.chance(percent / 2) {
			members = append(members, edit(member))
		}
	}
	if g.chance(percent / 2) {
		members = append(members, g.member(s, ofBlocks))
	}
	if s.kind == kindSet || g.chance(percent) {
		g.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	}
	return members
}

// flipped exchanges null and zero, and leaves anything else as it is.
func (g *generator) flipped(s *shape, value any) any {
	if value != nil {
		if isZero(value) {
			return nil
		}
		return value
	}
	switch s.kind {
	case kindString:
		return ""
	case kindInt, kindFloat:
		return json.Number("0")
	case kindBool:
		return false
	case kindList, kindSet:
		return []any{}
	case kindMap:
		return map[string]any{}
	}
	return g.value(s)
}

func (g *generator) respelt(s *shape, value any) any {
	switch scalar := value.(type) {
	case string:
		return pick(g, norm.NFD.String, norm.NFC.String, strings.ToUpper)(scalar)
	case json.Number:
		if s.kind != kindFloat || strings.ContainsAny(string(scalar), "eE") {
			return value
		}
		if strings.Contains(string(scalar), ".") {
			return scalar + pick[json.Number](g, "0", "00000000000000000001")
		}
		return scalar + ".0"
	}
	return value
}
