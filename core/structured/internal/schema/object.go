package schema

import (
	"golang.org/x/net/html"

	"forage/core/structured/internal/scalar"
	"forage/core/structured/internal/view"
)

// fillObject looks for a thing under the field's name, and else takes the object for a grouping of
// fields that belong to the place around it.
func (fl *filler) fillObject(at place, f *field, s *shape) result {
	if len(s.fields) == 0 {
		return fl.fillDictionary(at, f, s)
	}
	isWrapper := f == fl.schema.root || subjects[singular(f.stem)]
	if at.isPage && isWrapper && !fl.isOpen(s) {
		return fl.fillFields(place{fl.pageScope(s.fields), at.root, true}, s)
	}
	tries := 0
	for m := range at.matches(f) {
		if r := fl.objectFrom(m.values[0], m, f, s); r.found {
			return r
		}
		if tries++; tries == maxTries {
			break
		}
	}
	if at.isPage && !fl.isOpen(s) {
		for _, t := range fl.things[:min(len(fl.things), maxFanOut)] {
			if t.is(f.keys...) {
				return fl.objectFrom(value{thing: t}, match{}, f, s)
			}
		}
	}
	if fl.isOpen(s) {
		return result{shape: anyShape}
	}
	if !isWrapper {
		at = place{scope: scope{limited{at.scope, isSpecific}}, root: at.root}
	}
	return fl.fillFields(at, s)
}

func (fl *filler) fillFields(at place, s *shape) result {
	defer fl.enter(s)()
	r := result{shape: s, parts: make([]result, len(s.fields))}
	values := make([]any, len(s.fields))
	for i, f := range s.fields {
		r.parts[i] = fl.fill(at, f, f.shape)
		values[i], r.found = r.parts[i].data, r.found || r.parts[i].found
		fl.page.Spend(len(f.name))
	}
	r.data = view.Object{Keys: s.keys, Values: values}
	return r
}

// objectFrom fills an object from one value of the field f.
func (fl *filler) objectFrom(v value, m match, f *field, s *shape) result {
	if len(s.alternatives) > 0 {
		return fl.firstFound(s, func(alternative *shape) result { return fl.objectFrom(v, m, f, alternative) })
	}
	if v.thing != nil {
		if fl.isOpen(v.thing) {
			return result{shape: anyShape}
		}
		defer fl.enter(v.thing)()
		if len(s.fields) == 0 {
			return fl.dictionaryOf(v.thing, s)
		}
		return fl.fillFields(place{scope: scope{v.thing}}, s)
	}
	// A plain value is the name, text or amount of the object that the schema wants in its place.
	whole := &thing{origin: m.origin}
	for _, key := range wholeKeys(f) {
		whole.add(key, m.label, v)
	}
	if v.unit != "" && f.concept.has(isMoney) && scalar.IsCurrencyCode(v.unit) {
		whole.add("currency", m.label, value{text: v.unit})
	} else if f.concept.has(isMoney) {
		whole.add("currency", m.label, v)
	}
	if v.node == nil || fl.isOpen(v.node) {
		return fl.fillFields(place{scope: scope{whole}}, s)
	}
	defer fl.enter(v.node)()
	sources := scope{&region{fl: fl, root: v.node}}
	if fl.page.ShortText(v.node, maxWholeText) != "" {
		sources = append(sources, whole)
	}
	return fl.fillFields(place{scope: sources, root: v.node}, s)
}

// maxWholeText is the length in bytes of an element that may still be a single value.
const maxWholeText = 200

func wholeKeys(f *field) []string {
	switch {
	case f.wantsLink:
		return []string{"url", "src"}
	case f.concept.has(isMoney) || f.concept == rating:
		return []string{"amount", "value", "current", firstName(f.concept)}
	case f.concept.has(isProse):
		return []string{"text", "description"}
	}
	return []string{"name", "text", "value", singular(f.stem)}
}

// fillDictionary fills an object whose keys the schema leaves to the page.
func (fl *filler) fillDictionary(at place, f *field, s *shape) result {
	for m := range at.matches(f) {
		pairs := &thing{origin: m.origin}
		for _, v := range m.values {
			switch {
			case v.node != nil:
				fl.addPairs(pairs, v.node)
			case v.thing != nil && v.thing.is("propertyvalue"):
				pairs.addText(fl.textAt(v.thing, "name"), fl.describe(v.thing, plainField, 0).text)
			case v.thing != nil:
				return fl.dictionaryOf(v.thing, s)
			}
		}
		if len(pairs.order) > 0 {
			return fl.dictionaryOf(pairs, s)
		}
	}
	pairs := &thing{origin: "page"}
	if f.concept == details && at.root != nil {
		fl.addPairs(pairs, at.root)
	}
	return fl.dictionaryOf(pairs, s)
}

func (fl *filler) addPairs(pairs *thing, root *html.Node) {
	fl.page.Pairs(root, fl.body.skips, func(pair view.Pair) {
		switch pair.Layout {
		case view.Line:
			pairs.addText(pair.Label, pair.Text)
		case view.Definition, view.TableRow, view.Grid:
			pairs.add(keyOf(pair.Label), pair.Label, value{node: pair.Node})
		}
	})
}

func (fl *filler) dictionaryOf(t *thing, s *shape) result {
	var object view.Object
	values := s.items
	if len(values.alternatives) > 0 {
		values = values.alternatives[0]
	}
	for _, key := range t.loaded().order {
		p := t.properties[key]
		if r, _ := fl.convertMatch(match{values: p.values}, plainField, values); r.found && fl.page.Spend(costOfValue) {
			object.Set(p.label, r.data)
		}
	}
	if len(object.Keys) == 0 {
		return result{shape: anyShape}
	}
	return result{data: object, found: true, shape: anyShape, match: match{origin: t.origin, label: "labelled values"}}
}
