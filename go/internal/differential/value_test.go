package differential

import (
	"encoding/json"
	"math/big"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// A value is nil, unknown, a string, an int, a bool, a []any or an object.
type object = map[string]any

const unknown = "(known after apply)"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func show(value any) string { return string(must(json.Marshal(value))) }

func isEmpty(value any) bool {
	return slices.Contains([]string{"null", `""`, "0", "false", "[]", "{}"}, show(value))
}

func objects(value any) (elements []object) {
	members, _ := value.([]any)
	for _, member := range members {
		if element, ok := member.(object); ok {
			elements = append(elements, element)
		}
	}
	return elements
}

// rewrite copies an object, with what change makes of each attribute.
func rewrite(fields []field, source object, change func(f field, value any) any) object {
	result := object{}
	for _, f := range fields {
		value := source[f.name]
		if members, ok := value.([]any); ok && f.isBlock() {
			elements := []any{}
			for _, element := range objects(members) {
				elements = append(elements, rewrite(f.fields, element, change))
			}
			value = elements
		}
		result[f.name] = change(f, value)
	}
	return result
}

func keep(_ field, value any) any { return value }

func typed(t tftypes.Type, value any) tftypes.Value {
	var members []tftypes.Value
	entries := map[string]tftypes.Value{}
	source, isObject := value.(object)
	elements, _ := value.([]any)
	if value == unknown {
		return tftypes.NewValue(t, tftypes.UnknownValue)
	} else if value == nil || (isObject && source == nil) {
		return tftypes.NewValue(t, nil)
	}
	switch t := t.(type) {
	case tftypes.Object:
		for name, attribute := range t.AttributeTypes {
			entries[name] = typed(attribute, source[name])
		}
		return tftypes.NewValue(t, entries)
	case tftypes.Map:
		for key, entry := range source {
			entries[key] = typed(t.ElementType, entry)
		}
		return tftypes.NewValue(t, entries)
	case tftypes.List, tftypes.Set:
		memberType := must(t.ApplyTerraform5AttributePathStep(memberStep(t))).(tftypes.Type)
		for _, element := range elements {
			members = append(members, typed(memberType, element))
		}
		return tftypes.NewValue(t, members)
	}
	return tftypes.NewValue(t, value)
}

func memberStep(collection tftypes.Type) tftypes.AttributePathStep {
	if collection.Is(tftypes.Set{}) {
		return tftypes.ElementKeyValue{}
	}
	return tftypes.ElementKeyInt(0)
}

// plain sorts sets, as Terraform does.
func plain(value tftypes.Value) any {
	var (
		word    string
		truth   bool
		amount  big.Float
		members []tftypes.Value
		entries map[string]tftypes.Value
	)
	switch {
	case !value.IsKnown():
		return unknown
	case value.IsNull():
		return nil
	case value.As(&word) == nil:
		return word
	case value.As(&truth) == nil:
		return truth
	case value.As(&amount) == nil:
		whole, _ := amount.Int64()
		return int(whole)
	case value.As(&members) == nil:
		elements := []any{}
		for _, member := range members {
			elements = append(elements, plain(member))
		}
		if value.Type().Is(tftypes.Set{}) {
			slices.SortFunc(elements, func(a, b any) int { return strings.Compare(show(a), show(b)) })
		}
		return elements
	}
	must(0, value.As(&entries))
	result := object{}
	for name, entry := range entries {
		result[name] = plain(entry)
	}
	return result
}
