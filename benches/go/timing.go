package main

import (
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/internal/configs/hcl2shim"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/vendored/opentofu/plans/objchange"
	setwise "github.com/setwise/setwise/go"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
)

// work is an operation on one or two values of a resource that has a set, s.
type work struct {
	Operation string           `json:"operation"`
	Schema    *block           `json:"schema"`
	Rules     []setwise.Rule   `json:"rules"`
	Values    []map[string]any `json:"values"`
}

type timing struct {
	Seconds float64 `json:"seconds"`
	// Answer lets the caller see that both sides did the same work.
	Answer any `json:"answer"`
}

func timeWork(w work) (timing, error) {
	runtime.GOMAXPROCS(1)
	root := w.Schema.shape()
	set := root.field("s").shape
	hash := defaultHash(set.sdkSchema())
	switch w.Operation {
	case "hash":
		reader := newStateReader(root)
		stored, err := reader.read(w.Values[0]["s"].([]any))
		if err != nil {
			return timing{}, err
		}
		element := stored.List()[0]
		code, seconds := median(func() int { return hash(element) })
		return timing{seconds, code}, nil
	case "build":
		elements := set.membersToSDK(w.Values[0]["s"])
		list, seconds := median(func() []any { return schema.NewSet(hash, elements).List() })
		codes := []int{}
		for _, element := range list {
			codes = append(codes, hash(element))
		}
		return timing{seconds, codes}, nil
	case "difference":
		a, b := set.toSDK(w.Values[0]["s"]).(*schema.Set), set.toSDK(w.Values[1]["s"]).(*schema.Set)
		difference, seconds := median(func() *schema.Set { return a.Difference(b) })
		return timing{seconds, codesInOrder(difference)}, nil
	case "equivalent":
		a, b := root.toSDKCty(w.Values[0]), root.toSDKCty(w.Values[1])
		equivalent, seconds := median(func() bool { return hcl2shim.ValuesSDKEquivalent(a, b) })
		return timing{seconds, equivalent}, nil
	case "equivalent-in-setwise":
		compiled, err := setwise.Compile(must(json.Marshal(w.Schema)), typeName)
		if err != nil {
			return timing{}, err
		}
		a, b := setwise.Value{MsgPack: root.toWire(w.Values[0])}, setwise.Value{MsgPack: root.toWire(w.Values[1])}
		equivalent, seconds := median(func() bool { return must(compiled.Equivalent(a, b)) })
		return timing{seconds, equivalent}, nil
	case "propose-in-setwise":
		compiled, err := setwise.Compile(must(json.Marshal(w.Schema)), typeName, w.Rules...)
		if err != nil {
			return timing{}, err
		}
		prior, config := setwise.Value{MsgPack: root.toWire(w.Values[0])}, setwise.Value{MsgPack: root.toWire(w.Values[1])}
		proposed, seconds := median(func() setwise.Value { return must(compiled.Propose(prior, config)) })
		return timing{seconds, proposed.MsgPack}, nil
	case "propose":
		declared, prior, config := root.coreBlock(), root.toCty(w.Values[0]), root.toCty(w.Values[1])
		proposed, seconds := median(func() cty.Value { return objchange.ProposedNew(declared, prior, config) })
		wire, err := msgpack.Marshal(proposed, root.ty)
		return timing{seconds, wire}, err
	}
	return timing{}, fmt.Errorf("no operation is named %q", w.Operation)
}

// The same plan as the Rust side's: see src/measure.rs.
const (
	shortestSample = 2 * time.Millisecond
	fewestSamples  = 3
	budget         = 50 * time.Millisecond
)

// median returns the result of work and the median seconds of one call.
func median[T any](work func() T) (result T, seconds float64) {
	runtime.GC()
	var samples []float64
	calls := 1
	for began := time.Now(); len(samples) < fewestSamples || time.Since(began) < budget; {
		start := time.Now()
		for range calls {
			result = work()
		}
		if took := time.Since(start); took < shortestSample {
			calls *= 2
		} else {
			samples = append(samples, took.Seconds()/float64(calls))
		}
	}
	slices.Sort(samples)
	return result, samples[len(samples)/2]
}
