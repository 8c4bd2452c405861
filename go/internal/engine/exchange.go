package engine

import (
	"encoding/json"

	"github.com/setwise/setwise/go/internal/wasm"
)

// A Request is a SetwiseRequest.
type Request struct {
	Call                   Call
	IsFirstPlan            bool
	Prior, Config, Planned Input
	Private                []byte
}

// An Answer is a SetwiseAnswer.
type Answer struct {
	Legacy, Failed, Deferred, SameAsLast bool

	State   Input
	Private []byte
	// RequiresReplace holds the steps of each path, and then a PathEnd.
	RequiresReplace []Input
}

// The SETWISE_PATH_ constants, which stand in place of a Format.
const (
	PathAttribute Format = iota + 1
	PathKey
	PathIndex
	PathSetElement
	PathEnd
)

// Outgoing is a call to make to the provider. An empty field replaces nothing.
type Outgoing struct {
	Call                            Call
	Prior, Config, Planned, Private []byte
}

// An Outcome says how to answer Terraform.
type Outcome struct {
	// Answer is the position of the provider's answer to return, or -1.
	Answer                int
	ClearsRequiresReplace bool
	State                 []byte
	Diagnostics           []Diagnostic
}

// A Diagnostic has the Severity "warning" or "error".
type Diagnostic struct{ Severity, Summary, Detail string }

// The offsets in a SetwiseStep.
const (
	stepExchange    = 0
	stepCall        = word
	stepOutgoing    = 2 * word // four buffers
	stepAnswer      = stepOutgoing + 4*bufferSize
	stepClears      = stepAnswer + word
	stepState       = stepClears + word
	stepDiagnostics = stepState + bufferSize
	stepError       = stepDiagnostics + 2*bufferSize // after fired
	stepSize        = stepError + bufferSize
)

// Exchange takes one request through the provider, which send stands for.
func (l *Lifecycle) Exchange(request Request, send func(Outgoing) Answer) (Outcome, error) {
	var e exchange
	err := l.withInstance(func(in *instance) error { return e.begin(in, request) })
	for err == nil && e.outgoing != nil {
		answer := send(*e.outgoing)
		err = l.withInstance(func(in *instance) error { return e.resume(in, answer) })
	}
	return e.outcome, err
}

// An exchange is a SetwiseStep in an instance's memory, and what it last said.
type exchange struct {
	in       *instance
	step     frame
	outgoing *Outgoing // nil at the end
	outcome  Outcome
}

func (e *exchange) begin(in *instance, request Request) (err error) {
	if e.step, err = in.newFrame(stepSize); err != nil {
		return err
	}
	e.in = in
	// The header holds the call and the flags. The four inputs follow.
	f, err := in.lend(2*word, []Input{request.Prior, request.Config, request.Planned, {Data: request.Private}})
	if err != nil {
		in.free(e.step)
		return err
	}
	in.store(f.start, int32(request.Call), flags(request.IsFirstPlan))
	status := wasm.Xsetwise_exchange_begin(in.module, in.handle, f.start, e.step.start)
	in.free(f)
	return e.readStep(status)
}

func (e *exchange) resume(in *instance, answer Answer) error {
	if in != e.in {
		return errStopped // another exchange hit a trap, and took this one's memory along
	}
	steps, err := in.lend(0, answer.RequiresReplace)
	if err != nil {
		e.end()
		return err
	}
	// The header holds the flags. The two inputs follow, then the pointer to the
	// steps and their count.
	f, err := in.lend(word, []Input{answer.State, {Data: answer.Private}, {}})
	if err != nil {
		in.free(steps)
		e.end()
		return err
	}
	in.store(f.start, flags(answer.Legacy, answer.Failed, answer.Deferred, answer.SameAsLast))
	in.store(f.start+word+2*inputSize, steps.start, int32(len(answer.RequiresReplace)))
	status := wasm.Xsetwise_exchange_resume(in.module, e.step.start, f.start)
	in.free(f)
	in.free(steps)
	return e.readStep(status)
}

func (e *exchange) readStep(status int32) error {
	in, step := e.in, e.step.start
	if in.load(step+stepExchange) != 0 {
		field := func(i int32) []byte { return in.drain(step + stepOutgoing + i*bufferSize) }
		e.outgoing = &Outgoing{Call(in.load(step + stepCall)), field(0), field(1), field(2), field(3)}
		return nil
	}
	e.outcome = Outcome{
		Answer:                int(in.load(step + stepAnswer)),
		ClearsRequiresReplace: in.load(step+stepClears) != 0,
		State:                 in.drain(step + stepState),
	}
	_, err := in.take(status, step+stepError)
	if diagnostics := in.drain(step + stepDiagnostics); len(diagnostics) > 0 {
		err = json.Unmarshal(diagnostics, &e.outcome.Diagnostics)
	}
	e.end()
	return err
}

func (e *exchange) end() {
	wasm.Xsetwise_step_free(e.in.module, e.step.start)
	e.in.free(e.step)
	e.outgoing = nil
}

// flags gives each condition a bit, from the lowest.
func flags(conditions ...bool) (bits int32) {
	for i, holds := range conditions {
		if holds {
			bits |= 1 << i
		}
	}
	return bits
}
