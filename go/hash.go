package setwise

import "github.com/setwise/setwise/go/internal/engine"

// Hashes is how SDKv2 sees a set, on a 64-bit platform. It includes secrets.
type Hashes struct {
	// Elements are in the order of the input. One that the SDK drops is nil.
	Elements []*HashedElement
	// Order holds the codes in the order in which the SDK lists the elements.
	Order []uint32
	// Collisions are the indexes of elements that differ, of which the SDK keeps one.
	Collisions [][]int
}

// A HashedElement is the text that SDKv2 hashes for an element, and its code.
type HashedElement struct {
	Text string
	Code uint32
}

// Hash hashes the set at path in a resource, as SDKv2 does or as the set's
// "hash" rule says. The path is as for [Schema.Pair]. An unknown is an error.
func (s *Schema) Hash(path string, v Value) (Hashes, error) {
	return decode[Hashes](s.run(engine.Hash, engine.JSON, v, Value{JSON: []byte(path)}))
}
