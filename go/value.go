package setwise

import (
	"errors"

	"github.com/setwise/setwise/go/internal/engine"
)

// A Value is a resource as Terraform sends it, in MessagePack or else in JSON.
// In JSON, a missing attribute is null and unknown is {"$unknown": true}.
type Value struct {
	MsgPack []byte
	JSON    []byte
	// Withheld is set in a result of [Schema.Refresh], [Schema.Propose] or
	// [Schema.CarryStable] that lacks a local, masked or stable value.
	Withheld []Withheld
}

// Withheld is a place where a prior value was not carried over, mostly because
// it may belong to another element.
type Withheld struct {
	// Collection is the Path at which a rule with a Key would prevent this.
	Collection string
	// Elements is how many went without a value.
	Elements int
	// Message says so in a sentence, which holds no value.
	Message string
}

func (v Value) input() engine.Input {
	if len(v.MsgPack) == 0 && v.JSON != nil {
		return engine.Input{Format: engine.JSON, Data: v.JSON}
	}
	return engine.Input{Format: engine.MsgPack, Data: v.MsgPack}
}

// Unknown stands for a value that is not known yet, among plain Go values.
type Unknown struct{}

// MarshalJSON fails, so that an unknown never reaches an API.
func (Unknown) MarshalJSON() ([]byte, error) {
	return nil, errors.New("setwise: the value is not known until apply")
}
