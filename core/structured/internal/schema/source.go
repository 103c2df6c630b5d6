package schema

import (
	"iter"
	"strings"

	"golang.org/x/net/html"
)

// value is something on the page that may fill a field. One of text, node and thing is set.
type value struct {
	text  string
	node  *html.Node
	thing *thing
	// forMachines means that '.' is the decimal mark whatever the page's language.
	forMachines bool
	// verbatim text is never searched for tags to strip.
	verbatim bool
	// unit is text from elsewhere that says what the value counts: a header, a currency property.
	unit string
}

// match is all the values that one place holds for a field.
type match struct {
	values []value
	// origin and label say where: "json-ld" and "offers.price".
	origin, label string
	// inferred means that nothing named the value; it was taken for its place or form.
	inferred bool
}

func (m match) String() string { return m.origin + ": " + m.label }

// source is a part of the page that can be asked for a field. It gives its best match first.
type source interface {
	matches(f *field) iter.Seq[match]
}

// scope is all the sources that describe one thing, the most reliable first.
type scope []source

func (s scope) matches(f *field) iter.Seq[match] {
	return func(yield func(match) bool) {
		for _, from := range s {
			for m := range from.matches(f) {
				if !yield(m) {
					return
				}
			}
		}
	}
}

// limited is a source that answers only for some fields.
type limited struct {
	source
	answers func(*field) bool
}

func (l limited) matches(f *field) iter.Seq[match] {
	if !l.answers(f) {
		return func(func(match) bool) {}
	}
	return l.source.matches(f)
}

func isSpecific(f *field) bool { return !f.concept.has(generic) }

// thing is a set of named values: an item of JSON-LD or microdata, a table's row, the meta tags.
type thing struct {
	origin string
	// types are keys.
	types      []string
	properties map[string]property
	order      []string
	// load fills in the properties on first use, since things may refer to each other in a cycle.
	load func(*thing)
}

type property struct {
	label  string
	values []value
}

func (t *thing) add(key, label string, values ...value) {
	if t.properties == nil {
		t.properties = map[string]property{}
	}
	known, found := t.properties[key]
	if !found {
		known.label, t.order = label, append(t.order, key)
	}
	known.values = append(known.values, values...)
	t.properties[key] = known
}

func (t *thing) addText(label, text string) {
	if text != "" {
		t.add(keyOf(label), label, value{text: text})
	}
}

func (t *thing) loaded() *thing {
	if load := t.load; load != nil {
		t.load = nil
		load(t)
	}
	return t
}

func (t *thing) get(key string) []value { return t.loaded().properties[key].values }

// maxFanOut bounds the things tried at each step of a path.
const maxFanOut = 200

// follow collects the values at the end of a path.
func (t *thing) follow(path []string) (values []value, label string) {
	found := t.loaded().properties[path[0]]
	if len(path) == 1 {
		return found.values, found.label
	}
	for _, step := range found.values[:min(len(found.values), maxFanOut)] {
		if step.thing == nil || len(values) >= maxFanOut {
			continue
		}
		if more, rest := step.thing.follow(path[1:]); len(more) > 0 {
			values, label = append(values, more...), found.label+"."+rest
		}
	}
	return values, label
}

func (t *thing) matches(f *field) iter.Seq[match] {
	return func(yield func(match) bool) {
		for _, key := range f.keys {
			if found := t.loaded().properties[key]; len(found.values) > 0 && !yield(match{values: found.values, origin: t.origin, label: found.label}) {
				return
			}
		}
		for _, path := range f.paths {
			if values, label := t.follow(path); len(values) > 0 && !yield(match{values: values, origin: t.origin, label: label}) {
				return
			}
		}
	}
}

// is reports whether a type of t ends in one of the keys, so that a MusicEvent is an event.
func (t *thing) is(keys ...string) bool {
	for _, name := range t.types {
		for _, key := range keys {
			if strings.HasSuffix(name, key) {
				return true
			}
		}
	}
	return false
}
