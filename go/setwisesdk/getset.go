package setwisesdk

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/internal/plain"
)

// GetSet is d.Get(key).(*schema.Set) without phantoms: the empty elements that
// the SDK adds during Update when an element holding a map is changed or
// removed. An all-zero element that the user wrote is kept.
//
// The key may lead through lists, as in "spec.0.metric". Sets inside the
// returned elements are free of phantoms too. Call it before any d.Set of key.
func (s *Schema) GetSet(d *schema.ResourceData, key string) (*schema.Set, error) {
	c, err := s.compiled()
	if err != nil {
		return nil, err
	}
	names, steps := c.parseKey(key)
	if d == nil || names == nil {
		return nil, &setwise.Error{Kind: "usage", Path: key, Message: `GetSet needs resource data and the key of a set, such as "metric" or "spec.0.metric"`}
	}
	read, ok := d.Get(key).(*schema.Set)
	if !ok {
		return nil, &setwise.Error{Kind: "usage", Path: key, Message: "the resource data has no such set"}
	}
	field := c.field(names)
	if d.GetRawConfig().IsNull() {
		return read, nil // Read and Delete see no phantoms
	}
	// The plan honours ignore_changes, and the configuration given to Update does not.
	if planned := at(d.GetRawPlan(), steps); planned.RawEquals(at(d.GetRawState(), steps)) && !planned.IsNull() {
		return read, nil
	}
	config := unsetComputedBlocks(jsonForm(at(d.GetRawConfig(), steps)), field)
	if config == nil && c.computedOnTheWay(names) {
		return read, nil
	}

	_, values, err := s.encodeAt(strings.Join(names, "."), config, read)
	if err != nil {
		return nil, err
	}
	resource, err := plain.Object(c.schema.DropPhantoms(values[0], values[1]))
	if err != nil {
		return nil, err
	}
	return sdkValue(extract(resource, names), field).(*schema.Set), nil
}

// parseKey returns nil unless key is a set that is reached through lists alone.
func (c *compiled) parseKey(key string) (names []string, steps cty.Path) {
	parts := strings.Split(key, ".")
	for i := 0; i < len(parts); i += 2 {
		names, steps = append(names, parts[i]), steps.GetAttr(parts[i])
		field := c.field(names)
		if field == nil {
			break
		}
		if i == len(parts)-1 {
			if field.Type == schema.TypeSet {
				return names, steps
			}
			break
		}
		index, err := strconv.Atoi(parts[i+1])
		if err != nil || index < 0 || field.Type != schema.TypeList {
			break
		}
		steps = steps.IndexInt(index)
	}
	return nil, nil
}

func (c *compiled) computedOnTheWay(names []string) bool {
	for i := range names {
		if c.field(names[:i+1]).Computed {
			return true
		}
	}
	return false
}

// at returns null where the path leads nowhere.
func at(v cty.Value, steps cty.Path) cty.Value {
	found, err := steps.Apply(v)
	if err != nil {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return found
}

// unsetComputedBlocks sets to null the computed blocks that the configuration
// leaves out. Terraform sends them as empty, but the SDK keeps their values.
func unsetComputedBlocks(config any, field *schema.Schema) any {
	blocks, ok := config.([]any)
	nested := nestedFields(field)
	if !ok || nested == nil {
		return config
	}
	if len(blocks) == 0 && field.Computed && field.ConfigMode != schema.SchemaConfigModeAttr {
		return nil
	}
	for _, block := range blocks {
		object, _ := block.(map[string]any)
		for name, v := range object {
			object[name] = unsetComputedBlocks(v, nested[name])
		}
	}
	return blocks
}

// extract undoes enclose.
func extract(resource map[string]any, names []string) any {
	for _, name := range names[:len(names)-1] {
		blocks, _ := resource[name].([]any)
		if len(blocks) == 0 {
			return nil
		}
		resource, _ = blocks[0].(map[string]any)
	}
	return resource[names[len(names)-1]]
}

// sdkValue gives a decoded value the Go types that d.Get would.
func sdkValue(v any, s *schema.Schema) any {
	switch v := v.(type) {
	case string, bool:
		return v
	case json.Number:
		// These numbers came through the SDK, which has checked their range.
		if whole, err := v.Int64(); err == nil && s.Type == schema.TypeInt {
			return int(whole)
		}
		number, _ := v.Float64()
		if s.Type == schema.TypeInt {
			return int(number)
		}
		return number
	case map[string]any:
		for key, entry := range v {
			v[key] = sdkValue(entry, member(s))
		}
		return v
	case []any:
		for i, element := range v {
			v[i] = sdkElement(element, s)
		}
		if empty, ok := s.ZeroValue().(*schema.Set); ok {
			return schema.NewSet(empty.F, v)
		}
		return v
	}
	return s.ZeroValue()
}

func sdkElement(v any, collection *schema.Schema) any {
	nested := nestedFields(collection)
	if nested == nil {
		return sdkValue(v, member(collection))
	}
	object, ok := v.(map[string]any)
	if !ok && collection.Type == schema.TypeList {
		return nil
	}
	block := make(map[string]any, len(nested))
	for name, field := range nested {
		block[name] = sdkValue(object[name], field)
	}
	return block
}
