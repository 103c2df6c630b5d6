// Package footnote pairs the references in a page with their notes. It searches the page only once
// it meets something that looks like a reference.
package footnote

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"forage/core/dom"
	"forage/core/markdown/internal/tree"
)

// MaxNotes is how many targets are examined in a page. Later references stay as they are.
const MaxNotes = 20_000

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

// Linked is the note to which a link refers, or nil. A saved or mirrored page links to itself under
// another address, so a link that leaves the page counts if it is plainly a footnote's.
func (s *Set) Linked(link *html.Node, fragment string, samePage bool) *Note {
	if fragment == "" || link.Parent == nil {
		return nil
	}
	text, short := tree.ShortText(link, longestMarker)
	// Some sites declare their links to figures as references too, and those say "Figure 1".
	declared := short && (len(text) <= len("[100]") || namesNote(text)) && isDeclaredReference(link)
	marker, bracketed := markerOf(text)
	if marker == "" && !declared {
		return nil
	}
	marked := declared || bracketed || isRaised(link)
	if !marked && !isNumberOrSign(marker) || !samePage && (!marked || !namesNote(fragment)) || IsBacklink(link, nil) {
		return nil
	}
	target := s.index(link).find(fragment)
	if target.node == nil || s.byTarget[target.node] == nil && target.order < s.page.links[link] {
		return nil
	}
	note := s.noteAt(target.node, marker, func(note *Note) bool { return marked || namesNote(fragment) || linksBack(note, link) })
	if note != nil {
		note.addReferrer(link)
	}
	return note
}

// noteAt judges each target once.
func (s *Set) noteAt(target *html.Node, marker string, accept func(*Note) bool) *Note {
	note, known := s.byTarget[target]
	if known || len(s.byTarget) >= MaxNotes {
		return note
	}
	if found := definitionAt(target, marker); found != nil && (accept == nil || accept(found)) {
		note = s.add(found, marker)
	}
	s.byTarget[target] = note
	return note
}

// Raised lists the notes to which a superscript such as 2 or 1,3-5 refers without links.
func (s *Set) Raised(sup *html.Node) []*Note {
	text, _ := tree.ShortText(sup, 2*longestMarker)
	markers := markersIn(text)
	if len(markers) == 0 || !standsAsReference(sup) || tree.Near(sup, 6, isLink) != nil {
		return nil
	}
	page := s.index(sup)
	if slices.ContainsFunc(markers, func(marker string) bool { return page.numbered(marker, sup) == nil }) {
		return nil
	}
	var notes []*Note
	for _, marker := range markers {
		if note := s.noteAt(page.numbered(marker, sup), marker, nil); note != nil {
			notes = append(notes, note)
		}
	}
	return notes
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
	return [...]string{dom.Attr(link, "id"), dom.Attr(link, "name"), tree.Hint(link.Parent, "id")}
}
