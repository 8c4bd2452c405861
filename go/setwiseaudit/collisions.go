package setwiseaudit

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// separators are those that a function may put between values, and a value may also hold.
var separators = []string{"", "-", ":", ",", ";", "_", "/", "|", ".", " "}

// sameText looks for two different elements whose values run together into one
// text. hashed are the attributes that count in the code.
func sameText(set *field, hashed []place) []Finding {
	var found []Finding
	try := func(a, b any, places ...place) {
		if found != nil || show(a) == show(b) {
			return
		}
		if same, _ := sameCode(set, a, b); same {
			var names []string
			for _, p := range places {
				names = append(names, p.path())
			}
			found = []Finding{newFinding("hash-collides",
				"its hash function writes two different elements as one text, so the SDK keeps only one of them",
				"Write each value with its name and its length, or between separators that no value can hold.",
				names, a, b)}
		}
	}
	if set.block == nil {
		if isText(set.member) && set.accepts(plainTexts[0]) && set.accepts(plainTexts[1]) {
			try(plainTexts[0], plainTexts[1])
		}
		return found
	}
	base := set.block.smallest()
	both := func(p, q place, x, y any) any { return with(with(base, p, x), q, y) }
	for _, p := range hashed {
		if f := p.field(); !isMap(f) && f.member != nil && isText(f.member) && f.MaxItems != 1 {
			for _, separator := range separators {
				if joined := "a" + separator + "b"; f.accepts(joined) && f.accepts("a") && f.accepts("b") {
					try(with(base, p, []any{joined}), with(base, p, []any{"a", "b"}), p)
				}
			}
		}
		for _, q := range hashed {
			f, g := p.field(), q.field()
			if f == g || f.isCollection() || g.isCollection() {
				continue
			}
			// The boundary between two values moves.
			for _, split := range splits(f, g) {
				if f.accepts(split[0]) && g.accepts(split[1]) && f.accepts(split[2]) && g.accepts(split[3]) {
					try(both(p, q, split[0], split[1]), both(p, q, split[2], split[3]), p, q)
				}
			}
			// A value passes to another attribute, and empty ones are skipped.
			if value := f.values()[0]; f.Type == g.Type && isPlainOption(f) && isPlainOption(g) && g.accepts(value) {
				try(both(p, q, value, nil), both(p, q, nil, value), p, q)
			}
		}
	}
	return found
}

// isPlainOption reports whether the field is empty when it is unset.
func isPlainOption(f *field) bool { return !f.Required && f.Default == nil && f.DefaultFunc == nil }

// splits returns values for two fields, and two others that may join to the same text.
func splits(f, g *field) (found [][4]any) {
	isNumber := func(f *field) bool { return f.Type == schema.TypeInt }
	switch {
	case isText(f) && isText(g):
		for _, separator := range separators {
			found = append(found, [4]any{"a" + separator + "b", "c", "a", "b" + separator + "c"})
		}
	case isText(f) && isNumber(g):
		found = append(found, [4]any{"a1", 2, "a", 12})
	case isNumber(f) && isText(g):
		found = append(found, [4]any{12, "a", 1, "2a"})
	case isNumber(f) && isNumber(g):
		found = append(found, [4]any{12, 3, 1, 23})
	}
	return found
}
