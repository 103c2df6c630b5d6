package markdown

import (
	"strings"

	"golang.org/x/net/html"

	"forage/core/dom"
	"forage/core/markdown/internal/emit"
	"forage/core/markdown/internal/footnote"
	"forage/core/markdown/internal/tree"
)

// linkedNote is the footnote to which a link with the given absolute target refers, or nil.
func (r *renderer) linkedNote(link *html.Node, target string) *footnote.Note {
	href := dom.Attr(link, "href")
	_, fragment, _ := strings.Cut(strings.TrimSpace(href), "#")
	if fragment == "" || r.out.InCode() {
		return nil
	}
	return r.notes.Linked(link, fragment, r.fragmentOf(href, target) != "")
}

func (r *renderer) reference(note *footnote.Note) bool {
	if note != nil && note != r.note {
		r.out.NoteReference(note.Label)
		r.lastReference, r.lastReferenceAt = note, r.out.Words()
	}
	return note != nil
}

// superscript writes a sup that holds only footnote markers without the tag, which markers imply.
func (r *renderer) superscript(n *html.Node) {
	if r.out.InCode() {
		r.children(n)
		return
	}
	if !r.inLink {
		notes := r.notes.Raised(n)
		for _, note := range notes {
			r.reference(note)
		}
		if len(notes) > 0 {
			return
		}
	}
	var note *footnote.Note
	link := tree.Near(n, 8, func(n *html.Node) bool { return n.Data == "a" && dom.Attr(n, "href") != "" })
	if link != nil && !r.Omit[link] {
		note = r.linkedNote(link, safeAddress(r.Base, dom.Attr(link, "href")))
	}
	if note == nil {
		r.styled(n, emit.Superscript)
		return
	}
	for child := n.FirstChild; child != nil; child = r.after(child) {
		if child.Type != html.TextNode || strings.Trim(child.Data, "[](), \n") != "" {
			r.node(child)
		}
	}
}

// sidenote turns a note inside a sentence into a footnote, and reports whether n is one or its toggle.
func (r *renderer) sidenote(n *html.Node) bool {
	if r.note != nil {
		return false
	}
	if r.lastReference != nil && r.lastReferenceAt == r.out.Words() && footnote.Repeats(n, r.lastReference) {
		return true
	}
	return r.reference(r.notes.Sidenote(n))
}

// belongsToNote reports whether n is part of a footnote, and writes the note if it can stand here.
func (r *renderer) belongsToNote(n *html.Node) bool {
	note := r.notes.Owner(n)
	if note == nil || note == r.note {
		return false
	}
	if !note.Inline && r.note == nil && r.out.Depth() == 0 && r.out.Layout() == emit.Flow && !r.inLink {
		r.writeNote(note)
	}
	return true
}

// remainingNotes writes the notes that the content refers to but does not hold. They may refer to more.
func (r *renderer) remainingNotes() {
	r.takenUpTo = nil
	for i := 0; i < len(r.notes.Notes) && r.err == nil; i++ {
		r.writeNote(r.notes.Notes[i])
	}
}

func (r *renderer) writeNote(note *footnote.Note) {
	if note.Written {
		return
	}
	omit := r.Omit
	r.note, r.Omit, note.Written = note, r.omitWithin(note), true
	r.out.BeginNote(note.Label)
	for n := range note.Nodes {
		r.node(n)
		r.takenUpTo = nil
	}
	r.out.End()
	r.note, r.Omit = nil, omit
}

// omitWithin is nil for a note of which Omit would leave nothing to read.
func (r *renderer) omitWithin(note *footnote.Note) dom.Omitted {
	kept := false
	for top := range note.Nodes {
		dom.Walk(top, func(n *html.Node) bool {
			if kept || r.Omit[n] || n.Type == html.ElementNode && footnote.IsBacklink(n, note) {
				return false
			}
			kept = n.Type == html.TextNode && strings.TrimSpace(note.Text(n)) != ""
			return true
		})
	}
	if !kept {
		return nil
	}
	return r.Omit
}
