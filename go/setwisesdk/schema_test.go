package setwisesdk_test

import (
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/setwisesdk"
)

var portFields = fields{"name": text(), "number": {Type: schema.TypeInt, Optional: true}}

var service = &schema.Resource{Schema: fields{
	"weight": {Type: schema.TypeFloat, Optional: true},
	"port":   blocks(schema.TypeSet, portFields),
	"spec":   blocks(schema.TypeList, fields{"port": blocks(schema.TypeSet, portFields)}),
}}

var services = setwisesdk.NewSchema("example_service", service,
	setwise.Rule{Path: "port", Key: []string{"name"}},
	setwise.Rule{Path: "spec.port", Key: []string{"name"}})

func port(name string, number int) any { return map[string]any{"name": name, "number": number} }

func ports(elements ...any) *schema.Set {
	return schema.NewSet(schema.HashResource(&schema.Resource{Schema: portFields}), elements)
}

func rawPort(name string, number cty.Value) cty.Value {
	return cty.ObjectVal(map[string]cty.Value{"name": cty.StringVal(name), "number": number})
}

var unknownPorts = cty.UnknownVal(cty.Set(rawPort("", cty.Zero).Type()))

func TestPairReturnsTheElementsOfSets(t *testing.T) {
	same, gone, added, old, edited := port("same", 1), port("gone", 2), port("new", 2), port("web", 80), port("web", 0)
	want := setwise.Pairing[any]{
		Unchanged: []setwise.Pair[any]{{Before: same, After: same}},
		Changed:   []setwise.Pair[any]{{Before: old, After: edited}},
		Added:     []any{added},
		Removed:   []any{gone},
	}
	for _, path := range []string{"port", "spec.port"} {
		if got := must(services.Pair(path, ports(same, gone, old), ports(edited, added, same))); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", path, got, want)
		}
	}
}

func TestMatchReturnsTheElementsWithTheirStrength(t *testing.T) {
	gone, old, edited := port("gone", 2), port("web", 80), port("web", 0)
	got := must(services.Match("spec.port", ports(gone, old), ports(edited)))
	if len(got.Pairs) != 1 || !got.Pairs[0].Changed || !got.Pairs[0].Strength.Carries() ||
		!reflect.DeepEqual([]any{got.Pairs[0].Before, got.Pairs[0].After, got.Removed}, []any{old, edited, []any{gone}}) {
		t.Errorf("got %+v", got)
	}
}

func TestPairAcceptsRawValuesWithUnknowns(t *testing.T) {
	pending := rawPort("web", cty.UnknownVal(cty.Number))
	got := must(services.Pair("port", ports(port("web", 80)), cty.SetVal([]cty.Value{pending})))
	if len(got.Changed) != 1 || !got.Changed[0].After.(cty.Value).RawEquals(pending) {
		t.Errorf("an unknown attribute: got %v", got)
	}
	if got := must(services.Pair("port", ports(port("web", 80)), unknownPorts)); !reflect.DeepEqual(got, setwise.Pairing[any]{Unknown: true}) {
		t.Errorf("an unknown set: got %v", got)
	}
}

func TestEquivalent(t *testing.T) {
	cases := []struct {
		name string
		a, b any
		want bool
	}{
		{"null against zero", cty.SetVal([]cty.Value{rawPort("a", cty.NullVal(cty.Number))}), ports(port("a", 0)), true},
		{"order", []any{port("a", 1), port("b", 2)}, []any{port("b", 2), port("a", 1)}, true},
		{"a nil set against an empty one", (*schema.Set)(nil), ports(), true},
		{"five against zero", ports(port("a", 5)), ports(port("a", 0)), false},
		{"unknown against empty", unknownPorts, ports(), false},
	}
	for _, c := range cases {
		if got := must(services.Equivalent("spec.port", c.a, c.b)); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}

func TestPatchAndPruneLeaveOutWhatTheSDKAdds(t *testing.T) {
	resource := func(weight float64, port cty.Value) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{
			"id":       cty.StringVal("x"),
			"timeouts": cty.ObjectVal(map[string]cty.Value{"create": cty.StringVal("5m")}),
			"weight":   cty.NumberFloatVal(weight),
			"port":     port,
		})
	}
	prior, planned := resource(0.1, cty.SetVal([]cty.Value{rawPort("a", cty.Zero)})), resource(0, unknownPorts)
	cases := []struct {
		name      string
		got, want map[string]any
	}{
		{"update", must(services.Patch(prior, planned)), map[string]any{"weight": json.Number("0")}},
		{"create", must(services.Patch(cty.NilVal, planned)), map[string]any{"weight": json.Number("0")}},
		{"prune", must(services.Prune(prior)), map[string]any{"weight": json.Number("0.1"), "port": []any{map[string]any{"name": "a"}}}},
		{"prune an unknown", must(services.Prune(planned)), map[string]any{"port": setwise.Unknown{}}},
	}
	for _, c := range cases {
		if !reflect.DeepEqual(c.got, c.want) {
			t.Errorf("%s: got %#v, want %#v", c.name, c.got, c.want)
		}
	}
}

func TestMisuseIsAnErrorThatShowsNoValue(t *testing.T) {
	d := service.Data(nil)
	second := func(_ any, err error) error { return err }
	for name, err := range map[string]error{
		"no such path":          second(services.Equivalent("port.nome", "SECRET", "SECRET")),
		"another type":          second(services.Pair("port", "SECRET", "SECRET")),
		"not a number":          second(services.Equivalent("weight", math.NaN(), 0)),
		"not a set":             second(services.GetSet(d, "spec")),
		"a key without index":   second(services.GetSet(d, "spec.port")),
		"a key through a set":   second(services.GetSet(d, "port.123.name")),
		"no resource data":      second(services.GetSet(nil, "port")),
		"another resource data": second(services.GetSet((&schema.Resource{}).Data(nil), "port")),
		"faulty rule":           second(setwisesdk.NewSchema("x", service, setwise.Rule{Path: "prot", Local: true}).GetSet(d, "port")),
		"nil resource":          second(setwisesdk.NewSchema("x", nil).GetSet(d, "port")),
		"zero schema":           second(new(setwisesdk.Schema).Prune(cty.NilVal)),
	} {
		var refusal *setwise.Error
		if !errors.As(err, &refusal) || refusal.Kind == "internal" || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
