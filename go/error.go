package setwise

// An Error is the engine's refusal of a schema, a rule or a value.
type Error struct {
	// Kind is "syntax", "schema", "rule", "value", "limit", "usage" or "internal".
	// Later releases may add to these.
	Kind string `json:"kind"`
	// Path is where the fault sits, if it has a place.
	Path    string `json:"path"`
	Message string `json:"message"`
}

func (e *Error) Error() string {
	if e.Path == "" {
		return "setwise: " + e.Message
	}
	return "setwise: " + e.Path + ": " + e.Message
}
