// Package setwiseaudit finds the set bugs of an SDKv2 provider in a unit test.
//
//	func TestSets(t *testing.T) {
//		setwiseaudit.Check(t, Provider(), setwiseaudit.Config{})
//	}
//
// It runs `setwise lint` on each resource, calls each Set function on generated
// elements, and runs the SDK's own update on each set that has a StateFunc or a
// DiffSuppressFunc. It calls none of the provider's Create, Read, Update or
// Delete functions, so it needs no network. The same seed gives the same findings.
//
// Import it only from tests, so that it adds nothing to the provider.
package setwiseaudit

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/setwisesdk"
)

// Config is what an audit takes besides the provider. Its zero value will do.
type Config struct {
	// Rules are the provider's. What they mend is not reported, and each "hash"
	// rule is checked against the set's function.
	Rules []setwise.Rule
	// Accepted lists the findings to leave out, one [Finding.ID] on each line.
	// A # begins a comment. `setwise lint --accept` reads the same file.
	Accepted string
	// Seed chooses the generated elements.
	Seed uint64
}

// A Finding is a set that will give trouble.
type Finding struct {
	setwise.Finding
	// Example holds the elements that show it, as JSON without unset attributes.
	// A finding that follows from the schema alone has none.
	Example []string
}

// ID is the line that accepts the finding, such as "phantom acme_pool member".
func (f Finding) ID() string { return f.Kind + " " + f.Resource + " " + f.Path }

// String gives the ID, the symptom, the example and the fix, on several lines.
func (f Finding) String() string {
	lines := slices.Concat([]string{f.ID() + ": " + f.Message}, f.Example, []string{"Fix: " + f.Fix})
	if f.Rules != "" {
		lines = append(lines, strings.Split(strings.TrimSpace(f.Rules), "\n")...)
	}
	return strings.Join(lines, "\n    ")
}

// Check fails the test once for each finding that is not accepted.
func Check(t testing.TB, provider *schema.Provider, config Config) {
	t.Helper()
	findings, err := Findings(provider, config)
	if err != nil {
		t.Fatalf("setwise audit: %v", err)
	}
	for _, finding := range findings {
		t.Error(finding)
	}
}

// Findings returns what [Check] reports, in the order of the resource types.
func Findings(provider *schema.Provider, config Config) ([]Finding, error) {
	if provider == nil {
		return nil, errors.New("the provider is nil")
	}
	accepted, err := acceptedIDs(config.Accepted)
	if err != nil {
		return nil, err
	}
	var findings []Finding
	for _, name := range slices.Sorted(maps.Keys(provider.ResourcesMap)) {
		found, err := auditResource(name, provider.ResourcesMap[name], config)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		findings = append(findings, found...)
	}
	return slices.DeleteFunc(findings, func(f Finding) bool { return accepted[f.ID()] }), nil
}

func auditResource(name string, resource *schema.Resource, config Config) (_ []Finding, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the SDK cannot use its schema, which InternalValidate may explain: %v", cause)
		}
	}()
	ruled := setwisesdk.NewSchema(name, resource, config.Rules...)
	linted, err := setwisesdk.Lint(ruled)
	if err != nil {
		return nil, err
	}
	root := newBlock(resource.SchemaMap())
	isUpdated := func(f *field) bool { return hasUpdate(resource) && !f.alwaysReplaces() }
	var findings []Finding
	for _, finding := range linted {
		if f := root.at(finding.Path); f == nil || holdsFor(finding, f, isUpdated(f)) {
			findings = append(findings, Finding{Finding: finding})
		}
	}
	for _, set := range root.sets(nil) {
		path := set.path()
		found := checkHash(set.field(), config.Seed)
		if declaresHash(config.Rules, name, path) {
			differs, err := checkRecipe(set, ruled, config.Seed)
			if err != nil {
				return nil, err
			}
			found = append(found, differs...)
		}
		if isUpdated(set.field()) && set.isOutermost() {
			found = append(found, checkUpdates(root, set)...)
		}
		for _, finding := range found {
			finding.Resource, finding.Path = name, path
			findings = append(findings, finding)
		}
	}
	return findings, nil
}

// holdsFor reports whether a lint finding still holds, given what the SDK's
// schema shows and a schema dump does not.
func holdsFor(finding setwise.Finding, f *field, isUpdated bool) bool {
	switch finding.Kind {
	case "recipe":
		return false // the function itself is checked
	case "sensitive":
		// The SDK tells Terraform no flags of the fields of an attribute.
		return f.ConfigMode != schema.SchemaConfigModeAttr
	}
	return isUpdated
}

func hasUpdate(r *schema.Resource) bool {
	return r.Update != nil || r.UpdateContext != nil || r.UpdateWithoutTimeout != nil
}

func acceptedIDs(list string) (map[string]bool, error) {
	ids := map[string]bool{}
	for i, line := range strings.Split(strings.TrimPrefix(list, "\ufeff"), "\n") {
		entry, _, _ := strings.Cut(line, "#")
		switch words := strings.Fields(entry); len(words) {
		case 0:
		case 3:
			ids[strings.Join(words, " ")] = true
		default:
			return nil, fmt.Errorf("the accepted findings, line %d: expected a kind, a resource type and a path", i+1)
		}
	}
	return ids, nil
}

// newFinding makes a finding of the audit's own. The caller fills in its
// resource and path.
func newFinding(kind, message, fix string, attributes []string, example ...any) Finding {
	finding := Finding{Finding: setwise.Finding{Kind: kind, Message: message, Fix: fix, Attributes: attributes}}
	for _, element := range example {
		finding.Example = append(finding.Example, show(element))
	}
	return finding
}

func quoted(names []string) string { return "`" + strings.Join(names, "`, `") + "`" }
