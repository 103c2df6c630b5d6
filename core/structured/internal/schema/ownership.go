package schema

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/jsonld"
	"forage/core/structured/internal/view"
)

// maxUnlabelled is the length in bytes of a value whose label is no more than the text before it.
const maxUnlabelled = 100

// isSmall means that the page is a fragment or little more, with no room for other subjects.
func (r *region) isSmall() bool {
	const mostElements, mostBytes = 120, 2500
	r.index()
	return r.elements <= mostElements && r.bytes <= mostBytes
}

// aboutSubject drops what the page says of other things: the entries of its lists, the products
// that an article mentions.
func (r *region) aboutSubject(found []finding, f *field) []finding {
	type spot struct {
		label string
		depth int
	}
	found = found[:min(len(found), maxFanOut)]
	texts := map[spot][]string{}
	for _, one := range found {
		at, text := spot{one.label, one.depth}, one.text
		if one.node != nil {
			text = r.fl.page.ShortText(one.node, maxWholeText)
		}
		if text != "" && !slices.Contains(texts[at], text) {
			texts[at] = append(texts[at], text)
		}
	}
	const fewestEntries, mostOfOneThing = 3, 8
	isCrowded := len(r.index()["price"]) > mostOfOneThing
	return slices.DeleteFunc(found, func(one finding) bool {
		if len(texts[spot{one.label, one.depth}]) >= fewestEntries || r.isInTeaser(one.at) {
			r.fl.hint = "the page lists several things; an array schema gives an item for each"
			return true
		}
		switch {
		case r.isSmall():
			return false
		case f.concept == price:
			isOneOfMany := !r.fl.isForSale() && (isCrowded || one.rank == byNeighbour)
			return r.fl.isArticle() || isOneOfMany || !r.isByHeadline(one.position)
		case f.concept == nameConcept:
			return !strings.HasPrefix(one.label, "product") && r.fl.page.Meta.Title != ""
		case f.concept.has(isProse) || one.rank <= byName:
			return false
		case one.origin == string(view.Section) || one.origin == string(view.Adjacent):
			// A menu has headings too, and links below them.
			return r.fl.page.ShortText(one.at, maxUnlabelled) == "" || dom.FindTag(one.at, atom.A) != nil
		}
		return !r.isByHeadline(one.position)
	})
}

func (r *region) isByHeadline(at position) bool {
	const bytesAbove, bytesBelow = 200, 1200
	return r.headline != nil && at.offset > r.headlineAt-bytesAbove && at.offset < r.headlineAt+bytesBelow
}

// isArticle reports whether the page is writing, in which a price is that of something it mentions.
func (fl *filler) isArticle() bool {
	meta := fl.page.Meta
	if fl.isForSale() {
		return false
	}
	return meta.JSONLD.FindFunc((*jsonld.Value).IsArticle) != nil || (meta.Author != "" && meta.Date() != "")
}

func (fl *filler) isForSale() bool {
	// Shops call a whole category a "product.group".
	return (strings.Contains(fl.page.Meta.OGType, "product") && fl.page.Meta.OGType != "product.group") || fl.hasProduct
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
