package schemajson

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
)

// FromProtocol5 converts a resource schema of protocol 5.
func FromProtocol5(schema *tfprotov5.Schema) Block {
	if schema == nil {
		return Block{}
	}
	return block5(schema.Block)
}

func block5(source *tfprotov5.SchemaBlock) Block {
	block := NewBlock()
	if source == nil {
		return block
	}
	for _, a := range source.Attributes {
		if a != nil {
			block.Attributes[a.Name] = Attribute{
				Type: a.Type, Required: a.Required, Optional: a.Optional,
				Computed: a.Computed, Sensitive: a.Sensitive, WriteOnly: a.WriteOnly,
			}
		}
	}
	for _, b := range source.BlockTypes {
		if b != nil {
			block.BlockTypes[b.TypeName] = NestedBlock{
				NestingMode: strings.ToLower(b.Nesting.String()),
				Block:       block5(b.Block), MinItems: b.MinItems, MaxItems: b.MaxItems,
			}
		}
	}
	return block
}
