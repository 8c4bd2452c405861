package setwiseaudit_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/setwiseaudit"
)

type fields = map[string]*schema.Schema

func required() *schema.Schema { return &schema.Schema{Type: schema.TypeString, Required: true} }
func optional() *schema.Schema { return &schema.Schema{Type: schema.TypeString, Optional: true} }
func labels() *schema.Schema   { return &schema.Schema{Type: schema.TypeMap, Optional: true} }

func edited(s *schema.Schema, edit func(*schema.Schema)) *schema.Schema {
	edit(s)
	return s
}

// set has a hash function that sums the text of an element, or else the default one.
func set(element fields, text func(map[string]any) string) *schema.Schema {
	s := &schema.Schema{Type: schema.TypeSet, Optional: true, Elem: &schema.Resource{Schema: element}}
	if text != nil {
		s.Set = func(v any) int { return schema.HashString(text(v.(map[string]any))) }
	}
	return s
}

// format writes these attributes.
func format(format string, names ...string) func(map[string]any) string {
	return func(m map[string]any) string {
		var values []any
		for _, name := range names {
			values = append(values, m[name])
		}
		return fmt.Sprintf(format, values...)
	}
}

func provider(s *schema.Schema) *schema.Provider {
	update := func(context.Context, *schema.ResourceData, any) diag.Diagnostics { panic("the audit called Update") }
	return &schema.Provider{ResourcesMap: map[string]*schema.Resource{"acme_pool": {Schema: fields{"s": s}, UpdateContext: update}}}
}

func audit(t *testing.T, s *schema.Schema, config setwiseaudit.Config) (found []string) {
	t.Helper()
	findings, err := setwiseaudit.Findings(provider(s), config)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range findings {
		found = append(found, strings.Join(slices.Concat([]string{f.Kind}, f.Attributes, f.Example), " "))
	}
	return found
}

func TestEachFindingHasASmallExampleAndSoundSetsHaveNone(t *testing.T) {
	nameAndPort := func() fields { return fields{"name": required(), "port": {Type: schema.TypeInt, Optional: true}} }
	oneOf := func(choices ...string) *schema.Schema {
		return edited(required(), func(s *schema.Schema) { s.ValidateFunc = validation.StringInSlice(choices, false) })
	}
	withFunction := func(edit func(*schema.Schema)) *schema.Schema {
		return set(fields{"name": edited(required(), edit), "note": optional()}, nil)
	}
	texts := func() *schema.Schema {
		return &schema.Schema{Type: schema.TypeSet, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}}
	}
	for name, c := range map[string]struct {
		set  *schema.Schema
		want []string
	}{
		"the default hash":    {set(nameAndPort(), nil), nil},
		"a sound function":    {set(nameAndPort(), format("%q %d", "name", "port")), nil},
		"HashString":          {edited(texts(), func(s *schema.Schema) { s.Set = schema.HashString }), nil},
		"an ignored port":     {set(nameAndPort(), format("%q", "name")), []string{`hash-ignores port {"name":"alpha","port":1} {"name":"alpha","port":2}`}},
		"no separator":        {set(fields{"a": required(), "b": required()}, format("%s%s", "a", "b")), []string{`hash-collides a b {"a":"ab","b":"c"} {"a":"a","b":"bc"}`}},
		"a dash in a value":   {set(fields{"a": required(), "b": required()}, format("%s-%s-", "a", "b")), []string{`hash-collides a b {"a":"a-b","b":"c"} {"a":"a","b":"b-c"}`}},
		"no dash is valid":    {set(fields{"a": oneOf("tcp", "udp"), "b": required()}, format("%s-%s-", "a", "b")), nil},
		"one code for all":    {edited(texts(), func(s *schema.Schema) { s.Set = func(any) int { return 0 } }), []string{`hash-collides "alpha" "bravo"`}},
		"an empty block":      {set(fields{"a": optional()}, format("%q", "a")), []string{`hash-panics {}`}},
		"a map of bools":      {set(fields{"on": {Type: schema.TypeMap, Required: true, ForceNew: true, Elem: &schema.Schema{Type: schema.TypeBool}}}, nil), []string{`hash-panics {"on":{"key":true}}`}},
		"a map":               {set(fields{"labels": labels()}, nil), []string{"phantom labels"}},
		"a map, but replaced": {set(fields{"labels": labels(), "name": edited(required(), func(s *schema.Schema) { s.ForceNew = true })}, nil), nil},
		"hashed for one type": {set(fields{"type": oneOf("a", "b", "c", "d", "e", "f", "g", "http"), "path": optional()}, func(m map[string]any) string {
			if m["type"] == "http" {
				return format("%q %q", "type", "path")(m)
			}
			return m["type"].(string)
		}), nil},
		"a zone that the server chooses": {
			set(fields{"name": required(), "zone": edited(optional(), func(s *schema.Schema) { s.Computed = true })}, format("%q %q", "name", "zone")),
			[]string{`hash-computed zone {"name":"alpha"} {"name":"alpha","zone":"alpha"}`},
		},
		"the address of a nested set's function": {
			set(fields{"name": required(), "hosts": texts()}, format("%q %v", "name", "hosts")),
			[]string{`hash-unstable {"name":"alpha"} {"name":"alpha"}`},
		},
		"a StateFunc that alters a value": {
			withFunction(func(s *schema.Schema) { s.StateFunc = func(v any) string { return strings.ToLower(v.(string)) } }),
			[]string{`state-func name {"name":"alpha","note":"alpha"} {"name":"Carol","note":"bravo"}`},
		},
		"a StateFunc that alters none": {withFunction(func(s *schema.Schema) { s.StateFunc = func(v any) string { return v.(string) } }), nil},
		"a DiffSuppressFunc that takes an empty value": {
			withFunction(func(s *schema.Schema) {
				s.DiffSuppressFunc = func(_, _, later string, _ *schema.ResourceData) bool { return later == "" }
			}),
			[]string{`diff-suppress name {"name":"alpha","note":"alpha"} {"name":"alpha","note":"bravo"}`},
		},
		"a DiffSuppressFunc that ignores case": {
			withFunction(func(s *schema.Schema) {
				s.DiffSuppressFunc = func(_, a, b string, _ *schema.ResourceData) bool { return strings.EqualFold(a, b) }
			}),
			nil,
		},
	} {
		if got := audit(t, c.set, setwiseaudit.Config{}); !slices.Equal(got, c.want) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func TestAMapInGosOrderIsUnstableAndASortedOneIsNot(t *testing.T) {
	mended := setwiseaudit.Config{Rules: []setwise.Rule{setwise.Rule{Path: "s"}.With(setwise.DropPhantoms())}}
	for _, isSorted := range []bool{false, true} {
		got := audit(t, set(fields{"name": required(), "labels": labels()}, func(m map[string]any) string {
			labels := m["labels"].(map[string]any)
			keys := slices.Collect(maps.Keys(labels))
			if isSorted {
				slices.Sort(keys)
			}
			return fmt.Sprintf("%q %q %q", m["name"], keys, labels)
		}), mended)
		if isUnstable := len(got) == 1 && strings.HasPrefix(got[0], "hash-unstable"); isUnstable == isSorted || isSorted && got != nil {
			t.Errorf("sorted %v: got %q", isSorted, got)
		}
	}
}

func TestARecipeIsCheckedAgainstTheFunction(t *testing.T) {
	s := set(fields{"name": required()}, func(m map[string]any) string { return strings.ToLower(m["name"].(string)) + "-" })
	for _, lower := range []bool{true, false} {
		recipe := setwise.Setting{Key: "hash", Value: []map[string]any{{"field": "name", "suffix": "-", "lower": lower}}}
		got := audit(t, s, setwiseaudit.Config{Rules: []setwise.Rule{setwise.Rule{Resource: "acme_*", Path: "s"}.With(recipe)}})
		if differs := len(got) == 1 && strings.HasPrefix(got[0], "recipe-differs"); differs == lower || lower && got != nil {
			t.Errorf("lower %v: got %q", lower, got)
		}
	}
}

func TestAnAcceptedFindingIsLeftOut(t *testing.T) {
	s := set(fields{"labels": labels()}, nil)
	if got := audit(t, s, setwiseaudit.Config{Accepted: "\ufeff# Known.\r\nphantom  acme_pool s # never edited\r\n"}); got != nil {
		t.Errorf("got %q", got)
	}
	if _, err := setwiseaudit.Findings(provider(s), setwiseaudit.Config{Accepted: "\nacme_pool s"}); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("got %v", err)
	}
}

func TestABrokenSchemaIsAnErrorThatNamesItsType(t *testing.T) {
	if _, err := setwiseaudit.Findings(provider(nil), setwiseaudit.Config{}); err == nil || !strings.HasPrefix(err.Error(), "acme_pool: ") {
		t.Errorf("got %v", err)
	}
}
