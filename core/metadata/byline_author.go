package metadata

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
)

// authorIn finds the name in an element marked as the author, which may hold a whole biography.
func authorIn(box *html.Node) string {
	var name string
	budget := 2 * nodesAbove
	dom.Walk(box, func(n *html.Node) bool {
		if budget--; name != "" || budget < 0 || n.Type != html.ElementNode || dom.HoldsNoProse(n) {
			return false
		}
		if n == box {
			return true
		}
		found := elementMarks(n)
		if found&markDetail == 0 && (found&(markName|markUser) != 0 || isPersonLink(n) || dom.HeadingLevel(n) > 0) {
			name = markedName(cmp.Or(dom.Attr(n, "content"), shownLines(n)))
		}
		return true
	})
	whole := markedName(cmp.Or(dom.Attr(box, "content"), shownLines(box)))
	if name == "" || (strings.HasPrefix(whole, name) && listsSeveral(whole[len(name):])) {
		return whole
	}
	return name
}

func isPersonLink(n *html.Node) bool {
	href := dom.Attr(n, "href")
	return n.DataAtom == atom.A && !strings.Contains(href, "categor") && !strings.Contains(href, "/tag")
}

func listsSeveral(afterFirstName string) bool {
	joiner, _, _ := strings.Cut(strings.TrimSpace(afterFirstName), " ")
	return joiner == "," || joiner == "&" || joiner == "and" || joiner == "und" || joiner == "et" || joiner == "y"
}

// plainLabels credit the author wherever on the page they stand.
var plainLabels = []string{"Written by", "Written By", "Article by", "Text by", "Words by", "Author:", "Autor:", "Autorin:", "Geschrieben von", "Verfasst von", "Écrit par", "Escrito por"}

func hasAuthorWord(text string) bool {
	for _, label := range plainLabels {
		if strings.HasPrefix(text, label) {
			return true
		}
	}
	return false
}

// readAuthorText reads "By Ann Lee" from one text node or two in a row, or a name under its portrait.
func (b *byline) readAuthorText(previous, text string, picture *html.Node, near bool) {
	if b.author = authorAfterLabel(previous, text); b.author != "" {
		b.labelled = near
		return
	}
	if name := strings.TrimSuffix(text, " in"); near && picture != nil && looksLikePerson(name) && b.showsPerson(picture, name) {
		b.author = name
	}
}

func (b *byline) showsPerson(picture *html.Node, name string) bool {
	const largestPortrait = 160
	width, err := strconv.Atoi(dom.Attr(picture, "width"))
	alt := dom.Attr(picture, "alt")
	return (elementMarks(picture)|elementMarks(picture.Parent)|marksOf(alt))&(markPortrait|markAuthor) != 0 ||
		(b.isArticle && err == nil && width <= largestPortrait && strings.Contains(alt, name))
}

func authorAfterLabel(previous, text string) string {
	if rest, found := cutBylineLabel(afterDate(previous) + " "); found && rest == "" {
		return markedName(text)
	}
	if rest, found := cutBylineLabel(afterDate(text)); found {
		// A sentence may start with "By" too, but then it goes on.
		if name := leadingName(rest); strings.Contains(name, " ") || name == rest {
			return name
		}
	}
	return ""
}

// afterDate cuts the "Posted on 1 May 2020" that may open a byline.
func afterDate(text string) string {
	if date, found := FindDate(text, ""); found && date.Start <= len("Veröffentlicht am ") {
		if _, labelled := cutBylineLabel(text); !labelled {
			text = text[date.End:]
		}
	}
	return strings.TrimLeft(text, " ,-–—|•·/")
}
