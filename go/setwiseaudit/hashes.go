package setwiseaudit

import (
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// checkHash calls a set's hash function on generated elements.
func checkHash(set *field, seed uint64) []Finding {
	// The default hash function can fail only one of these checks: it panics on a
	// map of bools.
	isBoolMap := func(f *field) bool { return f.Type == schema.TypeMap && f.member.Type == schema.TypeBool }
	if set.Set == nil && !set.holds(isBoolMap) {
		return nil
	}
	elements := set.elements(seed)
	findings := panics(set, elements)
	if set.Set == nil {
		return findings
	}
	// A function whose codes vary between calls would seem to depend on every
	// attribute.
	if found := unstable(set, elements); found != nil {
		return append(findings, found...)
	}
	hashed, ignored := byInfluence(set, elements)
	return slices.Concat(findings, ignores(ignored), dependsOnComputed(set, elements), sameText(set, hashed))
}

func panics(set *field, elements []any) []Finding {
	// A nested block with nothing in it is nil, which a function seldom expects.
	for _, f := range set.block {
		if f.block != nil && f.isConfigurable() && f.block.canBeFilled() && len(elements) > 0 {
			elements = append(slices.Clip(elements), with(elements[0], place{f}, []any{f.block.smallest()}))
		}
	}
	elements = slices.Clone(elements)
	slices.SortStableFunc(elements, func(a, b any) int { return len(show(a)) - len(show(b)) })
	for _, element := range elements {
		if _, cause, _ := (reader{}).code(set, element); cause != nil {
			return []Finding{newFinding("hash-panics",
				fmt.Sprintf("its hash function panics on a valid element, so the provider crashes: %v", cause),
				"Check each type assertion. An empty block is nil, and the default hash cannot take a map of bools.",
				nil, element)}
		}
	}
	return nil
}

// unstable looks for an element that does not always get one code.
func unstable(set *field, elements []any) []Finding {
	const calls = 64
	// Another function for the nested sets has another address, as a new build would.
	rebuilt := reader{wrap: func(hash schema.SchemaSetFunc) schema.SchemaSetFunc {
		return func(v any) int { return hash(v) }
	}}
	for _, element := range slices.Concat(withLargerMaps(set, elements), elements[:min(len(elements), 2)]) {
		code, _, ok := reader{}.code(set, element)
		for call := 0; ok && call < calls; call++ {
			if again, _, ok := []reader{{}, rebuilt}[call%2].code(set, element); ok && again != code {
				return []Finding{newFinding("hash-unstable",
					"its hash function gives one element different codes, so the element is removed and added again in plans",
					"Sort the keys of a map, and hash the members of a nested set, not the *schema.Set.",
					nil, element, element)}
			}
		}
	}
	return nil
}

// withLargerMaps returns an element for each map, with enough entries for their order to vary.
func withLargerMaps(set *field, elements []any) (found []any) {
	for _, leaf := range set.block.leaves(nil) {
		if f := leaf.field(); f.Type == schema.TypeMap && len(f.member.values()) > 0 && len(elements) > 0 {
			values, entries := f.member.values(), map[string]any{}
			for i, key := range []string{"a", "b", "c", "d"} {
				entries[key] = values[i%len(values)]
			}
			if f.refusal(entries) == "" {
				found = append(found, with(elements[0], leaf, entries))
			}
		}
	}
	return found
}

// An ignoredField never changed the code. The two elements differ only in it.
type ignoredField struct {
	place
	example [2]any
}

// byInfluence splits the attributes that only a user sets into those that
// change the code and those that never do.
func byInfluence(set *field, elements []any) (hashed []place, ignored []ignoredField) {
	elements = slices.Concat(elements, withEachChoice(set, elements))
leaves:
	for _, leaf := range set.block.leaves(nil) {
		values := leaf.field().values()
		if leaf.isComputed() || len(values) == 0 {
			continue
		}
		if !leaf.field().Required && leaf.field().Type != schema.TypeBool && leaf.field().Default == nil {
			values = append(slices.Clip(values), nil)
		}
		var example []any
		for _, element := range elements {
			a := with(element, leaf, values[0])
			for _, value := range values[1:] {
				b := with(element, leaf, value)
				if same, ok := sameCode(set, a, b); ok && !same {
					hashed = append(hashed, leaf)
					continue leaves
				} else if ok && example == nil {
					example = []any{a, b}
				}
			}
		}
		if example != nil {
			ignored = append(ignored, ignoredField{leaf, [2]any(example)})
		}
	}
	return hashed, ignored
}

// withEachChoice gives a full element each value that a validator lists, since a
// function may hash an attribute only for one `type`.
func withEachChoice(set *field, elements []any) (found []any) {
	for _, f := range set.block {
		if f.Type == schema.TypeString && f.isConfigurable() && len(elements) > 1 && choices.MatchString(f.refusal(plainTexts[0])) {
			for _, choice := range f.candidates() {
				if f.accepts(choice) {
					found = append(found, with(elements[1], place{f}, choice))
				}
			}
		}
	}
	return found
}

func ignores(ignored []ignoredField) []Finding {
	if len(ignored) == 0 {
		return nil
	}
	var names []string
	for _, f := range ignored {
		names = append(names, f.path())
	}
	return []Finding{newFinding("hash-ignores",
		"its hash function ignores "+quoted(names)+", so an edit of only that is not planned, and elements that differ only there become one",
		"Hash every configurable attribute, or delete the function and use the default hash.",
		names, ignored[0].example[:]...)}
}

func dependsOnComputed(set *field, elements []any) []Finding {
	var names []string
	var example []any
	for _, leaf := range set.block.leaves(nil) {
		if values := leaf.field().values(); leaf.isComputed() && len(values) > 0 {
			for _, element := range elements {
				a, b := with(element, leaf, nil), with(element, leaf, values[0])
				if same, ok := sameCode(set, a, b); ok && !same {
					if names = append(names, leaf.path()); example == nil {
						example = []any{a, b}
					}
					break
				}
			}
		}
	}
	if names == nil {
		return nil
	}
	return []Finding{newFinding("hash-computed",
		"its hash function depends on the computed "+quoted(names)+", so an element's code changes when the server fills that in, and the configured element no longer matches the stored one",
		"Leave computed attributes out of the hash.",
		names, example...)}
}
