// Package setwisefw offers setwise's operations on the values of the Terraform
// Plugin Framework. Any value may be unknown, a whole collection included.
package setwisefw

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/internal/plain"
)

// A Schema is a resource type with its rules. It is safe for concurrent use.
type Schema struct {
	compile func() (*compiled, error)
}

// NewSchema compiles r's schema on first use, so it suits a package-level
// variable. If a rule is faulty, every method says so.
func NewSchema(resourceType string, r resource.Resource, rules ...setwise.Rule) *Schema {
	rules = slices.Clone(rules)
	return &Schema{compile: sync.OnceValues(func() (*compiled, error) {
		return compile(resourceType, r, rules)
	})}
}

// Equivalent reports whether two values of the attribute or block at path
// differ in nothing but set order, null against zero, computed-only attributes
// and what the rules excuse. The path has names only: "spec.metric". The empty
// path is the whole resource.
func (s *Schema) Equivalent(ctx context.Context, path string, a, b attr.Value) (bool, error) {
	c, values, err := s.encodeAt(ctx, path, a, b)
	if err != nil {
		return false, err
	}
	return c.schema.Equivalent(values[0], values[1])
}

// Pair pairs the elements of two values of the list or set at path.
func (s *Schema) Pair(ctx context.Context, path string, before, after Collection) (setwise.Pairing[attr.Value], error) {
	c, values, err := s.encodeAt(ctx, path, before, after)
	if err != nil {
		return setwise.Pairing[attr.Value]{}, err
	}
	indexes, err := c.schema.Pair(enclosedPath(c.valueType, strings.Split(path, ".")), values[0], values[1])
	return plain.Elements(indexes, before.Elements(), after.Elements()), err
}

// Match is [Schema.Pair] with each pair's stage, strength and move.
func (s *Schema) Match(ctx context.Context, path string, before, after Collection) (setwise.Matching[attr.Value], error) {
	c, values, err := s.encodeAt(ctx, path, before, after)
	if err != nil {
		return setwise.Matching[attr.Value]{}, err
	}
	indexes, err := c.schema.Match(enclosedPath(c.valueType, strings.Split(path, ".")), values[0], values[1])
	return plain.MatchedElements(indexes, before.Elements(), after.Elements()), err
}

// A Collection is a types.List, a types.Set or a custom type built on one.
type Collection interface {
	attr.Value
	Elements() []attr.Value
}

// Patch returns the RFC 7386 merge patch from req.State.Raw to req.Plan.Raw. It
// sends zeros and removals, and leaves out what is unchanged, never set or
// unknown. Numbers are json.Number.
func (s *Schema) Patch(prior, planned tftypes.Value) (map[string]any, error) {
	c, values, err := s.encode(prior, planned)
	if err != nil {
		return nil, err
	}
	return plain.Object(c.schema.Patch(values[0], values[1]))
}

// Prune returns a resource, such as req.Config.Raw, without its null and zero
// attributes, except required ones and those whose zero is distinct. Numbers
// are json.Number and unknowns are [setwise.Unknown].
func (s *Schema) Prune(v tftypes.Value) (map[string]any, error) {
	c, values, err := s.encode(v)
	if err != nil {
		return nil, err
	}
	return plain.Object(c.schema.Prune(values[0]))
}

func (s *Schema) compiled() (*compiled, error) {
	if s == nil || s.compile == nil {
		return nil, &setwise.Error{Kind: "usage", Message: "the schema was not made by NewSchema"}
	}
	return s.compile()
}
