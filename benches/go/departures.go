package main

import (
	"encoding/json"
	"math/big"
	"slices"

	"golang.org/x/text/unicode/norm"
)

// departures is a set of the ways in which setwise's equivalence differs from
// the SDK's on purpose. It selects a slow, plain model of equivalence: with none
// the model must agree with the SDK, and with all it must agree with setwise.
type departures uint

const (
	ignoresComputed departures = 1 << iota
	countsSetMembers
	comparesFractionsExactly
	seesEmptyBlocks
	seesNullEntries
	seesDynamicZeros
)

var departureNames = []string{
	"computed-only attributes are ignored",
	"sets are multisets",
	"fractions are exact",
	"a present block is not null",
	"a null map entry is not zero",
	"a dynamic zero is not null",
}

// departureBetween is empty unless the departures reverse the verdict. It then
// adds them one by one and names the last that changed it.
func departureBetween(root *shape, a, b any) string {
	var applied departures
	var decisive string
	original := applied.same(root, a, b)
	verdict := original
	for i, name := range departureNames {
		applied |= 1 << i
		if applied.same(root, a, b) != verdict {
			verdict, decisive = !verdict, name
		}
	}
	if verdict == original {
		return ""
	}
	return decisive
}

func (d departures) has(one departures) bool { return d&one != 0 }

func (d departures) same(s *shape, a, b any) bool {
	if isUnknown(a) || isUnknown(b) {
		return isUnknown(a) && isUnknown(b)
	}
	if d.absent(s, a) || d.absent(s, b) {
		return d.absent(s, a) && d.absent(s, b)
	}
	switch s.kind {
	case kindDynamic:
		return scalarShape(a).kind == scalarShape(b).kind && d.same(scalarShape(a), a, b)
	case kindString:
		return norm.NFC.String(a.(string)) == norm.NFC.String(b.(string))
	case kindInt, kindFloat:
		return d.sameNumber(exact(a), exact(b))
	case kindList:
		return slices.EqualFunc(a.([]any), b.([]any), func(x, y any) bool { return d.same(s.member, x, y) })
	case kindSet:
		return d.sameSet(s.member, a.([]any), b.([]any))
	case kindMap:
		return d.sameMap(s.member, a.(map[string]any), b.(map[string]any))
	case kindTuple, kindObject:
		return d.sameFields(s, a, b)
	}
	return a == b
}

func (d departures) absent(s *shape, value any) bool {
	if s.kind == kindObject && value != nil {
		return len(s.fields) == 0 && !d.has(seesEmptyBlocks)
	}
	if s.kind == kindDynamic && d.has(seesDynamicZeros) {
		return value == nil
	}
	return isZero(value)
}

func isZero(value any) bool {
	switch v := value.(type) {
	case json.Number:
		return exact(v).Sign() == 0
	case []any:
		return len(v) == 0
	case map[string]any:
		return len(v) == 0
	}
	return value == nil || value == "" || value == false
}

func exact(number any) *big.Rat {
	value, _ := new(big.Rat).SetString(string(number.(json.Number)))
	return value
}

func (d departures) sameNumber(a, b *big.Rat) bool {
	if d.has(comparesFractionsExactly) || a.IsInt() || b.IsInt() {
		return a.Cmp(b) == 0
	}
	x, _ := a.Float64()
	y, _ := b.Float64()
	return x == y
}

func (d departures) sameFields(s *shape, a, b any) bool {
	for i, f := range s.fields {
		var x, y any
		if s.kind == kindTuple {
			x, y = a.([]any)[i], b.([]any)[i]
		} else {
			x, y = a.(map[string]any)[f.name], b.(map[string]any)[f.name]
		}
		if !(f.computedOnly() && d.has(ignoresComputed)) && !d.same(f.shape, x, y) {
			return false
		}
	}
	return true
}

func (d departures) sameMap(member *shape, a, b map[string]any) bool {
	for key, x := range a {
		y, present := b[key]
		if !present || !d.same(member, x, y) || d.has(seesNullEntries) && (x == nil) != (y == nil) {
			return false
		}
	}
	return len(a) == len(b)
}

func (d departures) sameSet(member *shape, a, b []any) bool {
	if !d.has(countsSetMembers) {
		a, b = distinct(member, a), distinct(member, b)
	}
	occurrences := func(wanted any, members []any) int {
		count := 0
		for _, candidate := range members {
			if d.same(member, wanted, candidate) {
				count++
			}
		}
		if d.has(countsSetMembers) {
			return count
		}
		return min(count, 1)
	}
	uneven := func(x any) bool { return occurrences(x, a) != occurrences(x, b) }
	return len(a) == len(b) && !slices.ContainsFunc(slices.Concat(a, b), uneven)
}

// distinct drops the members that the SDK would merge with an earlier one.
func distinct(member *shape, members []any) []any {
	set, kept := nest("set", member), []any{}
	for _, candidate := range members {
		if set.toSDKCty(append(kept, candidate)).LengthInt() > len(kept) {
			kept = append(kept, candidate)
		}
	}
	return kept
}
