package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// block is a block of `terraform providers schema -json`.
type block struct {
	Attributes map[string]*attribute   `json:"attributes,omitempty"`
	BlockTypes map[string]*nestedBlock `json:"block_types,omitempty"`
}

type attribute struct {
	Type       *cty.Type   `json:"type,omitempty"`
	NestedType *nestedType `json:"nested_type,omitempty"`
	Required   bool        `json:"required,omitempty"`
	Optional   bool        `json:"optional,omitempty"`
	Computed   bool        `json:"computed,omitempty"`
	// Float is setwise's addition: the SDK's TypeFloat rather than TypeInt.
	Float bool `json:"float,omitempty"`
}

type nestedType struct {
	Attributes  map[string]*attribute `json:"attributes"`
	NestingMode string                `json:"nesting_mode"`
}

type nestedBlock struct {
	Block       *block `json:"block"`
	NestingMode string `json:"nesting_mode"`
}

type kind int

const (
	kindString kind = iota
	kindInt
	kindFloat
	kindBool
	kindDynamic
	kindList
	kindSet
	kindMap
	kindTuple
	kindObject
)

// shape gives a schema's three ways to nest (blocks, nested types and plain
// types) one form, so that each walk over a value is written once.
type shape struct {
	kind   kind
	ty     cty.Type
	member *shape  // of a list, set or map
	fields []field // of an object, by name; of a tuple, by position
}

type field struct {
	*shape
	name                         string
	required, optional, computed bool
	nesting                      string // of a block or a nested type
	isBlock                      bool
}

func (f field) computedOnly() bool { return f.computed && !f.optional }

// element is the object of a block or a nested type, in any nesting mode.
func (f field) element() *shape {
	if f.member != nil {
		return f.member
	}
	return f.shape
}

func (s *shape) field(name string) field {
	return s.fields[slices.IndexFunc(s.fields, func(f field) bool { return f.name == name })]
}

func (s *shape) holdsSet() bool {
	return s.kind == kindSet || s.member != nil && s.member.holdsSet() ||
		slices.ContainsFunc(s.fields, field.holdsSet)
}

func (b *block) shape() *shape {
	var fields []field
	for name, a := range b.Attributes {
		f := field{name: name, required: a.Required, optional: a.Optional, computed: a.Computed}
		if a.NestedType != nil {
			f.nesting = a.NestedType.NestingMode
			f.shape = nest(f.nesting, (&block{Attributes: a.NestedType.Attributes}).shape())
		} else {
			f.shape = typeShape(*a.Type, a.Float)
		}
		fields = append(fields, f)
	}
	for name, child := range b.BlockTypes {
		nested := nest(child.NestingMode, child.Block.shape())
		fields = append(fields, field{shape: nested, name: name, optional: true, nesting: child.NestingMode, isBlock: true})
	}
	return objectShape(fields)
}

func objectShape(fields []field) *shape {
	slices.SortFunc(fields, func(a, b field) int { return strings.Compare(a.name, b.name) })
	types := map[string]cty.Type{}
	for _, f := range fields {
		types[f.name] = f.ty
	}
	return &shape{kind: kindObject, ty: cty.Object(types), fields: fields}
}

func nest(mode string, member *shape) *shape {
	switch mode {
	case "list":
		return &shape{kind: kindList, ty: cty.List(member.ty), member: member}
	case "set":
		return &shape{kind: kindSet, ty: cty.Set(member.ty), member: member}
	case "map":
		return &shape{kind: kindMap, ty: cty.Map(member.ty), member: member}
	}
	return member
}

func typeShape(ty cty.Type, float bool) *shape {
	var fields []field
	switch {
	case ty == cty.String:
		return &shape{kind: kindString, ty: ty}
	case ty == cty.Bool:
		return &shape{kind: kindBool, ty: ty}
	case ty == cty.Number && float:
		return &shape{kind: kindFloat, ty: ty}
	case ty == cty.Number:
		return &shape{kind: kindInt, ty: ty}
	case ty.IsListType():
		return nest("list", typeShape(ty.ElementType(), float))
	case ty.IsSetType():
		return nest("set", typeShape(ty.ElementType(), float))
	case ty.IsMapType():
		return nest("map", typeShape(ty.ElementType(), float))
	case ty.IsTupleType():
		for _, item := range ty.TupleElementTypes() {
			fields = append(fields, field{shape: typeShape(item, float), optional: true})
		}
		return &shape{kind: kindTuple, ty: ty, fields: fields}
	case ty.IsObjectType():
		for name, item := range ty.AttributeTypes() {
			fields = append(fields, field{shape: typeShape(item, float), name: name, optional: true})
		}
		return objectShape(fields)
	}
	return &shape{kind: kindDynamic, ty: cty.DynamicPseudoType}
}

// sortedKeys keeps Go's random map order out of the seeded generator.
func sortedKeys[V any](entries map[string]V) []string {
	return slices.Sorted(maps.Keys(entries))
}
