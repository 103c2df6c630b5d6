package schema

import (
	"slices"
)

func (f *field) isList() bool {
	return f.shape.kind == "array" || slices.ContainsFunc(f.shape.alternatives, func(s *shape) bool { return s.kind == "array" })
}

// objectShape is the object that s is, or that one of its alternatives is, or nil.
func objectShape(s *shape) *shape {
	for _, one := range append([]*shape{s}, s.alternatives...) {
		if one.kind == "object" {
			return one
		}
	}
	return nil
}

func listResult(s *shape, parts []result) result {
	parts = parts[:min(len(parts), s.maxItems)]
	items := make([]any, len(parts))
	for i, part := range parts {
		items[i] = part.data
	}
	return result{data: items, found: len(parts) > 0, shape: s, parts: parts}
}

func (fl *filler) fillList(at place, f *field, s *shape) result {
	if at.isPage && at.scope == nil {
		at.scope = fl.pageScope(nil)
	}
	if object := objectShape(s.items); object != nil {
		return listResult(s, fl.fillObjects(at, f, s.items, object))
	}
	for m := range at.matches(f) {
		if parts := fl.scalarsOf(m, f, s.items); len(parts) > 0 {
			return listResult(s, parts)
		}
	}
	if at.root == nil || fl.isOpen(s) || s.items.kind == "array" || f.concept.has(isPart) {
		return listResult(s, nil)
	}
	// "prices" is the price of each thing in a list, and "products" is the name of each.
	defer fl.enter(s)()
	each := *f
	if subjects[singular(f.stem)] {
		each = *fl.schema.name
	}
	each.shape = s.items
	row := newShape()
	row.kind = "object"
	row.addField(&each)
	var parts []result
	for _, object := range fl.bestCollection(at, f, row, false) {
		parts = append(parts, object.parts[0])
	}
	return listResult(s, parts)
}

func (fl *filler) scalarsOf(m match, f *field, items *shape) (parts []result) {
	seen := map[string]bool{}
	for _, v := range fl.expand(m.values, f, 0) {
		one := match{values: []value{v}, origin: m.origin, label: m.label}
		convert := func(s *shape) result {
			r, _ := fl.convertMatch(one, f, s)
			return r
		}
		var r result
		if len(items.alternatives) > 0 {
			r = fl.firstFound(items, convert)
		} else if items.kind != "array" {
			r = convert(items)
		}
		// A gallery shows each picture twice, and a post each tag; a recipe may need butter twice.
		text, _ := r.data.(string)
		if isRepeat := seen[text] && text != "" && (f.wantsLink || f.concept.has(isSeveral)); r.found && !isRepeat {
			parts, seen[text] = append(parts, r), true
		}
	}
	return parts
}

// fillObjects gives an item for each thing under the field's name, or else in the best list around.
func (fl *filler) fillObjects(at place, f *field, items, object *shape) []result {
	var named []result
	for m := range at.matches(f) {
		isDeclared := m.values[0].thing != nil || m.values[0].node == nil
		if parts := fl.objectsOf(m, f, items); len(parts) > 0 && isDeclared {
			return parts
		} else if named == nil {
			named = parts
		}
		if len(named) > 0 {
			break
		}
	}
	if fl.isOpen(object) || at.root == nil || len(object.fields) == 0 {
		return named
	}
	found := fl.bestCollection(at, f, object, true)
	if len(found) > 0 && coverage(found) >= coverage(named) && len(found) >= len(named) {
		return found
	}
	return named
}

func (fl *filler) objectsOf(m match, f *field, items *shape) (parts []result) {
	for _, v := range fl.expand(m.values, f, 0) {
		if r := fl.objectFrom(v, m, f, items); r.found {
			parts = append(parts, r)
		}
	}
	return parts
}

// coverage is the mean share of fields that objects have. An inferred value counts for less.
func coverage(objects []result) float64 {
	const inferredWeight = 0.75
	total := 0.0
	for _, object := range objects {
		for _, part := range object.parts {
			weight := 1 / float64(len(object.parts))
			if part.match.inferred {
				weight *= inferredWeight
			}
			if part.found {
				total += weight
			}
		}
	}
	return total / float64(max(1, len(objects)))
}
