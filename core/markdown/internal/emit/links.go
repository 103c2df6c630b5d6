package emit

import (
	"strings"

	"forage/core/markdown/internal/tree"
)

// beginMarkup is begin for content that cannot stand inside a code span.
func (w *Writer) beginMarkup() {
	depth := w.codeDepth
	w.codeDepth, w.changed = 0, true
	w.begin()
	w.codeDepth, w.changed = depth, true
}

// Image writes an image. A plain writer only keeps the words around it apart.
func (w *Writer) Image(alt, target string) {
	if w.plain {
		w.Space()
		return
	}
	w.beginMarkup()
	w.buf = append(w.buf, "!["...)
	start := len(w.buf)
	for word := range strings.FieldsSeq(alt) {
		if len(w.buf) > start {
			w.buf = append(w.buf, ' ')
		}
		w.writeLabel(strings.ToValidUTF8(word, ""))
	}
	w.writeTarget(target)
	w.inWord = false
}

func (w *Writer) writeLabel(word string) {
	for i := range len(word) {
		switch c := word[i]; c {
		case '[', ']', '\\', '`', '*', '<', '~':
			w.buf = append(w.buf, '\\')
		case '|', '&', '_':
			inWord := i > 0 && i+1 < len(word) && tree.IsAlphanumeric(word[i-1]) && tree.IsAlphanumeric(word[i+1])
			if c == '|' && w.inCell || c == '&' && startsEntity(word[i:]) || c == '_' && !inWord {
				w.buf = append(w.buf, '\\')
			}
		}
		if word[i] >= ' ' {
			w.buf = append(w.buf, word[i])
		}
	}
}

// Embed writes a link whose label is ours, not the page's, so it adds no words.
func (w *Writer) Embed(label, target string) {
	if w.plain || !w.BeginLink(target) {
		return
	}
	words := w.words
	w.Text(label)
	w.Pop()
	w.words = words
}

// NoteReference writes a footnote's marker.
func (w *Writer) NoteReference(label string) {
	if !w.plain {
		w.beginMarkup()
		w.buf = append(append(append(w.buf, "[^"...), label...), ']')
	}
}

var carefulInTarget = func() (careful [256]bool) {
	for c := range careful {
		careful[c] = c <= ' ' || c == 0x7f || strings.IndexByte("()<>\\|&`", byte(c)) >= 0
	}
	return careful
}()

func (w *Writer) writeTarget(target string) {
	const hex = "0123456789ABCDEF"
	w.buf = append(w.buf, "]("...)
	if isPointyTarget(target) {
		w.buf = append(append(w.buf, target...), ')')
		return
	}
	done := 0
	balanced := strings.IndexByte(target, '(') >= 0 && hasBalancedParentheses(target)
	for i := range len(target) {
		c := target[i]
		if !carefulInTarget[c] || c == '&' && !startsEntity(target[i:]) || c == '|' && !w.inCell || balanced && (c == '(' || c == ')') {
			continue
		}
		w.buf, done = append(w.buf, target[done:i]...), i+1
		if c == '&' {
			w.buf = append(w.buf, "&amp;"...)
		} else {
			w.buf = append(w.buf, '%', hex[c>>4], hex[c&15])
		}
	}
	w.buf = append(append(w.buf, target[done:]...), ')')
}

// isPointyTarget is true of a placeholder such as <Image-Removed>, which is a valid target as it is.
func isPointyTarget(s string) bool {
	return len(s) > 2 && s[0] == '<' && s[len(s)-1] == '>' &&
		!strings.ContainsFunc(s[1:len(s)-1], func(r rune) bool { return r != '-' && !isWordRune(r) })
}

func hasBalancedParentheses(s string) bool {
	const deepest = 3 // that every parser must accept
	depth := 0
	for i := 0; i < len(s) && depth >= 0 && depth <= deepest; i++ {
		switch s[i] {
		case '(':
			depth++
		case ')':
			depth--
		}
	}
	return depth == 0
}
