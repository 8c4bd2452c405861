package setwiseaudit

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// A field is an attribute or a block, or the members of a collection of plain values.
type field struct {
	*schema.Schema
	name string
	// block has the fields of the elements of a list or set of blocks, and is otherwise nil.
	block block
	// member describes the members of any other list, set or map.
	member *field
	// samples caches the result of values.
	samples *[]any
}

// A block holds fields in the order of their names.
type block []*field

// newBlock calls each SchemaFunc once, since that may build a large schema.
func newBlock(fields map[string]*schema.Schema) block {
	b := block{}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		b = append(b, newField(name, fields[name]))
	}
	return b
}

func newField(name string, s *schema.Schema) *field {
	f := &field{Schema: s, name: name}
	if !f.isCollection() {
		return f
	}
	member := &schema.Schema{Type: schema.TypeString}
	switch elem := s.Elem.(type) {
	case *schema.Resource:
		if s.Type != schema.TypeMap {
			f.block = newBlock(elem.SchemaMap())
			return f
		}
	case *schema.Schema:
		member = elem
	case schema.ValueType:
		member = &schema.Schema{Type: elem}
	}
	f.member = newField(name, member)
	return f
}

func (f *field) isCollection() bool {
	return f.Type == schema.TypeList || f.Type == schema.TypeSet || f.Type == schema.TypeMap
}

func (f *field) isConfigurable() bool { return f.Optional || f.Required }

// holds reports whether test holds for the field or for anything inside it.
func (f *field) holds(test func(*field) bool) bool {
	return test(f) || f.member != nil && f.member.holds(test) ||
		slices.ContainsFunc(f.block, func(inner *field) bool { return inner.holds(test) })
}

// alwaysReplaces reports whether any edit of an element replaces the resource.
// An edited element of a set is new in all of its attributes, so one that is
// required and ForceNew is enough.
func (f *field) alwaysReplaces() bool {
	if f.block == nil {
		return f.ForceNew
	}
	if f.Type == schema.TypeSet && slices.ContainsFunc(f.block, func(inner *field) bool { return inner.Required && inner.ForceNew && inner.block == nil }) {
		return true
	}
	return !slices.ContainsFunc(f.block, func(inner *field) bool { return inner.isConfigurable() && !inner.alwaysReplaces() })
}

// at returns the field at a dotted path, or nil.
func (b block) at(path string) *field {
	name, rest, isNested := strings.Cut(path, ".")
	i, found := slices.BinarySearchFunc(b, name, func(f *field, name string) int { return strings.Compare(f.name, name) })
	if !found {
		return nil
	} else if isNested {
		return b[i].block.at(rest)
	}
	return b[i]
}

// A place is the fields that lead from a resource or an element to one field.
type place []*field

func (p place) field() *field { return p[len(p)-1] }

func (p place) path() string {
	names := make([]string, len(p))
	for i, f := range p {
		names[i] = f.name
	}
	return strings.Join(names, ".")
}

func (p place) isOutermost() bool {
	return !slices.ContainsFunc(p[:len(p)-1], func(f *field) bool { return f.Type == schema.TypeSet })
}

func (p place) then(f *field) place { return append(slices.Clip(p), f) }

// sets returns the sets that a configuration can fill, at any depth.
func (b block) sets(around place) (found []place) {
	for _, f := range b {
		if !f.isConfigurable() || f.Type != schema.TypeSet && f.block == nil {
			continue
		}
		here := around.then(f)
		if f.Type == schema.TypeSet {
			found = append(found, here)
		}
		found = append(found, f.block.sets(here)...)
	}
	return found
}

// deepest bounds the blocks that a generated element nests.
const deepest = 4

// leaves returns the attributes of an element, with those of its blocks.
func (b block) leaves(around place) (found []place) {
	for _, f := range b {
		if len(f.block) == 0 {
			found = append(found, around.then(f))
		} else if len(around) < deepest {
			found = append(found, f.block.leaves(around.then(f))...)
		}
	}
	return found
}

// isComputed reports whether the provider may be what sets the field.
func (p place) isComputed() bool {
	return p.field().Computed || slices.ContainsFunc(p, func(f *field) bool { return !f.isConfigurable() })
}

func isText(f *field) bool { return f.Type == schema.TypeString }
func isMap(f *field) bool  { return f.Type == schema.TypeMap }
