package setwise

import "github.com/setwise/setwise/go/internal/engine"

// A Finding is a set that will give trouble.
type Finding struct {
	// Resource is the resource type, and Path the set, by names only.
	Resource, Path string
	// Kind says what is wrong, such as "phantom".
	Kind string
	// Message says what a user will see, and Fix how to prevent it.
	Message, Fix string
	// Attributes are those that cause it, from the set's element.
	Attributes []string
	// Rules are the rules that mend it, in TOML, if any do.
	Rules string
}

// Lint returns what `setwise lint` finds in a resource type of SDKv2. Package
// setwiseaudit lints a whole provider, and also calls its functions.
func Lint(s *Schema) ([]Finding, error) {
	if s == nil || s.engine == nil {
		return nil, &Error{Kind: "usage", Message: "the schema was not made by Compile"}
	}
	text, err := engine.Lint(s.engine)
	report, err := decode[struct{ Findings []Finding }](text, publicError(err))
	return report.Findings, err
}
