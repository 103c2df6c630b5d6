package schema

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"forage/core/dom"
	"forage/core/structured/internal/view"
)

// maxCollections bounds the candidates of each form.
const maxCollections = 60

func (fl *filler) collectionsIn(at place) []collection {
	if at.root != fl.page.Root {
		return slices.Concat(fl.tableCollections(at.root), fl.cardCollections(at.root))
	}
	if fl.collections == nil {
		fl.collections = slices.Concat(fl.thingCollections(), fl.tableCollections(at.root), fl.cardCollections(at.root))
	}
	return fl.collections
}

func largest(collections []collection) []collection {
	slices.SortStableFunc(collections, func(a, b collection) int {
		return cmp.Compare(float64(b.size)*b.weight, float64(a.size)*a.weight)
	})
	return collections[:min(len(collections), maxCollections)]
}

func collectionOf(things []*thing, isPart bool, names ...string) collection {
	return collection{
		size: len(things), weight: 1, isPart: isPart, names: append(names, things[0].types...),
		member: func(i int) place { return place{scope: scope{things[i]}} },
	}
}

// thingCollections are the top-level things of each type, and the lists within any thing.
func (fl *filler) thingCollections() (collections []collection) {
	var types []string
	byType := map[string][]*thing{}
	for _, t := range fl.things {
		name := typeOf(t)
		if byType[name] == nil {
			types = append(types, name)
		}
		byType[name] = append(byType[name], t)
	}
	for _, name := range types {
		if things := byType[name]; !things[0].is(furniture...) {
			collections = append(collections, collectionOf(things, len(things) == 1))
		}
	}
	seen := map[*thing]bool{}
	for queue := slices.Clone(fl.things); len(queue) > 0; queue = queue[1:] {
		owner := queue[0]
		if seen[owner] {
			continue
		}
		seen[owner] = true
		for _, key := range owner.loaded().order {
			var things []*thing
			for _, v := range owner.get(key) {
				if v.thing != nil {
					things = append(things, v.thing.loaded())
				}
			}
			if queue = append(queue, things...); len(things) > 0 && (len(things) > 1 || key == "itemlistelement") {
				collections = append(collections, collectionOf(things, !listsItsOwn[key] || owner.is("breadcrumblist"), append([]string{key}, owner.types...)...))
			}
		}
	}
	return largest(collections)
}

// listsItsOwn are the properties whose values are things in their own right.
var listsItsOwn = set("itemlistelement haspart blogpost event events subevent hasmenuitem itemoffered containsplace")

// line is a row of a table, or a column of one that compares things side by side.
type line struct {
	headers *headers
	cell    func(i int) (string, *html.Node)
}

type headers struct {
	labels []string
	byKey  map[string]int
}

func newHeaders(labels []string) *headers {
	h := &headers{labels, map[string]int{}}
	for i, label := range slices.Backward(labels) {
		for _, key := range labelKeys(label)[1:] {
			h.byKey[key] = i
		}
	}
	for i, label := range slices.Backward(labels) {
		h.byKey[keyOf(label)] = i
	}
	return h
}

func (l line) matches(f *field) iter.Seq[match] {
	return func(yield func(match) bool) {
		for _, key := range f.keys {
			if i, found := l.headers.byKey[key]; found && !yield(l.match(i, f)) {
				return
			}
		}
		// The first cell says what a row is about, and links to it.
		if text, cell := l.cell(0); (f.concept == nameConcept && strings.ContainsFunc(text, unicode.IsLetter)) || (f.concept == link && cell != nil) {
			m := l.match(0, f)
			m.inferred = true
			yield(m)
		}
	}
}

func (l line) match(i int, f *field) match {
	text, cell := l.cell(i)
	v := value{text: text, verbatim: true, unit: l.headers.labels[i]}
	if cell != nil && (f.wantsLink || (text != "" && view.FirstElement(cell) != nil)) {
		v = value{node: cell, unit: v.unit}
	}
	return match{values: []value{v}, origin: "table", label: l.headers.labels[i]}
}

func (fl *filler) tableCollections(root *html.Node) (collections []collection) {
	tables, err := fl.page.Tables(root)
	fl.err = cmp.Or(fl.err, err)
	for _, t := range tables {
		if !t.Headed {
			continue
		}
		names := append(fl.namesAround(t.Node), wordsOf(t.Caption)...)
		columns := newHeaders(t.Headers)
		collections = append(collections, collection{size: len(t.Rows), weight: 1, names: names, member: func(row int) place {
			return place{scope: scope{line{columns, func(i int) (string, *html.Node) { return t.Rows[row].Texts[i], t.Rows[row].Cells[i] }}}}
		}})
		if len(t.Headers) > 2 && len(t.Rows) <= maxFanOut {
			collections = append(collections, sideways(t, names))
		}
	}
	return largest(collections)
}

// sideways reads a table that has a column for each thing and a row for each of their properties.
func sideways(t view.Table, names []string) collection {
	labels := []string{"column header"}
	for _, row := range t.Rows {
		labels = append(labels, row.Texts[0])
	}
	rows := newHeaders(labels)
	return collection{size: len(t.Headers) - 1, weight: 0.9, names: names, member: func(column int) place {
		return place{scope: scope{line{rows, func(i int) (string, *html.Node) {
			if i == 0 {
				return t.Headers[column+1], nil
			}
			return t.Rows[i-1].Texts[column+1], t.Rows[i-1].Cells[column+1]
		}}}}
	}}
}

// namesAround are the words in the classes of n and its nearest ancestors, and in the heading above.
func (fl *filler) namesAround(n *html.Node) (names []string) {
	const levels, longest = 3, 80
	for i := 0; i < levels && n != nil && n.Type == html.ElementNode; i, n = i+1, n.Parent {
		text := dom.Attr(n, "id") + " " + dom.Attr(n, "class")
		names = append(names, wordsOf(text[:min(len(text), longest)])...)
		if heading := previousElement(n); heading != nil && isHeading(heading) {
			return append(names, wordsOf(fl.page.ShortText(heading, longest))...)
		}
	}
	return names
}

func previousElement(n *html.Node) *html.Node {
	for n = n.PrevSibling; n != nil && n.Type != html.ElementNode; {
		n = n.PrevSibling
	}
	return n
}
