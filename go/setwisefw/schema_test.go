package setwisefw_test

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/setwisefw"
)

type service struct{ resource.Resource }

func (service) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	ports := schema.SetNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{
		Attributes: map[string]schema.Attribute{
			"name":   schema.StringAttribute{Required: true},
			"number": schema.Int64Attribute{Optional: true},
		},
	}}
	inner := map[string]schema.Attribute{"ports": ports}
	resp.Schema.Attributes = map[string]schema.Attribute{
		"extra":  schema.DynamicAttribute{Optional: true},
		"ports":  ports,
		"single": schema.SingleNestedAttribute{Optional: true, Attributes: inner},
		"by_key": schema.MapNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: inner}},
	}
	resp.Schema.Blocks = map[string]schema.Block{
		"listed": schema.ListNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: inner}},
	}
}

var (
	portPaths = []string{"ports", "single.ports", "by_key.ports", "listed.ports"}
	portType  = types.ObjectType{AttrTypes: map[string]attr.Type{"name": types.StringType, "number": types.Int64Type}}
)

func serviceSchema() *setwisefw.Schema {
	var rules []setwise.Rule
	for _, path := range portPaths {
		rules = append(rules, setwise.Rule{Resource: "example_service", Path: path, Key: []string{"name"}})
	}
	return setwisefw.NewSchema("example_service", service{}, rules...)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func port(name string, number types.Int64) attr.Value {
	return types.ObjectValueMust(portType.AttrTypes, map[string]attr.Value{"name": types.StringValue(name), "number": number})
}

func ports(elements ...attr.Value) types.Set { return types.SetValueMust(portType, elements) }

// raw is a resource with the given attributes, and null for the rest.
func raw(set map[string]attr.Value) tftypes.Value {
	var resp resource.SchemaResponse
	service{}.Schema(context.Background(), resource.SchemaRequest{}, &resp)
	object := resp.Schema.Type().TerraformType(context.Background()).(tftypes.Object)
	fields := map[string]tftypes.Value{}
	for name, fieldType := range object.AttributeTypes {
		fields[name] = tftypes.NewValue(fieldType, nil)
	}
	for name, v := range set {
		fields[name] = must(v.ToTerraformValue(context.Background()))
	}
	return tftypes.NewValue(object, fields)
}

func TestPairReturnsTheElementsAtAnyDepth(t *testing.T) {
	same, gone, added := port("same", types.Int64Value(1)), port("gone", types.Int64Value(2)), port("new", types.Int64Value(2))
	old, edited := port("web", types.Int64Value(80)), port("web", types.Int64Unknown())
	want := setwise.Pairing[attr.Value]{
		Unchanged: []setwise.Pair[attr.Value]{{Before: same, After: same}},
		Changed:   []setwise.Pair[attr.Value]{{Before: old, After: edited}},
		Added:     []attr.Value{added},
		Removed:   []attr.Value{gone},
	}
	for _, path := range portPaths {
		if got := must(serviceSchema().Pair(t.Context(), path, ports(same, gone, old), ports(edited, added, same))); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", path, got, want)
		}
	}
}

func TestMatchReturnsTheElementsWithTheirStrength(t *testing.T) {
	gone, old, edited := port("gone", types.Int64Value(2)), port("web", types.Int64Value(80)), port("web", types.Int64Value(81))
	got := must(serviceSchema().Match(t.Context(), "ports", ports(gone, old), ports(edited)))
	if len(got.Pairs) != 1 || !got.Pairs[0].Changed || !got.Pairs[0].Strength.Carries() ||
		!reflect.DeepEqual([]any{got.Pairs[0].Before, got.Pairs[0].After, got.Removed}, []any{old, edited, []attr.Value{gone}}) {
		t.Errorf("got %+v", got)
	}
}

func TestPairAcceptsUnknownAndNullCollections(t *testing.T) {
	s, web := serviceSchema(), port("web", types.Int64Value(80))
	if got := must(s.Pair(t.Context(), "ports", ports(web), types.SetUnknown(portType))); !reflect.DeepEqual(got, setwise.Pairing[attr.Value]{Unknown: true}) {
		t.Errorf("unknown: got %v", got)
	}
	if got := must(s.Pair(t.Context(), "ports", types.Set{}, ports(web))); !reflect.DeepEqual(got, setwise.Pairing[attr.Value]{Added: []attr.Value{web}}) {
		t.Errorf("null: got %v", got)
	}
}

func TestEquivalent(t *testing.T) {
	null, zero, other := port("a", types.Int64Null()), port("a", types.Int64Value(0)), port("b", types.Int64Value(5))
	cases := []struct {
		name string
		a, b attr.Value
		want bool
	}{
		{"order, and null against zero", ports(null, other), ports(other, zero), true},
		{"null against empty", types.SetNull(portType), ports(), true},
		{"five against zero", ports(port("a", types.Int64Value(5))), ports(zero), false},
		{"unknown against empty", types.SetUnknown(portType), ports(), false},
	}
	for _, c := range cases {
		if got := must(serviceSchema().Equivalent(t.Context(), "listed.ports", c.a, c.b)); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}

func TestPatchSendsZerosAndDynamicValuesButNoUnknown(t *testing.T) {
	prior := raw(map[string]attr.Value{"ports": ports(port("a", types.Int64Value(5)))})
	cases := []struct {
		planned map[string]attr.Value
		want    string
	}{
		{map[string]attr.Value{"ports": ports(port("a", types.Int64Value(0)))}, `{"ports":[{"name":"a","number":0}]}`},
		{map[string]attr.Value{"ports": types.SetUnknown(portType), "extra": types.DynamicValue(types.BoolValue(true))}, `{"extra":true}`},
	}
	for _, c := range cases {
		if got := must(json.Marshal(must(serviceSchema().Patch(prior, raw(c.planned))))); string(got) != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestPruneKeepsAnUnknownThatCannotBeSent(t *testing.T) {
	got := must(serviceSchema().Prune(raw(map[string]attr.Value{"ports": types.SetUnknown(portType)})))
	if !reflect.DeepEqual(got, map[string]any{"ports": setwise.Unknown{}}) {
		t.Errorf("got %#v", got)
	}
	if text, err := json.Marshal(got); err == nil {
		t.Errorf("an unknown was encoded: %s", text)
	}
}

func TestMisuseIsAnErrorThatShowsNoValue(t *testing.T) {
	s, secret := serviceSchema(), types.StringValue("SECRET")
	faulty := setwisefw.NewSchema("example_service", service{}, setwise.Rule{Path: "prots", Local: true})
	second := func(_ any, err error) error { return err }
	for name, err := range map[string]error{
		"no such path":   second(s.Equivalent(t.Context(), "ports.nome", secret, secret)),
		"another type":   second(s.Equivalent(t.Context(), "ports", secret, secret)),
		"nil value":      second(s.Pair(t.Context(), "ports", nil, nil)),
		"not a resource": second(s.Prune(tftypes.NewValue(tftypes.String, "SECRET"))),
		"faulty rule":    second(faulty.Prune(raw(nil))),
		"nil resource":   second(setwisefw.NewSchema("x", nil).Prune(raw(nil))),
		"zero schema":    second(new(setwisefw.Schema).Prune(raw(nil))),
	} {
		var refusal *setwise.Error
		if !errors.As(err, &refusal) || refusal.Kind == "internal" || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
