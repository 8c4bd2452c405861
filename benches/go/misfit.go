package main

import (
	"encoding/json"
	"math"
	"slices"
)

// misfitIn looks for a value that is valid to Terraform but that the SDK cannot
// hold or hash. There the SDK panics or loses data, depending on the value's
// neighbours. setwise refuses it if it is part of the text, and otherwise never looks.
func misfitIn(s *shape, value any, fromState bool) (found string) {
	var visit func(s *shape, value any, hashed bool)
	note := func(misfit, hashed bool) {
		if misfit && hashed {
			found = "hashed"
		} else if misfit && found == "" {
			found = "skipped"
		}
	}
	visit = func(s *shape, value any, hashed bool) {
		switch v := value.(type) {
		case json.Number:
			float, _ := v.Float64()
			isInt := exact(v).IsInt() && exact(v).Num().IsInt64()
			note(s.kind == kindInt && !isInt || math.IsInf(float, 0), hashed)
		case []any:
			for _, member := range v {
				visit(s.member, member, hashed)
			}
		case map[string]any:
			hasInput := slices.ContainsFunc(s.fields, func(f field) bool { return !f.computedOnly() })
			for key, entry := range v {
				if s.kind == kindObject {
					f := s.field(key)
					visit(f.shape, entry, hashed && !(hasInput && f.computedOnly()))
					continue
				}
				kept := hashed && !(fromState && (key == "%" || key == "#"))
				note(entry != nil && (s.member.kind == kindList || s.member.kind == kindBool), kept)
				visit(s.member, entry, kept)
			}
		}
	}
	visit(s, value, true)
	return found
}
