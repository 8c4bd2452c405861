package schemajson

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// FromProtocol6 converts a resource schema of protocol 6.
func FromProtocol6(schema *tfprotov6.Schema) Block {
	if schema == nil {
		return Block{}
	}
	return block6(schema.Block)
}

func block6(source *tfprotov6.SchemaBlock) Block {
	block := NewBlock()
	if source == nil {
		return block
	}
	block.Attributes = attributes6(source.Attributes)
	for _, b := range source.BlockTypes {
		if b != nil {
			block.BlockTypes[b.TypeName] = NestedBlock{
				NestingMode: strings.ToLower(b.Nesting.String()),
				Block:       block6(b.Block), MinItems: b.MinItems, MaxItems: b.MaxItems,
			}
		}
	}
	return block
}

func attributes6(source []*tfprotov6.SchemaAttribute) map[string]Attribute {
	attributes := make(map[string]Attribute, len(source))
	for _, a := range source {
		if a == nil {
			continue
		}
		attribute := Attribute{
			Required: a.Required, Optional: a.Optional,
			Computed: a.Computed, Sensitive: a.Sensitive, WriteOnly: a.WriteOnly,
		}
		if a.NestedType == nil {
			attribute.Type = a.Type
		} else {
			attribute.NestedType = &NestedType{
				NestingMode: strings.ToLower(a.NestedType.Nesting.String()),
				Attributes:  attributes6(a.NestedType.Attributes),
			}
		}
		attributes[a.Name] = attribute
	}
	return attributes
}
