package schema

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/structured/internal/view"
)

// plainField stands for any field that asks for short text.
var plainField = &field{concept: noConcept, shape: anyShape}

// read turns a value into text, in the way that suits the field.
func (fl *filler) read(v value, f *field) value {
	switch {
	case v.thing != nil:
		v = fl.describe(v.thing, f, 0)
	case v.node != nil:
		v.text, v.forMachines = fl.readElement(v.node, f)
	case !v.verbatim:
		v.text = withoutTags(v.text)
	}
	return v
}

func (fl *filler) readElement(n *html.Node, f *field) (text string, forMachines bool) {
	page := fl.page
	if f.wantsLink {
		return fl.addressIn(n, f), false
	}
	if declared := page.Declared(n); declared != "" {
		if n.DataAtom == atom.Img {
			return dom.Attr(n, "alt"), false
		}
		return declared, true
	}
	switch {
	case f.concept.has(isMoney) || f.concept == currency:
		return fl.moneyText(n, f.concept != formerPrice), false
	case f.concept == rating:
		return fl.ratingText(n), false
	case f.concept == email || f.concept == phone:
		if scheme, address, _ := strings.Cut(dom.Attr(n, "href"), ":"); scheme == "mailto" || (scheme == "tel" && !strings.ContainsAny(page.Text(n), "0123456789")) {
			address, _, _ = strings.Cut(address, "?")
			address, _ = url.PathUnescape(address)
			return address, false
		}
	case f.concept.has(isDate):
		if date := dom.FindTag(n, atom.Time); date != nil && page.Declared(date) != "" {
			return page.Declared(date), true
		}
	}
	text = page.Text(n)
	if anchor := dom.FindTag(n, atom.A); anchor != nil && (strings.HasSuffix(text, "...") || strings.HasSuffix(text, "…")) {
		// A card cuts a long name, and keeps all of it for the tooltip.
		if whole := dom.Attr(anchor, "title"); strings.HasPrefix(whole, strings.TrimRight(text, ".… ")) {
			return whole, false
		}
	}
	return cmp.Or(text, page.Caption(n)), false
}

func (fl *filler) addressIn(n *html.Node, f *field) string {
	if img := dom.FindTag(n, atom.Img); img != nil && (f.concept == picture || f.stem == "logo") {
		return fl.page.Image(img)
	}
	if anchor := dom.FindTag(n, atom.A); anchor != nil {
		return dom.Attr(anchor, "href")
	}
	if declared := fl.page.Declared(n); declared != "" {
		return declared
	}
	if text := fl.page.Text(n); strings.Contains(text, "://") {
		return text
	}
	return ""
}

// moneyText reads a price without its crossed-out forerunner, and joins cents that are set apart.
func (fl *filler) moneyText(box *html.Node, skipCrossedOut bool) string {
	const longest = 200
	var text string
	budget := longest
	dom.Walk(box, func(n *html.Node) bool {
		if budget--; budget < 0 || (n != box && !fl.page.Shows(n)) || (skipCrossedOut && isCrossedOut(n)) {
			return false
		}
		if dom.IsBlock(n) || n.DataAtom == atom.Br {
			text += " "
		}
		if n.Type != html.TextNode || len(n.Data) > 10*longest {
			return true
		}
		part, before := dom.FoldSpace(n.Data), strings.TrimRight(text, " ")
		_, err := strconv.ParseUint(part, 10, 8)
		switch endsInDigit := before != "" && before[len(before)-1] >= '0' && before[len(before)-1] <= '9'; {
		case endsInDigit && len(part) == 2 && err == nil:
			text = before + decimalMarkAfter(before) + part
		case endsInDigit && part != "" && part[0] != '.' && part[0] != ',':
			text = before + " " + part
		default:
			text += n.Data
		}
		return true
	})
	if text = dom.FoldSpace(text); budget < 0 || len(text) > longest {
		return ""
	}
	return text
}

func decimalMarkAfter(whole string) string {
	if len(whole) > 4 && whole[len(whole)-4] == '.' {
		return ","
	}
	return "."
}

var crossedOutWords = set("old was compare strike strikethrough through crossed original msrp rrp")

func isCrossedOut(n *html.Node) bool {
	if n.DataAtom == atom.Del || n.DataAtom == atom.S || n.DataAtom == atom.Strike || strings.Contains(dom.Attr(n, "style"), "line-through") {
		return true
	}
	for class := range strings.FieldsSeq(dom.Attr(n, "class")) {
		// "has-compare" marks the box around both prices.
		words := wordsOf(class)
		if slices.ContainsFunc(words, func(word string) bool { return crossedOutWords[word] }) && !slices.Contains(words, "has") && !slices.Contains(words, "no") {
			return true
		}
	}
	return false
}

// ratingText reads stars, which are drawn more often than written.
func (fl *filler) ratingText(n *html.Node) string {
	for _, text := range [...]string{fl.page.Text(n), fl.page.Caption(n), dom.Attr(n, "data-rating")} {
		if strings.ContainsAny(text, "0123456789") && !strings.HasPrefix(strings.TrimLeft(text, "★☆ "), "(") {
			return text
		}
	}
	text := fl.page.Text(n)
	if full := strings.Count(text, "★"); full > 0 && (strings.Contains(text, "☆") || view.FirstElement(n) == nil) {
		return strconv.Itoa(full)
	}
	for i, word := range [...]string{"one", "two", "three", "four", "five"} {
		if slices.Contains(strings.Fields(strings.ToLower(dom.Attr(n, "class"))), word) {
			return strconv.Itoa(i + 1)
		}
	}
	return ""
}

// withoutTags reads the HTML that sites put into descriptions in their JSON-LD.
func withoutTags(text string) string {
	if !hasTags(text) {
		return text
	}
	root, err := dom.Parse([]byte(text))
	if err != nil {
		return text
	}
	return dom.Text(root)
}

func hasTags(text string) bool {
	return strings.Contains(text, "</") || strings.Contains(text, "<br") || strings.Contains(text, "/>")
}
