package footnote

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/markdown/internal/tree"
)

// maxNodes is the size past which a target is a section of the page rather than a note.
const maxNodes = 1500

// definitionAt finds the extent of the note that starts at target, or returns nil.
func definitionAt(target *html.Node, marker string) *Note {
	first := target
	if !dom.IsBlock(target) && isOnlyMarker(target) {
		for first.Parent != nil && !dom.IsBlock(first.Parent) && opensParent(first) {
			first = first.Parent
		}
		if first.Parent == nil || isTitle(first.Parent) {
			return nil
		}
		if last, shared := endOfRun(first); shared || !opensParent(first) {
			return checked(&Note{First: first, Last: last}, marker)
		}
		first = first.Parent
	}
	// A wrapper of one note also holds its later paragraphs.
	if parent := first.Parent; parent != nil && first.DataAtom == atom.P && opensParent(first) && wrapsOneNote(parent, marker) {
		first = parent
	}
	note := &Note{First: first, Last: first}
	if first.DataAtom == atom.P {
		note.Last = lastParagraph(first, marker)
	}
	if first.DataAtom == atom.Dt || isOnlyMarker(first) {
		if note.Last = tree.Next(first); note.Last == nil {
			return nil
		}
	}
	if first.DataAtom == atom.Td && opensParent(first) && tree.Next(note.Last) == nil {
		note.First, note.Last = first.Parent, first.Parent
	}
	return checked(note, marker)
}

// isTitle is false of a heading that is only a note's number, as Texinfo writes.
func isTitle(n *html.Node) bool { return dom.HeadingLevel(n) > 0 && !isOnlyMarker(n) }

// openingMarker is the number that a block starts with, and whether brackets or a tag set it off.
func openingMarker(block *html.Node) (marker string, setOff bool) {
	text := tree.Near(block, 6, tree.HasText)
	if text == nil {
		return "", false
	}
	word, rest, _ := strings.Cut(strings.TrimSpace(text.Data), " ")
	marker, bracketed := markerOf(word)
	if !isNumberOrSign(marker) {
		return "", false
	}
	return marker, bracketed || rest == ""
}

// lastParagraph takes in the blocks between a numbered paragraph and the next, unless they are the
// text that refers to the next.
func lastParagraph(first *html.Node, marker string) *html.Node {
	const most = 8
	number, err := strconv.Atoi(marker)
	if err != nil {
		return first
	}
	following := strconv.Itoa(number + 1)
	refers := func(n *html.Node) bool {
		return n.Type == html.TextNode && len(n.Data) <= longestMarker && strings.Trim(n.Data, "[]() ") == following
	}
	for last, count := first, 0; count < most; count++ {
		next := tree.Next(last)
		if next == nil || !dom.IsBlock(next) || dom.HeadingLevel(next) > 0 || next.DataAtom == atom.Hr {
			break
		}
		if opening, _ := openingMarker(next); opening == following {
			return last
		}
		if tree.Near(next, 200, refers) != nil {
			break
		}
		last = next
	}
	return first
}

func opensParent(n *html.Node) bool {
	previous := tree.Previous(n)
	if previous != nil && tree.Previous(previous) == nil && previous.DataAtom != atom.Br {
		text, short := tree.ShortText(previous, 1)
		return short && (text == "" && !dom.IsBlock(previous) || text == "[" || text == "(")
	}
	return previous == nil
}

func isOnlyMarker(n *html.Node) bool {
	text, short := tree.ShortText(n, longestMarker)
	marker, _ := markerOf(text)
	return short && (marker != "" || strings.Trim(text, "^↑↩") == "")
}

func wrapsOneNote(n *html.Node, marker string) bool {
	id := tree.Hint(n, "id")
	return n.DataAtom == atom.Li || n.DataAtom == atom.Div && marker != "" && strings.HasSuffix(id, marker) && namesNote(id)
}

// endOfRun finds where a note ends in a block that parts several notes with line breaks.
func endOfRun(first *html.Node) (last *html.Node, shared bool) {
	last = first
	hasText := !isOnlyMarker(first)
	for n, count := first.NextSibling, 0; n != nil && count < maxNodes; n, count = n.NextSibling, count+1 {
		switch {
		case n.Type == html.ElementNode && hasText && opensNote(n):
			return last, true
		case dom.IsBlock(n) && !opensParent(first):
			if hasText {
				return last, true
			}
			return n, true
		case !tree.IsBlank(n) && n.DataAtom != atom.Br:
			last, hasText = n, true
		}
	}
	return last, false
}

func opensNote(n *html.Node) bool {
	previous := tree.Previous(n)
	if n.DataAtom == atom.Br || previous == nil || previous.DataAtom != atom.Br && !dom.IsBlock(previous) || dom.IsBlock(n) || !isOnlyMarker(n) {
		return false
	}
	return tree.Near(n, 4, func(n *html.Node) bool { return isSup(n) || dom.Attr(n, "id") != "" || dom.Attr(n, "name") != "" }) != nil
}

// checked refuses what is empty, too large, or a section or figure that the text merely points to.
func checked(note *Note, marker string) *Note {
	nodes, prose := 0, false
	for top := range note.Nodes {
		switch top.DataAtom {
		case atom.Figure, atom.Body, atom.Main, atom.Article, atom.Ol, atom.Ul, atom.Tbody:
			return nil
		}
		if tree.ContainsAny(tree.Hint(top, "class"), "equation", "theorem", "formula") {
			return nil
		}
		refused := tree.Near(top, maxNodes+1, func(n *html.Node) bool {
			nodes++
			prose = prose || tree.HasText(n) && !slices.Contains([]string{"", marker}, strings.Trim(n.Data, "[]().: \t\r\n\u200e"))
			return nodes > maxNodes || isTitle(n) && top.DataAtom != atom.Li
		})
		if refused != nil {
			return nil
		}
	}
	if !prose {
		return nil
	}
	return note
}
