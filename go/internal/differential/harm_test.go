package differential

import (
	"encoding/json"
	goflag "flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	setwise "github.com/setwise/setwise/go"
)

var (
	stories    = goflag.Uint64("stories", uint64(len(quirks)), "how many stories to tell for each kind of server")
	firstStory = goflag.Uint64("first-story", 0, "the seed of the first")
)

// A law returns where a chapter breaks it.
type law struct {
	name     string
	breaches func(*chapter) []string
	// bareMayBreak is set if the SDKs have such faults of their own. A breach
	// then counts only where the bare provider has none.
	bareMayBreak bool
}

var laws = []law{
	{"the API holds what was configured", (*chapter).unmet, true},
	{"what the API loses is in the plan", (*chapter).lostUnseen, true},
	{"a plan and its final plan agree", func(c *chapter) []string { return c.Disagreements }, true},
	{"Terraform accepts the plan and the result", func(c *chapter) []string { return c.Refusals }, false},
	{"no change that the bare provider would not plan", (*chapter).beyondBare, false},
	{"no element gets another's value", (*chapter).misplaced, false},
	{"an element keeps its id in the plan", (*chapter).forgottenIDs, false},
	{"only an outage or a stated refusal is an error", (*chapter).strayErrors, false},
	{"after a failure, the next plan tries again", (*chapter).notRetried, false},
	{"the next plan is empty", (*chapter).leftOver, false},
}

func TestRulesThatFireDoNoHarm(t *testing.T) {
	forBothServers(t, func(t *testing.T, isSDK bool) {
		seen := map[string]int{}
		for seed := *firstStory; seed < *firstStory+*stories; seed++ {
			s := story{seed, isSDK, "gold"}
			rules := rulesFor(s.fields())
			s.tell(rules, true, func(c *chapter) bool {
				seen[c.outcome()]++
				for _, l := range laws {
					breaches := l.breaches(c)
					if len(breaches) > 0 && l.bareMayBreak && all(breaches, func(b string) bool { return slices.Contains(l.breaches(c.bare), b) }) {
						seen["a fault of the bare provider"]++
						return false
					} else if len(breaches) > 0 {
						t.Errorf("story %d breaks %q at %s\nmerges: %v\nrules: %s\n%s", seed, l.name, breaches, s.merges(), show(rules), c.describe(breaches))
						return false
					}
				}
				return true
			})
		}
		t.Log(seen)
		for _, outcome := range []string{"no-op", "update", "replace", "create", "failed"} {
			if seen[outcome] == 0 && *stories >= 20 {
				t.Errorf("no chapter ended in %s", outcome)
			}
		}
	})
}

// A law that holds because no rule did anything would say nothing.
func TestEveryKeyFires(t *testing.T) {
	forBothServers(t, func(t *testing.T, isSDK bool) {
		idle := []string{"key", "ordered", "zero", "compare", "local", "mask", "ignore", "extra", "implied", "ignore_changes", "where", "stable", "computed", "unknown"}
		if idle = append(idle, "drop_phantoms"); !isSDK {
			idle = append(idle[:len(idle)-1], "independent", "read_ignores_prior")
		}
		for seed := uint64(0); seed < *stories && len(idle) > 0; seed++ {
			s := story{seed, isSDK, "gold"}
			rules := rulesFor(s.fields())
			var whole []string
			idle = slices.DeleteFunc(idle, func(key string) bool {
				fewer := without(rules, key)
				if show(fewer) == show(rules) || validate(s, fewer) != nil {
					return false
				} else if whole == nil {
					whole = s.transcript(rules)
				}
				return s.departs(fewer, whole) != nil
			})
		}
		if len(idle) > 0 {
			t.Errorf("leaving out %v changed no story", idle)
		}
	})
}

func TestARuleWithOnlyHoldsForItsResourceAndNoOther(t *testing.T) {
	forBothServers(t, func(t *testing.T, isSDK bool) {
		for seed := range *stories / 8 {
			fields := story{seed: seed, isSDK: isSDK}.fields()
			if fields[len(fields)-1].sendsPhantoms {
				continue // without the rule, SDKv2's phantoms differ from run to run
			}
			rules := rulesFor(fields)
			for _, key := range []string{"drop_phantoms", "independent", "read_ignores_prior"} {
				rules = without(rules, key) // these are about a type
			}
			var tied []setwise.Rule
			for _, rule := range rules {
				tied = append(tied, rule.With(setwise.Only(object{"tier": "gold"})))
			}
			for tier, equal := range map[string][]setwise.Rule{"gold": rules, "silver": nil} {
				s := story{seed, isSDK, tier}
				if c := s.departs(tied, s.transcript(equal)); c != nil {
					t.Errorf("story %d, tier %s\nrules: %s\n%s", seed, tier, show(tied), c.describe(nil))
				}
			}
		}
	})
}

func forBothServers(t *testing.T, test func(t *testing.T, isSDK bool)) {
	t.Parallel()
	for name, isSDK := range map[string]bool{"SDKv2": true, "framework": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, isSDK)
		})
	}
}

// without takes one key out of every rule, and drops a rule that then says nothing.
func without(rules []setwise.Rule, key string) (fewer []setwise.Rule) {
	for _, rule := range rules {
		var keys object
		must(0, json.Unmarshal([]byte(show(rule)), &keys))
		delete(keys, key)
		if _, isOnlyLimited := keys["where"]; len(keys) > 3 || len(keys) > 2 && !isOnlyLimited {
			var rest setwise.Rule
			must(0, json.Unmarshal([]byte(show(keys)), &rest))
			fewer = append(fewer, rest)
		}
	}
	return fewer
}

func validate(s story, rules []setwise.Rule) error {
	w := workspace{remote: &api{fields: s.fields()}}
	for _, d := range s.start(w.remote, rules).validate(message{Config: w.encode(object{"tier": "gold"})}).Diagnostics {
		if strings.Contains(d.Summary, "setwise rules") {
			return fmt.Errorf("%s", d.Detail)
		}
	}
	return nil
}

func (c *chapter) line() string {
	return show([]any{c.Action, c.Read, c.Planned, c.Stored, c.After, c.handed})
}

func (s story) transcript(rules []setwise.Rule) (lines []string) {
	s.tell(rules, false, func(c *chapter) bool {
		lines = append(lines, c.line())
		return true
	})
	return lines
}

// departs returns the first chapter that is not as in the transcript.
func (s story) departs(rules []setwise.Rule, transcript []string) (first *chapter) {
	s.tell(rules, false, func(c *chapter) bool {
		if c.line() != transcript[0] {
			first = c
		}
		transcript = transcript[1:]
		return first == nil
	})
	return first
}

func (c *chapter) outcome() string {
	switch {
	case slices.ContainsFunc(c.Diagnostics, isRefusal):
		return "refused"
	case c.Failed:
		return "failed"
	}
	return []string{"no-op", "update", "replace", "create"}[c.Action]
}

// describe shows each value of the chapter, with only the attributes that the
// breaches name, if they name any.
func (c *chapter) describe(breaches []string) string {
	words := strings.FieldsFunc(show(breaches), func(c rune) bool { return strings.ContainsRune(`[]"., #`, c) })
	isNamed := func(f field) bool { return slices.Contains(words, f.name) }
	values := []object{c.Before, c.Read, c.Config, c.Planned, c.Final, c.Stored, c.After}
	names := []string{"API before", "read", "config", "plan", "final plan", "stored", "API after"}
	if c.Next != nil {
		values, names = append(values, c.Next.Read, c.Next.Planned), append(names, "next read", "next plan")
	}
	text := fmt.Sprintf("%s after %q, %+v\n", c.outcome(), c.Events, c.Diagnostics)
	for i, value := range values {
		value = maps.Clone(value)
		for _, f := range c.fields {
			if !isNamed(f) && slices.ContainsFunc(c.fields, isNamed) {
				delete(value, f.name)
			}
		}
		text += fmt.Sprintf("%10s: %s\n", names[i], show(value))
	}
	return text
}
