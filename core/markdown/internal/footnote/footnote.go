// Package footnote pairs the references in a page with their notes. It searches the page only once
// it meets something that looks like a reference.
package footnote

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/markdown/internal/tree"
)

// Note is the definition of a footnote: a run of siblings.
type Note struct {
	// Label is unique in the page, and is the page's own where that is possible.
	Label       string
	First, Last *html.Node
	// Inline notes stand in the sentence that refers to them.
	Inline bool
	// Written is for the caller to keep.
	Written bool
	// lead has the text nodes that repeat the marker at the start of the note, with what is left of each.
	lead map[*html.Node]string
	// referrers are the fragments by which the note may link back.
	referrers []string
}

// Set holds the notes of one page that were referred to so far. The zero value is ready for use.
type Set struct {
	// Notes is in the order of first reference.
	Notes  []*Note
	owners map[*html.Node]*Note
	labels map[string]bool
	next   int
	// byTarget also remembers the targets that are no notes.
	byTarget map[*html.Node]*Note
	page     *index
}

// Owner is the note of which n is a top node, or nil.
func (s *Set) Owner(n *html.Node) *Note {
	if len(s.owners) == 0 {
		return nil
	}
	return s.owners[n]
}

// Linked is the note to which a link to a fragment of the page refers, or nil.
func (s *Set) Linked(link *html.Node, fragment string) *Note {
	text, short := tree.ShortText(link, longestMarker)
	if !short || fragment == "" {
		return nil
	}
	declared := isDeclaredReference(link)
	raised := isRaised(link)
	marker, bracketed := markerOf(text)
	if !declared && (marker == "" || !raised && !bracketed && !isNumberOrSign(marker)) || IsBacklink(link, nil) {
		return nil
	}
	target := s.index(link).find(fragment)
	if target.node == nil {
		return nil
	}
	note, known := s.byTarget[target.node]
	if !known {
		if target.order < s.page.links[link] {
			return nil
		}
		if note = definitionAt(target.node, marker); note != nil && !declared && !raised && !bracketed && !namesNote(fragment) && !linksBack(note, link) {
			note = nil
		}
		if note != nil {
			note = s.add(note, marker)
		}
		s.byTarget[target.node] = note
	}
	if note != nil {
		note.addReferrer(link)
	}
	return note
}

// Raised is the note to which a superscript number without a link refers, or nil.
func (s *Set) Raised(sup *html.Node) *Note {
	text, _ := tree.ShortText(sup, longestMarker)
	marker, _ := markerOf(text)
	if !isNumberOrSign(marker) || !standsAsReference(sup) || tree.Near(sup, 6, isLink) != nil {
		return nil
	}
	start := s.index(sup).numbered(marker, sup)
	if start == nil {
		return nil
	}
	note, known := s.byTarget[start]
	if !known {
		if note = definitionAt(start, marker); note != nil {
			note = s.add(note, marker)
		}
		s.byTarget[start] = note
	}
	return note
}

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
	marker := ""
	if n.DataAtom == atom.Label {
		text, _ := tree.ShortText(n, longestMarker)
		marker, _ = markerOf(text)
		if n = tree.Next(n); n != nil && n.DataAtom == atom.Input {
			n = tree.Next(n)
		}
	} else if first := tree.Near(n, 6, tree.HasText); first != nil && first.Parent != n {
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
	if twin := s.index(n).numbered(marker, n); twin != nil {
		if again := definitionAt(twin, marker); again != nil && again.First == again.Last && Repeats(n, again) {
			s.owners[again.First] = note
		}
	}
	return note
}

func (s *Set) index(n *html.Node) *index {
	if s.page == nil {
		s.page, s.byTarget = newIndex(n), map[*html.Node]*Note{}
	}
	return s.page
}

// add registers a note, or returns the one that already has its nodes.
func (s *Set) add(note *Note, marker string) *Note {
	if known := s.owners[note.First]; known != nil {
		return known
	}
	if s.owners == nil {
		s.owners, s.labels = map[*html.Node]*Note{}, map[string]bool{}
	}
	note.Label = strings.ToLower(strings.Join(strings.Fields(marker), "-"))
	if strings.ContainsFunc(note.Label, func(r rune) bool { return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		note.Label = ""
	}
	for note.Label == "" || s.labels[note.Label] {
		s.next++
		note.Label = strconv.Itoa(s.next)
	}
	s.labels[note.Label] = true
	for n := range note.Nodes {
		s.owners[n] = note
	}
	note.findLead(marker)
	s.Notes = append(s.Notes, note)
	return note
}

// Nodes yields the note's top nodes.
func (note *Note) Nodes(yield func(*html.Node) bool) {
	for n := note.First; yield(n) && n != note.Last; {
		n = n.NextSibling
	}
}

// Text is what a text node of the note says, less the marker that opens the note.
func (note *Note) Text(n *html.Node) string {
	if rest, ok := note.lead[n]; ok {
		return rest
	}
	return n.Data
}

func (note *Note) addReferrer(link *html.Node) {
	const most = 8
	for _, id := range idsOf(link) {
		if id != "" && len(note.referrers) < most {
			note.referrers = append(note.referrers, id)
		}
	}
}

func idsOf(link *html.Node) [3]string {
	return [...]string{dom.Attr(link, "id"), dom.Attr(link, "name"), dom.Attr(link.Parent, "id")}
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
	longest = longest[:min(len(longest), compared)]
	return len(longest) > len("[100]") && tree.Near(note.Last, 80, func(n *html.Node) bool {
		return n.Type == html.TextNode && strings.Contains(n.Data[:min(len(n.Data), 256)], longest)
	}) != nil
}
