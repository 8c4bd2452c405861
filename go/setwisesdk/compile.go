package setwisesdk

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/internal/schemajson"
)

// fields is the schema of a resource or of a nested block.
type fields = map[string]*schema.Schema

type compiled struct {
	schema *setwise.Schema
	fields fields
}

// compile reads the SDK's schema itself, because its protocol form has lost the
// defaults and the flags of computed blocks.
func compile(resourceType string, r *schema.Resource, rules []setwise.Rule) (*compiled, error) {
	if r == nil {
		return nil, &setwise.Error{Kind: "usage", Message: "the resource is nil"}
	}
	root := r.SchemaMap()
	block := describeBlock(root)
	if root["id"] == nil {
		block.Attributes["id"] = schemajson.Attribute{Type: tftypes.String, Optional: true, Computed: true}
	}
	defaults, err := defaultsInSets(root, "", false)
	if err != nil {
		return nil, err
	}
	engine, err := block.Compile(resourceType, slices.Concat(rules, defaults))
	if err != nil {
		return nil, err
	}
	return &compiled{schema: engine, fields: root}, nil
}

// nestedFields returns nil unless s is a list or set of blocks.
func nestedFields(s *schema.Schema) fields {
	if s == nil || s.Type == schema.TypeMap {
		return nil
	}
	r, ok := s.Elem.(*schema.Resource)
	if !ok || r == nil {
		return nil
	}
	if nested := r.SchemaMap(); nested != nil {
		return nested
	}
	return fields{}
}

// member returns the schema of the members of a collection of plain values.
func member(s *schema.Schema) *schema.Schema {
	switch elem := s.Elem.(type) {
	case *schema.Schema:
		return elem
	case schema.ValueType:
		return &schema.Schema{Type: elem}
	}
	return &schema.Schema{Type: schema.TypeString}
}

func describeBlock(source fields) schemajson.Block {
	block := schemajson.NewBlock()
	for name, s := range source {
		nested := nestedFields(s)
		if nested == nil || s.Computed || s.Sensitive || s.ConfigMode == schema.SchemaConfigModeAttr {
			block.Attributes[name] = describeAttribute(s)
			continue
		}
		minItems := s.MinItems
		if s.Required {
			minItems = max(minItems, 1)
		}
		block.BlockTypes[name] = schemajson.NestedBlock{
			NestingMode: nestingMode(s),
			Block:       describeBlock(nested),
			MinItems:    int64(minItems),
			MaxItems:    int64(s.MaxItems),
		}
	}
	return block
}

func describeAttribute(s *schema.Schema) schemajson.Attribute {
	attribute := schemajson.Attribute{
		Required: s.Required, Optional: s.Optional, Computed: s.Computed,
		Sensitive: s.Sensitive, WriteOnly: s.WriteOnly,
	}
	nested := nestedFields(s)
	if nested == nil {
		attribute.Type = valueType(s)
		attribute.Float = s.Type == schema.TypeFloat || member(s).Type == schema.TypeFloat
		return attribute
	}
	attribute.NestedType = &schemajson.NestedType{
		NestingMode: nestingMode(s),
		Attributes:  map[string]schemajson.Attribute{},
		MaxItems:    int64(s.MaxItems),
	}
	for name, field := range nested {
		attribute.NestedType.Attributes[name] = describeAttribute(field)
	}
	return attribute
}

func nestingMode(s *schema.Schema) string {
	if s.Type == schema.TypeSet {
		return "set"
	}
	return "list"
}

func valueType(s *schema.Schema) tftypes.Type {
	switch s.Type {
	case schema.TypeBool:
		return tftypes.Bool
	case schema.TypeInt, schema.TypeFloat:
		return tftypes.Number
	case schema.TypeList:
		return tftypes.List{ElementType: memberType(s)}
	case schema.TypeSet:
		return tftypes.Set{ElementType: memberType(s)}
	case schema.TypeMap:
		return tftypes.Map{ElementType: memberType(s)}
	}
	return tftypes.String
}

func memberType(s *schema.Schema) tftypes.Type {
	nested := nestedFields(s)
	if nested == nil {
		return valueType(member(s))
	}
	object := tftypes.Object{AttributeTypes: map[string]tftypes.Type{}}
	for name, field := range nested {
		object.AttributeTypes[name] = valueType(field)
	}
	return object
}

// defaultsInSets turns into rules the defaults that GetSet has to fill in.
func defaultsInSets(source fields, prefix string, inSet bool) ([]setwise.Rule, error) {
	var rules []setwise.Rule
	for _, name := range slices.Sorted(maps.Keys(source)) {
		s, path := source[name], prefix+name
		below, err := defaultsInSets(nestedFields(s), path+".", inSet || s.Type == schema.TypeSet)
		if err != nil {
			return nil, err
		}
		rules = append(rules, below...)
		if !inSet {
			continue
		}
		value, err := defaultOf(s)
		if err != nil {
			return nil, &setwise.Error{Kind: "schema", Path: path, Message: "the default failed, or does not have the attribute's type"}
		}
		if value != nil {
			rules = append(rules, setwise.Rule{Path: path, Default: value})
		}
	}
	return rules, nil
}

// defaultOf is as lenient as the SDK, which accepts "30" as the default of an int.
func defaultOf(s *schema.Schema) (any, error) {
	value, err := s.DefaultValue()
	if value == nil || err != nil {
		return nil, err
	}
	text := fmt.Sprint(value)
	switch {
	case s.Type == schema.TypeString:
		return text, nil
	case text == "":
		return nil, nil
	case s.Type == schema.TypeBool:
		return strconv.ParseBool(text)
	case s.Type == schema.TypeInt:
		return strconv.ParseInt(text, 0, 64)
	case s.Type == schema.TypeFloat:
		return strconv.ParseFloat(text, 64)
	}
	return nil, nil
}
