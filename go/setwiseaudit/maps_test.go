package setwiseaudit

import (
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/setwisesdk"
)

// Each way to put a map in an element, two collections deep, with each of them computed or not.
func TestTheLintNamesAPhantomExactlyWhereTheSDKReadsOne(t *testing.T) {
	type shape struct {
		name   string
		schema func() *schema.Schema
		value  any
	}
	named := func(inner *schema.Schema) *schema.Resource {
		return &schema.Resource{Schema: map[string]*schema.Schema{"name": {Type: schema.TypeString, Optional: true}, "inner": inner}}
	}
	element := func(name string, inner any) any { return map[string]any{"name": name, "inner": inner} }
	entries := map[string]any{"key": "value"}
	var shapes []shape
	for _, computed := range []bool{false, true} {
		flag := map[bool]string{true: "computed "}[computed]
		shapes = append(shapes, shape{flag + "map", func() *schema.Schema {
			return &schema.Schema{Type: schema.TypeMap, Optional: true, Computed: computed}
		}, entries}, shape{flag + "list of maps", func() *schema.Schema {
			return &schema.Schema{Type: schema.TypeList, Optional: true, Computed: computed, Elem: &schema.Schema{Type: schema.TypeMap}}
		}, []any{entries}}, shape{flag + "set of maps", func() *schema.Schema {
			return &schema.Schema{Type: schema.TypeSet, Optional: true, Computed: computed, Elem: &schema.Schema{Type: schema.TypeMap}}
		}, []any{entries}})
	}
	for _, inner := range slices.Clone(shapes) {
		for _, computed := range []bool{false, true} {
			for name, collection := range map[string]schema.ValueType{"list": schema.TypeList, "set": schema.TypeSet} {
				shapes = append(shapes, shape{map[bool]string{true: "computed "}[computed] + name + " with a " + inner.name, func() *schema.Schema {
					return &schema.Schema{Type: collection, Optional: true, Computed: computed, Elem: named(inner.schema())}
				}, []any{element("a", inner.value)}})
			}
		}
	}
	for _, s := range shapes {
		for _, computed := range []bool{false, true} {
			fields := map[string]*schema.Schema{"s": {Type: schema.TypeSet, Optional: true, Computed: computed, Elem: named(s.schema())}}
			findings, err := setwisesdk.Lint(setwisesdk.NewSchema("acme", &schema.Resource{Schema: fields}))
			isNamed := slices.ContainsFunc(findings, func(f setwise.Finding) bool { return f.Kind == "phantom" })
			root := newBlock(fields)
			isSeen := newUpdater(root, place{root[0]}, nil, schemaFunction{}).invents([2]any{element("a", s.value), element("b", s.value)})
			if isNamed != isSeen || err != nil {
				t.Errorf("a %s, in a set that is computed %v: named %v, seen %v, %v", s.name, computed, isNamed, isSeen, err)
			}
		}
	}
}
