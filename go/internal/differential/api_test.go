package differential

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// habits are what an API does to a document beyond storing it.
type habits struct {
	fillsZeros bool // answers with a zero for what was never sent
	losesZeros bool // leaves a top-level value as it was when sent a zero
	shouts     bool // answers with the label in capitals, and lists of strings reversed
	merges     bool // is sent only what changed, and leaves the rest as it is
	listsTier  bool // its framework provider lists tier in requires_replace, changed or not
}

// An outage makes the next write fail. It says how much is written all the same.
type outage string

const (
	rejects     outage = "nothing is written"
	appliesHalf outage = "half is written"
	appliesAll  outage = "all is written"
)

var errOutage = errors.New("the API is down")

// An api holds one document.
type api struct {
	habits
	fields   []field
	document object
	writes   int
	// requests holds every body that it was sent.
	requests []string
	// mixUps holds the elements that were sent with an id other than their own.
	mixUps []string
	// handed holds how many elements the framework's Read and ModifyPlan were given.
	handed []int
	outage outage
}

// write is a provider's Create or Update. It returns the API's answer.
func (a *api) write(prior, planned object) (object, error) {
	if a.merges && a.document != nil {
		planned = merged(a.fields, a.document, prior, planned)
	}
	a.requests = append(a.requests, show(planned))
	if a.outage == appliesHalf {
		planned = maps.Clone(planned)
		for i := 0; i < len(a.fields); i += 2 {
			planned[a.fields[i].name] = a.document[a.fields[i].name]
		}
	}
	if a.outage != rejects {
		a.store(planned)
	}
	if a.outage != "" {
		return nil, errOutage
	}
	return rewrite(a.fields, a.document, func(f field, value any) any {
		if f.quirk.answers != nil {
			return f.quirk.answers(value)
		}
		return value
	}), nil
}

// merged is held, with only the changes from prior to planned: entry by entry
// in a map, and member by member in a collection.
func merged(fields []field, held, prior, planned object) object {
	result := object{}
	for _, f := range fields {
		has, old, wanted := held[f.name], prior[f.name], planned[f.name]
		entries, _ := has.(object)
		members, _ := has.([]any)
		switch {
		case f.same(old, wanted) && !f.quirk.isForecast:
			wanted = has
		case len(entries) > 0:
			oldEntries, _ := old.(object)
			wantedEntries, _ := wanted.(object)
			entries = maps.Clone(entries)
			maps.DeleteFunc(entries, func(key string, _ any) bool { return oldEntries[key] != nil })
			if maps.Copy(entries, wantedEntries); len(entries) > 0 {
				wanted = entries
			}
		case len(members) > 0:
			for _, member := range members {
				isIt := func(other any) bool { return identity(other) == identity(member) }
				if oldMembers, _ := old.([]any); !slices.ContainsFunc(oldMembers, isIt) {
					wanted = withMember(wanted, member, isIt)
				}
			}
		}
		result[f.name] = wanted
	}
	return result
}

func identity(member any) any {
	if element, ok := member.(object); ok {
		return element["name"]
	}
	return member
}

// store never changes a document in place, so a copy of an api is independent.
func (a *api) store(body object) {
	a.writes++
	stored := rewrite(a.fields, body, func(f field, value any) any {
		switch isUnset := value == nil || value == unknown; {
		case f.quirk.chooses && (isUnset || value == "" || f.quirk.isForecast && strings.HasPrefix(value.(string), "chosen")):
			return fmt.Sprint("chosen-", a.writes)
		case (f.mode == either || f.mode == defaulted) && isUnset:
			return f.defaultValue()
		case f.isBlock() && isUnset:
			return []any{}
		}
		return f.stored(value)
	})
	for _, f := range a.fields {
		if old := a.document[f.name]; a.losesZeros && old != nil && f.kind <= flag && stored[f.name] == f.zero() {
			stored[f.name] = old
		}
	}
	a.identify(a.fields, stored, a.document)
	stored["id"], stored["etag"] = "it", fmt.Sprint("etag-", a.writes)
	a.document = stored
}

// identify gives each element an id, which lasts as long as its name.
func (a *api) identify(fields []field, holder, previous object) {
	for _, f := range fields {
		for _, element := range objects(holder[f.name]) {
			var earlier object
			for _, candidate := range objects(previous[f.name]) {
				if candidate["name"] == element["name"] {
					earlier = candidate
				}
			}
			if sent := element["id"]; sent != nil && sent != "" && sent != unknown && sent != earlier["id"] {
				a.mixUps = append(a.mixUps, show(element))
			}
			if element["id"] = earlier["id"]; earlier == nil {
				element["id"] = fmt.Sprintf("%v-%d of %v", element["name"], a.writes, cmp.Or(holder["name"], "it"))
			}
			a.identify(f.fields, element, earlier)
		}
	}
}

func (a *api) get() object {
	return rewrite(a.fields, a.document, func(f field, value any) any {
		switch word, isWord := value.(string); {
		case f.quirk.answers != nil:
			return f.quirk.answers(value)
		case value == nil && (a.fillsZeros || f.mode == defaulted):
			return f.zero()
		case a.shouts && isWord && f.name == "label":
			return strings.ToUpper(word)
		case a.shouts && value != nil && f.kind == texts:
			reversed := slices.Clone(value.([]any))
			slices.Reverse(reversed)
			return reversed
		}
		return value
	})
}
