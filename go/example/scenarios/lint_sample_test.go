//go:build lintsample

package scenarios

// Checks a sample of the findings on a real provider's schema. Each set is built
// again in the real SDK, and OpenTofu applies one element and then an edit of it:
//
//	setwise lint --schema schema.json --format json > findings.json
//	LINT_SCHEMA=$PWD/schema.json LINT_FINDINGS=$PWD/findings.json go test -tags lintsample -run TestLintSample -v ./scenarios

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	setwise "github.com/setwise/setwise/go"
)

// sampleSizes says how many findings of each kind are taken, evenly spaced in the report's order.
var sampleSizes = map[string]int{"phantom": 9, "computed": 9, "sensitive": 2}

type printedBlock struct {
	Attributes map[string]struct {
		Type                                    any
		Required, Optional, Computed, Sensitive bool
	}
	BlockTypes map[string]struct {
		NestingMode string `json:"nesting_mode"`
		MaxItems    int    `json:"max_items"`
		Block       printedBlock
	} `json:"block_types"`
}

var sdkTypes = map[string]schema.ValueType{
	"string": schema.TypeString, "number": schema.TypeInt, "bool": schema.TypeBool,
	"list": schema.TypeList, "set": schema.TypeSet, "map": schema.TypeMap,
}

func (b printedBlock) sdkFields() sdkFields {
	fields := sdkFields{}
	for name, a := range b.Attributes {
		s := sdkType(a.Type)
		s.Required, s.Optional, s.Computed, s.Sensitive = a.Required, a.Optional, a.Computed, a.Sensitive
		fields[name] = s
	}
	for name, nested := range b.BlockTypes {
		fields[name] = &schema.Schema{Type: sdkTypes[nested.NestingMode], Optional: true, MaxItems: nested.MaxItems, Elem: &schema.Resource{Schema: nested.Block.sdkFields()}}
	}
	return fields
}

func sdkType(printed any) *schema.Schema {
	collection, ok := printed.([]any)
	if !ok {
		return &schema.Schema{Type: sdkTypes[printed.(string)], Optional: true}
	}
	s := &schema.Schema{Type: sdkTypes[collection[0].(string)], Optional: true}
	if object, ok := collection[1].([]any); ok && object[0] == "object" {
		fields := sdkFields{}
		for name, field := range object[1].(map[string]any) {
			fields[name] = sdkType(field)
		}
		s.Elem, s.ConfigMode = &schema.Resource{Schema: fields}, schema.SchemaConfigModeAttr
	} else {
		member := sdkType(collection[1])
		member.Optional = false
		s.Elem = member
	}
	return s
}

func fieldsOf(s *schema.Schema) sdkFields {
	if block, ok := s.Elem.(*schema.Resource); ok {
		return block.Schema
	}
	return nil
}

// sampleValue is one of two values of a field. A block has all that is not computed.
func sampleValue(s *schema.Schema, edit *bool) any {
	if fields := fieldsOf(s); fields != nil {
		element := map[string]any{}
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			if !fields[name].Computed {
				element[name] = sampleValue(fields[name], edit)
			}
		}
		return []any{element}
	}
	if s.Type == schema.TypeMap {
		return map[string]any{"key": sampleValue(s.Elem.(*schema.Schema), edit)}
	} else if member, ok := s.Elem.(*schema.Schema); ok {
		return []any{sampleValue(member, edit)}
	}
	values := map[schema.ValueType][2]any{schema.TypeString: {"before", "edited"}, schema.TypeInt: {7001, 7002}, schema.TypeBool: {true, false}}[s.Type]
	if *edit && !s.Sensitive {
		*edit = false
		return values[1]
	}
	return values[0]
}

// filledIn gives a value to the attribute at the path in each element, as a server would.
func filledIn(s *schema.Schema, read any, path []string) any {
	if len(path) == 0 {
		return sampleValue(s, new(bool))
	}
	elements := listOf(read)
	for _, element := range elements {
		fields := element.(map[string]any)
		fields[path[0]] = filledIn(fieldsOf(s)[path[0]], fields[path[0]], path[1:])
	}
	return elements
}

func listOf(read any) []any {
	if set, ok := read.(*schema.Set); ok {
		return set.List()
	}
	return read.([]any)
}

// isSet reports whether the first element has a value at the path.
func isSet(read any, path []string) bool {
	for _, name := range path {
		read = listOf(read)[0].(map[string]any)[name]
	}
	if set, ok := read.(*schema.Set); ok {
		read = set.List()
	}
	text, _ := json.Marshal(read)
	return !slices.Contains([]string{`""`, "0", "false", "[]", "{}"}, string(text))
}

func readJSON[T any](t *testing.T, variable string) (value T) {
	text, err := os.ReadFile(os.Getenv(variable))
	if err != nil || json.Unmarshal(text, &value) != nil {
		t.Fatalf("%s must name a JSON file: %v", variable, err)
	}
	return value
}

func TestLintSample(t *testing.T) {
	blocks := map[string]printedBlock{}
	for _, provider := range readJSON[struct {
		Providers map[string]struct {
			Resources map[string]struct{ Block printedBlock } `json:"resource_schemas"`
		} `json:"provider_schemas"`
	}](t, "LINT_SCHEMA").Providers {
		for name, resource := range provider.Resources {
			blocks[name] = resource.Block
		}
	}
	findings := readJSON[struct{ Findings []setwise.Finding }](t, "LINT_FINDINGS").Findings
	for kind, size := range sampleSizes {
		// SDKv2 gives every resource an optional and computed id.
		ofKind := slices.DeleteFunc(slices.Clone(findings), func(f setwise.Finding) bool {
			return f.Kind != kind || !blocks[f.Resource].Attributes["id"].Optional
		})
		for i := range min(size, len(ofKind)) {
			finding := ofKind[i*len(ofKind)/min(size, len(ofKind))]
			t.Run(kind+" "+finding.Resource+" "+finding.Path, func(t *testing.T) {
				t.Parallel()
				checkFinding(t, finding, blocks[finding.Resource].sdkFields())
			})
		}
	}
}

func checkFinding(t *testing.T, finding setwise.Finding, fields sdkFields) {
	names := strings.Split(finding.Path, ".")
	root := sdkFields{names[0]: fields[names[0]]}
	set := root[names[0]]
	for _, name := range names[1:] {
		set.Elem = &schema.Resource{Schema: sdkFields{name: fieldsOf(set)[name]}}
		set = fieldsOf(set)[name]
	}
	key, cause := strings.Join(names, ".0."), strings.Split(slices.Concat(finding.Attributes, []string{""})[0], ".")
	var size int
	var hadCause, hasCause bool
	w := serveSDK(t, root, func(d *schema.ResourceData) error {
		if size = d.Get(key).(*schema.Set).Len(); finding.Kind != "computed" {
			return nil
		}
		before, after := d.GetChange(key)
		hadCause, hasCause = len(listOf(before)) > 0 && isSet(before, cause), isSet(after, cause)
		return d.Set(names[0], filledIn(root[names[0]], d.Get(names[0]), slices.Concat(names[1:], cause)))
	})
	configure := func(edit bool) {
		text, _ := json.Marshal(map[string]any{"resource": map[string]any{"sdk_pool": map[string]any{"p": map[string]any{names[0]: sampleValue(root[names[0]], &edit)}}}})
		w.write("main.tf.json", string(text))
	}
	configure(false)
	w.tofu("apply", "-auto-approve")
	w.plan("sdk_pool.p", "no-op")
	configure(true)
	plan := w.tofu("apply", "-auto-approve")
	w.expect(plan, "1 changed")
	switch finding.Kind {
	case "phantom":
		w.expectJSON(size, "2")
	case "computed":
		w.expectJSON([]bool{hadCause, hasCause}, "[true,false]")
	default:
		w.expectNot(plan, "edited")
		w.expect(plan, "sensitive")
	}
}
