// Package engine calls the translated setwise-ffi library. Its constants and
// memory layouts mirror crates/setwise-ffi/include/setwise.h on wasm32.
package engine

import (
	"bytes"
	"sync"
)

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
//
// An instance of the library serves one call at a time, so concurrent calls get
// one each. The garbage collector takes idle instances, and with them all that
// the library allocated, so nothing needs closing.
type Schema struct {
	block, rules, resourceType []byte
	idle                       sync.Pool
}

// Compile checks a schema and its rules, both JSON.
func Compile(block, rules []byte, resourceType string) (*Schema, error) {
	s := &Schema{block: bytes.Clone(block), rules: bytes.Clone(rules), resourceType: []byte(resourceType)}
	if err := s.withInstance(func(*instance) error { return nil }); err != nil {
		return nil, err
	}
	return s, nil
}

// Run returns the result of an operation, in the output format if it is a value.
func (s *Schema) Run(operation Operation, inputs []Input, output Format) (result []byte, err error) {
	err = s.withInstance(func(in *instance) (err error) {
		result, err = in.run(operation, inputs, output)
		return err
	})
	return result, err
}

// withInstance turns a trap into an error, and abandons the instance that hit it.
func (s *Schema) withInstance(use func(*instance) error) (err error) {
	defer func() {
		if recover() != nil {
			err = &Error{Kind: "internal", Message: "the engine stopped: it ran out of memory or has a bug"}
		}
	}()
	in, _ := s.idle.Get().(*instance)
	if in == nil {
		if in, err = newInstance(s.block, s.rules, s.resourceType); err != nil {
			return err
		}
	}
	err = use(in)
	s.idle.Put(in)
	return err
}
