package setwisesdk

import (
	"strings"

	setwise "github.com/setwise/setwise/go"
)

// Lint is [setwise.Lint] on the SDK's own schema, which also says which blocks
// are computed.
func Lint(s *Schema) ([]setwise.Finding, error) {
	c, err := s.compiled()
	if err != nil {
		return nil, err
	}
	return setwise.Lint(c.schema)
}

// Hash is [setwise.Schema.Hash] for a value of the set at path. It follows the
// set's "hash" rule, and does not call its Set function.
func Hash(s *Schema, path string, set any) (setwise.Hashes, error) {
	c, values, err := s.encodeAt(path, set)
	if err != nil {
		return setwise.Hashes{}, err
	}
	return c.schema.Hash(strings.ReplaceAll(path, ".", ".0."), values[0])
}
