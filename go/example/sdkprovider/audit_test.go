package sdkprovider

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/setwiseaudit"
)

const accepted = `
phantom sdk_autoscaler metric # its Update reads the set with GetSet
`

func TestTheSetsAreSound(t *testing.T) {
	setwiseaudit.Check(t, provider(true), setwiseaudit.Config{Rules: rules, Accepted: accepted})
}

func TestTheAuditCatchesAPlantedFaultOfEachKind(t *testing.T) {
	type fields = map[string]*schema.Schema
	hash := func(format string, names ...string) schema.SchemaSetFunc {
		return func(element any) int {
			var values []any
			for _, name := range names {
				values = append(values, element.(map[string]any)[name])
			}
			return schema.HashString(fmt.Sprintf(format, values...))
		}
	}
	computed := func() *schema.Schema { return &schema.Schema{Type: schema.TypeString, Computed: true} }
	stable := setwise.Rule{Resource: "sdk_table", Path: "index.arn", Stable: true}
	calls := 0
	for kind, c := range map[string]struct {
		plant func(index *schema.Schema, element fields)
		rules []setwise.Rule
	}{
		"phantom": {plant: func(_ *schema.Schema, element fields) {
			element["tags"] = &schema.Schema{Type: schema.TypeMap, Optional: true}
		}},
		"computed":  {plant: func(_ *schema.Schema, element fields) { element["arn"] = computed() }},
		"sensitive": {plant: func(_ *schema.Schema, element fields) { element["note"].Sensitive = true }},
		"key": {
			plant: func(_ *schema.Schema, element fields) { element["arn"] = computed() },
			rules: []setwise.Rule{stable, {Resource: "sdk_table", Path: "index", Key: []string{"note"}}},
		},
		"hash-ignores":  {plant: func(index *schema.Schema, _ fields) { index.Set = hash("%q%q", "name", "capacity") }},
		"hash-collides": {plant: func(index *schema.Schema, _ fields) { index.Set = hash("%s%s%q", "name", "capacity", "note") }},
		"hash-computed": {
			plant: func(index *schema.Schema, element fields) {
				element["arn"], index.Set = computed(), hash("%q%q%q%q", "name", "capacity", "note", "arn")
			},
			rules: []setwise.Rule{stable},
		},
		"hash-unstable": {plant: func(index *schema.Schema, _ fields) {
			index.Set = func(any) int { calls++; return calls }
		}},
		"hash-panics": {plant: func(index *schema.Schema, _ fields) {
			index.Set = func(element any) int {
				_ = element.(map[string]any)["note"].(string)[0]
				return hash("%q%q%q", "name", "capacity", "note")(element)
			}
		}},
		"recipe-differs": {
			plant: func(index *schema.Schema, _ fields) { index.Set = hash("%q%q%q", "name", "capacity", "note") },
			rules: []setwise.Rule{setwise.Rule{Resource: "sdk_table", Path: "index"}.With(
				setwise.Setting{Key: "hash", Value: []map[string]any{{"field": "name"}, {"field": "capacity"}, {"field": "note"}}},
			)},
		},
		"state-func": {plant: func(_ *schema.Schema, element fields) {
			element["name"].StateFunc = func(v any) string { return strings.ToLower(v.(string)) }
		}},
		"diff-suppress": {plant: func(_ *schema.Schema, element fields) {
			element["note"].DiffSuppressFunc = func(_, _, later string, _ *schema.ResourceData) bool { return later == "" }
		}},
	} {
		faulty := provider(true)
		index := faulty.ResourcesMap["sdk_table"].Schema["index"]
		c.plant(index, index.Elem.(*schema.Resource).Schema)
		findings, err := setwiseaudit.Findings(faulty, setwiseaudit.Config{Rules: slices.Concat(rules, c.rules), Accepted: accepted})
		if err != nil || len(findings) != 1 || findings[0].ID() != kind+" sdk_table index" {
			t.Errorf("%s: got %v, %v", kind, findings, err)
		}
	}
}
