package setwiseaudit

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// An element here is what a user would configure: a map without the unset
// attributes, in which each list or set is a []any. It is never changed in place.

// filled returns a block with its required fields, and the others that are
// wanted. pick(n) chooses one of n values.
func (b block) filled(wanted func(*field) bool, pick func(int) int, depth int) map[string]any {
	element := map[string]any{}
	for _, f := range b {
		if !f.Required && !(f.isConfigurable() && wanted(f) && (f.block == nil || depth < 2)) {
			continue
		}
		if f.block != nil {
			element[f.name] = []any{f.block.filled(wanted, pick, depth+1)}
		} else if values := f.values(); len(values) > 0 {
			element[f.name] = values[pick(len(values))]
		}
	}
	return element
}

func all(*field) bool  { return true }
func none(*field) bool { return false }
func first(int) int    { return 0 }

// smallest returns an element with only what is required.
func (b block) smallest() map[string]any { return b.filled(none, first, 0) }

// canBeFilled reports whether a valid value was found for all that is required.
func (b block) canBeFilled() bool {
	return !slices.ContainsFunc(b, func(f *field) bool {
		return f.Required && (len(f.values()) == 0 || !f.block.canBeFilled())
	})
}

// elements returns valid elements of a set, the simplest first.
func (f *field) elements(seed uint64) []any {
	if f.block == nil {
		return f.member.values()
	} else if !f.block.canBeFilled() {
		return nil
	}
	const generated = 24
	random := rand.New(rand.NewPCG(seed, 0))
	elements := []any{f.block.smallest(), f.block.filled(all, first, 0)}
	for range generated {
		elements = append(elements, f.block.filled(func(*field) bool { return random.IntN(2) == 0 }, random.IntN, 0))
	}
	return elements
}

// with returns the element with a value at the place, or without one if it is nil.
func with(element any, p place, value any) any {
	changed := maps.Clone(element.(map[string]any))
	f := p[0]
	if len(p) > 1 {
		var inner any = f.block.smallest()
		if blocks, ok := changed[f.name].([]any); ok {
			inner = blocks[0]
		}
		value = []any{with(inner, p[1:], value)}
	}
	if changed[f.name] = value; value == nil {
		delete(changed, f.name)
	}
	return changed
}

// show writes an element as JSON. Its values are generated, so none is a secret.
func show(element any) string {
	text, err := json.Marshal(element)
	if err != nil {
		return fmt.Sprint(element)
	}
	return string(text)
}

// A reader gives values the form in which the SDK hands them to a hash function.
type reader struct {
	// wrap, if set, stands around the hash function of each nested set.
	wrap func(schema.SchemaSetFunc) schema.SchemaSetFunc
}

// element fills in defaults and zeros. A block with nothing in it is nil.
func (r reader) element(f *field, element any) any {
	if f.block == nil {
		return r.value(f.member, element)
	}
	configured := element.(map[string]any)
	isPresent := func(inner *field) bool { return inner.block != nil || inner.Default != nil || inner.DefaultFunc != nil }
	if len(configured) == 0 && !slices.ContainsFunc(f.block, isPresent) {
		return nil
	}
	read := make(map[string]any, len(f.block))
	for _, inner := range f.block {
		read[inner.name] = r.value(inner, configured[inner.name])
	}
	return read
}

func (r reader) value(f *field, value any) any {
	if !f.isCollection() {
		if zero := f.ZeroValue(); value == nil && fmt.Sprintf("%T", f.Default) != fmt.Sprintf("%T", zero) {
			return zero
		} else if value == nil {
			return f.Default
		}
		return value
	}
	if f.Type == schema.TypeMap {
		entries := map[string]any{}
		configured, _ := value.(map[string]any)
		maps.Copy(entries, configured)
		return entries
	}
	configured, _ := value.([]any)
	members := make([]any, len(configured))
	for i, member := range configured {
		members[i] = r.element(f, member)
	}
	if f.Type == schema.TypeList {
		return members
	}
	hash := f.hashFunction()
	if r.wrap != nil {
		hash = r.wrap(hash)
	}
	return schema.NewSet(hash, members)
}

// hashFunction is the set's own, or else the SDK's default.
func (f *field) hashFunction() schema.SchemaSetFunc { return f.ZeroValue().(*schema.Set).F }

// code calls the set's hash function. cause is what it panicked with. ok is
// also false if the function of a nested set panicked, which is that set's finding.
func (r reader) code(set *field, element any) (code int, cause any, ok bool) {
	isRead := false
	defer func() {
		if recovered := recover(); isRead {
			cause = recovered
		}
	}()
	read := r.element(set, element)
	isRead = true
	code = set.hashFunction()(read)
	return max(code, -code), nil, true // the SDK drops the sign
}

// sameCode reports whether two elements have one code. ok is false after a panic.
func sameCode(set *field, a, b any) (same, ok bool) {
	codeA, _, okA := reader{}.code(set, a)
	codeB, _, okB := reader{}.code(set, b)
	return okA && okB && codeA == codeB, okA && okB
}
