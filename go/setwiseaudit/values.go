package setwiseaudit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// These are tried against an attribute's validator. No two texts are spellings
// of one value or end alike, since a hash may rightly take those for one.
var (
	plainTexts = []any{"alpha", "bravo", "Carol"}
	otherTexts = []any{
		"10", "20", "10.1.0.0/16", "10.2.0.0/24", "10.0.0.1", "10.0.0.2", "2001:db8:1::/48", "2001:db8:2::/56", "2001:db8::1", "2001:db8::2",
		"arn:aws:iam::123456789012:role/alpha", "arn:aws:iam::123456789012:role/bravo",
		"projects/p/zones/z/things/alpha", "projects/p/zones/z/things/bravo",
		"https://example.com/alpha", "https://example.com/bravo", "alpha@example.com", "bravo@example.com",
		"11111111-1111-4111-8111-111111111111", "22222222-2222-4222-8222-222222222222",
		`{"alpha":1}`, `{"bravo":2}`, "2020-01-01T00:00:00Z", "2021-01-01T00:00:00Z", "5m", "7h",
	}
	integers = []any{1, 2, 10, 30, 80, 100, 443, 1024, 3600, 86400}
	floats   = []any{0.25, 0.5, 1.5, 2.5, 50.5, 75.5}

	// The SDK's validators list what they accept: `to be one of ["a" "b"]`, or `in the range (1 - 9)`.
	choices = regexp.MustCompile(`one of \[(.*?)\]`)
	bounds  = regexp.MustCompile(`range \((-?\d+) - (-?\d+)\)`)
)

// mostSamples bounds the values that are tried for one attribute.
const mostSamples = 6

// values returns different values that the field's validator accepts. A list,
// set or map has one member. It is empty if none could be found.
func (f *field) values() []any {
	if f.samples == nil {
		candidates := slices.DeleteFunc(f.candidates(), func(v any) bool { return f.refusal(v) != "" })
		candidates = candidates[:min(len(candidates), mostSamples)]
		f.samples = &candidates
	}
	return *f.samples
}

func (f *field) candidates() (found []any) {
	switch f.Type {
	case schema.TypeBool:
		return []any{true, false}
	case schema.TypeFloat:
		return slices.Clone(floats)
	case schema.TypeInt:
		if match := bounds.FindStringSubmatch(f.refusal(-1 << 30)); match != nil {
			var least, most int
			if _, err := fmt.Sscan(match[1]+" "+match[2], &least, &most); err == nil && least < most {
				found = slices.DeleteFunc([]any{least, most}, func(v any) bool { return slices.Contains(integers, v) })
			}
		}
		return slices.Concat(integers, found)
	case schema.TypeString:
		if match := choices.FindStringSubmatch(f.refusal(plainTexts[0])); match != nil {
			for _, choice := range strings.Fields(strings.ReplaceAll(match[1], `"`, "")) {
				found = append(found, choice)
			}
			return found
		}
		return slices.Concat(plainTexts, otherTexts)
	}
	if f.member == nil {
		return []any{[]any{map[string]any{}}}
	}
	for _, member := range f.member.values() {
		if f.Type == schema.TypeMap {
			found = append(found, map[string]any{"key": member})
		} else {
			found = append(found, []any{member})
		}
	}
	return found
}

// refusal is the error that the field's validator gives for a value, or "".
func (f *field) refusal(value any) (reason string) {
	defer func() {
		if cause := recover(); cause != nil {
			reason = fmt.Sprint("panic: ", cause)
		}
	}()
	if f.ValidateDiagFunc != nil {
		if diagnostics := f.ValidateDiagFunc(value, cty.GetAttrPath(f.name)); diagnostics.HasError() {
			return fmt.Sprint(diagnostics)
		}
	} else if f.ValidateFunc != nil {
		if _, errs := f.ValidateFunc(value, f.name); len(errs) > 0 {
			return fmt.Sprint(errs)
		}
	}
	return ""
}

// accepts reports whether a scalar is valid for the field, or as a member of it.
func (f *field) accepts(value any) bool {
	if f.member != nil {
		return f.member.accepts(value)
	}
	return f.refusal(value) == ""
}
