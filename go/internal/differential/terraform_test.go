package differential

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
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
	RequiresReplace                       []*tftypes.AttributePath `json:"-"`
	ImportedResources                     []message
	Diagnostics                           []diagnostic
}

type diagnostic struct {
	Severity        tfprotov6.DiagnosticSeverity
	Summary, Detail string
}

// A process is one start of a provider. SDKv2 cannot move.
type process struct {
	configure, validate, upgrade, read, plan, apply, importState, move func(message) message
}

// via serves both protocols, whose types have the same fields.
func via[Request, Response any](call func(context.Context, *Request) (*Response, error)) func(message) message {
	return func(sent message) (received message) {
		var request Request
		sent.TypeName, sent.TargetTypeName = typeName, typeName
		must(0, json.Unmarshal([]byte(show(sent)), &request))
		response := must(call(context.Background(), &request))
		must(0, json.Unmarshal([]byte(show(response)), &received))
		if paths := reflect.ValueOf(response).Elem().FieldByName("RequiresReplace"); paths.IsValid() {
			received.RequiresReplace = paths.Interface().([]*tftypes.AttributePath)
		}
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
	Action action
	// The user is shown the difference between Read and Planned. Final is the
	// plan that Terraform makes again as it applies.
	Read, Planned, Final, Stored object
	Diagnostics                  []diagnostic
	Requests                     []string
	Failed                       bool
	// Disagreements are where the final plan departs from the plan, and Refusals
	// where Terraform's other checks fail.
	Disagreements, Refusals []string

	handed []int
}

// A step is what one `terraform apply` starts from.
type step struct {
	version int
	// origin says whether the state is the workspace's, or comes from an import or a move.
	origin event
	config object
	// early is the configuration at the time of the plan, if that has unknowns.
	early object
	// meanwhile happens between the plan and the apply.
	meanwhile func(*api)
	outage    outage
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

func (w *workspace) clone() *workspace {
	copied, remote := *w, *w.remote
	copied.remote = &remote
	return &copied
}

func (w *workspace) note(answer message) message {
	w.current.Diagnostics = append(w.current.Diagnostics, answer.Diagnostics...)
	isError := func(d diagnostic) bool { return d.Severity == tfprotov6.DiagnosticSeverityError }
	w.current.Failed = w.current.Failed || slices.ContainsFunc(answer.Diagnostics, isError)
	return answer
}

func (w *workspace) refuse(what string, names []string) {
	for _, name := range names {
		w.current.Refusals = append(w.current.Refusals, what+" "+name)
	}
}

func (w *workspace) apply(p process, s step) run {
	if w.plan(p, s); !w.current.Failed && w.current.Action != noOp {
		if s.meanwhile != nil {
			s.meanwhile(w.remote)
		}
		w.carryOut(p, s)
	}
	w.version, w.current.Stored = s.version, w.state
	w.current.Requests, w.current.handed = w.remote.requests, w.remote.handed
	return w.current
}

// plan refreshes the state, and makes the plan that the user sees.
func (w *workspace) plan(p process, s step) {
	w.current, w.remote.requests, w.remote.handed = run{Action: create}, nil, nil
	if s.early == nil {
		s.early = s.config
	}
	w.configure(p, s.early)
	if w.state != nil {
		w.refresh(p, s)
	}
	if w.current.Planned, w.current.Action, _ = w.planChange(p, w.state, s.early); w.current.Action == replace {
		w.current.Planned, _, _ = w.planChange(p, nil, s.early)
	}
}

func (w *workspace) configure(p process, config object) {
	const emptyObject = 0x80
	w.note(p.configure(message{Config: &tfprotov6.DynamicValue{MsgPack: []byte{emptyObject}}}))
	w.note(p.validate(message{Config: w.encode(config)}))
}

func (w *workspace) refresh(p process, s step) {
	var prior *tfprotov6.DynamicValue
	stored := &tfprotov6.RawState{JSON: []byte(show(w.state))}
	switch {
	case s.origin == moved && p.move != nil:
		prior, w.private = w.note(p.move(message{SourceState: stored})).TargetState, nil
	case s.origin == moved || s.origin == imported:
		stub := w.note(p.importState(message{ID: "it"})).ImportedResources[0]
		prior, w.private = stub.State, stub.Private
	default:
		prior = w.note(p.upgrade(message{Version: w.version, RawState: stored})).UpgradedState
	}
	read := w.note(p.read(message{CurrentState: w.encode(w.decode(prior)), Private: w.private}))
	w.state, w.private = w.decode(read.NewState), read.Private
	w.current.Read = w.state
}

func (w *workspace) planChange(p process, prior, config object) (planned object, _ action, private []byte) {
	fields := w.remote.fields
	answer := w.note(p.plan(message{
		PriorState: w.encode(prior), Config: w.encode(config), PriorPrivate: w.private,
		ProposedNewState: w.encode(propose(fields, prior, config, p.isComputed)),
	}))
	if w.current.Failed {
		return prior, noOp, nil
	}
	if planned = w.decode(answer.PlannedState); !p.isSDK() {
		w.refuse("invalid plan of", invalidIn(fields, prior, config, planned, p.isComputed))
	}
	switch {
	case prior == nil:
		return planned, create, answer.PlannedPrivate
	case show(planned) == show(prior):
		return planned, noOp, answer.PlannedPrivate
	case replaces(fields, answer.RequiresReplace, prior, planned):
		return planned, replace, answer.PlannedPrivate
	}
	return planned, update, answer.PlannedPrivate
}

// carryOut plans again, now that all is known, and applies that plan.
func (w *workspace) carryOut(p process, s step) {
	r, prior := &w.current, w.state
	if w.configure(p, s.config); r.Action == replace {
		prior = nil
	}
	final, finalAction, private := w.planChange(p, prior, s.config)
	if r.Final = final; r.Failed {
		return
	}
	if r.Disagreements = departuresFrom(w.remote.fields, r.Planned, final); finalAction == replace {
		r.Disagreements = append(r.Disagreements, "the action")
	}
	if r.Failed = len(r.Disagreements) > 0; r.Failed || finalAction == noOp {
		return
	}
	if prior == nil {
		w.remote.document = nil
	} else {
		w.remote.outage = s.outage
	}
	result := w.note(p.apply(message{
		PriorState: w.encode(prior), Config: w.encode(s.config), PlannedState: w.encode(final), PlannedPrivate: private,
	}))
	w.remote.outage = ""
	state := w.decode(result.NewState)
	if !r.Failed && !p.isSDK() {
		w.refuse("inconsistent result in", departuresFrom(w.remote.fields, final, state))
	}
	w.private, w.state = result.Private, rewrite(w.remote.fields, state, func(_ field, value any) any {
		if value == unknown {
			return nil
		}
		return value
	})
}

func (p process) isSDK() bool { return p.move == nil }

// isComputed is as the provider's schema says: only the framework's defaults are.
func (p process) isComputed(f field) bool {
	return f.mode == computed || f.mode == either || (f.mode == defaulted && !p.isSDK())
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
