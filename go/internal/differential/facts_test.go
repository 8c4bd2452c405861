package differential

import (
	"fmt"
	"slices"
	"strings"
)

// A fact is one thing that a resource holds, whatever its spelling: a value, a
// map's entry, an element, or the order of a list.
type fact struct {
	value string
	field field
}

// facts are by path, with an element under its name: "outer[ant].port".
type facts map[string]fact

// factsOf leaves out zeros, and what only the API can set.
func factsOf(fields []field, resource object) facts {
	found := facts{}
	found.gather(fields, "", resource)
	return found
}

func (found facts) gather(fields []field, prefix string, holder object) {
	for _, f := range fields {
		path, value := prefix+f.name, holder[f.name]
		if value == nil && f.mode == defaulted {
			value = f.defaultValue()
		}
		value = f.stored(value)
		if entries := parsed(value); f.quirk.isDocument && entries != nil {
			value, found[path+"#document"] = entries, fact{"present", f}
		}
		if f.mode == computed || isEmpty(value) {
			continue
		}
		switch value := value.(type) {
		case object:
			for key, entry := range value {
				found[path+"."+key] = fact{show(entry), f}
			}
		case []any:
			found.gatherMembers(f, path, value)
		default:
			found[path] = fact{show(value), f}
		}
	}
}

func (found facts) gatherMembers(f field, path string, members []any) {
	var order []string
	for _, member := range members {
		name := member
		if element, ok := member.(object); ok {
			name = element["name"]
			found.gather(f.fields, fmt.Sprintf("%s[%v].", path, name), element)
		}
		at := fmt.Sprintf("%s[%v]", path, name)
		found[at] = fact{found[at].value + "present", f} // so that a duplicate shows
		if name != addedMember {
			order = append(order, fmt.Sprint(name))
		}
	}
	if f.kind != set && len(order) > 1 {
		found[path+"#order"] = fact{show(order), f}
	}
}

// differences returns the paths at which the two disagree, in order.
func differences(a, b facts) (paths []string) {
	for _, side := range []facts{a, b} {
		for path := range side {
			if a[path].value != b[path].value {
				paths = append(paths, path)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// isServers reports whether the path lies in something that the server adds.
func isServers(path string) bool {
	return strings.Contains(path, addedMember) || strings.Contains(path, addedKey)
}

// enclosing returns the paths of the elements and the document that path may lie in.
func enclosing(path string) (paths []string) {
	for i, c := range path {
		if strings.ContainsRune(".[#", c) {
			paths = append(paths, path[:i], path[:i]+"#document")
		}
	}
	return paths
}
