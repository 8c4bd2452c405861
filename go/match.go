package setwise

import "github.com/setwise/setwise/go/internal/engine"

// A Matching is a [Pairing] that also says how far each pair can be relied on.
type Matching[E any] struct {
	// Pairs are in the order of the later collection.
	Pairs   []Match[E]
	Added   []E
	Removed []E
	// Unknown is set, and nothing else is, when a whole collection is unknown.
	Unknown bool
	// Bounded is set when pairing reached its work limit, so that an edit may show
	// as a removal and an addition.
	Bounded bool
}

// A Match is an element and its counterpart.
type Match[E any] struct {
	Before   E
	After    E
	Stage    Stage
	Strength Strength
	Changed  bool
	// Moved is set when it has another place among its neighbours in an ordered list.
	Moved bool
}

// A Stage is what made a pair.
type Stage string

const (
	StageEquivalent Stage = "equivalent"
	StageKey        Stage = "key"
	StageInferred   Stage = "inferred"
)

// A Strength is how far a pair can be relied on.
type Strength string

const (
	// Certain pairs are equivalent or share a unique declared key.
	Certain Strength = "certain"
	// Strong pairs are inferred, with a clear margin over every alternative.
	Strong Strength = "strong"
	// Weak pairs are the likeliest, but another pairing is plausible.
	Weak Strength = "weak"
)

// Carries reports whether a value such as a password or an id may be copied
// from one element of the pair to the other.
func (s Strength) Carries() bool { return s == Certain || s == Strong }

// Match is [Schema.Pair] with each pair's stage, strength and move.
func (s *Schema) Match(path string, before, after Value) (Matching[int], error) {
	return decode[Matching[int]](s.run(engine.Match, engine.JSON, before, after, Value{JSON: []byte(path)}))
}
