package page

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/text/unicode/norm"

	"forage/core/dom"
	"forage/core/extract"
	"forage/core/markdown"
)

var plainPunctuation = strings.NewReplacer("’", "'", "‘", "'", "“", `"`, "”", `"`, "–", "-", "—", "-", "`", "")

// typed is a heading as someone would type it.
func typed(heading string) string {
	return plainPunctuation.Replace(strings.ToLower(dom.FoldSpace(strings.TrimLeft(norm.NFKC.String(heading), "# "))))
}

// findSection returns the range of outline that the view's section spans: its heading and the deeper
// ones after it. Headings that equal the text count before those that only contain it.
func findSection(outline []Heading, view View) (first, end int, found bool) {
	wanted := typed(view.Section)
	var equal, containing []int
	for i, heading := range outline {
		if text := typed(heading.Text); text == wanted {
			equal = append(equal, i)
		} else if strings.Contains(text, wanted) {
			containing = append(containing, i)
		}
	}
	matches := slices.Concat(equal, containing)
	if view.SectionIndex >= len(matches) {
		return 0, 0, false
	}
	first = matches[view.SectionIndex]
	for end = first + 1; end < len(outline) && outline[end].Level > outline[first].Level; {
		end++
	}
	return first, end, true
}

// omitOutside adds to the selection's omissions all that precedes headings[first] or follows from headings[end] on.
func omitOutside(selection extract.Selection, headings []markdown.Heading, first, end int) dom.Omitted {
	omit := selection.Omit
	omitSiblings := func(from *html.Node, next func(*html.Node) *html.Node) {
		for n := from; n != nil && n != selection.Root; n = n.Parent {
			for sibling := next(n); sibling != nil; sibling = next(sibling) {
				omit[sibling] = true
			}
		}
	}
	omitSiblings(headings[first].Node, func(n *html.Node) *html.Node { return n.PrevSibling })
	if end < len(headings) {
		omit[headings[end].Node] = true
		omitSiblings(headings[end].Node, func(n *html.Node) *html.Node { return n.NextSibling })
	}
	return omit
}
