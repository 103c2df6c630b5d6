package markdown

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/markdown/internal/tree"
)

// seam is called between elements that touch. Links and controls are never halves of a word.
func (r *renderer) seam(n *html.Node) {
	previous := n.PrevSibling
	switch {
	case r.out.InCode() || n.DataAtom == atom.Wbr || previous.DataAtom == atom.Wbr:
	case isControl(n) || isControl(previous):
		r.out.Space()
	case n.DataAtom == atom.A && previous.DataAtom == atom.A && dom.Attr(n, "href") != dom.Attr(previous, "href") && !strings.HasPrefix(dom.Attr(n, "href"), "#"):
		r.out.Space()
	case areNumbersInARow(previous, n) || previous.DataAtom == atom.Del && n.DataAtom == atom.Ins:
		r.out.Space()
	case n.DataAtom != atom.Sup && n.DataAtom != atom.Sub && (!isFormatting(n) || !isFormatting(previous)):
		r.out.Seam()
	}
}

// areNumbersInARow is true of two facts styled alike, such as a film's year and its length.
func areNumbersInARow(a, b *html.Node) bool {
	if a.LastChild == nil || b.FirstChild == nil || a.LastChild.Type != html.TextNode || b.FirstChild.Type != html.TextNode {
		return false
	}
	left, right := a.LastChild.Data, b.FirstChild.Data
	return len(left) > 1 && len(right) > 1 && tree.IsNumber(left[len(left)-1:]) && tree.IsNumber(right[:1]) &&
		len(dom.Attr(a, "class")) > len("c100") && dom.Attr(a, "class") == dom.Attr(b, "class")
}

func isFormatting(n *html.Node) bool {
	switch n.DataAtom {
	case atom.B, atom.Strong, atom.I, atom.Em, atom.U, atom.Font, atom.Mark, atom.Del, atom.S, atom.Ins, atom.Code, atom.Sub, atom.Sup:
		return true
	}
	return false
}

func isControl(n *html.Node) bool {
	return n.DataAtom == atom.Button || n.DataAtom == atom.Label || n.DataAtom == atom.Time
}

// flexChildren parts the children of a flex or grid container, which never share a word.
func (r *renderer) flexChildren(n *html.Node) {
	for child := n.FirstChild; child != nil; child = r.after(child) {
		if previous := child.PrevSibling; previous != nil && previous.Type == html.ElementNode && child.Type == html.ElementNode {
			r.out.Space()
		}
		r.node(child)
	}
}

// childrenInLines honours the line feeds of text that is styled to keep them, as posts often are.
func (r *renderer) childrenInLines(n *html.Node) {
	for child := n.FirstChild; child != nil; child = r.after(child) {
		switch {
		case r.Omit[child] || r.note != nil:
			r.node(child)
		case child.Type == html.TextNode:
			for line := range strings.Lines(child.Data) {
				r.out.Text(line)
				if strings.HasSuffix(line, "\n") {
					r.out.LineBreak()
				}
			}
		case child.DataAtom == atom.Span && len(child.Attr) == 0:
			r.childrenInLines(child)
		default:
			r.node(child)
		}
	}
}
