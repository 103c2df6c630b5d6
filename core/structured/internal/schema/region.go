package schema

import (
	"iter"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/structured/internal/view"
)

// region is an element, or the whole page, as a source: its labels, classes and attributes.
type region struct {
	fl   *filler
	root *html.Node
	// headline is the h1 of a region that is the whole page.
	headline *html.Node
	found    map[string][]finding
}

// finding is a value that the markup names.
type finding struct {
	value
	rank          rank
	origin, label string
	// at is the element that the value is in.
	at *html.Node
	// isAbove means that it comes before the headline.
	isAbove bool
}

// rank orders the ways of naming a value, the surest first.
type rank uint8

const (
	byLabel rank = iota
	byName
	byLastWords
	byFirstWord
	byNeighbour
	ranks
)

func (r *region) isPage() bool { return r.root == r.fl.page.Root }

func (r *region) index() map[string][]finding {
	if r.found != nil {
		return r.found
	}
	r.found = map[string][]finding{}
	page := r.fl.page
	if r.isPage() {
		r.headline = findHeadline(page)
	}
	isAbove := r.headline != nil
	page.Walk(r.root, func(n *html.Node) bool {
		page.Spend(1)
		isAbove = isAbove && n != r.headline
		if r.skips(n) {
			return false
		}
		r.addMarks(n, isAbove)
		return true
	})
	page.Pairs(r.root, r.skips, r.addPair)
	return r.found
}

func (r *region) addPair(pair view.Pair) {
	found := finding{value: value{node: pair.Node, unit: pair.Label}, origin: string(pair.Layout), label: pair.Label, at: pair.Node}
	switch pair.Layout {
	case view.Line:
		found.node, found.text = nil, pair.Text
	case view.Adjacent, view.Section:
		found.rank = byNeighbour
	}
	for _, key := range labelKeys(pair.Label) {
		if r.fl.schema.wanted[key] {
			r.found[key] = append(r.found[key], found)
		}
	}
}

// skips keeps the site's frame, and boxes about other things, from speaking for the page's subject.
func (r *region) skips(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Nav, atom.Button, atom.Dialog:
		return n != r.root
	case atom.Html, atom.Body, atom.Main:
		return false
	}
	return r.isPage() && isAboutOthers(n) && !contains(n, r.headline)
}

var otherThings = strings.Fields("related recommend upsell cross-sell crosssell similar also- recently minicart mini-cart cart-drawer")

func isAboutOthers(n *html.Node) bool {
	names := strings.ToLower(dom.Attr(n, "class") + " " + dom.Attr(n, "id"))
	return slices.ContainsFunc(otherThings, func(word string) bool { return strings.Contains(names, word) })
}

func contains(outer, n *html.Node) bool {
	for n != nil && n != outer {
		n = n.Parent
	}
	return n != nil
}

// findHeadline is the heading that shows the page's title, or else the first h1.
func findHeadline(page *view.Page) (headline *html.Node) {
	const longest = 600
	title, isSure := keyOf(page.Meta.Title), false
	page.Walk(page.Root, func(n *html.Node) bool {
		if level := dom.HeadingLevel(n); !isSure && (level == 1 || level == 2) {
			if isSure = title != "" && keyOf(page.ShortText(n, longest)) == title; isSure || (headline == nil && level == 1) {
				headline = n
			}
		}
		return !isSure
	})
	return headline
}

// showsTitle reports whether the page's title is surely the name of its subject.
func (r *region) showsTitle() bool {
	for _, key := range [...]string{"name", "title"} {
		named := slices.DeleteFunc(slices.Clone(r.index()[key]), func(f finding) bool {
			return f.rank != byName || !strings.HasPrefix(f.label, "product")
		})
		if len(named) == 1 && r.headline != nil && !contains(named[0].at, r.headline) && !contains(r.headline, named[0].at) {
			return false
		}
	}
	return r.headline != nil && r.fl.page.Meta.DocumentTitle != ""
}

func (r *region) matches(f *field) iter.Seq[match] {
	return func(yield func(match) bool) {
		for level := range ranks {
			if r.isPage() && f.concept.has(generic) && level > byName && f.concept != summary {
				break
			}
			for _, key := range f.keys {
				if !r.yieldFindings(f, key, level, yield) {
					return
				}
			}
		}
		if m, found := r.infer(f); found {
			m.inferred = true
			yield(m)
		}
	}
}

// maxTries is how many elements of one name are tried for a single value.
const maxTries = 6

func (r *region) yieldFindings(f *field, key string, level rank, yield func(match) bool) bool {
	all := r.index()[key]
	if len(all) == 0 {
		return true
	}
	var found []finding
	for _, above := range [...]bool{false, true} {
		for _, one := range all {
			// A price's parts and a list's rows are marked in many ways, all of them equally good.
			if one.isAbove == above && (one.rank == level || (f.concept.has(isMoney) && level == byName && one.rank > byName && one.rank < byNeighbour)) {
				found = append(found, one)
			}
		}
	}
	if len(found) > 0 && f.isList() {
		return yield(listOf(found))
	}
	tries := 0
	for _, one := range found[:min(len(found), maxFanOut)] {
		if r.isPage() && r.isInTeaser(one.at) {
			r.fl.hint = "the page lists several things; an array schema gives an item for each"
			continue
		}
		if tries++; tries > maxTries {
			break
		}
		if !yield(match{values: []value{one.value}, origin: one.origin, label: one.label}) {
			return false
		}
	}
	return true
}

// listOf takes the findings that are named like the first, and not inside one another.
func listOf(found []finding) match {
	m := match{origin: found[0].origin, label: found[0].label}
	var previous *html.Node
	for _, one := range found {
		if one.label == m.label && (one.node == nil || previous == nil || !contains(previous, one.node)) {
			m.values, previous = append(m.values, one.value), one.node
		}
	}
	return m
}

// isInTeaser reports whether n is in one of a row of like boxes that each lead to another page.
func (r *region) isInTeaser(n *html.Node) bool {
	const levels = 8
	for i := 0; i < levels && n != nil && n.Parent != nil && !contains(n, r.headline); i, n = i+1, n.Parent {
		if twin := twinOf(n); twin != nil && isTeaser(n) && isTeaser(twin) && !contains(twin, r.headline) {
			return true
		}
	}
	return false
}

func twinOf(n *html.Node) *html.Node {
	for _, other := range [...]*html.Node{view.NextElement(n), previousElement(n)} {
		if other != nil && other.Data == n.Data && firstClass(other) == firstClass(n) && (firstClass(n) != "" || n.DataAtom == atom.Li || n.DataAtom == atom.Article) {
			return other
		}
	}
	return nil
}

func firstClass(n *html.Node) string {
	for class := range strings.FieldsSeq(dom.Attr(n, "class")) {
		return class
	}
	return ""
}

func isTeaser(n *html.Node) bool {
	const largest = 400
	var hasLink, hasFace bool
	nodes := 0
	dom.Walk(n, func(n *html.Node) bool {
		nodes++
		hasLink = hasLink || (n.DataAtom == atom.A && !strings.HasPrefix(dom.Attr(n, "href"), "#"))
		hasFace = hasFace || n.DataAtom == atom.Img || dom.HeadingLevel(n) > 0
		return nodes < largest
	})
	return hasLink && hasFace && nodes < largest
}
