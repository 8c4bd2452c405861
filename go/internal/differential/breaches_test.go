package differential

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// unmet returns where the API differs from the configuration after an apply
// that succeeded, or that found nothing to do.
func (c *chapter) unmet() []string {
	if c.Failed {
		return nil
	}
	return c.unmetIn(c.After)
}

func (c *chapter) unmetIn(document object) []string {
	wanted, held := factsOf(c.fields, c.Config), factsOf(c.fields, document)
	return slices.DeleteFunc(differences(wanted, held), func(path string) bool {
		_, isWanted := wanted[path]
		f := held[path].field
		if isWanted {
			f = wanted[path].field
		}
		isFree := isServers(path) || strings.HasSuffix(path, "#document") || f.quirk.chooses || f.quirk.answers != nil && c.isBlind
		return isFree && !isWanted || f.quirk.isManaged && strings.HasSuffix(path, "[ant]."+f.name)
	})
}

// lostUnseen returns what the API held and no longer does, though the plan
// showed no change there.
func (c *chapter) lostUnseen() []string {
	if c.Action >= replace {
		return nil
	}
	before, after := factsOf(c.fields, c.Before), factsOf(c.fields, c.After)
	old, planned := factsOf(c.fields, c.Read), factsOf(c.fields, c.Planned)
	shown := differences(old, planned)
	return slices.DeleteFunc(differences(before, after), func(path string) bool {
		lost, wasHeld := before[path]
		if !wasHeld || slices.Contains(shown, path) || planned[path].value == show(unknown) {
			return true
		}
		for _, outer := range enclosing(path) {
			_, wasShown := old[outer]
			if _, stays := planned[outer]; wasShown && !stays {
				return true // the element or the document goes, with all that it holds
			}
		}
		// The order changes with the members, and of a hidden value no plan can know more than the state.
		return strings.HasSuffix(path, "#order") || lost.field.quirk.answers != nil && c.isBlind
	})
}

// beyondBare allows an update that Terraform's own check forces, if it leaves the API alone.
func (c *chapter) beyondBare() []string {
	switch {
	case c.Action == replace && c.bare.Action != replace:
		return []string{"a replacement"}
	case c.Action == update && c.bare.Action == noOp && !c.isBlind && len(c.unmetIn(c.Before)) == 0:
		return differences(factsOf(c.fields, c.Before), factsOf(c.fields, c.After))
	}
	return nil
}

// misplaced returns the hidden values that Read gave to an element that never
// had one, and the ids that Update sent for another element.
func (c *chapter) misplaced() (paths []string) {
	for path, read := range factsOf(c.fields, c.Read) {
		if read.field.quirk.answers != nil && strings.Contains(path, "[stranger") {
			paths = append(paths, path)
		}
	}
	if c.fields[len(c.fields)-1].isKeyed {
		paths = append(paths, c.mixUps...)
	}
	return paths
}

func (c *chapter) forgottenIDs() (names []string) {
	outer := c.fields[len(c.fields)-1]
	if c.Action != update || !outer.isKeyed || outer.forecastsNoID || slices.Contains(c.Events, "unknowns") {
		return nil
	}
	for _, planned := range objects(c.Planned[outer.name]) {
		for _, old := range objects(c.Read[outer.name]) {
			if old["name"] == planned["name"] && !isEmpty(old["id"]) && old["id"] != planned["id"] {
				names = append(names, fmt.Sprint(old["name"]))
			}
		}
	}
	return names
}

func isRefusal(d diagnostic) bool {
	return d.Severity == tfprotov6.DiagnosticSeverityError && d.Summary != errOutage.Error()
}

// strayErrors allows setwise to refuse what it cannot do safely, if nothing was
// written. That needs an unknown, or an element that no key identifies.
func (c *chapter) strayErrors() (summaries []string) {
	refusals := []string{"The update would delete values that a rule hides", "A rule depends on an unknown value"}
	mayRefuse := slices.Contains(c.Events, "unknowns") || !c.fields[len(c.fields)-1].isKeyed
	for _, d := range c.Diagnostics {
		if isRefusal(d) && !(mayRefuse && len(c.Requests) == 0 && slices.Contains(refusals, d.Summary)) {
			summaries = append(summaries, d.Summary)
		}
	}
	return summaries
}

// notRetried returns what the API lacks after a failure, and the next plan does not show.
func (c *chapter) notRetried() []string {
	if !c.Failed || c.Next.Failed || c.Next.Action >= replace {
		return nil
	}
	shown := differences(factsOf(c.fields, c.Next.Read), factsOf(c.fields, c.Next.Planned))
	return slices.DeleteFunc(c.unmetIn(c.After), func(path string) bool {
		return slices.Contains(shown, path) || strings.HasSuffix(path, "#order")
	})
}

func (c *chapter) leftOver() []string {
	if c.Failed || c.Next.Action == noOp {
		return nil
	}
	return departuresFrom(c.fields, c.Next.Read, c.Next.Planned)
}
