package markdown

import (
	"strconv"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/markdown/internal/emit"
	"forage/core/markdown/internal/listing"
	"forage/core/markdown/internal/tree"
)

func (r *renderer) heading(n *html.Node, level int) {
	if r.inHeading {
		r.children(n)
		return
	}
	r.inHeading = true
	if r.out.Layout() != emit.Flow {
		r.styled(n, emit.Strong)
	} else {
		r.out.BeginHeading(level)
		r.children(n)
		if text := r.out.EndHeading(); text != "" {
			r.headings = append(r.headings, Heading{level, text, n})
		}
	}
	r.inHeading = false
}

func ariaLevel(n *html.Node) int {
	level, err := strconv.Atoi(dom.Attr(n, "aria-level"))
	if err != nil {
		return 2
	}
	return min(max(level, 1), 6)
}

// term writes what titles the blocks after it: a defined term, or the summary of details.
func (r *renderer) term(n *html.Node) {
	if dom.HasClass(n, "sig") { // a signature in Sphinx
		r.codeSpan(n)
	} else {
		r.styled(n, emit.Strong)
	}
}

func (r *renderer) quote(n *html.Node, t traits) {
	if t.has(callout) && r.callout(n) {
		return
	}
	r.out.BeginQuote("")
	r.children(n)
	r.out.End()
}

func (r *renderer) listing(n *html.Node) {
	if r.code = listing.Append(r.code[:0], n, r.Omit); len(r.code) == 0 {
		r.out.Block()
		return
	}
	language := ""
	if r.Format == Markdown {
		language = listing.Language(n)
	}
	r.out.Listing(r.code, language)
}

func isListing(n *html.Node, t traits) bool {
	switch n.DataAtom {
	case atom.Pre, atom.Xmp, atom.Listing, atom.Plaintext:
		// Editors leave a pre around headings and images.
		first := tree.First(n)
		return first == nil || dom.HeadingLevel(first) == 0 && first.DataAtom != atom.Img
	case atom.Code:
		return listing.IsBlockCode(n)
	case atom.Table:
		return listing.IsTable(n)
	}
	return t.has(codeBlock)
}

func isCodeChrome(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Div, atom.Span:
		return n.FirstChild != nil && listing.IsChrome(n)
	case atom.Button:
		return isCopyButton(n)
	}
	return false
}
