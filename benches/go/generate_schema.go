package main

import (
	"math/rand/v2"

	"github.com/zclconf/go-cty/cty"
)

// generator makes one case. Each case has a stream of its own, so that any can
// be made again from the seed and its number.
type generator struct {
	*rand.Rand
	// How often, in percent, each kind of odd value appears.
	nulls, nullMembers, missing, unknowns, misfits int
	// asConfig keeps to what a configuration can say.
	asConfig bool
	// collides allows different scalars that have one CRC.
	collides bool
}

func newGenerator(seed, number uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, number))}
	g.nulls = pick(g, 0, 15, 30, 70)
	g.nullMembers = pick(g, 0, 0, 15)
	return g
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// Some names are prefixes of others, to try the order of fields.
func (g *generator) fieldName() string {
	return pick(g, "a", "a_b", "a1", "ab", "b", "name", "name_prefix", "key", "port", "id", "tags", "rule", "z", "_x",
		"a_name_much_longer_than_thirty_two_bytes")
}

func (g *generator) primitiveType() cty.Type {
	return pick(g, cty.String, cty.String, cty.String, cty.Number, cty.Number, cty.Number, cty.Bool)
}

func (g *generator) flagged(a *attribute) *attribute {
	switch g.IntN(10) {
	case 0:
		a.Required = true
	case 1, 2:
		a.Computed = true
	case 3, 4:
		a.Optional, a.Computed = true, true
	default:
		a.Optional = true
	}
	return a
}

// dialect is what a schema may hold.
type dialect int

const (
	sdkDialect dialect = iota
	protocolDialect
)

func (g *generator) attributeType(d dialect, depth int) cty.Type {
	if d == sdkDialect {
		return g.sdkType(depth)
	}
	return g.protocolType(depth)
}

func (g *generator) nestingMode(d dialect, isBlock bool) string {
	switch {
	case d == sdkDialect || g.chance(60):
		return pick(g, "list", "set")
	case isBlock:
		return pick(g, "map", "single", "group")
	}
	return pick(g, "map", "single")
}

func (g *generator) sdkType(depth int) cty.Type {
	sequence := pick(g, cty.List, cty.Set)
	switch roll := g.IntN(200); {
	case roll < 120:
		return g.primitiveType()
	case roll < 150:
		return sequence(g.primitiveType())
	case roll < 178:
		return cty.Map(pick(g, cty.String, cty.String, cty.Number))
	case roll < 180:
		// The SDK cannot hash these unless they are empty.
		return cty.Map(pick(g, cty.Bool, cty.List(cty.String)))
	case depth <= 0:
		return g.primitiveType()
	case roll < 190:
		return sequence(g.sdkType(depth - 1))
	}
	return sequence(g.objectType(sdkDialect, depth-1))
}

func (g *generator) protocolType(depth int) cty.Type {
	switch roll := g.IntN(100); {
	case roll < 60 || depth < 0:
		return g.primitiveType()
	case roll < 88:
		return pick(g, cty.List, cty.Set, cty.Map)(g.protocolType(depth - 1))
	case roll < 92:
		return cty.Tuple([]cty.Type{g.protocolType(depth - 1), g.primitiveType()}[:g.IntN(3)])
	}
	return g.objectType(protocolDialect, depth-1)
}

func (g *generator) objectType(d dialect, depth int) cty.Type {
	types := map[string]cty.Type{}
	for range g.fieldCount() {
		types[g.fieldName()] = g.attributeType(d, depth)
	}
	return cty.Object(types)
}

func (g *generator) fieldCount() int {
	if g.chance(4) {
		return 0
	}
	return 1 + g.IntN(4)
}

func (g *generator) attribute(d dialect, depth int) *attribute {
	if depth > 0 && g.chance(12) {
		attributes := map[string]*attribute{}
		for range max(1, g.fieldCount()) {
			attributes[g.fieldName()] = g.attribute(d, depth-1)
		}
		return g.flagged(&attribute{NestedType: &nestedType{attributes, g.nestingMode(d, false)}})
	}
	return g.flagged(g.typed(g.attributeType(d, depth)))
}

func (g *generator) typed(ty cty.Type) *attribute {
	leaf := ty
	for leaf.IsCollectionType() {
		leaf = leaf.ElementType()
	}
	return &attribute{Type: &ty, Float: leaf == cty.Number && g.chance(50)}
}

func (g *generator) block(d dialect, depth int) *block {
	b := &block{map[string]*attribute{}, map[string]*nestedBlock{}}
	for range g.fieldCount() {
		name := g.fieldName()
		delete(b.Attributes, name)
		delete(b.BlockTypes, name)
		if depth > 0 && g.chance(30) {
			b.BlockTypes[name] = &nestedBlock{g.block(d, depth-1), g.nestingMode(d, true)}
		} else {
			b.Attributes[name] = g.attribute(d, depth)
		}
	}
	return b
}

// sdkSet is a resource with one set, s, that the SDK can declare.
func (g *generator) sdkSet() *block {
	if g.chance(75) {
		return setOf(g.block(sdkDialect, g.IntN(4)))
	}
	set := g.typed(cty.Set(g.sdkType(1)))
	set.Optional = true
	return &block{Attributes: map[string]*attribute{"s": set}}
}

func setOf(element *block) *block {
	return &block{BlockTypes: map[string]*nestedBlock{"s": {element, "set"}}}
}

// resource uses every form that the plugin protocol has.
func (g *generator) resource() *block {
	b := g.block(protocolDialect, g.IntN(3))
	if g.chance(60) {
		b.BlockTypes["s"] = &nestedBlock{g.block(protocolDialect, g.IntN(3)), "set"}
	}
	if g.chance(10) {
		b.Attributes["any"] = g.flagged(g.typed(cty.DynamicPseudoType))
	}
	return b
}
