package differential

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// This file has the checks that Terraform makes of a provider's answers.

// invalidIn returns the attributes that a provider outside SDKv2 may not plan so.
func invalidIn(fields []field, prior, config, planned object, isComputed func(field) bool) (names []string) {
	for _, f := range fields {
		was, wanted, got := prior[f.name], config[f.name], planned[f.name]
		isValid := f.same(got, wanted) || f.same(got, was) && was != nil && wanted != nil || isComputed(f) && wanted == nil
		if elements := objects(got); !isValid && f.isBlock() && got != nil && got != unknown && wanted != unknown {
			isValid = len(elements) == len(objects(wanted))
			for i := 0; isValid && f.kind == list && i < len(elements); i++ {
				isValid = invalidIn(f.fields, elementAt(was, i), elementAt(wanted, i), elements[i], isComputed) == nil
			}
		}
		if !isValid {
			names = append(names, f.name)
		}
	}
	return names
}

func elementAt(collection any, position int) object {
	if elements := objects(collection); position < len(elements) {
		return elements[position]
	}
	return nil
}

// departuresFrom returns the attributes in which actual is not what planned promised.
func departuresFrom(fields []field, planned, actual object) (names []string) {
	for _, f := range fields {
		if !fulfils(f, planned[f.name], actual[f.name]) {
			names = append(names, f.name)
		}
	}
	return names
}

func fulfils(f field, planned, actual any) bool {
	promised, isList := planned.([]any)
	given, isAlsoList := actual.([]any)
	promisedEntries, isMap := planned.(object)
	givenEntries, isAlsoMap := actual.(object)
	member := func(a, b any) bool {
		if f.isBlock() {
			return departuresFrom(f.fields, a.(object), b.(object)) == nil
		}
		return a == unknown || a == b
	}
	switch {
	case isList && isAlsoList && f.kind == set:
		isKept := func(a any) bool { return slices.ContainsFunc(given, func(b any) bool { return member(a, b) }) }
		isPromised := func(b any) bool { return slices.ContainsFunc(promised, func(a any) bool { return member(a, b) }) }
		return len(given) <= len(promised) && all(promised, isKept) && all(given, isPromised)
	case isList && isAlsoList:
		return slices.EqualFunc(promised, given, member)
	case isMap && isAlsoMap:
		for key, entry := range promisedEntries {
			if other, ok := givenEntries[key]; !ok || !member(entry, other) {
				return false
			}
		}
		return len(promisedEntries) == len(givenEntries)
	}
	return planned == unknown || show(planned) == show(actual)
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

// replaces reports whether the value at one of the paths changes.
func replaces(fields []field, paths []*tftypes.AttributePath, prior, planned object) bool {
	at := func(path *tftypes.AttributePath, resource object) any {
		value, _, err := tftypes.WalkAttributePath(typed(objectType(fields), resource), path)
		if err != nil {
			return nil
		}
		return plain(value.(tftypes.Value))
	}
	return slices.ContainsFunc(paths, func(path *tftypes.AttributePath) bool {
		return show(at(path, prior)) != show(at(path, planned))
	})
}
