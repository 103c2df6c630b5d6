package schema

import (
	"math"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/structured/internal/scalar"
	"forage/core/structured/internal/view"
)

// infer finds a value that nothing names, by its form: a card's heading is its name.
func (r *region) infer(f *field) (match, bool) {
	switch f.concept {
	case price:
		return r.first("text", "amount of money", r.isPrice)
	case formerPrice:
		return r.first("element", "crossed out", func(n *html.Node) bool { return isCrossedOut(n) && r.showsMoney(n) })
	case currency:
		for m := range r.matches(r.fl.schema.price) {
			return m, true
		}
	case email:
		return r.first("link", "mailto", linksTo("mailto:"))
	case phone:
		return r.first("link", "tel", linksTo("tel:"))
	}
	if r.isPage() {
		return match{}, false
	}
	switch f.concept {
	case nameConcept:
		return r.inferName()
	case link:
		if heading, found := r.first("", "", isHeading); found {
			if m, found := (&region{fl: r.fl, root: heading.values[0].node}).first("element", "heading's link", r.isLink); found {
				return m, true
			}
		}
		return r.first("element", "link", r.isLink)
	case picture:
		return r.first("element", "image", func(n *html.Node) bool { return n.DataAtom == atom.Img && r.fl.page.Image(n) != "" })
	case published:
		return r.first("element", "time", func(n *html.Node) bool { return n.DataAtom == atom.Time })
	case summary, remark, body:
		const fewestBytes = 12
		return r.first("element", "paragraph", func(n *html.Node) bool {
			return (n.DataAtom == atom.P || n.DataAtom == atom.Blockquote) && !r.namesOtherConcept(n) && !r.showsMoney(n) && len(r.fl.page.Text(n)) >= fewestBytes
		})
	}
	return match{}, false
}

// inferName takes a card's heading, else its longest link, else its picture's alt text.
func (r *region) inferName() (match, bool) {
	if m, found := r.first("element", "heading", r.isNameIn(isHeading)); found {
		return m, true
	}
	var name, alt string
	isLinkText := r.isNameIn(func(n *html.Node) bool { return !holdsBlocks(n) })
	r.fl.page.Walk(r.root, func(n *html.Node) bool {
		if n.DataAtom != atom.A {
			return true
		}
		// A link may be around the whole card, whose first words are then its name.
		if part := dom.Find(n, func(n *html.Node) bool { return r.fl.page.Shows(n) && isLinkText(n) }); part != nil {
			if text := r.fl.page.ShortText(part, maxName); len(text) > len(name) {
				name = text
			}
		}
		return false
	})
	if img := dom.FindTag(r.root, atom.Img); img != nil {
		alt = dom.FoldSpace(dom.Attr(img, "alt"))
	}
	if name != "" && (likeness(name, alt) > 0 || !strings.Contains(alt, " ")) {
		return match{values: []value{{text: name, verbatim: true}}, origin: "element", label: "link text"}, true
	}
	if m, found := r.first("element", "bold text", r.isNameIn(func(n *html.Node) bool { return n.DataAtom == atom.B || n.DataAtom == atom.Strong })); found {
		return m, true
	}
	return match{values: []value{{text: alt, verbatim: true}}, origin: "element", label: "image's alt text"}, alt != ""
}

const maxName = 300

var callsToAction = set("more view viewdetails details readmore learnmore addtocart buynow shopnow quickview apply applynow compare mehr weiterlesen")

// isNameIn narrows a test to elements whose text could be a name.
func (r *region) isNameIn(test func(*html.Node) bool) func(*html.Node) bool {
	return func(n *html.Node) bool {
		if !test(n) || r.namesOtherConcept(n) {
			return false
		}
		text := r.fl.page.ShortText(n, maxName)
		return strings.ContainsFunc(text, unicode.IsLetter) && !strings.HasSuffix(text, ":") && !callsToAction[keyOf(text)] &&
			!strings.Contains(text, "out of 5") && !r.showsMoney(n)
	}
}

// namesOtherConcept spots an element whose class says that it is, say, the author or the stock.
func (r *region) namesOtherConcept(n *html.Node) bool {
	words := wordsOf(firstClass(n))
	if len(words) == 0 {
		return false
	}
	c := conceptNamed(words[len(words)-1])
	return c != noConcept && !c.has(generic)
}

// first finds the first element that passes a test. On a whole page, an amount that nothing names
// counts only just below the headline of a product.
func (r *region) first(origin, label string, test func(*html.Node) bool) (match, bool) {
	const elementsBelowHeadline = 60
	n, budget := r.root, math.MaxInt
	if r.isPage() && origin != "link" && !r.isSmall() {
		if n, budget = r.headline, elementsBelowHeadline; !r.fl.isForSale() {
			return match{}, false
		}
	}
	for n != nil && budget > 0 {
		shown := n.Type == html.DocumentNode || (n.Type == html.ElementNode && r.fl.page.Shows(n) && !r.skips(n) && !r.isSitesBasket(n))
		if shown && n.Type == html.ElementNode {
			if budget--; test(n) && (!r.isPage() || !r.isInTeaser(n)) {
				return match{values: []value{{node: n}}, origin: origin, label: label}, true
			}
		}
		if shown && n.FirstChild != nil {
			n = n.FirstChild
		} else {
			n = dom.After(n, r.root)
		}
	}
	return match{}, false
}

func holdsBlocks(n *html.Node) bool {
	return dom.Find(n, func(inner *html.Node) bool { return inner != n && dom.IsBlock(inner) }) != nil
}

func isHeading(n *html.Node) bool { return dom.HeadingLevel(n) > 0 }

func (r *region) isLink(n *html.Node) bool {
	href := dom.Attr(n, "href")
	return n.DataAtom == atom.A && !strings.HasPrefix(href, "#") && r.fl.page.Address(href) != ""
}

func linksTo(scheme string) func(*html.Node) bool {
	return func(n *html.Node) bool {
		address, found := strings.CutPrefix(dom.Attr(n, "href"), scheme)
		return found && address != "" && address[0] != '?'
	}
}

func (r *region) isPrice(n *html.Node) bool {
	if !r.showsMoney(n) {
		return false
	}
	const levels = 4
	for i, outer := 0, n; i < levels && outer != nil && outer != r.root; i, outer = i+1, outer.Parent {
		if isCrossedOut(outer) {
			return false
		}
	}
	// What a mere wrapper holds is judged for itself.
	only := view.FirstElement(n)
	if holdsBlocks(n) || (only != nil && view.NextElement(only) == nil && !view.HasOwnText(n)) {
		return false
	}
	// An amount within a sentence is not a price tag.
	const longestTag = 80
	return dom.IsBlock(n) || r.fl.page.ShortText(n.Parent, longestTag) != "" || !view.HasOwnText(n.Parent)
}

// showsMoney reports whether n says an amount of money and little else.
func (r *region) showsMoney(n *html.Node) bool {
	const longest = 32
	text := r.fl.page.ShortText(n, longest)
	if !strings.ContainsAny(text, "0123456789") {
		return false
	}
	numbers := scalar.Numbers(text, scalar.Notation{})
	if len(numbers) != 1 || numbers[0].Currency() == "" {
		return false
	}
	for _, word := range wordsOf(numbers[0].Before + " " + numbers[0].After) {
		if !priceWords[word] && scalar.CurrencyNamed(word) == "" && scalar.CurrencyNamed(strings.ToUpper(word)) == "" && len(word) > 2 {
			return false
		}
	}
	return true
}

var priceWords = set("from now only price each per month year user night starting")
