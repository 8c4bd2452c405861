package main

import (
	"encoding/json"

	sdkcty "github.com/hashicorp/go-cty/cty"
	sdkmsgpack "github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
)

// A value in this program is decoded JSON: nil, bool, string, json.Number,
// []any or map[string]any, with unknown written as setwise writes it.
func unknown() any { return map[string]any{"$unknown": true} }

func isUnknown(value any) bool {
	entries, ok := value.(map[string]any)
	return ok && entries["$unknown"] == true
}

// scalarShape is the shape of a value in a dynamic attribute.
func scalarShape(value any) *shape {
	switch value.(type) {
	case string:
		return typeShape(cty.String, false)
	case bool:
		return typeShape(cty.Bool, false)
	}
	return typeShape(cty.Number, true)
}

// toCty gives the value as Terraform holds it.
func (s *shape) toCty(value any) cty.Value {
	if value == nil {
		return cty.NullVal(s.ty)
	}
	if isUnknown(value) {
		return cty.UnknownVal(s.ty)
	}
	switch s.kind {
	case kindString:
		return cty.StringVal(value.(string))
	case kindBool:
		return cty.BoolVal(value.(bool))
	case kindInt, kindFloat:
		return cty.MustParseNumberVal(string(value.(json.Number)))
	case kindDynamic:
		return scalarShape(value).toCty(value)
	case kindList, kindSet:
		return s.sequenceToCty(value.([]any))
	case kindMap:
		entries := map[string]cty.Value{}
		for key, entry := range value.(map[string]any) {
			entries[key] = s.member.toCty(entry)
		}
		if len(entries) == 0 {
			return cty.MapValEmpty(s.member.ty)
		}
		return cty.MapVal(entries)
	case kindTuple:
		var items []cty.Value
		for i, f := range s.fields {
			items = append(items, f.toCty(value.([]any)[i]))
		}
		return cty.TupleVal(items)
	}
	attributes := map[string]cty.Value{}
	for _, f := range s.fields {
		attributes[f.name] = f.toCty(value.(map[string]any)[f.name])
	}
	return cty.ObjectVal(attributes)
}

func (s *shape) sequenceToCty(values []any) cty.Value {
	var members []cty.Value
	for _, value := range values {
		members = append(members, s.member.toCty(value))
	}
	switch {
	case s.kind == kindList && len(members) == 0:
		return cty.ListValEmpty(s.member.ty)
	case s.kind == kindList:
		return cty.ListVal(members)
	case len(members) == 0:
		return cty.SetValEmpty(s.member.ty)
	}
	return cty.SetVal(members)
}

// toWire gives the MessagePack that Terraform sends to a provider.
func (s *shape) toWire(value any) []byte {
	return must(msgpack.Marshal(s.toCty(value), s.ty))
}

// toSDKCty gives the value as the SDK, which has its own fork of cty, decodes it.
func (s *shape) toSDKCty(value any) sdkcty.Value {
	return must(sdkmsgpack.Unmarshal(s.toWire(value), s.sdkType()))
}

func (s *shape) sdkType() sdkcty.Type {
	var ty sdkcty.Type
	if err := ty.UnmarshalJSON(must(s.ty.MarshalJSON())); err != nil {
		panic(err)
	}
	return ty
}
