package setwise

// A Rule says what a schema cannot. Each field is a key of the rules file, and
// [Rule.With] sets the others. As JSON, a Rule is spelt as the file spells it.
type Rule struct {
	// Resource is the resource type that the rule is for; * matches any text.
	Resource string `json:"resource,omitempty"`
	// Path is an attribute or block, by names only: "lifecycle_rule.condition".
	Path string `json:"path,omitempty"`

	// Key lists the attributes that identify an element.
	Key []string `json:"key,omitempty"`
	// Unordered marks a list whose order means nothing.
	Unordered bool `json:"-"`
	// Zero is "same" or "distinct": whether null equals "", 0, false and an
	// empty collection, at Path and below it.
	Zero string `json:"zero,omitempty"`
	// Compare is the name of one [Spelling], such as "ignore-case" or "json".
	Compare string `json:"compare,omitempty"`
	// Local marks a value that the API never returns.
	Local bool `json:"local,omitempty"`
	// Mask is the placeholder that the API returns in place of the value.
	Mask string `json:"mask,omitempty"`
	// Ignore holds the attribute values of elements that the server adds.
	Ignore map[string]any `json:"ignore,omitempty"`
	// Default fills a null in the configuration.
	Default any `json:"default,omitempty"`
	// Stable marks a computed value that lasts as long as its element.
	Stable bool `json:"stable,omitempty"`

	// settings holds the keys that With has set. It is never changed in place,
	// so copies of a Rule may share it.
	settings map[string]any
}
