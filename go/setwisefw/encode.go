package setwisefw

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	setwise "github.com/setwise/setwise/go"
)

// misfit is the error for a value of the wrong type. It does not quote the
// framework's errors, which can print values.
func misfit(path string) error {
	return &setwise.Error{Kind: "value", Path: path, Message: "the value does not have the schema's type"}
}

// encode takes whole resources.
func (s *Schema) encode(resources ...tftypes.Value) (*compiled, []setwise.Value, error) {
	c, err := s.compiled()
	if err != nil {
		return nil, nil, err
	}
	values := make([]setwise.Value, len(resources))
	for i, v := range resources {
		if v.Type() == nil {
			v = tftypes.NewValue(c.valueType, nil)
		}
		if !v.Type().UsableAs(c.valueType) {
			return nil, nil, misfit("")
		}
		encoded, err := tfprotov6.NewDynamicValue(c.valueType, v)
		if err != nil {
			return nil, nil, misfit("")
		}
		values[i].MsgPack = encoded.MsgPack
	}
	return c, values, nil
}

// encodeAt puts each part at path in a resource of its own, where the rules find it.
func (s *Schema) encodeAt(ctx context.Context, path string, parts ...attr.Value) (*compiled, []setwise.Value, error) {
	c, err := s.compiled()
	if err != nil {
		return nil, nil, err
	}
	var names []string
	if path != "" {
		names = strings.Split(path, ".")
	}
	resources := make([]tftypes.Value, len(parts))
	for i, part := range parts {
		if resources[i], err = enclose(ctx, c.valueType, path, names, part); err != nil {
			return nil, nil, err
		}
	}
	return s.encode(resources...)
}

// enclose returns a value of type t that holds part at names, and nothing else.
func enclose(ctx context.Context, t tftypes.Type, path string, names []string, part attr.Value) (tftypes.Value, error) {
	if len(names) == 0 {
		// A zero types.Set is null but has no element type to convert by.
		if part != nil && part.IsNull() {
			return tftypes.NewValue(t, nil), nil
		}
		if part != nil {
			if v, err := part.ToTerraformValue(ctx); err == nil && v.Type() != nil && v.Type().UsableAs(t) {
				return v, nil
			}
		}
		return tftypes.Value{}, misfit(path)
	}
	var content any
	var inner tftypes.Value
	var err error
	switch t := t.(type) {
	case tftypes.List:
		inner, err = enclose(ctx, t.ElementType, path, names, part)
		content = []tftypes.Value{inner}
	case tftypes.Set:
		inner, err = enclose(ctx, t.ElementType, path, names, part)
		content = []tftypes.Value{inner}
	case tftypes.Map:
		inner, err = enclose(ctx, t.ElementType, path, names, part)
		content = map[string]tftypes.Value{"0": inner}
	case tftypes.Object:
		if fieldType, ok := t.AttributeTypes[names[0]]; ok {
			fields := nullFields(t)
			fields[names[0]], err = enclose(ctx, fieldType, path, names[1:], part)
			content = fields
		}
	}
	switch {
	case err != nil:
		return tftypes.Value{}, err
	case content == nil:
		return tftypes.Value{}, &setwise.Error{Kind: "usage", Path: path, Message: "the schema has no such attribute or block"}
	case tftypes.ValidateValue(t, content) != nil:
		return tftypes.Value{}, misfit(path)
	}
	return tftypes.NewValue(t, content), nil
}

// enclosedPath returns where enclose puts its part, as in "spec.0.metric".
func enclosedPath(t tftypes.Type, names []string) string {
	var steps []string
	for len(names) > 0 {
		step := "0"
		switch outer := t.(type) {
		case tftypes.List:
			t = outer.ElementType
		case tftypes.Set:
			t = outer.ElementType
		case tftypes.Map:
			t = outer.ElementType
		case tftypes.Object:
			step, t, names = names[0], outer.AttributeTypes[names[0]], names[1:]
		default:
			names = nil
		}
		steps = append(steps, step)
	}
	return strings.Join(steps, ".")
}

func nullFields(t tftypes.Object) map[string]tftypes.Value {
	fields := make(map[string]tftypes.Value, len(t.AttributeTypes))
	for name, fieldType := range t.AttributeTypes {
		fields[name] = tftypes.NewValue(fieldType, nil)
	}
	return fields
}
