package setwisesdk_test

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// A recordedBlock is a schema as testdata/phantoms.jsonl writes it.
type recordedBlock struct {
	Attributes  map[string]recordedAttribute
	NestingMode string `json:"nesting_mode"`
	BlockTypes  map[string]struct {
		NestingMode string `json:"nesting_mode"`
		MaxItems    int    `json:"max_items"`
		Block       recordedBlock
	} `json:"block_types"`
}

type recordedAttribute struct {
	Type                                any
	NestedType                          *recordedBlock `json:"nested_type"`
	Required, Optional, Computed, Float bool
	Default                             any
	StateFunc                           string `json:"state_func"`
	DiffSuppress                        string `json:"diff_suppress"`
}

var valueTypes = map[any]schema.ValueType{
	"string": schema.TypeString, "number": schema.TypeInt, "bool": schema.TypeBool,
	"list": schema.TypeList, "set": schema.TypeSet, "map": schema.TypeMap,
}

var suppressors = map[string]schema.SchemaDiffSuppressFunc{
	"ignore_case": func(_, before, after string, _ *schema.ResourceData) bool { return strings.EqualFold(before, after) },
	"new_empty":   func(_, _, after string, _ *schema.ResourceData) bool { return after == "" },
}

func (b recordedBlock) fields() fields {
	f := fields{}
	for name, nested := range b.BlockTypes {
		f[name] = blocks(valueTypes[nested.NestingMode], nested.Block.fields())
		f[name].MaxItems = nested.MaxItems
	}
	for name, a := range b.Attributes {
		var s *schema.Schema
		if a.NestedType == nil {
			s = typed(a.Type, a.Float)
		} else {
			s = blocks(valueTypes[a.NestedType.NestingMode], a.NestedType.fields())
			s.ConfigMode = schema.SchemaConfigModeAttr
		}
		s.Required, s.Optional, s.Computed, s.Default = a.Required, a.Optional, a.Computed, a.Default
		s.DiffSuppressFunc = suppressors[a.DiffSuppress]
		if a.StateFunc == "lower" {
			s.StateFunc = func(v any) string { return strings.ToLower(v.(string)) }
		}
		f[name] = s
	}
	return f
}

func typed(recorded any, float bool) *schema.Schema {
	if collection, ok := recorded.([]any); ok {
		return &schema.Schema{Type: valueTypes[collection[0]], Elem: typed(collection[1], float)}
	}
	if float {
		return &schema.Schema{Type: schema.TypeFloat}
	}
	return &schema.Schema{Type: valueTypes[recorded]}
}
