package differential

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	setwise "github.com/setwise/setwise/go"
)

// A story is a generated resource, its API, and what happens to them.
type story struct {
	seed  uint64
	isSDK bool
	// tier never changes, so a rule's "only" can name it.
	tier string
}

func (s story) fields() []field { return newDice(s.seed, 2, s.isSDK).quirkyResource(s.isLarge()) }

// isLarge holds for one story, since the framework takes seconds for a large set.
func (s story) isLarge() bool { return s.seed == 7 && !s.isSDK }

func (s story) merges() bool { return s.seed%2 == 1 }

func (s story) start(remote *api, rules []setwise.Rule) process {
	if s.isSDK {
		return startSDK(remote, 0, rules)
	}
	return startFramework(remote, 0, rules)
}

// A chapter is one `terraform apply`, with all that the laws need to judge it.
type chapter struct {
	Events []string
	Config object
	// Before and After are what the API held around the apply.
	Before, After object
	run
	// Next is the plan straight after the apply.
	Next *run

	fields []field
	mixUps []string
	// bare is what the provider would have done without setwise, from the same start.
	bare *chapter
	// isBlind is set once the state may have lost a value that Read cannot see.
	isBlind bool
}

// tell plays the story with these rules. It stops early if visit returns false.
func (s story) tell(rules []setwise.Rule, withBare bool, visit func(*chapter) bool) {
	d, fields := newDice(s.seed, 3, s.isSDK), s.fields()
	w := &workspace{remote: &api{fields: fields, habits: habits{merges: s.merges(), listsTier: s.seed%3 == 0}}}
	config, isBlind := d.edit(fields, nil), false
	config["tier"] = s.tier
	for number := range steps + 1 {
		next, events := step{origin: untouched, config: config}, []string(nil)
		happens := func(name string, oneIn int) bool {
			if number == 0 || number == steps || !d.oneIn(oneIn) {
				return false
			}
			events = append(events, name)
			return true
		}
		if happens("edit", 2) {
			config = d.edit(fields, config)
		}
		if happens("edit of the note", 3) {
			config = maps.Clone(config)
			config["note"] = fmt.Sprint("note-", number)
		}
		if happens("edit of the values with rules", 3) {
			config = d.editQuirky(fields, config)
		}
		if happens("server adds", 2) {
			w.remote.addOwn()
		}
		if happens("drift", 4) {
			w.remote.drift(d)
		}
		if happens("element swapped outside", 4) {
			w.remote.swapElement()
		}
		if happens("the user writes what the API has", 6) {
			config = catchUp(fields, config, w.remote.document)
		}
		if happens("import", 10) {
			next.origin, isBlind = imported, true
		}
		if next.config = config; happens("unknowns", 3) {
			next.early = d.withUnknowns(fields, config)
		}
		if happens("server adds after the plan", 8) {
			next.meanwhile = (*api).addOwn
		}
		if happens("update fails", 4) {
			next.outage = pick(d, rejects, rejects, appliesHalf, appliesAll)
			events = append(events, string(next.outage))
		}
		// Chance seldom puts these two in one attribute, so each story ends with them.
		if number == steps {
			config = respelled(fields, config)
			config["note"] = "note-last"
			next.config, next.early = config, d.withUnknownMembers(fields, config)
			events = append(events, "respelling beside unknowns")
		}

		var bare *chapter
		if withBare {
			bare = s.play(w.clone(), nil, next)
		}
		c := s.play(w, rules, next)
		isBlind = isBlind || c.Failed || strings.Contains(show(c.Diagnostics), "not carried")
		if c.Events, c.bare, c.isBlind = events, bare, isBlind; withBare {
			bare.isBlind = true
		}
		if withBare {
			again := w.clone()
			again.plan(s.start(again.remote, rules), step{origin: untouched, config: config})
			c.Next = &again.current
		}
		if !visit(c) || s.isLarge() && number == 3 {
			return
		}
	}
}

func (s story) play(w *workspace, rules []setwise.Rule, next step) *chapter {
	c := &chapter{Config: next.config, Before: w.remote.document, fields: w.remote.fields}
	if meanwhile := next.meanwhile; meanwhile != nil {
		next.meanwhile = func(remote *api) {
			meanwhile(remote)
			c.Before = remote.document
		}
	}
	w.remote.mixUps = nil
	c.run = w.apply(s.start(w.remote, rules), next)
	c.After, c.mixUps = w.remote.document, w.remote.mixUps
	return c
}

// withUnknowns is the configuration as a plan sees it, if some of its values
// come from resources that are yet to change.
func (d dice) withUnknowns(fields []field, config object) object {
	return rewrite(fields, config, func(f field, value any) any {
		entries, isMap := value.(object)
		switch {
		case value == nil || f.isBlock() || f.name == "tier" || !d.oneIn(4):
			return value
		case isMap && len(entries) > 1 && !d.isSDK:
			return withLastEntryUnknown(entries)
		}
		return unknown
	})
}

// withUnknownMembers makes the note unknown. Outside SDKv2 it does the same to the
// last member of each map or list of texts that has several.
func (d dice) withUnknownMembers(fields []field, config object) object {
	early := rewrite(fields, config, func(f field, value any) any {
		if entries, _ := value.(object); len(entries) > 1 && f.kind == labels && !d.isSDK {
			return withLastEntryUnknown(entries)
		} else if members, _ := value.([]any); len(members) > 1 && f.kind == texts && !d.isSDK {
			return append(slices.Clone(members[:len(members)-1]), unknown)
		}
		return value
	})
	early["note"] = unknown
	return early
}

func withLastEntryUnknown(entries object) object {
	entries = maps.Clone(entries)
	entries[slices.Max(slices.Collect(maps.Keys(entries)))] = unknown
	return entries
}

// respelled writes each value in another way that means the same, if its quirk has one.
func respelled(fields []field, config object) object {
	return rewrite(fields, config, func(f field, value any) any {
		for _, other := range f.quirk.values {
			if value != nil && f.quirk.stores != nil && show(other) != show(value) && f.same(other, value) {
				return other
			}
		}
		return value
	})
}

// editQuirky takes a value to the next of its quirk, which a faulty rule may mistake it for.
func (d dice) editQuirky(fields []field, config object) object {
	return rewrite(fields, config, func(f field, value any) any {
		switch {
		case d.oneIn(3):
		case f.quirk.values != nil:
			current := slices.IndexFunc(f.quirk.values, func(other any) bool { return f.same(other, value) })
			return f.quirk.values[(current+1)%len(f.quirk.values)]
		case f.quirk.answers != nil:
			return d.value(f)
		}
		return value
	})
}

// catchUp copies the API's defaults, spellings and additions into the configuration.
func catchUp(fields []field, config, document object) object {
	config = maps.Clone(config)
	for _, f := range fields {
		if !f.isBlock() && (f.quirk.stores != nil || f.quirk.adds != nil) {
			config[f.name] = document[f.name]
		}
	}
	return config
}

// addOwn has the server add its elements and keys wherever it does so.
func (a *api) addOwn() {
	a.store(rewrite(a.fields, a.document, func(f field, value any) any {
		if f.quirk.adds != nil {
			return f.quirk.adds(value)
		}
		return value
	}))
}

// drift is someone's edit outside Terraform, of anything that Read can see.
func (a *api) drift(d dice) {
	d.isOutsider = true
	a.store(d.edit(a.fields, a.document))
}

// swapElement deletes an element and makes another with the same visible values.
func (a *api) swapElement() {
	document := rewrite(a.fields, a.document, keep)
	outer := a.fields[len(a.fields)-1]
	if element := elementAt(document[outer.name], 0); element != nil && element["name"] != addedMember {
		maps.Copy(element, rewrite(outer.fields, element, func(f field, value any) any {
			if f.quirk.answers != nil || f.mode == computed {
				return nil
			}
			return value
		}))
		element["name"] = fmt.Sprint("stranger", a.writes)
		a.store(document)
	}
}
