package setwisesdk_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/setwise/setwise/go/setwisesdk"
)

type fields = map[string]*schema.Schema

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// An update gives attributes as JSON. Terraform plans with proposed, which is
// the configuration unless ignore_changes or computed values alter it.
type update struct {
	prior, config, proposed string
}

// run takes the update through the SDK's own server, and returns the set at key
// as d.Get and GetSet give it inside Update.
func (u update) run(t *testing.T, f fields, key string) (read, cleaned *schema.Set) {
	t.Helper()
	r := &schema.Resource{Schema: f}
	r.UpdateContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		read = d.Get(key).(*schema.Set)
		cleaned = must(setwisesdk.NewSchema("thing", r).GetSet(d, key))
		return nil
	}
	f["revision"] = &schema.Schema{Type: schema.TypeInt, Optional: true} // so that there always is an update
	server := (&schema.Provider{ResourcesMap: map[string]*schema.Resource{"thing": r}}).GRPCProvider()
	valueType := must(server.GetProviderSchema(t.Context(), nil)).ResourceSchemas["thing"].ValueType()
	wire := func(attributes ...string) *tfprotov5.DynamicValue {
		text := tfprotov5.DynamicValue{JSON: []byte("{" + strings.Join(attributes, ",") + "}")}
		encoded := must(tfprotov5.NewDynamicValue(valueType, must(text.Unmarshal(valueType))))
		return &encoded
	}
	if u.proposed == "" {
		u.proposed = u.config
	}
	const id, revision = `"id": "x"`, `"revision": 1`
	plan := must(server.PlanResourceChange(t.Context(), &tfprotov5.PlanResourceChangeRequest{
		TypeName: "thing", PriorState: wire(id, u.prior), Config: wire(revision, u.proposed), ProposedNewState: wire(id, revision, u.proposed),
	}))
	applied := must(server.ApplyResourceChange(t.Context(), &tfprotov5.ApplyResourceChangeRequest{
		TypeName: "thing", PriorState: wire(id, u.prior), Config: wire(revision, u.config),
		PlannedState: plan.PlannedState, PlannedPrivate: plan.PlannedPrivate,
	}))
	if cleaned == nil {
		t.Fatalf("Update did not run: %+v %+v", plan.Diagnostics, applied.Diagnostics)
	}
	return read, cleaned
}

func listed(v any) any {
	switch v := v.(type) {
	case *schema.Set:
		return listed(v.List())
	case []any:
		list := []any{}
		for _, member := range v {
			list = append(list, listed(member))
		}
		return list
	case map[string]any:
		object := map[string]any{}
		for key, member := range v {
			object[key] = listed(member)
		}
		return object
	}
	return v
}

func expectJSON(t *testing.T, name string, got any, want string) {
	t.Helper()
	text := must(json.Marshal(listed(got)))
	var a, b any
	if json.Unmarshal(text, &a) != nil || json.Unmarshal([]byte(want), &b) != nil || !reflect.DeepEqual(a, b) {
		t.Errorf("%s: got %s, want %s", name, text, want)
	}
}

func TestGetSetOnRecordedUpdates(t *testing.T) {
	lines := bytes.Split(bytes.TrimSpace(must(os.ReadFile("testdata/phantoms.jsonl"))), []byte("\n"))
	if len(lines) != 44 {
		t.Fatalf("read %d cases", len(lines))
	}
	for _, line := range lines {
		var c struct {
			Name                     string
			Schema                   recordedBlock
			Prior, Config, Got, Want json.RawMessage
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		t.Run(c.Name, func(t *testing.T) {
			read, cleaned := update{prior: `"s":` + string(c.Prior), config: `"s":` + string(c.Config)}.run(t, c.Schema.fields(), "s")
			expectJSON(t, "d.Get", read, string(c.Got))
			expectJSON(t, "GetSet", cleaned, string(c.Want))
			if string(c.Got) == string(c.Want) && !reflect.DeepEqual(listed(cleaned), listed(read)) {
				t.Errorf("the Go types differ from d.Get's: %#v", listed(cleaned))
			}
		})
	}
}

func blocks(kind schema.ValueType, f fields) *schema.Schema {
	return &schema.Schema{Type: kind, Optional: true, Elem: &schema.Resource{Schema: f}}
}

func computed(s *schema.Schema) *schema.Schema {
	s.Computed = true
	return s
}

func text() *schema.Schema { return &schema.Schema{Type: schema.TypeString, Optional: true} }

func tagged(more fields) *schema.Schema {
	more["name"], more["tags"] = text(), &schema.Schema{Type: schema.TypeMap, Optional: true}
	return blocks(schema.TypeSet, more)
}

func hashedByNameLength(set *schema.Schema) *schema.Schema {
	set.Set = func(element any) int { return len(element.(map[string]any)["name"].(string)) }
	return set
}

func TestGetSetInOtherUpdates(t *testing.T) {
	const a, b = `{"name": "a", "tags": {"k": "1"}}`, `{"name": "b", "tags": {"k": "2"}}`
	cases := []struct {
		name   string
		fields fields
		key    string
		update update
		want   string
	}{
		{
			"inside a list", fields{"spec": blocks(schema.TypeList, fields{"s": tagged(fields{})})}, "spec.1.s",
			update{prior: `"spec": [{"s": [` + a + `]}, {"s": [` + a + `,` + b + `]}]`, config: `"spec": [{"s": [` + a + `]}, {"s": [` + b + `]}]`},
			`[` + b + `]`,
		},
		{
			"its enclosing block is removed", fields{"spec": blocks(schema.TypeList, fields{"s": tagged(fields{})})}, "spec.0.s",
			update{prior: `"spec": [{"s": [` + a + `]}]`, config: `"spec": []`},
			`[]`,
		},
		{
			"every kind of value",
			fields{"s": tagged(fields{
				"on":     {Type: schema.TypeBool, Optional: true},
				"weight": {Type: schema.TypeFloat, Optional: true},
				"ports":  {Type: schema.TypeSet, Optional: true, Elem: &schema.Schema{Type: schema.TypeInt}},
			})}, "s",
			update{prior: `"s": [` + a + `]`, config: `"s": [{"on": true, "weight": 0.1, "ports": [80]}]`},
			`[{"name": "", "tags": {}, "on": true, "weight": 0.1, "ports": [80]}]`,
		},
		{
			"ignore_changes", fields{"s": tagged(fields{})}, "s",
			update{prior: `"s": [` + a + `]`, config: `"s": [` + b + `]`, proposed: `"s": [` + a + `]`},
			`[` + a + `]`,
		},
		{
			"a computed set that is not configured", fields{"s": computed(tagged(fields{}))}, "s",
			update{prior: `"s": [` + a + `]`, config: `"s": []`},
			`[` + a + `]`,
		},
		{
			"a computed block inside a kept element",
			fields{"s": hashedByNameLength(tagged(fields{"limits": computed(blocks(schema.TypeList, fields{"cpu": text()}))}))}, "s",
			update{
				prior:  `"s": [{"name": "aa", "tags": {"k": "1"}, "limits": []}, {"name": "b", "limits": [{"cpu": "2"}]}]`,
				config: `"s": [{"name": "b", "limits": []}]`,
			},
			`[{"name": "b", "tags": {}, "limits": [{"cpu": "2"}]}]`,
		},
		{
			"a default written as text", fields{"s": tagged(fields{"ttl": {Type: schema.TypeInt, Optional: true, Default: "30"}})}, "s",
			update{prior: `"s": [` + a + `]`, config: `"s": [{"name": "b"}]`},
			`[{"name": "b", "tags": {}, "ttl": 30}]`,
		},
	}
	for _, c := range cases {
		_, cleaned := c.update.run(t, c.fields, c.key)
		expectJSON(t, c.name, cleaned, c.want)
	}
}

func TestGetSetKeepsACustomHash(t *testing.T) {
	set := hashedByNameLength(tagged(fields{}))
	_, cleaned := update{prior: `"s": [{"name": "a", "tags": {"k": "1"}}]`, config: `"s": [{"name": "bb"}]`}.run(t, fields{"s": set}, "s")
	if cleaned.Len() != 1 || !cleaned.Contains(map[string]any{"name": "cc"}) {
		t.Errorf("got %v", cleaned.List())
	}
}

func TestGetSetWithoutAConfigurationIsGet(t *testing.T) {
	r := &schema.Resource{Schema: fields{"s": tagged(fields{})}}
	d := r.Data(nil)
	if err := d.Set("s", []any{map[string]any{"name": "a"}}); err != nil {
		t.Fatal(err)
	}
	expectJSON(t, "as in Read", must(setwisesdk.NewSchema("thing", r).GetSet(d, "s")), `[{"name": "a", "tags": {}}]`)
}
