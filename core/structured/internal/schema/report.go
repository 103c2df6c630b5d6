package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// reporter gathers sources and warnings. The items of a list share one path, "items[].price", and
// an item gets a path of its own only for a value that came from elsewhere.
type reporter struct {
	sources map[string]string
	tallies map[string]*tally
	order   []string
}

type tally struct {
	seen, missing int
	note          string
}

func report(root result, hint string) Filled {
	r := reporter{sources: map[string]string{}, tallies: map[string]*tally{}}
	r.add(root, "", "")
	filled := Filled{Data: root.data, Sources: r.sources}
	for _, path := range r.order {
		t, name := r.tallies[path], cmp.Or(path, "the list")
		switch {
		case t.missing == t.seen:
			filled.Warnings = append(filled.Warnings, name+": "+cmp.Or(t.note, "not found on the page"))
		case t.missing > 0:
			warning := fmt.Sprintf("%s: missing in %d of %d items; %s", name, t.missing, t.seen, t.note)
			filled.Warnings = append(filled.Warnings, strings.TrimSuffix(warning, "; "))
		case t.note != "":
			filled.Warnings = append(filled.Warnings, name+": "+t.note)
		}
	}
	if hint != "" && len(filled.Warnings) > 0 && root.shape.kind == "object" && !hasList(root) {
		filled.Warnings = append(filled.Warnings, hint)
	}
	return filled
}

func hasList(object result) bool {
	return slices.ContainsFunc(object.parts, func(part result) bool { return part.found && part.shape.kind == "array" })
}

func (r *reporter) add(value result, shared, own string) {
	for i, part := range value.parts {
		if value.shape.kind == "array" {
			r.add(part, shared+"[]", own+"["+strconv.Itoa(i)+"]")
		} else {
			r.add(part, join(shared, value.shape.keys[i]), join(own, value.shape.keys[i]))
		}
	}
	if value.shape.kind == "object" && len(value.parts) > 0 {
		return
	}
	t := r.tallies[shared]
	if t == nil {
		t = &tally{}
		r.tallies[shared], r.order = t, append(r.order, shared)
	}
	t.seen, t.note = t.seen+1, cmp.Or(t.note, value.note)
	switch where := value.match.String(); {
	case !value.found:
		t.missing++
	case len(value.parts) > 0:
	case r.sources[shared] == "":
		r.sources[shared] = where
	case r.sources[shared] != where:
		r.sources[own] = where
	}
}

func join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}
