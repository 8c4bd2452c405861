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

// With returns the rule with these keys added. A key overrides the Rule field
// of the same name.
func (r Rule) With(settings ...Setting) Rule {
	if len(settings) == 0 {
		return r
	}
	earlier := r.settings
	r.settings = make(map[string]any, len(earlier)+len(settings))
	maps.Copy(r.settings, earlier)
	for _, setting := range settings {
		r.settings[setting.Key] = setting.Value
	}
	return r
}

// Spellings says when two values are the same. They are applied in order.
func Spellings(spellings ...Spelling) Setting {
	forms := make([]any, len(spellings))
	for i, spelling := range spellings {
		forms[i] = spelling.form()
	}
	return Setting{"compare", forms}
}

// Mask is as [Rule.Mask], for any placeholder: a string, which may be empty, a
// number, a bool, an empty slice for an empty collection, or nil for null.
func Mask(placeholder any) Setting { return Setting{"mask", placeholder} }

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

// Only limits the rule to the resources whose top-level attributes have all the
// values of one of these maps.
func Only(attributes map[string]any, alternatives ...map[string]any) Setting {
	return Setting{"only", append([]map[string]any{attributes}, alternatives...)}
}

// Computed lets an attribute that is left unset take whatever the API says.
func Computed() Setting { return Setting{"computed", true} }

// PlanUnknown is the key "unknown": an attribute that is left unset is planned
// unknown in every create and update.
func PlanUnknown() Setting { return Setting{"unknown", true} }
