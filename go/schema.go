package setwise

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/setwise/setwise/go/internal/engine"
)

// A Schema is one resource type, compiled with its rules. Results meant for
// Terraform are MessagePack values; all others are JSON or Go values.
type Schema struct {
	engine *engine.Schema
}

// Compile takes a block as `terraform providers schema -json` prints it, and
// applies the rules whose Resource is empty or matches resourceType.
func Compile(block []byte, resourceType string, rules ...Rule) (*Schema, error) {
	rulesJSON, err := json.Marshal(map[string]any{"rule": rules})
	if err != nil {
		return nil, &Error{Kind: "rule", Message: err.Error()}
	}
	compiled, err := engine.Compile(block, rulesJSON, resourceType)
	if err != nil {
		return nil, publicError(err)
	}
	return &Schema{engine: compiled}, nil
}

// Equivalent reports whether a and b differ in nothing but set order, null
// against zero, computed-only attributes and what the rules excuse.
func (s *Schema) Equivalent(a, b Value) (bool, error) {
	return decode[bool](s.run(engine.Equivalent, engine.JSON, a, b))
}

// Diff returns the JSON that `setwise diff --format json` prints, with
// sensitive values left out.
func (s *Schema) Diff(before, after Value) ([]byte, error) {
	return s.run(engine.Diff, engine.JSON, before, after)
}

// Pair pairs the elements of the list or set at path in two resources, and
// gives each as its index in the input. The path has names, map keys and
// indexes, as in "spec.0.metric".
func (s *Schema) Pair(path string, before, after Value) (Pairing[int], error) {
	pathText := Value{JSON: []byte(path)} // the engine ignores its format
	return decode[Pairing[int]](s.run(engine.Pair, engine.JSON, before, after, pathText))
}

// Prune returns v as JSON without its null and zero attributes, except required
// ones and those whose zero is distinct.
func (s *Schema) Prune(v Value) ([]byte, error) {
	return s.run(engine.Prune, engine.JSON, v)
}

// DropPhantoms returns, as JSON, exactly the configured elements of what SDKv2
// read: zero-filled, with defaults, and with their computed values.
func (s *Schema) DropPhantoms(config, read Value) ([]byte, error) {
	return s.run(engine.DropPhantoms, engine.JSON, config, read)
}

// Patch returns the RFC 7386 merge patch from prior to planned. It sends zeros
// and removals, and leaves out what is unchanged, never set or unknown.
func (s *Schema) Patch(prior, planned Value) ([]byte, error) {
	return s.run(engine.MergePatch, engine.JSON, prior, planned)
}

// JSONPatch returns the changes of [Schema.Patch] as an RFC 6902 patch.
func (s *Schema) JSONPatch(prior, planned Value) ([]byte, error) {
	return s.run(engine.JSONPatch, engine.JSON, prior, planned)
}

// UpdateMask returns the paths that [Schema.Patch] changes.
func (s *Schema) UpdateMask(prior, planned Value) ([]string, error) {
	return decode[[]string](s.run(engine.UpdateMask, engine.JSON, prior, planned))
}

// Refresh returns the state to store. It has remote's value wherever that
// really differs, and keeps prior's where the two are only spelled differently.
func (s *Schema) Refresh(prior, remote Value) (Value, error) {
	return s.value(engine.Refresh, prior, remote)
}

// Propose returns a planned value that Terraform accepts.
func (s *Schema) Propose(prior, config Value) (Value, error) {
	return s.value(engine.Propose, prior, config)
}

// CarryStable returns the provider's own plan with each stable value following
// its element, and everything else as planned.
func (s *Schema) CarryStable(prior, config, planned Value) (Value, error) {
	return s.value(engine.CarryStable, prior, config, planned)
}

// A Violation is a place where a result departs from its plan.
type Violation struct {
	// Attribute is the path by names only. A map's key is its last step.
	Attribute string `json:"attribute"`
	// Path also says which element.
	Path string `json:"path"`
}

// Check returns what Terraform would call inconsistent in applied.
func (s *Schema) Check(planned, applied Value) ([]Violation, error) {
	report, err := decode[struct{ Violations []Violation }](s.run(engine.Check, engine.JSON, planned, applied))
	return report.Violations, err
}

func (s *Schema) value(operation engine.Operation, values ...Value) (Value, error) {
	result, withheld, err := s.reconcile(operation, engine.MsgPack, values)
	value := Value{MsgPack: result}
	if len(withheld) > 0 {
		value.Withheld, err = decode[[]Withheld](withheld, err)
	}
	return value, err
}

func (s *Schema) run(operation engine.Operation, output engine.Format, values ...Value) ([]byte, error) {
	result, _, err := s.reconcile(operation, output, values)
	return result, err
}

func (s *Schema) reconcile(operation engine.Operation, output engine.Format, values []Value) (result, withheld []byte, err error) {
	if s == nil || s.engine == nil {
		return nil, nil, &Error{Kind: "usage", Message: "the schema was not made by Compile"}
	}
	inputs := make([]engine.Input, len(values))
	for i, v := range values {
		inputs[i] = v.input()
	}
	result, withheld, err = s.engine.Run(operation, inputs, output)
	return result, withheld, publicError(err)
}

func decode[T any](text []byte, err error) (result T, _ error) {
	if err != nil {
		return result, err
	}
	if err := json.Unmarshal(text, &result); err != nil {
		return result, &Error{Kind: "internal", Message: fmt.Sprintf("unreadable result: %v", err)}
	}
	return result, nil
}

func publicError(err error) error {
	var refusal *engine.Error
	if errors.As(err, &refusal) {
		copied := Error(*refusal)
		return &copied
	}
	return err
}
