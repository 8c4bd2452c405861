// Package schemajson writes provider schemas as `terraform providers schema
// -json` does, which is the form that the engine compiles.
package schemajson

import (
	"encoding/json"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	setwise "github.com/setwise/setwise/go"
)

// A Block is a resource, or the body of a nested block.
type Block struct {
	Attributes map[string]Attribute   `json:"attributes,omitempty"`
	BlockTypes map[string]NestedBlock `json:"block_types,omitempty"`
}

// An Attribute has either a Type or a NestedType.
type Attribute struct {
	Type       tftypes.Type `json:"type,omitempty"`
	NestedType *NestedType  `json:"nested_type,omitempty"`
	Required   bool         `json:"required,omitempty"`
	Optional   bool         `json:"optional,omitempty"`
	Computed   bool         `json:"computed,omitempty"`
	Sensitive  bool         `json:"sensitive,omitempty"`
	WriteOnly  bool         `json:"write_only,omitempty"`
	Float      bool         `json:"float,omitempty"`
}

// A NestedType is the type of an attribute that holds attributes.
type NestedType struct {
	NestingMode string               `json:"nesting_mode"`
	Attributes  map[string]Attribute `json:"attributes"`
	MaxItems    int64                `json:"max_items,omitempty"`
}

// A NestedBlock is a block and how it repeats.
type NestedBlock struct {
	NestingMode string `json:"nesting_mode"`
	Block       Block  `json:"block"`
	MinItems    int64  `json:"min_items,omitempty"`
	MaxItems    int64  `json:"max_items,omitempty"`
}

// NewBlock returns a block that is ready to be filled.
func NewBlock() Block {
	return Block{Attributes: map[string]Attribute{}, BlockTypes: map[string]NestedBlock{}}
}

// Compile hands the block and its rules to the engine.
func (b Block) Compile(resourceType string, rules []setwise.Rule) (*setwise.Schema, error) {
	text, err := json.Marshal(b)
	if err != nil {
		return nil, fmt.Errorf("setwise: the schema of %s: %w", resourceType, err)
	}
	return setwise.Compile(text, resourceType, rules...)
}
