package setwise

import "maps"

// A Setting is one key of the rules file with its value, for [Rule.With]. The
// functions here make the usual ones, and a literal makes any other:
//
//	setwise.Setting{Key: "hash", Value: "HashString"}
type Setting struct {
	Key string
	// Value is anything whose JSON is what the file would hold.
	Value any
}

// With returns the rule with these keys too. One wins over the field of its name.
func (r Rule) With(settings ...Setting) Rule {
	more := r.more()
	keys := make(map[string]any, len(more.keys)+len(settings))
	maps.Copy(keys, more.keys)
	for _, setting := range settings {
		keys[setting.Key] = setting.Value
	}
	if len(keys) > 0 {
		r.Default = moreKeys{more.plainDefault, keys}
	}
	return r
}

// moreKeys takes the place of a Rule's Default. A new field would break the
// programs that write a Rule without field names.
type moreKeys struct {
	plainDefault any
	keys         map[string]any
}

func (r Rule) more() moreKeys {
	if more, ok := r.Default.(moreKeys); ok {
		return more
	}
	return moreKeys{plainDefault: r.Default}
}

// Spellings says when two values are the same. They are applied in order.
func Spellings(spellings ...Spelling) Setting {
	forms := make([]any, len(spellings))
	for i, spelling := range spellings {
		forms[i] = spelling.form()
	}
	return Setting{"compare", forms}
}

// Mask is as [Rule.Mask], and may be empty.
func Mask(placeholder string) Setting { return Setting{"mask", placeholder} }

// Ignore describes the elements that the server adds: each is a plain member,
// or a map of attribute values.
func Ignore(elements ...any) Setting { return Setting{"ignore", elements} }

// Extra names the keys that the server adds to a map or a document; * matches
// any text. With none, it may add any key.
func Extra(patterns ...string) Setting {
	if len(patterns) == 0 {
		return Setting{"extra", true}
	}
	return Setting{"extra", patterns}
}

// Implied is the server's default, which is the same as null.
func Implied(value any) Setting { return Setting{"implied", value} }

// IgnoreChanges keeps an element's prior value, whatever the configuration says.
func IgnoreChanges() Setting { return Setting{"ignore_changes", true} }

// DropPhantoms has SDKv2's Update read this set without phantom elements.
func DropPhantoms() Setting { return Setting{"drop_phantoms", true} }

// Independent says that the provider treats each element of this set by itself,
// so that Validate and Plan may be handed it in batches.
func Independent() Setting { return Setting{"independent", true} }

// ReadIgnoresPrior says that Read takes nothing from this set's prior elements,
// so that it need not be handed them.
func ReadIgnoresPrior() Setting { return Setting{"read_ignores_prior", true} }

// Where limits the rule to the elements whose attributes have these values.
func Where(attributes map[string]any) Setting { return Setting{"where", attributes} }
