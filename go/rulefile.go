package setwise

import (
	"bytes"
	"encoding/json"
	"maps"

	"github.com/setwise/setwise/go/internal/engine"
)

// RulesFromTOML reads a rules file, so that one file serves a provider and the
// setwise command. A rule without a resource gets "*".
func RulesFromTOML(file []byte) ([]Rule, error) { return readRules(engine.RulesFromTOML, file) }

// RulesFromJSON is as [RulesFromTOML], for a file in JSON.
func RulesFromJSON(file []byte) ([]Rule, error) { return readRules(engine.RulesFromJSON, file) }

func readRules(operation engine.RulesOperation, file []byte) ([]Rule, error) {
	read, err := decode[struct{ Rule []Rule }](engine.OnRules(operation, file))
	if err != nil {
		return nil, publicError(err)
	}
	for i := range read.Rule {
		if read.Rule[i].Resource == "" {
			read.Rule[i].Resource = "*"
		}
	}
	return read.Rule, nil
}

// ruleFields is a Rule without its methods.
type ruleFields Rule

// MarshalJSON writes the rule as a rules file does.
func (r Rule) MarshalJSON() ([]byte, error) {
	text, err := json.Marshal(ruleFields(r))
	if err != nil {
		return nil, err
	}
	var keys map[string]any
	if err := decodeExactly(text, &keys); err != nil {
		return nil, err
	}
	if r.Unordered {
		keys["ordered"] = false
	}
	maps.Copy(keys, r.settings)
	return json.Marshal(keys)
}

// UnmarshalJSON reads a rule of a rules file. What no field can hold is kept as
// by [Rule.With], and checked when the rule is used.
func (r *Rule) UnmarshalJSON(text []byte) error {
	var keys map[string]json.RawMessage
	if err := json.Unmarshal(text, &keys); err != nil {
		return err
	}
	var settings []Setting
	for key, written := range keys {
		var value any
		if err := decodeExactly(written, &value); err != nil {
			return err
		}
		if key == "ordered" && value == false {
			r.Unordered = true
		} else if !r.setField(key, value) {
			settings = append(settings, Setting{key, value})
		}
	}
	*r = r.With(settings...)
	return nil
}

// setField reports whether a field takes the value whole. None takes a list of
// spellings, a number too long for a float64, or an explicit zero.
func (r *Rule) setField(key string, value any) bool {
	wanted, _ := json.Marshal(value)
	entry, _ := json.Marshal(map[string]any{key: value})
	var alone ruleFields
	if json.Unmarshal(entry, &alone) != nil {
		return false
	}
	var written map[string]json.RawMessage
	if text, err := json.Marshal(alone); err != nil || json.Unmarshal(text, &written) != nil {
		return false
	}
	for _, held := range written {
		return bytes.Equal(held, wanted) && json.Unmarshal(entry, (*ruleFields)(r)) == nil
	}
	return false
}

// decodeExactly keeps the digits of numbers.
func decodeExactly(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}
