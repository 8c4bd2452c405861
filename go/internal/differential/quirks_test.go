package differential

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	setwise "github.com/setwise/setwise/go"
)

// What a server adds to a collection, and to a map or a document.
const (
	addedMember = "implicit"
	addedKey    = "goog-owner"
)

// A quirk is what an API does to one attribute, together with the rule for it.
type quirk struct {
	kind kind
	mode mode
	rule []setwise.Setting
	// values are those that a person writes, if not the usual ones of the kind.
	values []any
	// stores gives the API's own spelling of a value. Two values mean the same
	// exactly if it gives the same for both.
	stores func(sent any) any
	// answers is set if Read cannot see the value.
	answers func(held any) any
	// adds gives the value with something of the server's in it.
	adds func(held any) any

	needsNull  bool // which SDKv2 cannot answer with
	isDocument bool // the text is a JSON object
	chooses    bool // left unset, the API makes up a new value in each write
	isForecast bool // the provider plans the prior value all the same
	isManaged  bool // in the element "ant", something else manages it
}

func settings(all ...setwise.Setting) []setwise.Setting { return all }

var quirks = []quirk{
	respells(setwise.IgnoreCase, []any{"north", "North", "NORTH"}, []any{"south", "SOUTH"}),
	respells(setwise.Same([]string{"utf-8", "UTF8"}), []any{"utf-8", "UTF8"}, []any{"utf8"}, []any{"latin1"}),
	respells(setwise.Seconds, []any{"24h", "86400"}, []any{"1m", "60s", "60"}),
	respells(setwise.YAML, []any{"a: 1e3"}, []any{"{a: 1000}", "a: 1000"}),
	respells(setwise.YAML, []any{"a: 0X1F"}, []any{`a: "0X1F"`}),
	respells(setwise.Policy,
		[]any{statement(`"Condition":{"Bool":{"aws:SecureTransport":false}}`), statement(`"Condition":{"Bool":{"aws:SecureTransport":"false"}}`)}),
	respells(setwise.Policy,
		[]any{statement(`"Principal":{"Fn::If":["Prod","a","b"]}`)},
		[]any{statement(`"Principal":{"Fn::If":["Prod","b","a"]}`)}),
	{
		kind: texts, rule: settings(setwise.Setting{Key: "ordered", Value: false}),
		values: []any{[]any{"west", "east"}, []any{"east", "west"}, []any{"west", "north", "east"}},
		stores: func(sent any) any { return sorted(sent, show) },
	},
	fills(text, "", setwise.Setting{Key: "zero", Value: "same"}),
	fills(flag, false, setwise.Setting{Key: "zero", Value: "same"}),
	fills(number, 30, setwise.Implied(30), 30, 60),
	fills(text, "auto", setwise.Implied("auto"), "auto", "manual"),
	hides(text, nil, setwise.Setting{Key: "local", Value: true}),
	hides(flag, nil, setwise.Setting{Key: "local", Value: true}),
	hides(text, "***", setwise.Mask("***")),
	hides(number, -1, setwise.Mask(-1)),
	hides(flag, false, setwise.Mask(false)),
	{rule: settings(setwise.Mask(nil)), answers: func(any) any { return nil }, needsNull: true},
	{
		kind: texts, rule: settings(setwise.Ignore(addedMember)),
		values: []any{[]any{"east"}, []any{"west", "north"}, []any{"east", addedMember}},
		adds:   func(held any) any { return withMember(held, addedMember, func(m any) bool { return m == addedMember }) },
	},
	{
		kind: labels, rule: settings(setwise.Extra("goog-*")),
		values: []any{object{"env": "dev"}, object{"env": "prod", "team": "a"}, object{"env": "dev", addedKey: "server"}},
		adds:   func(held any) any { return withKey(held) },
	},
	{
		kind: labels, rule: settings(setwise.Spellings(setwise.IgnoreCase)),
		values: []any{object{"a": "x", "b": "y"}, object{"a": "X", "b": "y"}, object{"a": "X", "b": "z"}},
		stores: func(sent any) any {
			entries, _ := sent.(object)
			if entries["a"] == "X" {
				entries = maps.Clone(entries)
				entries["a"] = "x"
				return entries
			}
			return sent
		},
	},
	{
		isDocument: true, rule: settings(setwise.Spellings(setwise.JSON), setwise.Extra("goog-*")),
		values: []any{`{ "size": "s" }`, `{"size": "m", "disk": "ssd"}`, `{"disk":"ssd","size":"m"}`},
		stores: func(sent any) any { return inDocument(sent, func(entries any) any { return entries }) },
		adds:   func(held any) any { return inDocument(held, withKey) },
	},
	{chooses: true, rule: settings(setwise.Computed())},
	{chooses: true, mode: either, isForecast: true, rule: settings(setwise.PlanUnknown())},
	{isManaged: true, values: []any{"north", "south"}, rule: settings(setwise.IgnoreChanges(), setwise.Where(object{"name": "ant"}))},
}

// respells takes the spellings of each meaning. The API stores the last.
func respells(spelling setwise.Spelling, meanings ...[]any) quirk {
	stores := func(sent any) any {
		for _, spellings := range meanings {
			if slices.Contains(spellings, sent) {
				return spellings[len(spellings)-1]
			}
		}
		return sent
	}
	return quirk{rule: settings(setwise.Spellings(spelling)), values: slices.Concat(meanings...), stores: stores}
}

func statement(part string) string {
	return `{"Statement":[{"Effect":"Allow","Action":"s3:GetObject",` + part + `}]}`
}

// fills stores a default in place of nothing.
func fills(k kind, serverDefault any, rule setwise.Setting, values ...any) quirk {
	return quirk{kind: k, rule: settings(rule), values: values, stores: func(sent any) any {
		if isEmpty(sent) {
			return serverDefault
		}
		return sent
	}}
}

// hides answers with a placeholder in place of any value.
func hides(k kind, placeholder any, rule setwise.Setting) quirk {
	return quirk{kind: k, rule: settings(rule), answers: func(held any) any {
		if isEmpty(held) && placeholder != nil {
			return held
		}
		return placeholder
	}}
}

func sorted(collection any, by func(any) string) any {
	members, ok := collection.([]any)
	if !ok {
		return collection
	}
	members = slices.Clone(members)
	slices.SortFunc(members, func(a, b any) int { return cmp.Compare(by(a), by(b)) })
	return members
}

func withMember(collection, member any, isIt func(any) bool) any {
	members, _ := collection.([]any)
	if slices.ContainsFunc(members, isIt) {
		return members
	}
	return append(slices.Clip(members), member)
}

func withKey(entries any) any {
	result := object{addedKey: "server"}
	old, _ := entries.(object)
	maps.Copy(result, old)
	return result
}

// inDocument leaves alone what is no document.
func inDocument(value any, change func(entries any) any) any {
	if entries := parsed(value); entries != nil {
		return show(change(entries))
	}
	return value
}

func parsed(value any) (entries object) {
	if document, ok := value.(string); !ok || json.Unmarshal([]byte(document), &entries) != nil {
		return nil
	}
	return entries
}

// quirkyResource draws a schema in which most attributes have a quirk.
func (d dice) quirkyResource(isLarge bool) []field {
	fields := []field{{name: "id", mode: computed}, {name: "etag", mode: computed}, {name: "tier", mode: required}, {name: "note"}}
	outer := d.quirkyBlock("outer", pick(d, list, set), d.seed%4 != 1)
	switch {
	case isLarge:
		outer = field{name: "outer", kind: set, isKeyed: true, isLarge: true, fields: []field{
			{name: "name", mode: required}, {name: "id", mode: computed}, {name: "port", kind: number},
		}}
	case outer.kind == set && d.isSDK && d.oneIn(3):
		outer.sendsPhantoms = true
		outer.fields = append(outer.fields, field{name: "tags", kind: labels})
	case d.oneIn(4):
		// Terraform matches no element that holds a set with computed values.
		outer.fields = append(outer.fields, d.quirkyBlock("inner", list, outer.isKeyed))
	}
	walk(outer.fields, "", func(_ string, f field) {
		outer.forecastsNoID = outer.forecastsNoID || f.mode == defaulted && outer.kind == set && !d.isSDK
	})
	if inner := &outer.fields[len(outer.fields)-1]; inner.isBlock() {
		inner.forecastsNoID = outer.forecastsNoID
	}
	return slices.Concat(fields, d.quirkyAttributes(func(f *field) bool {
		f.replaces = f.quirk.answers == nil && !f.quirk.isForecast && d.oneIn(4)
		return !f.quirk.isManaged
	}), []field{outer})
}

func (d dice) quirkyBlock(name string, nesting kind, isKeyed bool) field {
	block := field{name: name, kind: nesting, isKeyed: isKeyed}
	block.fields = d.quirkyAttributes(func(f *field) bool {
		if f.quirk.isManaged || f.quirk.chooses {
			return isKeyed && !f.quirk.isForecast
		}
		return f.kind != labels || !d.isSDK // whose maps in sets lose entries, bare too
	})
	block.fields = append(block.fields, field{name: "name", mode: required}, field{name: "id", mode: computed})
	if d.oneIn(2) {
		block.fields = append(block.fields, field{name: "port", kind: number})
	}
	if (isKeyed || d.isSDK) && d.oneIn(3) {
		block.fields = append(block.fields, field{name: "protocol", mode: defaulted})
	}
	nameOf := func(element any) string { return element.(object)["name"].(string) }
	if d.oneIn(2) {
		block.quirk.rule = settings(setwise.Ignore(object{"name": addedMember}))
		block.quirk.adds = func(held any) any {
			return withMember(held, object{"name": addedMember}, func(element any) bool { return nameOf(element) == addedMember })
		}
	}
	if nesting == list && d.oneIn(3) {
		block.quirk.rule = append(block.quirk.rule, setwise.Setting{Key: "ordered", Value: false})
		block.quirk.stores = func(sent any) any { return sorted(sent, nameOf) }
	}
	return block
}

// quirkyAttributes keeps those that accept returns true for.
func (d dice) quirkyAttributes(accept func(*field) bool) (fields []field) {
	// The seed picks the first, so that a short run of stories has every quirk.
	q := quirks[d.seed%uint64(len(quirks))]
	for count := 1 + d.IntN(3); len(fields) < count; q = pick(d, quirks...) {
		if f := (field{name: "a" + show(len(fields)), kind: q.kind, mode: q.mode, quirk: q}); accept(&f) && !(q.needsNull && d.isSDK) {
			fields = append(fields, f)
		}
	}
	return fields
}

// rulesFor gives the rules that answer every quirk.
func rulesFor(fields []field) (rules []setwise.Rule) {
	add := func(path string, all ...setwise.Setting) {
		rules = append(rules, setwise.Rule{Resource: typeName, Path: path}.With(all...))
	}
	walk(fields, "", func(path string, f field) {
		if len(f.quirk.rule) > 0 {
			add(path, f.quirk.rule...)
		}
		if f.isKeyed {
			add(path, setwise.Setting{Key: "key", Value: "name"})
			add(path+".id", setwise.Setting{Key: "stable", Value: true})
		}
		if f.forecastsNoID {
			add(path+".id", setwise.PlanUnknown())
		}
		if f.sendsPhantoms {
			add(path, setwise.DropPhantoms())
		}
		if f.isLarge {
			add(path, setwise.Independent(), setwise.ReadIgnoresPrior())
		}
	})
	return rules
}
