package setwisesdk

import (
	"encoding/json"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/internal/plain"
)

// encodeAt puts each part at path in a resource of its own, where the rules find it.
func (s *Schema) encodeAt(path string, parts ...any) (*compiled, []setwise.Value, error) {
	c, err := s.compiled()
	if err != nil {
		return nil, nil, err
	}
	var names []string
	if path != "" {
		names = strings.Split(path, ".")
		if c.field(names) == nil {
			return nil, nil, &setwise.Error{Kind: "usage", Path: path, Message: "the schema has no such attribute or block"}
		}
	}
	values := make([]setwise.Value, len(parts))
	for i, part := range parts {
		if values[i].JSON, err = json.Marshal(c.enclose(names, jsonForm(part))); err != nil {
			return nil, nil, &setwise.Error{Kind: "value", Path: path, Message: "the value is not one that SDKv2 can hold"}
		}
	}
	return c, values, nil
}

// field returns nil if the schema has nothing at names.
func (c *compiled) field(names []string) *schema.Schema {
	var found *schema.Schema
	within := c.fields
	for _, name := range names {
		found = within[name]
		within = nestedFields(found)
	}
	return found
}

func (c *compiled) enclose(names []string, part any) any {
	if resource, ok := part.(map[string]any); ok && len(names) == 0 {
		// The SDK adds these to every resource. No API expects them.
		for _, name := range []string{"id", schema.TimeoutsConfigKey} {
			if c.fields[name] == nil {
				delete(resource, name)
			}
		}
	}
	for i := len(names) - 1; i >= 0; i-- {
		part = map[string]any{names[i]: part}
		if i > 0 {
			part = []any{part}
		}
	}
	return part
}

// elements returns the members of a known list or set, in the order of jsonForm.
func elements(v any) ([]any, bool) {
	switch v := v.(type) {
	case []any:
		return v, v != nil
	case *schema.Set:
		if v != nil {
			return v.List(), true
		}
	case cty.Value:
		t := v.Type()
		if t == cty.NilType || !t.IsListType() && !t.IsSetType() && !t.IsTupleType() {
			break
		}
		if v, _ = v.Unmark(); v.IsKnown() && !v.IsNull() {
			var members []any
			for _, m := range v.AsValueSlice() {
				members = append(members, m)
			}
			return members, true
		}
	}
	return nil, false
}

// jsonForm copies v into what encoding/json writes as the engine reads it.
func jsonForm(v any) any {
	if members, ok := elements(v); ok {
		array := make([]any, len(members))
		for i, m := range members {
			array[i] = jsonForm(m)
		}
		return array
	}
	switch v := v.(type) {
	case map[string]any:
		return jsonObject(v)
	case cty.Value:
		return ctyJSONForm(v)
	}
	return v
}

func jsonObject[V any](source map[string]V) map[string]any {
	object := make(map[string]any, len(source))
	for key, v := range source {
		object[key] = jsonForm(v)
	}
	return object
}

func ctyJSONForm(v cty.Value) any {
	t := v.Type()
	if t == cty.NilType {
		return nil
	}
	v, _ = v.Unmark()
	switch {
	case !v.IsKnown():
		return map[string]any{plain.UnknownKey: true}
	case v.IsNull():
		return nil
	case t == cty.String:
		return v.AsString()
	case t == cty.Bool:
		return v.True()
	case t == cty.Number:
		return json.Number(v.AsBigFloat().Text('f', -1))
	case t.IsMapType() || t.IsObjectType():
		return jsonObject(v.AsValueMap())
	}
	return setwise.Unknown{} // a capsule; this refuses to be encoded
}
