// Package differential runs generated histories on generated schemas through
// real SDKv2 and framework servers, bare and wrapped, and compares them.
package differential

import (
	"io"
	"log"
	"maps"

	"slices"
	"strings"
	"sync/atomic"
	"testing"

	setwise "github.com/setwise/setwise/go"
)

const (
	seeds = 12
	steps = 10
)

func init() { log.SetOutput(io.Discard) } // SDKv2 logs to it

// An event is what happens before an apply.
type event int

const (
	edited event = iota
	untouched
	drifted
	upgraded
	moved
	imported
	released // a release adds an attribute that forces a replacement
	caughtUp // the user writes the label as the API spells it
)

type starter func(remote *api, version int, rules []setwise.Rule) process

// history is the same for the same dice, whatever the provider answers.
func history(d dice, start starter, usual habits, rules []setwise.Rule) ([]run, *api) {
	remote := &api{habits: usual, fields: d.resource()}
	w, config, version := &workspace{remote: remote}, d.edit(remote.fields, nil), 0
	runs := []run{w.apply(start(remote, version, rules), step{origin: edited, config: config})}
	for range steps {
		happened := pick(d, edited, edited, edited, untouched, drifted, upgraded, moved, imported, released, caughtUp)
		switch happened {
		case edited:
			config = d.edit(remote.fields, config)
		case drifted:
			remote.store(d.edit(remote.fields, config))
		case upgraded:
			version++
		case released:
			name := strings.Repeat("z", len(remote.fields))
			remote.fields = append(slices.Clip(remote.fields), field{name: name, kind: flag, mode: defaulted, replaces: true})
			version += d.IntN(2)
		case caughtUp:
			if label, ok := config["label"].(string); ok && usual.shouts {
				config = maps.Clone(config)
				config["label"] = strings.ToUpper(label)
			}
		}
		runs = append(runs, w.apply(start(remote, version, rules), step{version: version, origin: happened, config: config}))
	}
	return runs, remote
}

// compare gives law both histories of each seed, for each SDK.
func compare(t *testing.T, draw func(d dice, fields []field, isSDK bool) (habits, []setwise.Rule), law func(t *testing.T, bare, wrapped []run, remote *api)) {
	t.Parallel()
	for name, start := range map[string]starter{"SDKv2": startSDK, "framework": startFramework} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			seen := map[action]bool{}
			for seed := range uint64(seeds) {
				isSDK := name == "SDKv2"
				usual, rules := draw(newDice(seed, 1, isSDK), newDice(seed, 0, isSDK).resource(), isSDK)
				for i := range rules {
					rules[i].Resource = typeName
				}
				bare, _ := history(newDice(seed, 0, isSDK), start, usual, nil)
				wrapped, remote := history(newDice(seed, 0, isSDK), start, usual, rules)
				if law(t, bare, wrapped, remote); t.Failed() {
					t.Fatalf("seed %d, %+v, rules %s", seed, usual, show(rules))
				}
				for _, r := range wrapped {
					if r.Failed && len(r.Disagreements) == 0 {
						t.Fatalf("seed %d: %s", seed, show(r.Diagnostics))
					}
					seen[r.Action] = true
				}
			}
			if len(seen) != int(create)+1 {
				t.Errorf("the histories had only the actions %v", seen)
			}
		})
	}
}

// idleRules describe habits that the API does not have.
func idleRules(d dice, fields []field, isSDK bool) (habits, []setwise.Rule) {
	rules := []setwise.Rule{{Path: "label", Compare: "ignore-case"}}
	walk(fields, "", func(path string, f field) {
		at := setwise.Rule{Path: path}
		switch {
		case d.oneIn(2):
		case f.kind == list || f.kind == set && !isSDK:
			rules = append(rules, pick(d, setwise.Rule{Path: path, Key: []string{"name"}}, at.With(setwise.Ignore(object{"name": "implicit"}))))
		case f.kind == text && f.name != "name":
			rules = append(rules, pick(d, at.With(setwise.Mask("***")), at.With(setwise.Spellings(setwise.Trim, setwise.Duration))))
		case f.kind == labels:
			rules = append(rules, at.With(setwise.Extra("goog-*")))
		case !f.isBlock():
			rules = append(rules, setwise.Rule{Path: path, Zero: "distinct"})
		}
	})
	return habits{fillsZeros: d.oneIn(2), losesZeros: d.oneIn(3)}, rules
}

func TestARuleThatNeverFiresChangesNothing(t *testing.T) {
	compare(t, idleRules, func(t *testing.T, bare, wrapped []run, remote *api) {
		for number, got := range wrapped {
			if remote.losesZeros {
				isOwn := func(d diagnostic) bool { return d.Summary == "Result differs from the plan" }
				got.Diagnostics = append([]diagnostic(nil), slices.DeleteFunc(got.Diagnostics, isOwn)...)
			}
			if show(got) != show(bare[number]) {
				t.Errorf("step %d:\n got %s\nwant %s", number, show(got), show(bare[number]))
				return
			}
		}
	})
}

// busyRules all fire.
func busyRules(d dice, fields []field, _ bool) (habits, []setwise.Rule) {
	rules := []setwise.Rule{{Path: "label", Compare: "ignore-case"}}
	walk(fields, "", func(path string, f field) {
		if f.isBlock() {
			rules = append(rules, setwise.Rule{Path: path, Key: []string{"name"}}, setwise.Rule{Path: path + ".id", Stable: true})
		} else if f.kind == texts {
			rules = append(rules, setwise.Rule{Path: path, Unordered: true})
		}
	})
	return habits{fillsZeros: d.oneIn(3), shouts: d.oneIn(2)}, rules
}

func TestRulesThatFireCauseNoChangeNoMixUpAndNoWarning(t *testing.T) {
	compare(t, busyRules, func(t *testing.T, bare, wrapped []run, remote *api) {
		if len(remote.mixUps) > 0 {
			t.Errorf("Update saw another element's id in %s", remote.mixUps)
		}
		for number, got := range wrapped {
			if got.Action > bare[number].Action || len(got.Diagnostics) > 0 {
				t.Errorf("step %d:\n got %s\nbare %s", number, show(got), show(bare[number]))
				return
			}
		}
	})
}

func TestALostWriteIsStoredAsItIsAndWarnedOf(t *testing.T) {
	losing := func(d dice, fields []field, isSDK bool) (habits, []setwise.Rule) {
		_, rules := busyRules(d, fields, isSDK)
		return habits{losesZeros: true}, rules
	}
	var losses atomic.Int32
	t.Cleanup(func() {
		if losses.Load() == 0 {
			t.Error("no history lost a write")
		}
	})
	compare(t, losing, func(t *testing.T, _, wrapped []run, remote *api) {
		for number, got := range wrapped {
			for _, f := range remote.fields {
				old := got.Read[f.name]
				if got.Action != update || f.kind > flag || got.Planned[f.name] != f.zero() || old == nil || old == f.zero() {
					continue
				}
				if losses.Add(1); got.Stored[f.name] != old || !strings.Contains(show(got.Diagnostics), " "+f.name) {
					t.Errorf("step %d, %s: %s", number, f.name, show(got))
				}
			}
		}
	})
}
