// Package plain turns the engine's results into ordinary Go values.
package plain

import (
	"bytes"
	"encoding/json"

	setwise "github.com/setwise/setwise/go"
)

// UnknownKey is the only key of the object that spells unknown in JSON.
const UnknownKey = "$unknown"

// Object decodes a resource or a patch. Numbers become json.Number, which is
// exact, and unknowns become setwise.Unknown. A null resource is a nil map.
func Object(text []byte, err error) (map[string]any, error) {
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var object map[string]any
	if err := decoder.Decode(&object); err != nil {
		return nil, &setwise.Error{Kind: "internal", Message: "unreadable result: " + err.Error()}
	}
	if _, unknown := withUnknowns(object).(setwise.Unknown); unknown {
		return nil, &setwise.Error{Kind: "value", Message: "the whole resource is unknown"}
	}
	return object, nil
}

func withUnknowns(v any) any {
	switch v := v.(type) {
	case []any:
		for i, member := range v {
			v[i] = withUnknowns(member)
		}
	case map[string]any:
		if v[UnknownKey] == true {
			return setwise.Unknown{}
		}
		for key, member := range v {
			v[key] = withUnknowns(member)
		}
	}
	return v
}

// Elements replaces the indexes of a pairing with the elements they stand for.
func Elements[E any](indexes setwise.Pairing[int], before, after []E) setwise.Pairing[E] {
	pairs := func(found []setwise.Pair[int]) (result []setwise.Pair[E]) {
		for _, pair := range found {
			result = append(result, setwise.Pair[E]{Before: before[pair.Before], After: after[pair.After]})
		}
		return result
	}
	return setwise.Pairing[E]{
		Unchanged: pairs(indexes.Unchanged),
		Changed:   pairs(indexes.Changed),
		Added:     pick(indexes.Added, after),
		Removed:   pick(indexes.Removed, before),
		Unknown:   indexes.Unknown,
	}
}

// MatchedElements is [Elements] for a matching.
func MatchedElements[E any](indexes setwise.Matching[int], before, after []E) setwise.Matching[E] {
	result := setwise.Matching[E]{
		Added:   pick(indexes.Added, after),
		Removed: pick(indexes.Removed, before),
		Unknown: indexes.Unknown,
		Bounded: indexes.Bounded,
	}
	for _, pair := range indexes.Pairs {
		result.Pairs = append(result.Pairs, setwise.Match[E]{
			Before: before[pair.Before], After: after[pair.After],
			Stage: pair.Stage, Strength: pair.Strength, Changed: pair.Changed, Moved: pair.Moved,
		})
	}
	return result
}

func pick[E any](indexes []int, from []E) (result []E) {
	for _, i := range indexes {
		result = append(result, from[i])
	}
	return result
}
