package reconcile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	setwise "github.com/setwise/setwise/go"
)

// A Warning becomes a diagnostic. It holds names from the schema and nothing
// from a value: a provider is not told which values the configuration marks
// sensitive.
type Warning struct {
	Summary string
	Detail  string
}

func (r *Resource) inconsistent(violations []setwise.Violation) *Warning {
	var names []string
	for _, violation := range violations {
		names = append(names, r.schemaPath(violation.Attribute))
	}
	slices.Sort(names)
	return &Warning{
		Summary: "Result differs from the plan",
		Detail: fmt.Sprintf("After apply, %s does not hold what was planned for: %s.\n\n"+
			"The API may have ignored or altered the value.", r.name, strings.Join(slices.Compact(names), ", ")),
	}
}

func (r *Resource) notReconciled(err error) *Warning {
	cause := "internal"
	var refusal *setwise.Error
	if errors.As(err, &refusal) {
		cause = refusal.Kind
	}
	return &Warning{
		Summary: "Nested blocks were not reconciled",
		Detail:  fmt.Sprintf("setwise could not process this %s (%s error), and kept the provider's answer as it was.", r.name, cause),
	}
}

// schemaPath cuts a path where it leaves the schema, as it does at a map's key.
func (r *Resource) schemaPath(attribute string) string {
	var known []string
	block := r.block
	for name := range strings.SplitSeq(attribute, ".") {
		child, ok := block.Child(name)
		if !ok {
			break
		}
		known, block = append(known, name), child
	}
	if len(known) == 0 {
		return "the resource as a whole"
	}
	return strings.Join(known, ".")
}
