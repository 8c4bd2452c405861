package engine

import "github.com/setwise/setwise/go/internal/wasm"

// A Step is a SETWISE_STEP_ constant.
type Step int32

const (
	BeforeRead Step = iota + 1
	AfterRead
	BeforePlan
	AfterPlan
	BeforeApply
	AfterApply
	Mark
	SplitValidate
	SplitRead
	SplitPlan
	JoinRead
	JoinPlan
)

// The SETWISE_FIELD_ constants.
const (
	Prior = iota
	Config
	Planned
	Private
	State
	fieldCount
)

// Fields are the values of a call. One that the call lacks is empty.
type Fields [fieldCount]Input

// Replacements hold the bytes to put in place of each field, or none.
type Replacements [fieldCount][]byte

// Flags are SETWISE_FLAG_ constants.
type Flags int32

const (
	PriorIsStub Flags = 1 << iota
	Legacy
	Replaces
	Failed
	Deferred
)

// If returns f if the condition holds, and else no flag.
func (f Flags) If(condition bool) Flags {
	if condition {
		return f
	}
	return 0
}

// A Lifecycle runs the steps around a provider, for one resource type.
type Lifecycle struct {
	pool
}

// CompileLifecycle checks a schema and its rules, both JSON. It keeps the slices.
func CompileLifecycle(block, rules []byte, resourceType string) (*Lifecycle, error) {
	l := new(Lifecycle)
	l.create = func() (*instance, error) {
		return compiled((*wasm.Module).Xsetwise_lifecycle_compile, block, rules, []byte(resourceType))
	}
	if err := l.try(); err != nil {
		return nil, err
	}
	return l, nil
}

// Run returns what a step replaces, and its JSON report.
func (l *Lifecycle) Run(step Step, fields Fields, flags Flags) (replacements Replacements, report []byte, err error) {
	err = l.withInstance(func(in *instance) (err error) {
		report, err = in.call(fields[:], replacements[:], func(table, outputs, buffer int32) int32 {
			return in.module.Xsetwise_lifecycle_run(in.schema, int32(step), table, fieldCount, int32(flags), outputs, buffer)
		})
		return err
	})
	return replacements, report, err
}
