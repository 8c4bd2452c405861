package main

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// stateAnswer is what a provider's Read sees of a set that was stored in state.
type stateAnswer struct {
	Schema   *block `json:"schema"`
	Elements []any  `json:"elements"`
	// Hashed comes from a state for each element alone; nil where the SDK drops it.
	Hashed []*hashed `json:"hashed"`
	Order  []int     `json:"order"`
	// Misfit says whether a value that its SDK type cannot hold is "hashed" or only "skipped".
	Misfit string `json:"misfit,omitempty"`
	// Refused is the SDK's panic or error.
	Refused string `json:"refused,omitempty"`
}

func stateCase(g *generator) any {
	g.missing, g.misfits = 30, pick(g, 0, 0, 0, 0, 4)
	answer := &stateAnswer{Schema: g.sdkSet(), Hashed: []*hashed{}, Order: []int{}}
	root := answer.Schema.shape()
	set := root.field("s")
	// Which of two colliding members a state keeps is left to chance, so a
	// collision in a nested set leaves the outer text with no right answer.
	g.collides = !set.member.holdsSet()
	answer.Elements = g.members(set.shape, pick(g, 1, 1, 2, 3, 5), set.isBlock)
	answer.Misfit = misfitIn(set.shape, answer.Elements, true)
	if err := caught(func() error { return answer.fill(newStateReader(root)) }); err != nil {
		answer.Refused = err.Error()
	}
	return answer
}

func (answer *stateAnswer) fill(reader *stateReader) error {
	for _, element := range answer.Elements {
		set, err := reader.read([]any{element})
		if err != nil {
			return err
		}
		var alone *hashed
		for _, seen := range set.List() {
			alone = &hashed{hashText(reader.declared, seen), set.F(seen)}
		}
		answer.Hashed = append(answer.Hashed, alone)
		answer.Order = codesInOrder(set)
	}
	if len(answer.Elements) == 1 {
		return nil
	}
	set, err := reader.read(answer.Elements)
	if err == nil {
		answer.Order = codesInOrder(set)
	}
	return err
}

// stateReader drives a provider through the two calls with which Terraform loads a state.
type stateReader struct {
	server   *schema.GRPCProviderServer
	declared *schema.Schema
	seen     *schema.Set
}

const typeName = "peer_resource"

func newStateReader(root *shape) *stateReader {
	resource := root.sdkResource()
	reader := &stateReader{declared: resource.Schema["s"]}
	resource.UseJSONNumber = true
	resource.ReadWithoutTimeout = func(_ context.Context, data *schema.ResourceData, _ any) diag.Diagnostics {
		reader.seen = data.Get("s").(*schema.Set)
		// Reporting the resource as gone spares the SDK writing a state that nobody reads.
		data.SetId("")
		return nil
	}
	provider := &schema.Provider{ResourcesMap: map[string]*schema.Resource{typeName: resource}}
	reader.server = schema.NewGRPCProviderServer(provider)
	return reader
}

func (r *stateReader) read(elements []any) (*schema.Set, error) {
	ctx := context.Background()
	r.seen = nil
	state := must(json.Marshal(map[string]any{"id": "1", "s": elements}))
	upgraded := must(r.server.UpgradeResourceState(ctx, &tfprotov5.UpgradeResourceStateRequest{
		TypeName: typeName,
		RawState: &tfprotov5.RawState{JSON: state},
	}))
	if len(upgraded.Diagnostics) > 0 {
		return nil, errors.New(upgraded.Diagnostics[0].Summary)
	}
	read := must(r.server.ReadResource(ctx, &tfprotov5.ReadResourceRequest{
		TypeName:     typeName,
		CurrentState: upgraded.UpgradedState,
	}))
	if len(read.Diagnostics) > 0 {
		return nil, errors.New(read.Diagnostics[0].Summary)
	}
	if r.seen == nil {
		return nil, errors.New("the resource was lost before Read")
	}
	return r.seen, nil
}
