package setwise

// A Pairing says what became of each element of a list or set. Every element of
// either side appears once.
type Pairing[E any] struct {
	Unchanged []Pair[E]
	Changed   []Pair[E]
	Added     []E
	Removed   []E
	// Unknown is set, and nothing else is, when a whole collection is unknown.
	Unknown bool
}

// A Pair is an element and its counterpart.
type Pair[E any] struct {
	Before E
	After  E
}
