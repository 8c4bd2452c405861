// Package wrapper holds what the wrappers of protocols 5 and 6 share. Its
// Provider finds the resource types that the rules name, and compiles each when
// it is first used.
package wrapper

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/internal/engine"
	"github.com/setwise/setwise/go/internal/schemajson"
)

// Schemas describes each of a provider's resource types, on demand.
type Schemas map[string]func() schemajson.Block

// A Loader asks the wrapped provider for its schemas.
type Loader func(context.Context) (Schemas, error)

// A Provider holds the resource types that the rules name.
type Provider struct {
	rules []byte
	// fault is what is wrong with the rules, whatever the provider.
	fault   error
	load    Loader
	isNamed sync.Map // by resource type
	// untargeted is the position of a rule without a Resource, or -1.
	untargeted int

	mu    sync.Mutex
	known *catalog
}

// A catalog holds the provider's resource types that the rules name, and the
// results of checking the rules against them.
type catalog struct {
	resources  map[string]func() (*engine.Lifecycle, error)
	checkNames error
	checkRules func() error
}

// NewProvider asks for no schema until a named resource type is used.
func NewProvider(rules []setwise.Rule, load Loader) *Provider {
	p := &Provider{load: load}
	p.untargeted = slices.IndexFunc(rules, func(rule setwise.Rule) bool { return rule.Resource == "" })
	p.rules, p.fault = json.Marshal(map[string]any{"rule": rules})
	return p
}

// Learn takes the schemas that the provider has just given Terraform, so that
// it need not be asked again. It reports a rule that names none of them.
func (p *Provider) Learn(schemas Schemas) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.learn(schemas); err != nil {
		return err
	}
	return p.known.checkNames
}

// Check reports any rule that cannot apply to the provider.
func (p *Provider) Check(ctx context.Context) error {
	known, err := p.catalog(ctx)
	if err != nil {
		return err
	}
	if known.checkNames != nil {
		return known.checkNames
	}
	return known.checkRules()
}

// Lifecycle returns nil for a type that no rule names or that the provider lacks.
// The engine is asked about each name once at most.
func (p *Provider) Lifecycle(ctx context.Context, resourceType string) (*engine.Lifecycle, error) {
	isNamed, ok := p.isNamed.Load(resourceType)
	if !ok {
		named, err := p.named([]string{resourceType})
		if err != nil {
			return nil, err
		}
		isNamed = len(named) > 0
		p.isNamed.Store(resourceType, isNamed)
	}
	if isNamed == false {
		return nil, nil
	}
	known, err := p.catalog(ctx)
	if err != nil || known.resources[resourceType] == nil {
		return nil, err
	}
	return known.resources[resourceType]()
}

// catalog may have to ask for the schemas, since Terraform can have them from
// another process. A failure is not remembered: it may be a cancelled call.
func (p *Provider) catalog(ctx context.Context) (*catalog, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.known != nil {
		return p.known, nil
	}
	schemas, err := p.load(ctx)
	if err == nil {
		err = p.learn(schemas)
	}
	return p.known, err
}

func (p *Provider) learn(schemas Schemas) error {
	if p.known != nil {
		return nil
	}
	all := slices.Sorted(maps.Keys(schemas))
	named, err := p.named(all)
	if err != nil {
		return err
	}
	known := &catalog{resources: map[string]func() (*engine.Lifecycle, error){}}
	if _, known.checkNames = p.onRules(engine.CheckNames, all); p.untargeted >= 0 {
		known.checkNames = fmt.Errorf(`rule[%d]: has no Resource; write "*" for every resource type`, p.untargeted)
	}
	blocks := make([]func() ([]byte, error), len(named))
	for i, name := range named {
		describe := schemas[name]
		blocks[i] = sync.OnceValues(func() ([]byte, error) { return json.Marshal(describe()) })
		known.resources[name] = sync.OnceValues(func() (*engine.Lifecycle, error) { return p.compile(name, blocks[i]) })
	}
	known.checkRules = sync.OnceValue(func() error { return p.checkRules(named, blocks) })
	for _, name := range all {
		p.isNamed.Store(name, known.resources[name] != nil)
	}
	p.known = known
	return nil
}

func (p *Provider) compile(name string, block func() ([]byte, error)) (*engine.Lifecycle, error) {
	text, err := block()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	lifecycle, err := engine.CompileLifecycle(text, p.rules, name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, public(err))
	}
	return lifecycle, nil
}

func (p *Provider) checkRules(names []string, blocks []func() ([]byte, error)) error {
	var arguments []string
	for i, name := range names {
		text, err := blocks[i]()
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		arguments = append(arguments, name, string(text))
	}
	_, err := p.onRules(engine.CheckRules, arguments)
	return err
}

func (p *Provider) named(resourceTypes []string) (named []string, _ error) {
	text, err := p.onRules(engine.NamedTypes, resourceTypes)
	if err == nil {
		err = json.Unmarshal(text, &named)
	}
	return named, err
}

func (p *Provider) onRules(operation engine.RulesOperation, texts []string) ([]byte, error) {
	if p.fault != nil {
		return nil, p.fault
	}
	arguments := [][]byte{p.rules}
	for _, text := range texts {
		arguments = append(arguments, []byte(text))
	}
	result, err := engine.OnRules(operation, arguments...)
	return result, public(err)
}

func public(err error) error {
	if refusal, ok := err.(*engine.Error); ok {
		return (*setwise.Error)(refusal)
	}
	return err
}
