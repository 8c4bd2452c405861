package setwise

// A Spelling maps the ways of writing a value to one. A value that it cannot
// parse is compared as it is.
type Spelling interface {
	// form is the spelling as a rules file writes it.
	form() any
}

// A NamedSpelling is a [Spelling] that needs no argument.
type NamedSpelling string

const (
	Exact      NamedSpelling = "exact"
	IgnoreCase NamedSpelling = "ignore-case"
	Trim       NamedSpelling = "trim"      // outer white space
	JSON       NamedSpelling = "json"      // the same data
	YAML       NamedSpelling = "yaml"      // the same data
	Policy     NamedSpelling = "policy"    // IAM-style JSON
	Duration   NamedSpelling = "duration"  // 1h, 60m, PT1H
	Time       NamedSpelling = "time"      // the same RFC 3339 instant
	IP         NamedSpelling = "ip"        // addresses and CIDRs
	Number     NamedSpelling = "number"    // 1.0, 1, 1e0
	Float32    NamedSpelling = "float32"   // numbers that round to the same float32
	Quantity   NamedSpelling = "quantity"  // 1Gi and 1024Mi
	Seconds    NamedSpelling = "seconds"   // as Duration, and a bare number is seconds
	Semicolon  NamedSpelling = "semicolon" // a final semicolon
	Unquote    NamedSpelling = "unquote"   // one outer pair of quotes
)

func (s NamedSpelling) form() any { return string(s) }

// Split reads an unordered list with this separator. Later spellings apply to
// each member.
func Split(separator string) Spelling { return spellingTable{"split": separator} }

// Replace compares after replacing every match of a regular expression. In
// with, $1 is a group.
func Replace(pattern, with string) Spelling { return spellingTable{"replace": pattern, "with": with} }

// Same makes the texts of each group one value: Same([]string{"utf-8", "UTF8"}).
func Same(groups ...[]string) Spelling { return spellingTable{"same": groups} }

type spellingTable map[string]any

func (s spellingTable) form() any { return map[string]any(s) }
