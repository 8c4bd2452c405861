// Package setwisesdk offers setwise's operations on the values of Terraform
// Plugin SDKv2.
//
// Where a value is of type any, it may be what d.Get returns (a *schema.Set, a
// []any, a map or a primitive) or a cty.Value from d.GetRawConfig, d.GetRawPlan
// or d.GetRawState. Only a cty.Value can be unknown, or tell null from zero.
package setwisesdk

import (
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/internal/plain"
)

// A Schema is a resource type with its rules. It is safe for concurrent use.
type Schema struct {
	compile func() (*compiled, error)
}

// NewSchema compiles r's schema on first use, so it costs nothing when the
// provider starts. If a rule is faulty, every method says so.
func NewSchema(resourceType string, r *schema.Resource, rules ...setwise.Rule) *Schema {
	rules = slices.Clone(rules)
	return &Schema{compile: sync.OnceValues(func() (*compiled, error) {
		return compile(resourceType, r, rules)
	})}
}

// Equivalent reports whether two values of the attribute or block at path
// differ in nothing but set order, null against zero, computed-only attributes
// and what the rules excuse. The path has names only: "spec.metric". The empty
// path is the whole resource.
func (s *Schema) Equivalent(path string, a, b any) (bool, error) {
	c, values, err := s.encodeAt(path, a, b)
	if err != nil {
		return false, err
	}
	return c.schema.Equivalent(values[0], values[1])
}

// Pair pairs the elements of two values of the list or set at path. Elements
// come back as their collection holds them: a cty.Value, or as from d.Get.
func (s *Schema) Pair(path string, before, after any) (setwise.Pairing[any], error) {
	c, values, err := s.encodeAt(path, before, after)
	if err != nil {
		return setwise.Pairing[any]{}, err
	}
	indexes, err := c.schema.Pair(strings.ReplaceAll(path, ".", ".0."), values[0], values[1])
	beforeElements, _ := elements(before)
	afterElements, _ := elements(after)
	return plain.Elements(indexes, beforeElements, afterElements), err
}

// Match is [Schema.Pair] with each pair's stage, strength and move.
func (s *Schema) Match(path string, before, after any) (setwise.Matching[any], error) {
	c, values, err := s.encodeAt(path, before, after)
	if err != nil {
		return setwise.Matching[any]{}, err
	}
	indexes, err := c.schema.Match(strings.ReplaceAll(path, ".", ".0."), values[0], values[1])
	beforeElements, _ := elements(before)
	afterElements, _ := elements(after)
	return plain.MatchedElements(indexes, beforeElements, afterElements), err
}

// Patch returns the RFC 7386 merge patch from d.GetRawState() to
// d.GetRawPlan(). It sends zeros and removals, and leaves out what is
// unchanged, never set or unknown. Numbers are json.Number.
func (s *Schema) Patch(prior, planned cty.Value) (map[string]any, error) {
	c, values, err := s.encodeAt("", prior, planned)
	if err != nil {
		return nil, err
	}
	return plain.Object(c.schema.Patch(values[0], values[1]))
}

// Prune returns a resource, such as d.GetRawConfig(), without its null and zero
// attributes, except required ones and those whose zero is distinct. Numbers
// are json.Number and unknowns are [setwise.Unknown].
func (s *Schema) Prune(v cty.Value) (map[string]any, error) {
	c, values, err := s.encodeAt("", v)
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
