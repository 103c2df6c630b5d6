package metadata

import (
	"cmp"
	"math"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
)

const (
	// maxBylineText is the length in bytes past which text is prose.
	maxBylineText = 160
	// nearHeadline is how many bytes of text may stand between a headline and its byline.
	nearHeadline = 500
	// nodesAbove and nodesBelow bound the search around the headline.
	nodesAbove = 30
	nodesBelow = 4000
	// costOfReading is what the text of a marked element counts against nodesBelow.
	costOfReading = 40
)

// byline looks for the author and dates that a visitor reads. Near the headline a weak sign will
// do; further on, names and dates are mostly those of comments and of other pages.
type byline struct {
	credit
	// labelled means that the author came after a word such as "By".
	labelled  bool
	locale    string
	isArticle bool
	isList    bool

	next      *html.Node
	nodesLeft int
	distance  int
	// previous is the text before the current node, which may be its label.
	previous string
	// picture is the image before the current node, which may show the author.
	picture *html.Node
}

func (b *byline) readNear(root, headline *html.Node) {
	b.nodesLeft = nodesBelow
	if headline == nil {
		b.next = b.walk(cmp.Or(dom.FindTag(root, atom.Main), dom.FindTag(root, atom.Article), root), root, nearHeadline)
		return
	}
	if date := dom.Find(headline, isDateElement); date != nil && date != headline {
		b.readDateElement(date, markDate)
	}
	b.next = b.walk(dom.After(headline, root), root, nearHeadline)
	b.readAbove(headline)
}

func (b *byline) readOn(root *html.Node) {
	if !b.isArticle {
		b.nodesLeft = min(b.nodesLeft, nodesBelow/4)
	}
	b.distance = nearHeadline
	b.walk(b.next, root, math.MaxInt)
}

// walk reads from n on, as far as the given distance, and returns where it stopped.
func (b *byline) walk(n, root *html.Node, distance int) *html.Node {
	for ; n != nil && b.distance < distance && b.nodesLeft > 0 && (b.author == "" || b.published == ""); b.nodesLeft-- {
		if b.visit(n) && n.FirstChild != nil {
			n = n.FirstChild
		} else {
			n = dom.After(n, root)
		}
	}
	return n
}

// readAbove reads the short elements that come just before the headline, nearest first.
func (b *byline) readAbove(n *html.Node) {
	for budget := nodesAbove; n != nil && budget > 0 && n.DataAtom != atom.Body && n.DataAtom != atom.Main && n.DataAtom != atom.Article; budget-- {
		if n.PrevSibling == nil {
			n = n.Parent
			continue
		}
		n = n.PrevSibling
		if (n.DataAtom == atom.Header && n.Parent.DataAtom != atom.Article) || !isSmall(n) {
			return
		}
		b.distance, b.previous, b.picture = 0, "", nil
		b.walk(n, n, maxBylineText)
	}
}

func isSmall(n *html.Node) bool {
	nodes := 0
	dom.Walk(n, func(n *html.Node) bool {
		nodes++
		return nodes < 2*nodesAbove && !dom.HoldsNoProse(n)
	})
	return nodes < 2*nodesAbove
}

func isDateElement(n *html.Node) bool { return elementMarks(n)&markDate != 0 }

func (b *byline) isNear() bool { return b.distance < nearHeadline }

func (b *byline) visit(n *html.Node) (descend bool) {
	switch {
	case n.Type == html.TextNode:
		b.readText(n)
		return false
	case dom.HoldsNoProse(n):
		return false
	case n.DataAtom == atom.Img:
		b.picture = n
		return false
	case n.DataAtom == atom.Aside && !b.isNear():
		return false
	case !b.isArticle && isTeaser(n):
		// The page is a list, and what follows belongs to its first entry.
		b.nodesLeft, b.isList = 0, true
		return false
	}
	found := elementMarks(n)
	if found&(markElsewhere|markComment) != 0 && !b.mayHoldByline(n, found) {
		return false
	}
	trusted := b.isNear() || found&markDeclared != 0
	if b.author == "" && found&markDetail == 0 && ((found&markAuthor != 0 && (trusted || b.isArticle)) || (found&markUser != 0 && b.isNear())) {
		b.author, b.nodesLeft = authorIn(n), b.nodesLeft-costOfReading
	}
	if b.published == "" && found&(markDate|markPublished|markModified) != 0 &&
		(trusted || (b.isArticle && found&markPublished != 0) || isDateLabel(b.previous)) {
		b.readDateElement(n, found)
		b.nodesLeft -= costOfReading
	}
	return true
}

// isTeaser spots a heading that leads to another page.
func isTeaser(n *html.Node) bool {
	if level := dom.HeadingLevel(n); level < 2 || level > 4 {
		return false
	}
	link := n.Parent
	if link.DataAtom != atom.A {
		if link = n.FirstChild; link != nil && link.Type == html.TextNode && strings.TrimSpace(link.Data) == "" {
			link = link.NextSibling
		}
	}
	if link == nil || link.DataAtom != atom.A || strings.Contains(dom.Attr(link, "href"), "#") {
		return false
	}
	const fewestWords = 4
	return strings.Count(shownText(n, maxBylineText), " ") >= fewestWords-1
}

// mayHoldByline tells a wrapper named "has-sidebar", or a forum's first post, from a box to skip.
func (b *byline) mayHoldByline(n *html.Node, found marks) bool {
	if n.DataAtom == atom.Body || n.DataAtom == atom.Html || n.DataAtom == atom.Main {
		return true
	}
	class := dom.Attr(n, "class")
	return b.isNear() && (found&markElsewhere == 0 || strings.Contains(class, "sidebar") || strings.Contains(class, "newsletter"))
}

func (b *byline) readText(n *html.Node) {
	text := strings.TrimSpace(n.Data)
	if text == "" {
		return
	}
	label, picture, near := b.previous, b.picture, b.isNear()
	b.previous, b.picture = "", nil
	if b.distance += len(text); len(text) > maxBylineText {
		return
	}
	if b.previous = text; text == ":" {
		b.previous = label
	}
	if b.author == "" && (near || hasAuthorWord(label) || hasAuthorWord(text)) {
		if b.readAuthorText(label, clean(text), picture, near); b.author != "" && !near {
			// The byline is at the foot of the page, and its date follows.
			b.distance = nearHeadline - maxBylineText/4
		}
	}
	if b.published == "" && strings.ContainsAny(text, "12") && (near || isDateLabel(label) || isDateLabel(text)) {
		b.readDateText(label, text, near)
	}
}
