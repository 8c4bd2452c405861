package differential

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

type kind int

const (
	text kind = iota
	number
	flag
	texts  // a list of strings
	labels // a map of strings
	list   // of blocks
	set    // of blocks
)

type mode int

const (
	optional  mode = iota
	either         // optional and computed
	defaulted      // to its zero, or to "tcp"
	required
	computed
)

// A field is an attribute or a block, as either SDK can declare it.
type field struct {
	name     string
	kind     kind
	mode     mode
	replaces bool
	fields   []field
	quirk    quirk

	isKeyed       bool // the rules give its elements a key, and call their ids stable
	sendsPhantoms bool // the provider sends whatever SDKv2 reads of it
	forecastsNoID bool // the framework plans null for a new element's id, as it does beside a default
	isLarge       bool // it has enough elements to be planned in batches
}

// stored is the value as the API spells it.
func (f field) stored(value any) any {
	if f.quirk.stores == nil || value == unknown {
		return value
	}
	return f.quirk.stores(value)
}

// same compares as Terraform does, without the order of sets.
func (f field) same(a, b any) bool {
	return show(plain(typed(f.valueType(), a))) == show(plain(typed(f.valueType(), b)))
}

func (f field) isBlock() bool { return f.kind >= list }

func (f field) zero() any {
	return []any{"", 0, false, []any{}, object{}, []any{}, []any{}}[f.kind]
}

func (f field) defaultValue() any {
	if f.kind == text {
		return "tcp"
	}
	return f.zero()
}

func (f field) valueType() tftypes.Type {
	element := objectType(f.fields)
	return []tftypes.Type{
		tftypes.String, tftypes.Number, tftypes.Bool,
		tftypes.List{ElementType: tftypes.String}, tftypes.Map{ElementType: tftypes.String},
		tftypes.List{ElementType: element}, tftypes.Set{ElementType: element},
	}[f.kind]
}

func objectType(fields []field) tftypes.Object {
	types := map[string]tftypes.Type{}
	for _, f := range fields {
		types[f.name] = f.valueType()
	}
	return tftypes.Object{AttributeTypes: types}
}

// walk visits every field with its path.
func walk(fields []field, prefix string, visit func(path string, f field)) {
	for _, f := range fields {
		visit(prefix+f.name, f)
		walk(f.fields, prefix+f.name+".", visit)
	}
}

// dice draws schemas and configurations.
type dice struct {
	*rand.Rand
	seed  uint64
	isSDK bool
	// isOutsider edits through the API, and leaves alone what Read cannot see.
	isOutsider bool
}

func newDice(seed, stream uint64, isSDK bool) dice {
	return dice{rand.New(rand.NewPCG(seed, stream)), seed, isSDK, false}
}

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// resource has an id, an etag, a label and a block, as has every block a name and an id.
func (d dice) resource() []field {
	fields := []field{{name: "id", mode: computed}, {name: "etag", mode: computed}, {name: "label", replaces: d.oneIn(2)}}
	return slices.Concat(fields, d.attributes(labels, true, true), []field{d.block("outer", d.oneIn(3), false)})
}

func (d dice) block(name string, nests, inSet bool) field {
	nesting := pick(d, list, set)
	inSet = inSet || nesting == set
	// With defaults in a set, the bare framework's plans are inconsistent.
	fields := append(d.attributes(texts, false, d.isSDK || !inSet), field{name: "name", mode: required}, field{name: "id", mode: computed})
	if nests {
		fields = append(fields, d.block("inner", false, inSet))
	}
	return field{name: name, kind: nesting, fields: fields}
}

func (d dice) attributes(last kind, mayReplace, mayDefault bool) (fields []field) {
	for i := range 1 + d.IntN(4) {
		f := field{name: fmt.Sprintf("a%d", i), kind: kind(d.IntN(int(last) + 1))}
		if f.kind <= flag {
			f.mode, f.replaces = pick(d, optional, optional, either), mayReplace && d.oneIn(4)
			if mayDefault && d.oneIn(4) {
				f.mode = defaulted
			}
		}
		fields = append(fields, f)
	}
	return fields
}

// edit returns a configuration near the given one, which may be nil.
func (d dice) edit(fields []field, config object) object {
	edited := object{}
	for _, f := range fields {
		switch old := config[f.name]; {
		case f.isBlock():
			edited[f.name] = d.editElements(f, objects(old))
		case f.mode == required || f.mode == computed || (config != nil && !d.oneIn(6)) || d.isOutsider && f.quirk.answers != nil:
			edited[f.name] = old
		case f.quirk.values != nil:
			edited[f.name] = pick(d, append([]any{nil}, f.quirk.values...)...)
		case f.quirk.chooses:
			edited[f.name] = pick(d, nil, nil, d.value(f))
		default:
			edited[f.name] = pick(d, nil, f.zero(), d.value(f), d.value(f))
		}
	}
	return edited
}

func (d dice) editElements(f field, old []object) []any {
	elements, unused := []any{}, []string{"ant", "bee", "cat", "dog", "eel"}
	for _, element := range old {
		unused = slices.DeleteFunc(unused, func(name string) bool { return name == element["name"] })
		if f.isLarge && !d.oneIn(10) {
			elements = append(elements, element)
		} else if !d.oneIn(6) {
			elements = append(elements, d.edit(f.fields, element))
		}
	}
	for f.isLarge && len(old) == 0 && len(elements) < 36 {
		element := d.edit(f.fields, nil)
		element["name"] = fmt.Sprint("filler", len(elements))
		elements = append(elements, element)
	}
	for _, name := range unused {
		if d.oneIn(4) {
			element := d.edit(f.fields, nil)
			element["name"] = name
			elements = slices.Insert(elements, d.IntN(len(elements)+1), any(element))
		}
	}
	return elements
}

func (d dice) value(f field) any {
	word := pick(d, "north", "south", "east")
	return []any{word, 1 + d.IntN(3), true, []any{word, "west"}, object{word: "yes"}}[f.kind]
}
