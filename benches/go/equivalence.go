package main

import (
	"reflect"

	"github.com/hashicorp/terraform-plugin-sdk/v2/internal/configs/hcl2shim"
)

type equivalenceAnswer struct {
	Schema *block `json:"schema"`
	A      any    `json:"a"`
	B      any    `json:"b"`
	// SDK is the verdict of ValuesSDKEquivalent.
	SDK bool `json:"sdk"`
	// Modelled is the model's verdict with no departure, which must be the SDK's.
	Modelled bool `json:"modelled"`
	// Departure names the deliberate reason for which setwise must say the opposite.
	Departure string `json:"departure,omitempty"`
}

func equivalenceCase(g *generator) any {
	g.unknowns = pick(g, 0, 0, 10)
	answer := &equivalenceAnswer{Schema: g.resource()}
	root := answer.Schema.shape()
	a := g.value(root)
	b := a
	// Identical pairs prove little, but a schema may allow no other.
	for tries := 0; tries < 10 && reflect.DeepEqual(a, b); tries++ {
		b = g.edited(root, a, pick(g, 2, 5, 10, 25))
	}
	answer.A, answer.B = a, b
	answer.SDK = hcl2shim.ValuesSDKEquivalent(root.toSDKCty(a), root.toSDKCty(b))
	answer.Modelled = departures(0).same(root, a, b)
	answer.Departure = departureBetween(root, a, b)
	return answer
}
