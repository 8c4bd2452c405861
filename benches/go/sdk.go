package main

import (
	"bytes"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

var sdkTypes = map[kind]schema.ValueType{
	kindString: schema.TypeString,
	kindInt:    schema.TypeInt,
	kindFloat:  schema.TypeFloat,
	kindBool:   schema.TypeBool,
	kindList:   schema.TypeList,
	kindSet:    schema.TypeSet,
	kindMap:    schema.TypeMap,
}

// sdkResource declares an object as a provider written for the SDK would.
func (s *shape) sdkResource() *schema.Resource {
	fields := map[string]*schema.Schema{}
	for _, f := range s.fields {
		declared := f.sdkSchema()
		declared.Required, declared.Optional, declared.Computed = f.required, f.optional, f.computed
		if !f.isBlock {
			declared.ConfigMode = schema.SchemaConfigModeAttr
		}
		fields[f.name] = declared
	}
	return &schema.Resource{Schema: fields}
}

func (s *shape) sdkSchema() *schema.Schema {
	declared := &schema.Schema{Type: sdkTypes[s.kind]}
	if s.member != nil && s.member.kind == kindObject {
		declared.Elem = s.member.sdkResource()
	} else if s.member != nil {
		declared.Elem = s.member.sdkSchema()
	}
	return declared
}

// defaultHash is the function that the SDK gives a set that declares none.
func defaultHash(set *schema.Schema) schema.SchemaSetFunc {
	return set.ZeroValue().(*schema.Set).F
}

// hashText is the text that defaultHash takes the CRC of.
func hashText(set *schema.Schema, element any) string {
	var text bytes.Buffer
	if resource, ok := set.Elem.(*schema.Resource); ok {
		schema.SerializeResourceForHash(&text, element, resource)
	} else {
		schema.SerializeValueForHash(&text, element, set.Elem.(*schema.Schema))
	}
	return text.String()
}

// toSDK gives the Go value that a provider hands to the SDK's Set, filling nothing in.
func (s *shape) toSDK(value any) any {
	if value == nil {
		return nil
	}
	switch s.kind {
	case kindInt:
		if whole, err := value.(json.Number).Int64(); err == nil {
			return int(whole)
		}
		// What is not an int reaches the SDK as a float64, if at all.
		fallthrough
	case kindFloat:
		return must(value.(json.Number).Float64())
	case kindList:
		return s.membersToSDK(value)
	case kindSet:
		return schema.NewSet(defaultHash(s.sdkSchema()), s.membersToSDK(value))
	case kindMap, kindObject:
		entries := map[string]any{}
		for key, entry := range value.(map[string]any) {
			if s.kind == kindMap {
				entries[key] = s.member.toSDK(entry)
			} else {
				entries[key] = s.field(key).toSDK(entry)
			}
		}
		return entries
	}
	return value
}

func (s *shape) membersToSDK(values any) []any {
	members := []any{}
	for _, value := range values.([]any) {
		members = append(members, s.member.toSDK(value))
	}
	return members
}

// hashed is one element's text and code.
type hashed struct {
	Text string `json:"text"`
	Code int    `json:"code"`
}

func codesInOrder(set *schema.Set) []int {
	codes := []int{}
	for _, element := range set.List() {
		codes = append(codes, set.F(element))
	}
	return codes
}
