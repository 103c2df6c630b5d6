// Package hurdle recognises the two responses that are not the page asked for: a bot check, and a
// shell that scripts would fill.
//
// Both have little text, so a page with much is never either, whatever it says about them.
package hurdle

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
)

// ampleText is more bytes of prose than any bot check or shell has.
const ampleText = 1500

// survey is what a page with little text consists of.
type survey struct {
	title string
	// prose is all the text, and body that outside the site's frame. Both are lower case, without noscript.
	prose, body, noscript string
	// markup is the lower-case ids, classes, addresses and script text: what an article would only quote.
	markup     string
	hasScript  bool
	hasPicture bool
	// emptyMount is an empty root of a known framework, emptySlot any other empty container with an id.
	emptyMount, emptySlot bool
	links                 int
}

type surveyor struct {
	survey
	proseText, bodyText, noscriptText, markupText strings.Builder
}

// take surveys a page, or returns false as soon as it has seen ample text.
func take(root *html.Node) (*survey, bool) {
	if proseSize(root) >= ampleText {
		return nil, false
	}
	var s surveyor
	s.visit(root, false, false)
	fold := func(text *strings.Builder) string {
		return strings.ReplaceAll(strings.ToLower(dom.FoldSpace(text.String())), "’", "'")
	}
	s.prose, s.body, s.noscript = fold(&s.proseText), fold(&s.bodyText), fold(&s.noscriptText)
	s.markup = strings.ToLower(s.markupText.String())
	return &s.survey, true
}

// proseSize counts the text outside the site's frame, up to ampleText.
func proseSize(root *html.Node) (size int) {
	dom.Walk(root, func(n *html.Node) bool {
		if n.Type == html.TextNode {
			size += len(strings.TrimSpace(n.Data))
		}
		return size < ampleText && !dom.HoldsNoProse(n) && !isFrame(n)
	})
	return size
}

func isFrame(n *html.Node) bool {
	return n.DataAtom == atom.Nav || n.DataAtom == atom.Footer || (n.DataAtom == atom.Header && dom.FindTag(n, atom.P) == nil)
}

// maxScriptRead is enough for the start of a challenge's script, and skips bundles.
const maxScriptRead = 8 << 10

func (s *surveyor) visit(n *html.Node, inFrame, inNoscript bool) {
	if n.Type == html.TextNode {
		s.addText(n.Data, inFrame, inNoscript)
		return
	}
	for _, attr := range n.Attr {
		if attr.Key == "id" || attr.Key == "class" || attr.Key == "src" || attr.Key == "action" {
			s.markupText.WriteString(attr.Val[:min(len(attr.Val), 256)] + " ")
		}
	}
	switch n.DataAtom {
	case atom.Title:
		if s.title == "" {
			s.title = strings.ToLower(dom.Text(n))
		}
	case atom.Script:
		kind := strings.ToLower(dom.Attr(n, "type"))
		s.hasScript = s.hasScript || kind == "" || strings.HasSuffix(kind, "module") || strings.HasSuffix(kind, "javascript")
		if n.FirstChild != nil && !strings.Contains(kind, "json") {
			s.markupText.WriteString(n.FirstChild.Data[:min(len(n.FirstChild.Data), maxScriptRead)])
		}
	case atom.Img, atom.Video:
		s.hasPicture = s.hasPicture || (!inFrame && !inNoscript)
	case atom.A:
		s.links++
	}
	if dom.HoldsNoProse(n) && n.DataAtom != atom.Head {
		return
	}
	start := s.proseText.Len()
	inFrame, inNoscript = inFrame || isFrame(n), inNoscript || n.DataAtom == atom.Noscript
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		s.visit(child, inFrame, inNoscript)
	}
	if n.Type == html.ElementNode && !inFrame && !inNoscript && isPlaceholder(s.proseText.String()[start:]) {
		s.noteEmpty(n)
	}
}

func (s *surveyor) addText(text string, inFrame, inNoscript bool) {
	if text = strings.TrimSpace(text); text == "" {
		return
	}
	if inNoscript {
		s.noscriptText.WriteString(text + " ")
		return
	}
	s.proseText.WriteString(text + " ")
	if !inFrame {
		s.bodyText.WriteString(text + " ")
	}
}

func containsAny(text string, needles []string) bool {
	for _, needle := range needles {
		if strings.Contains(text, needle) {
			return true
		}
	}
	return false
}
