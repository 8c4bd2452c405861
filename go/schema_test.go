package setwise_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	setwise "github.com/setwise/setwise/go"
)

const firewall = `{
  "attributes": {
    "size": {"type": "number", "optional": true},
    "token": {"type": "string", "optional": true, "sensitive": true}
  },
  "block_types": {"rule": {"nesting_mode": "list", "block": {"attributes": {
    "id": {"type": "string", "computed": true},
    "name": {"type": "string", "optional": true},
    "note": {"type": "string", "optional": true}
  }}}}
}`

var firewallType = tftypes.Object{AttributeTypes: map[string]tftypes.Type{
	"size":  tftypes.Number,
	"token": tftypes.String,
	"rule": tftypes.List{ElementType: tftypes.Object{AttributeTypes: map[string]tftypes.Type{
		"id": tftypes.String, "name": tftypes.String, "note": tftypes.String,
	}}},
}}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func compile(rules ...setwise.Rule) *setwise.Schema {
	return must(setwise.Compile([]byte(firewall), "firewall", rules...))
}

func js(text string) setwise.Value { return setwise.Value{JSON: []byte(text)} }

// decoded reads a value with Terraform's own Go library.
func decoded(v setwise.Value) tftypes.Value {
	return must(tfprotov6.DynamicValue{MsgPack: v.MsgPack, JSON: v.JSON}.Unmarshal(firewallType))
}

func msgPack(text string) setwise.Value {
	return setwise.Value{MsgPack: must(tfprotov6.NewDynamicValue(firewallType, decoded(js(text)))).MsgPack}
}

func TestOperationsThatAnswerInJSON(t *testing.T) {
	s := compile()
	five, zero := msgPack(`{"size": 5, "rule": []}`), js(`{"size": 0, "rule": []}`)
	cases := []struct {
		name string
		got  []byte
		want string
	}{
		{"patch sends a zero", must(s.Patch(five, zero)), `{"size":0}`},
		{"patch leaves out an unknown", must(s.Patch(five, js(`{"size": {"$unknown": true}}`))), `{}`},
		{"patch sends a secret", must(s.Patch(js(`{}`), js(`{"token": "t"}`))), `{"token":"t"}`},
		{"numbers are exact", must(s.Patch(five, msgPack(`{"size": 9007199254740993}`))), `{"size":9007199254740993}`},
		{"prune", must(s.Prune(js(`{"size": 0, "rule": [{"name": "a", "note": ""}]}`))), `{"rule":[{"name":"a"}]}`},
	}
	for _, c := range cases {
		if string(c.got) != c.want {
			t.Errorf("%s: got %s, want %s", c.name, c.got, c.want)
		}
	}
	if got := string(must(s.JSONPatch(five, zero))); !strings.Contains(got, `"path":"/size"`) || !strings.Contains(got, `"value":0`) {
		t.Errorf("JSON patch: got %s", got)
	}
	if got := must(s.UpdateMask(five, zero)); !reflect.DeepEqual(got, []string{"size"}) {
		t.Errorf("update mask: got %v", got)
	}
}

func TestOperationsThatAnswerInMessagePack(t *testing.T) {
	s := compile(setwise.Rule{Path: "rule", Key: []string{"name"}}, setwise.Rule{Path: "rule.id", Stable: true})
	prior := msgPack(`{"rule": [{"id": "1", "name": "a"}, {"id": "2", "name": "b"}]}`)
	config := msgPack(`{"rule": [{"name": "b"}]}`)
	want := decoded(js(`{"rule": [{"id": "2", "name": "b"}]}`))
	for name, got := range map[string]setwise.Value{
		"refresh":      must(s.Refresh(prior, js(`{"size": 0, "rule": [{"id": "2", "name": "b", "note": ""}]}`))),
		"propose":      must(s.Propose(prior, config)),
		"carry stable": must(s.CarryStable(prior, config, msgPack(`{"rule": [{"id": "1", "name": "b"}]}`))),
	} {
		if got.JSON != nil || !decoded(got).Equal(want) {
			t.Errorf("%s: got %v, want %v", name, decoded(got), want)
		}
	}
}

func TestEveryRuleFieldReachesTheEngine(t *testing.T) {
	cases := []struct {
		rule                setwise.Rule
		prior, remote, want string
	}{
		{setwise.Rule{Path: "rule", Unordered: true},
			`{"rule": [{"name": "a"}, {"name": "b"}]}`, `{"rule": [{"name": "b"}, {"name": "a"}]}`, `{"rule": [{"name": "a"}, {"name": "b"}]}`},
		{setwise.Rule{Path: "size", Zero: "distinct"}, `{"rule": []}`, `{"size": 0, "rule": []}`, `{"size": 0, "rule": []}`},
		{setwise.Rule{Path: "token", Compare: "ignore-case"}, `{"token": "A", "rule": []}`, `{"token": "a", "rule": []}`, `{"token": "A", "rule": []}`},
		{setwise.Rule{Path: "token", Local: true}, `{"token": "a", "rule": []}`, `{"rule": []}`, `{"token": "a", "rule": []}`},
		{setwise.Rule{Path: "token", Mask: "***"}, `{"token": "a", "rule": []}`, `{"token": "***", "rule": []}`, `{"token": "a", "rule": []}`},
		{setwise.Rule{Path: "rule", Ignore: map[string]any{"name": "implicit"}}, `{"rule": []}`, `{"rule": [{"name": "implicit"}]}`, `{"rule": []}`},
	}
	for _, c := range cases {
		refresh := func(rule setwise.Rule) tftypes.Value {
			return decoded(must(compile(rule).Refresh(js(c.prior), js(c.remote))))
		}
		if got := refresh(c.rule); !got.Equal(decoded(js(c.want))) {
			t.Errorf("%+v: got %v, want %s", c.rule, got, c.want)
		}
		if c.rule.Resource = "other_*"; refresh(c.rule).Equal(decoded(js(c.want))) {
			t.Errorf("%+v applied to another resource type", c.rule)
		}
	}

	withDefault := compile(setwise.Rule{Path: "size", Default: 30})
	if got := string(must(withDefault.DropPhantoms(js(`{}`), js(`{"size": 30}`)))); !strings.Contains(got, `"size":30`) {
		t.Errorf("default: got %s", got)
	}
}

func TestPairGivesIndexes(t *testing.T) {
	s := compile(setwise.Rule{Path: "rule", Key: []string{"name"}})
	before := js(`{"rule": [{"name": "gone"}, {"name": "same"}, {"name": "edited"}]}`)
	got := must(s.Pair("rule", before, js(`{"rule": [{"name": "edited", "note": "x"}, {"name": "new"}, {"name": "same"}]}`)))
	want := setwise.Pairing[int]{
		Unchanged: []setwise.Pair[int]{{Before: 1, After: 2}},
		Changed:   []setwise.Pair[int]{{Before: 2, After: 0}},
		Added:     []int{1},
		Removed:   []int{0},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := must(s.Pair("rule", before, js(`{"rule": {"$unknown": true}}`))); !got.Unknown || len(got.Removed) > 0 {
		t.Errorf("against an unknown list: got %+v", got)
	}
}

func TestReportsNameASecretWithoutShowingIt(t *testing.T) {
	s := compile()
	a, b := js(`{"token": "SECRET-1"}`), js(`{"token": "SECRET-2"}`)
	if got := string(must(s.Diff(a, b))); !strings.Contains(got, `"token"`) || strings.Contains(got, "SECRET") {
		t.Errorf("diff: got %s", got)
	}
	if got := must(s.Check(a, b)); !reflect.DeepEqual(got, []setwise.Violation{{Attribute: "token", Path: "token"}}) {
		t.Errorf("check: got %+v", got)
	}
}

func TestBadInputIsAnError(t *testing.T) {
	s := compile()
	equivalent := func(s *setwise.Schema, v setwise.Value) error {
		_, err := s.Equivalent(v, v)
		return err
	}
	compiling := func(block string, rule setwise.Rule) error {
		_, err := setwise.Compile([]byte(block), "firewall", rule)
		return err
	}
	_, notACollection := s.Pair("size", js(`{}`), js(`{}`))
	deep := must(setwise.Compile([]byte(`{"attributes": {"any": {"type": "dynamic", "optional": true}}}`), ""))
	cases := []struct {
		name       string
		err        error
		kind, text string
	}{
		{"cut schema", compiling(`{"attributes"`, setwise.Rule{}), "syntax", ""},
		{"misspelt path", compiling(firewall, setwise.Rule{Path: "rule.nome", Local: true}), "rule", "name"},
		{"default that is not data", compiling(firewall, setwise.Rule{Path: "size", Default: func() {}}), "rule", ""},
		{"wrong type", equivalent(s, js(`{"rule": [{"name": []}]}`)), "value", "rule[0].name"},
		{"no bytes", equivalent(s, setwise.Value{}), "syntax", ""},
		{"cut MessagePack", equivalent(s, setwise.Value{MsgPack: []byte{0x83, 0xa4, 's'}}), "syntax", ""},
		{"deep nesting", equivalent(deep, js(`{"any":`+strings.Repeat("[", 1e5)+strings.Repeat("]", 1e5)+"}")), "limit", ""},
		{"pairing a number", notACollection, "value", "size"},
		{"zero schema", equivalent(new(setwise.Schema), js(`{}`)), "usage", "Compile"},
	}
	for _, c := range cases {
		var refusal *setwise.Error
		if !errors.As(c.err, &refusal) || refusal.Kind != c.kind || !strings.Contains(refusal.Error(), c.text) {
			t.Errorf("%s: got %#v, want a %s error with %q", c.name, c.err, c.kind, c.text)
		}
	}
	if err := equivalent(s, js(`{}`)); err != nil {
		t.Errorf("after the errors: %v", err)
	}
}

func TestConcurrentCallsDoNotMix(t *testing.T) {
	s := compile()
	var calls sync.WaitGroup
	for caller := range 16 {
		calls.Add(1)
		go func() {
			defer calls.Done()
			for call := range 100 {
				want := fmt.Sprintf(`{"size":%d}`, 1+caller*1000+call)
				if got, err := s.Patch(js(`{}`), js(want)); err != nil || string(got) != want {
					t.Errorf("got %s (%v), want %s", got, err, want)
				}
			}
		}()
	}
	calls.Wait()
}

func FuzzValuesNeverStopTheEngine(f *testing.F) {
	s := compile()
	prior := msgPack(`{"size": 1.5, "rule": [{"id": "1", "name": "a"}]}`)
	f.Add(prior.MsgPack)
	f.Add([]byte(`{"rule": [{"name": {"$unknown": true}}]}`))
	f.Add([]byte{0xdd, 0xff, 0xff, 0xff, 0xff})
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, remote := range []setwise.Value{{MsgPack: data}, {JSON: data}} {
			var refusal *setwise.Error
			if _, err := s.Refresh(prior, remote); err != nil && (!errors.As(err, &refusal) || refusal.Kind == "internal") {
				t.Fatal(err)
			}
		}
	})
}
