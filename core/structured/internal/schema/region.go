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
	// bytes counts the text, and headlineAt is the offset of the headline in it, plus one.
	elements, bytes, headlineAt int
}

// finding is a value that the markup names.
type finding struct {
	value
	position
	rank          rank
	origin, label string
}

// position is where a value is.
type position struct {
	at    *html.Node
	depth int
	// offset is the bytes of text before it.
	offset int
	// isAbove means that it comes before the headline.
	isAbove  bool
	inFooter bool
}

// rank orders the ways of naming a value, the surest first.
type rank uint8

const (
	byLabel rank = iota
	byName
	byLastWords
	byFirstWord
	byNeighbour
	// lastResort comes after any value that can be inferred.
	lastResort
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
	pairs := map[*html.Node][]view.Pair{}
	page.Pairs(r.root, r.skips, func(pair view.Pair) {
		if slices.ContainsFunc(labelKeys(pair.Label), func(key string) bool { return r.fl.schema.wanted[key] }) {
			pairs[pair.Node] = append(pairs[pair.Node], pair)
		}
	})
	r.visit(r.root, position{}, pairs)
	return r.found
}

func (r *region) visit(n *html.Node, parent position, pairs map[*html.Node][]view.Pair) {
	if n.Type == html.TextNode {
		r.bytes += len(strings.TrimSpace(n.Data))
		return
	}
	isAbove := r.headline != nil && r.headlineAt == 0
	if !r.fl.page.Shows(n) || r.skips(n) || (isAbove && r.isSitesBasket(n)) || !r.fl.page.Spend(1) {
		return
	}
	if r.elements++; n == r.headline {
		r.headlineAt, isAbove = r.bytes+1, false
	}
	at := position{n, parent.depth + 1, r.bytes, isAbove, parent.inFooter || (r.isPage() && isSiteFooter(n))}
	for _, pair := range pairs[n] {
		r.addPair(pair, at)
	}
	r.addMarks(at)
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		r.visit(child, at, pairs)
	}
}

func isSiteFooter(n *html.Node) bool {
	if n.DataAtom == atom.Footer {
		return n.Parent.DataAtom != atom.Article && n.Parent.DataAtom != atom.Blockquote
	}
	return dom.Attr(n, "id") == "footer" || dom.HasClass(n, "footer") || dom.HasClass(n, "site-footer")
}

// isSitesBasket spots the shopping cart, whose total is marked up as a price.
func (r *region) isSitesBasket(n *html.Node) bool {
	names := dom.Attr(n, "class") + dom.Attr(n, "href")
	return r.isPage() && (strings.Contains(names, "cart") || strings.Contains(names, "basket")) && !contains(n, r.headline)
}

func (r *region) addPair(pair view.Pair, at position) {
	found := finding{value{node: pair.Node, unit: pair.Label}, at, byLabel, string(pair.Layout), pair.Label}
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

func (r *region) matches(f *field) iter.Seq[match] {
	return func(yield func(match) bool) {
		for level := range lastResort {
			if level > byName && f.concept.has(generic) && r.isPage() && f.concept != summary {
				break
			}
			// A card's heading is a surer name than "swatch-title".
			if level == byLastWords && f.concept == nameConcept {
				if heading, found := r.first("element", "heading", r.isNameIn(isHeading)); found && !yield(heading) {
					return
				}
			}
			if !r.yieldRank(f, level, yield) {
				return
			}
		}
		if m, found := r.infer(f); found {
			if m.inferred = true; !yield(m) {
				return
			}
		}
		if r.fl.body.isSmall() {
			r.yieldRank(f, lastResort, yield)
		}
	}
}

// maxTries is how many elements of one name are tried for a single value.
const maxTries = 6

func (r *region) yieldRank(f *field, level rank, yield func(match) bool) bool {
	for _, key := range f.keys {
		if level != byLabel && level != byNeighbour && layoutWords[key] && singular(key) != singular(f.stem) {
			continue
		}
		found := ofRank(r.index()[key], f, level)
		if len(found) > 0 && f.isList() {
			if !yield(listOf(found)) {
				return false
			}
			continue
		}
		if r.isPage() {
			found = r.aboutSubject(found, f)
		}
		for _, one := range found[:min(len(found), maxTries)] {
			if !yield(match{values: []value{one.value}, origin: one.origin, label: one.label}) {
				return false
			}
		}
	}
	return true
}

// ofRank picks the findings of one rank, those below the headline first.
func ofRank(all []finding, f *field, level rank) (found []finding) {
	for _, above := range [...]bool{false, true} {
		for _, one := range all {
			// The box of a price is named in many ways, all equally good: the first on the page wins.
			if f.concept.has(isMoney) && one.rank > byName && one.rank < byNeighbour {
				one.rank = byName
			}
			// The elements of a list part its items more surely than the commas of a line do.
			if f.isList() && one.origin == string(view.Line) {
				one.rank = byNeighbour
			}
			isContact := f.concept == email || f.concept == phone || f.concept == address
			if (!one.inFooter || isContact) && one.isAbove == above && one.rank == level {
				found = append(found, one)
			}
		}
	}
	return found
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
