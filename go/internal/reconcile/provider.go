// Package reconcile decides what the wrappers of protocols 5 and 6 do to a
// provider's answers. It knows neither protocol.
package reconcile

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/internal/schemajson"
)

// A Loader asks the wrapped provider for the schemas of the wanted resource types.
type Loader func(ctx context.Context, wanted func(resourceType string) bool) (map[string]schemajson.Block, error)

// A Provider holds the resource types that the rules name.
type Provider struct {
	rules    []setwise.Rule
	patterns []*regexp.Regexp // one for each rule
	load     Loader

	mu        sync.Mutex
	resources map[string]func() (*Resource, error)
}

// NewProvider does no work until a named resource type is used.
func NewProvider(rules []setwise.Rule, load Loader) *Provider {
	p := &Provider{rules: slices.Clone(rules), load: load}
	for _, rule := range rules {
		literal := regexp.QuoteMeta(strings.ToValidUTF8(rule.Resource, "?"))
		p.patterns = append(p.patterns, regexp.MustCompile("^"+strings.ReplaceAll(literal, `\*`, ".*")+"$"))
	}
	return p
}

// CheckNames reports the rules that name none of the provider's resource
// types, and so would silently do nothing.
func (p *Provider) CheckNames(resourceTypes []string) error {
	var faults []error
	for i, rule := range p.rules {
		if rule.Resource == "" {
			faults = append(faults, fmt.Errorf(`rule[%d]: has no Resource; write "*" for every resource type`, i))
		} else if !slices.ContainsFunc(resourceTypes, p.patterns[i].MatchString) {
			faults = append(faults, fmt.Errorf("rule[%d]: the provider has no resource type %q", i, rule.Resource))
		}
	}
	return errors.Join(faults...)
}

// Resource returns nil for a type that no rule names or that the provider lacks.
func (p *Provider) Resource(ctx context.Context, resourceType string) (*Resource, error) {
	if !p.names(resourceType) {
		return nil, nil
	}
	resources, err := p.loaded(ctx)
	if compile := resources[resourceType]; compile != nil {
		return compile()
	}
	return nil, err
}

func (p *Provider) names(resourceType string) bool {
	return slices.ContainsFunc(p.patterns, func(pattern *regexp.Regexp) bool {
		return pattern.MatchString(resourceType)
	})
}

// loaded asks for the schemas itself, since Terraform may have cached them from
// another process. A failure is not remembered: it may be a cancelled call.
func (p *Provider) loaded(ctx context.Context) (map[string]func() (*Resource, error), error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.resources != nil {
		return p.resources, nil
	}
	blocks, err := p.load(ctx, p.names)
	if err != nil {
		return nil, err
	}
	p.resources = make(map[string]func() (*Resource, error), len(blocks))
	for name, block := range blocks {
		p.resources[name] = sync.OnceValues(func() (*Resource, error) {
			schema, err := block.Compile(name, p.rules)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			return &Resource{name: name, block: block, schema: schema}, nil
		})
	}
	return p.resources, nil
}
