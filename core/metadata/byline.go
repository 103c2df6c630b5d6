package metadata

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
)

// Distances from the headline are in bytes of text.
const (
	maxBylineText = 160
	// nearHeadline is how far plain text may be from the headline and still be its byline.
	nearHeadline = 500
	// nodesAbove and nodesBelow bound the search around the headline.
	nodesAbove = 30
	nodesBelow = 4000
)

// byline looks for the author and dates that a visitor reads near the headline.
type byline struct {
	locale                 string
	isArticle              bool
	needsAuthor, needsDate bool

	found    credit
	distance int
	// previous is the text before the current node, which may be its label.
	previous  string
	nodesLeft int
}

func readByline(root, headline *html.Node, b byline) credit {
	b.nodesLeft = nodesBelow
	var below *html.Node
	if headline == nil {
		below = cmp.Or(dom.FindTag(root, atom.Main), dom.FindTag(root, atom.Article), root)
	} else {
		below = dom.After(headline, root)
	}
	below = b.walk(below, root, nearHeadline)
	if headline != nil {
		b.readAbove(headline)
	}
	b.distance = nearHeadline
	b.walk(below, root, math.MaxInt)
	return b.found
}

// walk reads from n on, as far as the given distance, and returns where it stopped.
func (b *byline) walk(n, root *html.Node, distance int) *html.Node {
	for ; n != nil && b.distance < distance && b.nodesLeft > 0 && (b.needsAuthor || b.needsDate); b.nodesLeft-- {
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
	for budget := nodesAbove; n != nil && budget > 0 && n.DataAtom != atom.Body && n.DataAtom != atom.Main; budget-- {
		if n.PrevSibling == nil {
			n = n.Parent
			continue
		}
		n = n.PrevSibling
		if n.Type == html.ElementNode && (n.DataAtom == atom.Header || !isSmall(n)) {
			return
		}
		b.distance, b.previous = 0, ""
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

func (b *byline) isNear() bool { return b.distance < nearHeadline }

func (b *byline) visit(n *html.Node) (descend bool) {
	if n.Type == html.TextNode {
		b.readText(n)
		return false
	}
	if n.Type != html.ElementNode {
		return true
	}
	if dom.HoldsNoProse(n) {
		return false
	}
	found := elementMarks(n)
	if found&(markElsewhere|markComment) != 0 && !holdsContent(n, found, b.isNear()) {
		return false
	}
	if !b.isNear() && (n.DataAtom == atom.Aside || (n.DataAtom == atom.Footer && found == 0 && n.Parent.DataAtom != atom.Article)) {
		return false
	}
	trusted := b.isNear() || found&markDeclared != 0
	if b.needsAuthor && ((found&markAuthor != 0 && (trusted || b.isArticle)) || (found&markUser != 0 && b.isNear())) && found&markDetail == 0 {
		b.setAuthor(authorIn(n))
	}
	if b.needsDate && found&(markDate|markPublished|markModified) != 0 && (trusted || (b.isArticle && found&markPublished != 0)) {
		b.readDateElement(n, found)
	}
	return true
}

// holdsContent tells a wrapper named "has-sidebar", or a forum's first post, from a box to skip.
func holdsContent(n *html.Node, found marks, near bool) bool {
	if n.DataAtom == atom.Body || n.DataAtom == atom.Html || n.DataAtom == atom.Main {
		return true
	}
	class := dom.Attr(n, "class")
	return near && (found&markElsewhere == 0 || strings.Contains(class, "sidebar"))
}

func (b *byline) setAuthor(name string) {
	if name != "" {
		b.found.author, b.needsAuthor = name, false
	}
}

// authorIn finds the name in an element marked as the author, which may hold a whole biography.
func authorIn(box *html.Node) string {
	var name string
	budget := 2 * nodesAbove
	dom.Walk(box, func(n *html.Node) bool {
		if budget--; name != "" || budget < 0 || n.Type != html.ElementNode || dom.HoldsNoProse(n) {
			return false
		}
		if found := elementMarks(n); n != box && found&markDetail == 0 && (found&(markName|markUser) != 0 || n.DataAtom == atom.A || dom.HeadingLevel(n) > 0) {
			name = markedName(cmp.Or(dom.Attr(n, "content"), shownText(n, maxBylineText)))
		}
		return true
	})
	if name != "" {
		return name
	}
	return markedName(shownText(box, maxBylineText))
}

func (b *byline) readDateElement(n *html.Node, found marks) {
	text := shownText(n, maxBylineText/2)
	for _, written := range [...]string{dom.Attr(n, "datetime"), dom.Attr(n, "content"), dom.Attr(n, "title"), text} {
		if date := pageDate(written, b.locale); date != "" {
			b.setDate(date, found&markPublished == 0 && (found&markModified != 0 || saysUpdated(text) || saysUpdated(b.previous)))
			return
		}
	}
}

func (b *byline) setDate(date string, isUpdate bool) {
	switch {
	case isUpdate:
		b.found.modified = cmp.Or(b.found.modified, date)
	case b.found.modified == "" || date[:len(time.DateOnly)] != b.found.modified[:len(time.DateOnly)]:
		b.found.published, b.needsDate = date, false
	}
}

func (b *byline) readText(n *html.Node) {
	text := strings.TrimSpace(n.Data)
	if text == "" {
		return
	}
	label, near := b.previous, b.isNear()
	b.previous = ""
	b.distance += len(text)
	if len(text) > maxBylineText {
		return
	}
	b.previous = text
	if !near && !b.isArticle {
		return
	}
	if b.needsAuthor && near {
		b.setAuthor(authorAfterLabel(label, clean(text)))
	}
	if !b.needsDate || !strings.ContainsAny(text, "0123456789") {
		return
	}
	if date, ok := FindDate(text, b.locale); ok && pageDate(date.ISO, "") != "" {
		label = cmp.Or(strings.Trim(text[:date.Start], " :"), label)
		const longestRemark = 50
		switch {
		case hasAny(label, otherDateStems):
		case hasAny(label, publishedStems), near && len(text)-(date.End-date.Start) < longestRemark:
			b.setDate(date.ISO, saysUpdated(label))
		}
	}
}

// authorAfterLabel reads "By Ann Lee" from one text node, or from two in a row.
func authorAfterLabel(previous, text string) string {
	if rest, found := cutBylineLabel(previous + " "); (found && rest == "") || strings.HasSuffix(previous, " by") && endsInDate(previous) {
		return markedName(text)
	}
	if date, found := FindDate(text, ""); found && date.Start < len("Published on ")+1 {
		text = text[date.End:]
	}
	if rest, found := cutBylineLabel(strings.TrimLeft(text, " ,-–—|•·/")); found {
		if name := leadingName(rest); strings.Contains(name, " ") || name == rest {
			return name
		}
	}
	return ""
}

func endsInDate(text string) bool {
	_, found := FindDate(text, "")
	return found
}

var (
	publishedStems = strings.Fields("publish posted veröffentlicht erstellt erschienen publié publicado pubblicato gepubliceerd opublikowan опубликован 发布 公開")
	updatedStems   = strings.Fields("update modified edited revised aktualisiert geändert actualiz atualiz aggiorna modifié jour bijgewerkt обновл 更新 수정")
	otherDateStems = strings.Fields("joined since registered expire until deadline deliver born")
)

func saysUpdated(text string) bool {
	return hasAny(text, updatedStems) && !hasAny(text, publishedStems)
}

func hasAny(text string, stems []string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(stems, func(stem string) bool { return strings.Contains(text, stem) })
}
