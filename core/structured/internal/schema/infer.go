package schema

import (
	"math"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/structured/internal/scalar"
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

func (r *region) inferName() (match, bool) {
	for _, test := range []func(*html.Node) bool{
		isHeading,
		func(n *html.Node) bool { return n.DataAtom == atom.A },
		func(n *html.Node) bool { return n.DataAtom == atom.B || n.DataAtom == atom.Strong },
	} {
		m, found := r.first("element", "heading", func(n *html.Node) bool {
			const longestName = 300
			if !test(n) || r.namesOtherConcept(n) {
				return false
			}
			// A link around the whole card says more than the name.
			isWrapper := n.DataAtom == atom.A && dom.Find(n, dom.IsBlock) != nil
			return !isWrapper && strings.ContainsFunc(r.fl.page.ShortText(n, longestName), unicode.IsLetter) && !r.showsMoney(n)
		})
		if found {
			return m, true
		}
	}
	m, found := r.first("element", "image's alt text", func(n *html.Node) bool { return n.DataAtom == atom.Img && dom.Attr(n, "alt") != "" })
	if found {
		m.values[0] = value{text: dom.Attr(m.values[0].node, "alt")}
	}
	return m, found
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

// first finds the first element that passes a test. On the whole page, an unnamed amount of money
// counts only just below the headline.
func (r *region) first(origin, label string, test func(*html.Node) bool) (match, bool) {
	const elementsBelowHeadline = 60
	n, budget := r.root, math.MaxInt
	if r.isPage() && origin != "link" {
		n, budget = r.headline, elementsBelowHeadline
	}
	for n != nil && budget > 0 {
		shown := n.Type == html.DocumentNode || (n.Type == html.ElementNode && r.fl.page.Shows(n) && !r.skips(n))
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
	for outer := n; outer != nil && outer != r.root && outer != n.Parent.Parent; outer = outer.Parent {
		if isCrossedOut(outer) {
			return false
		}
	}
	return r.showsMoney(n)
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
