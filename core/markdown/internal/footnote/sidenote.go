package footnote

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/markdown/internal/tree"
)

// IsSidenoteClass reports whether a class marks a note that stands in its sentence, or its toggle.
func IsSidenoteClass(class string) bool {
	switch class {
	case "sidenote", "marginnote", "margin-note", "footnote", "inline-footnote", "ltx_note", "margin-toggle", "sidenote-number", "footref":
		return true
	}
	return false
}

// Sidenote is the note that n is, or toggles, or nil.
func (s *Set) Sidenote(n *html.Node) *Note {
	if id := dom.Attr(n, "data-definition"); id != "" {
		if target := s.index(n).find(id); target.node != nil && isOnlyMarker(n) {
			return s.noteAt(target.node, "", nil)
		}
		return nil
	}
	marker := ""
	if n.DataAtom == atom.Label {
		text, _ := tree.ShortText(n, longestMarker)
		marker, _ = markerOf(text)
		if n = tree.Next(n); n != nil && n.DataAtom == atom.Input {
			n = tree.Next(n)
		}
	} else if first := tree.Near(n, 6, tree.HasText); first != nil && (first.Parent != n || first.NextSibling != nil) {
		if text, _ := markerOf(strings.TrimSpace(first.Data)); isNumberOrSign(text) {
			marker = text
		}
	}
	if n == nil || n.DataAtom != atom.Span && n.DataAtom != atom.Small && n.Data != "d-footnote" || s.owners[n] != nil {
		return nil
	}
	if text, short := tree.ShortText(n, longestMarker); short && (len(text) <= len("[100]") || tree.Near(n, 6, isLink) != nil) {
		return nil
	}
	note := s.add(&Note{First: n, Last: n, Inline: true}, marker)
	// Some generators print each sidenote again at the foot of the page.
	if marker == "" || len(s.Notes) > MaxNotes {
		return note
	}
	if twin := s.index(n).numbered(marker, n); twin != nil {
		if again := definitionAt(twin, marker); again != nil && again.First == again.Last && Repeats(n, again) {
			s.owners[again.First] = note
		}
	}
	return note
}

// Repeats reports whether n is a copy of the note, as pages keep for the margin or a pop-up.
func Repeats(n *html.Node, note *Note) bool {
	const compared = 24
	longest := ""
	tree.Near(n, 40, func(n *html.Node) bool {
		if n.Type == html.TextNode && len(strings.TrimSpace(n.Data)) > len(longest) {
			longest = strings.TrimSpace(n.Data)
		}
		return false
	})
	longest = strings.TrimLeft(longest, "0123456789[].: ")
	longest = longest[:min(len(longest), compared)]
	return len(longest) > len("[100]") && tree.Near(note.Last, 80, func(n *html.Node) bool {
		return n.Type == html.TextNode && strings.Contains(n.Data[:min(len(n.Data), 256)], longest)
	}) != nil
}
