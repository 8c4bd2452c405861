// Package engine calls the translated setwise-ffi library. Its constants and
// memory layouts mirror crates/setwise-ffi/include/setwise.h on wasm32.
package engine

import "bytes"

// An Operation is a SETWISE_OP_ constant.
type Operation int32

const (
	Equivalent Operation = iota + 1
	Diff
	Pair
	Prune
	DropPhantoms
	Refresh
	Propose
	CarryStable
	MergePatch
	JSONPatch
	UpdateMask
	Check
	Hash
	Match
)

// A Format is a SETWISE_FORMAT_ constant.
type Format int32

const (
	JSON Format = iota + 1
	MsgPack
)

// An Input is one encoded argument of an operation.
type Input struct {
	Format Format
	Data   []byte
}

// An Error is the library's structured error.
type Error struct {
	Kind    string `json:"kind"`
	Path    string `json:"path"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// A Schema runs operations for one resource type.
type Schema struct {
	pool
}

// Compile checks a schema and its rules, both JSON.
func Compile(block, rules []byte, resourceType string) (*Schema, error) {
	block, rules = bytes.Clone(block), bytes.Clone(rules)
	s := new(Schema)
	s.create = func() (*instance, error) { return newInstance(block, rules, []byte(resourceType)) }
	if err := s.try(); err != nil {
		return nil, err
	}
	return s, nil
}

// Run returns the result of an operation, in the output format if it is a
// value, and the JSON of what the result withholds, if anything.
func (s *Schema) Run(operation Operation, inputs []Input, output Format) (result, withheld []byte, err error) {
	err = s.withInstance(func(in *instance) (err error) {
		result, withheld, err = in.run(operation, inputs, output)
		return err
	})
	return result, withheld, err
}
