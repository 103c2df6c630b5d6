package metadata

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
)

// shownText is the text of a short element on one line, or "" if it has more than limit bytes.
// Its work is bounded, so it may be tried on an element of any size.
func shownText(n *html.Node, limit int) string {
	return readShown(n, textReader{bytesLeft: limit, nodesLeft: limit})
}

// shownLines is shownText with a bar between lines, so that a name ends where its line does.
func shownLines(n *html.Node) string {
	return readShown(n, textReader{bytesLeft: maxBylineText, nodesLeft: maxBylineText, lineBreak: " |"})
}

func readShown(n *html.Node, r textReader) string {
	if r.read(n); r.bytesLeft < 0 || r.nodesLeft < 0 {
		return ""
	}
	return clean(string(r.text))
}

type textReader struct {
	text                 []byte
	lineBreak            string
	bytesLeft, nodesLeft int
}

func (r *textReader) read(n *html.Node) {
	if n.Type == html.TextNode {
		words := strings.TrimSpace(n.Data)
		if r.bytesLeft -= len(words); r.bytesLeft >= 0 {
			r.spaceIf(!strings.HasPrefix(n.Data, words) || words == "")
			r.text = append(r.text, words...)
			r.spaceIf(!strings.HasSuffix(n.Data, words))
		}
		return
	}
	for child := n.FirstChild; child != nil && r.bytesLeft >= 0 && r.nodesLeft >= 0; child = child.NextSibling {
		r.nodesLeft--
		if child.Type == html.ElementNode && (dom.HoldsNoProse(child) || isAside(child)) {
			continue
		}
		breaks := dom.IsBlock(child) || child.DataAtom == atom.Br
		r.breakIf(breaks)
		r.read(child)
		r.breakIf(breaks)
	}
}

func (r *textReader) breakIf(needed bool) {
	if needed && len(r.text) > 0 {
		r.text = append(append(r.text, r.lineBreak...), ' ')
	}
}

func (r *textReader) spaceIf(needed bool) {
	if needed && len(r.text) > 0 && r.text[len(r.text)-1] != ' ' {
		r.text = append(r.text, ' ')
	}
}

// isAside spots what sits inside a heading or byline without being part of it.
func isAside(n *html.Node) bool {
	for _, attr := range n.Attr {
		switch attr.Key {
		case "hidden", "data-nosnippet":
			return true
		case "class":
			if marksOf(attr.Val)&markAside != 0 {
				return true
			}
		case "style":
			if strings.Contains(attr.Val, "display:none") || strings.Contains(attr.Val, "display: none") {
				return true
			}
		}
	}
	return n.DataAtom == atom.Button || n.DataAtom == atom.Rt || n.DataAtom == atom.Noscript
}
