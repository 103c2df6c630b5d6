package dom

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Text is the prose below n on one line: blocks are parted by a space and white space is folded.
func Text(n *html.Node) string {
	var text strings.Builder
	appendText(&text, n)
	return FoldSpace(text.String())
}

func appendText(text *strings.Builder, n *html.Node) {
	if n.Type == html.TextNode {
		text.WriteString(n.Data)
		return
	}
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		switch {
		case HoldsNoProse(child):
		case IsBlock(child) || child.DataAtom == atom.Br:
			text.WriteByte(' ')
			appendText(text, child)
			text.WriteByte(' ')
		default:
			appendText(text, child)
		}
	}
}

// FoldSpace trims s and turns each run of white space into one space.
func FoldSpace(s string) string {
	return strings.Join(strings.Fields(s), " ")
}
