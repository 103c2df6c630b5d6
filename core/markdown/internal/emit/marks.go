package emit

import (
	"slices"
	"strings"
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
	// A style that stayed open around a new link would cut the link in two when it ends.
	kept := w.wanted
	if at := slices.IndexFunc(kept, func(m mark) bool { return m.style == link && !m.spent }); at >= 0 && !slices.Contains(w.open, kept[at]) {
		kept = kept[:at]
	}
	for i, m := range w.open {
		if !slices.Contains(kept, m) {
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
