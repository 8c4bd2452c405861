package differential

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// habits are what an API does to a document beyond storing it.
type habits struct {
	fillsZeros bool // answers with a zero for what was never sent
	losesZeros bool // leaves a top-level value as it was when sent a zero
	shouts     bool // answers with the label in capitals, and lists of strings reversed
}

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
}

func (a *api) put(body object) object {
	a.requests = append(a.requests, show(body))
	a.writes++
	stored := rewrite(a.fields, body, func(f field, value any) any {
		if f.mode == either && (value == nil || value == unknown) {
			return f.defaultValue()
		}
		return value
	})
	for _, f := range a.fields {
		if old := a.document[f.name]; a.losesZeros && old != nil && f.kind <= flag && stored[f.name] == f.zero() {
			stored[f.name] = old
		}
	}
	a.identify(a.fields, stored, a.document)
	stored["id"], stored["etag"] = "it", fmt.Sprint("etag-", a.writes)
	a.document = stored
	return rewrite(a.fields, stored, keep)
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
