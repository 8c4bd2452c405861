package reconcile

import (
	"encoding/binary"
	"encoding/json"

	"github.com/setwise/setwise/go/internal/engine"
)

const lengthSize = 4 // before each value of a series

// Validate begins a ValidateResourceConfig, which is only ever split.
func (r *Resource) Validate(config engine.Input) *Exchange {
	return &Exchange{resource: r, split: engine.SplitValidate, fields: engine.Fields{engine.Config: config}}
}

// Split returns, for each of the cheaper calls that can be made in place of this
// one, what replaces the request's fields. Mostly there are none.
func (e *Exchange) Split() []engine.Replacements {
	var report struct{ Batches int }
	series, text, err := e.resource.lifecycle.Run(e.split, e.sentFields(), 0)
	if err != nil || json.Unmarshal(text, &report) != nil {
		return nil
	}
	batches := make([]engine.Replacements, report.Batches)
	for field, rest := range series {
		for i := 0; len(rest) > 0; i++ {
			end := lengthSize + int(binary.BigEndian.Uint32(rest))
			batches[i][field], rest = rest[lengthSize:end:end], rest[end:]
		}
	}
	return batches
}

// Join takes the state of each batch's answer, in MessagePack, and returns what
// replaces the first one. If they do not add up, the request must be sent whole.
func (e *Exchange) Join(states [][]byte) (state []byte, addUp bool) {
	if e.split == engine.SplitValidate {
		return nil, true
	}
	var series []byte
	for _, state := range states {
		if len(state) == 0 {
			return nil, false
		}
		series = append(binary.BigEndian.AppendUint32(series, uint32(len(state))), state...)
	}
	fields, step := e.sentFields(), engine.JoinPlan
	if e.split == engine.SplitRead {
		step = engine.JoinRead
	}
	fields[engine.State] = engine.Input{Format: engine.MsgPack, Data: series}
	var report struct{ Joined bool }
	replacements, text, err := e.resource.lifecycle.Run(step, fields, 0)
	return replacements[engine.State], err == nil && json.Unmarshal(text, &report) == nil && report.Joined
}

func (e *Exchange) sentFields() engine.Fields {
	fields := e.fields
	for field, replacement := range e.Sent {
		if len(replacement) > 0 {
			fields[field] = engine.Input{Format: engine.MsgPack, Data: replacement}
		}
	}
	return fields
}
