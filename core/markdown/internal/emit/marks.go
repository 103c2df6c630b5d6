package emit

import (
	"slices"
	"strings"

	"forage/core/markdown/internal/tree"
)

// Style is a kind of inline markup.
type Style uint8

// The styles. Those after Strike have no syntax in markdown and are written as HTML tags.
const (
	Emphasis Style = iota
	Strong
	Strike
	Subscript
	Superscript
	Highlight
	Key
	link
)

var (
	delimiterOf = [...]string{Emphasis: "*", Strong: "**", Strike: "~~"}
	tagOf       = [...]string{"em", "strong", "del", "sub", "sup", "mark", "kbd"}
)

type mark struct {
	style Style
	// serial tells two links to one target apart.
	serial int
	target string
	// spent is set on a link once its line has ended: its target is written only once.
	spent bool
}

// marks compares the styles that the next content should have with those open in the output, so
// that white space stays outside delimiters and touching spans merge.
type marks struct {
	wanted, open []mark
	changed      bool
	links        int
	codeDepth    int
	codeOpen     bool
	codeStart    int
	itemInCell   string
	delimiters   []delimiter // of the current line
	scratch      []byte
}

// Begin applies a style until Pop. It reports false, and needs no Pop, if that would change nothing.
func (w *Writer) Begin(style Style) bool {
	if w.codeDepth > 0 || style == Strong && w.capturing {
		return false
	}
	return w.want(mark{style: style})
}

// BeginLink is Begin for a link.
func (w *Writer) BeginLink(target string) bool {
	w.links++
	return w.want(mark{style: link, serial: w.links, target: target})
}

func (w *Writer) want(m mark) bool {
	if w.plain || hasStyle(w.wanted, m.style) {
		return false
	}
	w.wanted, w.changed = append(w.wanted, m), true
	return true
}

// Pop ends the innermost style or link.
func (w *Writer) Pop() { w.wanted, w.changed = w.wanted[:len(w.wanted)-1], true }

// BeginCode makes text a code span until EndCode.
func (w *Writer) BeginCode() { w.codeDepth, w.changed = w.codeDepth+1, true }

// EndCode undoes BeginCode.
func (w *Writer) EndCode() { w.codeDepth, w.changed = w.codeDepth-1, true }

// InCode reports whether text is being written as code.
func (w *Writer) InCode() bool { return w.codeDepth > 0 }

func hasStyle(marks []mark, style Style) bool {
	return slices.ContainsFunc(marks, func(m mark) bool { return m.style == style })
}

func (w *Writer) inLink() bool { return hasStyle(w.open, link) }

func (w *Writer) closeUnwanted() {
	if w.codeDepth == 0 {
		w.closeCode()
	}
	for i, m := range w.open {
		if !slices.Contains(w.wanted, m) {
			w.closeFrom(i)
			return
		}
	}
}

func (w *Writer) closeAll() {
	if w.inLink() {
		for i := range w.wanted {
			w.wanted[i].spent = w.wanted[i].spent || w.wanted[i].style == link && slices.Contains(w.open, w.wanted[i])
		}
	}
	w.closeFrom(0)
	if len(w.delimiters) > 0 {
		w.repairDelimiters()
		w.delimiters = w.delimiters[:0]
	}
}

func (w *Writer) closeFrom(first int) {
	w.closeCode()
	for i := len(w.open) - 1; i >= first; i-- {
		if m := w.open[i]; m.style == link {
			w.writeTarget(m.target)
		} else {
			w.writeStyle(m.style, false)
		}
	}
	w.open, w.changed = w.open[:first], true
}

func (w *Writer) openWanted() {
	w.changed = false
	if w.plain {
		return
	}
	if w.itemInCell != "" {
		w.buf, w.itemInCell = append(w.buf, w.itemInCell...), ""
	}
	for _, m := range w.wanted {
		if m.spent || hasStyle(w.open, m.style) {
			continue
		}
		w.closeCode()
		w.open = append(w.open, m)
		if m.style != link {
			w.writeStyle(m.style, true)
			continue
		}
		if w.last() == '!' {
			w.insert(len(w.buf)-1, `\`)
		}
		w.buf = append(w.buf, '[')
	}
	if w.codeDepth > 0 && !w.codeOpen {
		w.buf = append(w.buf, '`')
		w.codeOpen, w.codeStart = true, len(w.buf)
	}
}

func (w *Writer) writeStyle(style Style, opens bool) {
	if style > Strike {
		w.buf = appendTag(w.buf, style, opens)
		return
	}
	w.delimiters = append(w.delimiters, delimiter{at: len(w.buf), style: style, opens: opens})
	w.buf = append(w.buf, delimiterOf[style]...)
}

func appendTag(buf []byte, style Style, opens bool) []byte {
	if buf = append(buf, '<'); !opens {
		buf = append(buf, '/')
	}
	return append(append(buf, tagOf[style]...), '>')
}

func (w *Writer) closeCode() {
	if !w.codeOpen {
		return
	}
	w.codeOpen, w.changed = false, true
	if longest := longestBackticks(w.buf[w.codeStart:]); longest > 0 {
		more := strings.Repeat("`", longest)
		w.insert(w.codeStart, more+" ")
		w.buf = append(append(w.buf, ' '), more...)
	}
	w.buf = append(w.buf, '`')
}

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
