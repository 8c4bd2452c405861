package differential

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

const typeName = "lab_thing"

// A message has the fields of every request and response, in either protocol.
type message struct {
	TypeName, TargetTypeName, ID string `json:",omitempty"`
	Version                      int
	RawState, SourceState        *tfprotov6.RawState

	Config, CurrentState, PriorState, ProposedNewState, PlannedState *tfprotov6.DynamicValue
	NewState, UpgradedState, State, TargetState                      *tfprotov6.DynamicValue

	Private, PriorPrivate, PlannedPrivate []byte
	RequiresReplace                       []any
	ImportedResources                     []message
	Diagnostics                           []diagnostic
}

type diagnostic struct {
	Severity        tfprotov6.DiagnosticSeverity
	Summary, Detail string
}

// A process is one start of a provider. SDKv2 cannot move.
type process struct {
	validate, upgrade, read, plan, apply, importState, move func(message) message
}

// via serves both protocols, whose types have the same fields.
func via[Request, Response any](call func(context.Context, *Request) (*Response, error)) func(message) message {
	return func(sent message) (received message) {
		var request Request
		sent.TypeName, sent.TargetTypeName = typeName, typeName
		must(0, json.Unmarshal([]byte(show(sent)), &request))
		must(0, json.Unmarshal([]byte(show(must(call(context.Background(), &request)))), &received))
		return received
	}
}

type action int

const (
	noOp action = iota
	update
	replace
	create
)

// A run is what one `terraform apply` did.
type run struct {
	Action                action
	Read, Planned, Stored object
	Diagnostics           []diagnostic
	Requests              []string
}

// A workspace makes the calls that Terraform would.
type workspace struct {
	remote  *api
	state   object
	private []byte
	version int
	current run
}

func (w *workspace) encode(value object) *tfprotov6.DynamicValue {
	valueType := objectType(w.remote.fields)
	encoded := must(tfprotov6.NewDynamicValue(valueType, typed(valueType, value)))
	return &encoded
}

func (w *workspace) decode(encoded *tfprotov6.DynamicValue) object {
	value, _ := plain(must(encoded.Unmarshal(objectType(w.remote.fields)))).(object)
	return value
}

func (w *workspace) note(answer message) message {
	w.current.Diagnostics = append(w.current.Diagnostics, answer.Diagnostics...)
	if slices.ContainsFunc(answer.Diagnostics, func(d diagnostic) bool { return d.Severity == tfprotov6.DiagnosticSeverityError }) {
		panic(show(answer.Diagnostics))
	}
	return answer
}

// apply takes the state from the workspace, from an import or from a move.
func (w *workspace) apply(p process, version int, origin event, config object) run {
	w.current, w.remote.requests = run{Action: create}, nil
	w.note(p.validate(message{Config: w.encode(config)}))
	if w.state != nil {
		var prior *tfprotov6.DynamicValue
		stored := &tfprotov6.RawState{JSON: []byte(show(w.state))}
		switch {
		case origin == moved && p.move != nil:
			prior, w.private = w.note(p.move(message{SourceState: stored})).TargetState, nil
		case origin == moved || origin == imported:
			stub := w.note(p.importState(message{ID: "it"})).ImportedResources[0]
			prior, w.private = stub.State, stub.Private
		default:
			prior = w.note(p.upgrade(message{Version: w.version, RawState: stored})).UpgradedState
		}
		read := w.note(p.read(message{CurrentState: w.encode(w.decode(prior)), Private: w.private}))
		w.state, w.private = w.decode(read.NewState), read.Private
		w.current.Read, w.current.Action = w.state, update
	}
	plan := w.plan(p, config)
	if w.state != nil && show(w.current.Planned) == show(w.state) {
		w.current.Action = noOp
	} else {
		if w.state != nil && len(plan.RequiresReplace) > 0 {
			w.current.Action, w.state, w.private, w.remote.document = replace, nil, nil, nil
			plan = w.plan(p, config)
		}
		result := w.note(p.apply(message{
			PriorState: w.encode(w.state), Config: w.encode(config),
			PlannedState: w.encode(w.current.Planned), PlannedPrivate: plan.PlannedPrivate,
		}))
		w.state, w.private = w.decode(result.NewState), result.Private
	}
	w.version, w.current.Stored, w.current.Requests = version, w.state, w.remote.requests
	return w.current
}

func (w *workspace) plan(p process, config object) message {
	plan := w.note(p.plan(message{
		PriorState: w.encode(w.state), Config: w.encode(config), PriorPrivate: w.private,
		ProposedNewState: w.encode(propose(w.remote.fields, w.state, config, p.isComputed)),
	}))
	w.current.Planned = w.decode(plan.PlannedState)
	return plan
}

// isComputed is as the provider's schema says: only the framework's defaults are.
func (p process) isComputed(f field) bool {
	return f.mode == computed || f.mode == either || (f.mode == defaulted && p.move != nil)
}

// propose is the configuration, with prior's values for what it leaves to the provider.
func propose(fields []field, prior, config object, isComputed func(field) bool) object {
	proposed := object{}
	for _, f := range fields {
		proposed[f.name] = config[f.name]
		if config[f.name] == nil && isComputed(f) {
			proposed[f.name] = prior[f.name]
		} else if f.isBlock() {
			earlier, elements := objects(prior[f.name]), []any{}
			for position, element := range objects(config[f.name]) {
				var partner object
				for i, candidate := range earlier {
					fits := func() bool { return isEqual(f.fields, propose(f.fields, candidate, element, isComputed), candidate) }
					if f.kind == list && i == position || f.kind == set && fits() {
						partner = candidate
					}
				}
				elements = append(elements, propose(f.fields, partner, element, isComputed))
			}
			proposed[f.name] = elements
		}
	}
	return proposed
}

func isEqual(fields []field, a, b object) bool {
	return show(plain(typed(objectType(fields), a))) == show(plain(typed(objectType(fields), b)))
}
