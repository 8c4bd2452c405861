package setwiseaudit

import (
	"encoding/json"
	"fmt"
	"math/bits"
	"path"
	"slices"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/setwisesdk"
)

// declaresHash reports whether some rule gives this set a hash.
func declaresHash(rules []setwise.Rule, resourceType, setPath string) bool {
	return slices.ContainsFunc(rules, func(rule setwise.Rule) bool {
		if isFor, _ := path.Match(rule.Resource, resourceType); rule.Path != setPath || !isFor && rule.Resource != "" {
			return false
		}
		var keys struct{ Hash any }
		text, err := json.Marshal(rule)
		return err == nil && json.Unmarshal(text, &keys) == nil && keys.Hash != nil
	})
}

// checkRecipe compares the code that the set's "hash" rule gives with the function's.
func checkRecipe(set place, ruled *setwisesdk.Schema, seed uint64) ([]Finding, error) {
	f := set.field()
	elements := f.elements(seed)
	for _, element := range slices.Concat(elements, withEachChoice(f, elements), withAwkwardValues(f, elements)) {
		code, _, ok := reader{}.code(f, element)
		if !ok {
			continue
		}
		hashes, err := setwisesdk.Hash(ruled, set.path(), []any{reader{}.element(f, element)})
		if err != nil {
			return nil, fmt.Errorf("the hash rule of %s: %w", set.path(), err)
		}
		if declared := hashes.Elements[0]; declared != nil && !isCode(declared.Code, code) {
			return []Finding{newFinding("recipe-differs",
				fmt.Sprintf("its rule `hash` writes %q and gives the code %d, but its function gives %d, so setwise foresees the wrong order and collisions", declared.Text, declared.Code, code),
				"Make the rule say what the function does, or take the rule out.",
				nil, element)}, nil
		}
	}
	return nil, nil
}

// isCode allows for a 32-bit platform, where the SDK negates a sum that does not fit an int.
func isCode(sum uint32, code int) bool {
	return uint64(sum) == uint64(code) || bits.UintSize == 32 && -sum == uint32(code)
}

// withAwkwardValues returns elements on which steps such as lower-casing, replacing and sorting show.
func withAwkwardValues(set *field, elements []any) (found []any) {
	texts := []any{"Mixed Case-and_more", "https://example.com/v1/projects/p/zones/z", " padded."}
	if set.block == nil {
		return slices.DeleteFunc(texts, func(text any) bool { return !isText(set.member) || !set.accepts(text) })
	}
	for _, leaf := range set.block.leaves(nil) {
		f := leaf.field()
		var values []any
		if isText(f) {
			values = slices.DeleteFunc(slices.Clone(texts), func(text any) bool { return !f.accepts(text) })
		} else if f.member != nil && !isMap(f) && f.MaxItems == 0 {
			members := slices.Clone(f.member.values())
			slices.Reverse(members)
			values = []any{members}
		}
		for _, value := range values {
			for _, element := range elements[:min(len(elements), 1)] {
				found = append(found, with(element, leaf, value))
			}
		}
	}
	return found
}
