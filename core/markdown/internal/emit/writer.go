// Package emit knows markdown's syntax, and nothing of HTML. Markers, breaks and spaces are written
// only when content follows, so empty elements leave no trace.
package emit

import (
	"bytes"
	"strings"
)

// Layout says what becomes of breaks.
type Layout uint8

// The layouts.
const (
	Flow    Layout = iota // paragraphs and hard breaks
	Cell                  // one line of a table, with <br>
	OneLine               // spaces
)

// gap is what is owed between the content so far and the next.
type gap uint8

const (
	noGap gap = iota
	seamGap
	spaceGap
	lineGap
	blockGap
)

// Writer builds markdown or plain text in one buffer.
type Writer struct {
	buf    []byte
	plain  bool
	layout Layout
	inCell bool
	gap    gap

	inLine         bool
	lineStart      int
	paragraphStart int
	lead           string // written before the next line's content: "## " or "[x] "
	bareTilde      bool   // the paragraph has a ~ that could open a strikethrough
	ruleStart      int    // where the last thematic break and the gap before it begin
	ruleEnd        int

	nesting
	marks

	words     int
	inWord    bool
	capturing bool
	captured  []byte
}

// Reset empties w and keeps its memory. A plain writer leaves out all markup.
func (w *Writer) Reset(plain bool) {
	*w = Writer{
		buf: w.buf[:0], plain: plain, captured: w.captured[:0],
		nesting: nesting{containers: w.containers[:0], prefix: w.prefix[:0]},
		marks:   marks{wanted: w.wanted[:0], open: w.open[:0], delimiters: w.delimiters[:0], scratch: w.scratch[:0]},
	}
}

// Finish ends the output and returns it.
func (w *Writer) Finish() string {
	w.endLine()
	if w.ruleEnd == len(w.buf) {
		return string(w.buf[:w.ruleStart])
	}
	return string(w.buf)
}

// Bytes is the output so far, valid until the next write.
func (w *Writer) Bytes() []byte { return w.buf }

// Words counts the words written so far.
func (w *Writer) Words() int { return w.words }

// Layout is the current layout.
func (w *Writer) Layout() Layout { return w.layout }

// InLine reports whether the current line has content.
func (w *Writer) InLine() bool { return w.inLine && w.gap < lineGap }

// Space parts words.
func (w *Writer) Space() {
	if w.changed && w.inLine {
		w.closeUnwanted()
	}
	w.gap, w.inWord = max(w.gap, spaceGap), false
}

// Seam marks where two elements touch. It becomes a space if the text on both sides looks like
// separate words.
func (w *Writer) Seam() { w.gap = max(w.gap, seamGap) }

// LineBreak starts a new line, and a second one in a row starts a new paragraph.
func (w *Writer) LineBreak() {
	if w.gap == lineGap {
		w.Block()
	} else if w.inLine {
		w.gap, w.inWord = lineGap, false
	}
}

// Block ends the paragraph.
func (w *Writer) Block() {
	w.inWord = false
	if w.layout != Flow {
		w.gap = lineGap
		return
	}
	w.endLine()
	w.gap = blockGap
}

// begin pays what is owed before content.
func (w *Writer) begin() {
	if w.inLine && w.gap <= seamGap && !w.changed {
		w.gap = noGap
		return
	}
	if w.inLine {
		w.closeUnwanted()
		w.payGap()
	}
	if !w.inLine {
		w.beginLine()
	}
	w.gap = noGap
	w.openWanted()
}

func (w *Writer) payGap() {
	switch {
	case w.gap < spaceGap:
	case w.gap == lineGap && w.layout == Cell && !w.plain:
		w.closeCode()
		w.buf = append(w.buf, "<br>"...)
	case w.gap == spaceGap || w.layout != Flow || w.inLink():
		w.put(" ")
	default:
		w.endLine()
		if !w.plain {
			w.buf = append(w.buf, "  "...)
		}
	}
}

func (w *Writer) beginLine() {
	continues := w.gap == lineGap
	if !w.inCell {
		w.newLine()
		w.afterParagraph = w.layout == Flow
	}
	w.buf = append(w.buf, w.lead...)
	w.inLine, w.lineStart, w.lead = true, len(w.buf), ""
	if !continues || w.inCell {
		w.paragraphStart, w.bareTilde = len(w.buf), false
	}
}

func (w *Writer) endLine() {
	if !w.inLine {
		return
	}
	w.inLine = false
	if w.plain {
		return
	}
	w.closeAll()
	if w.layout == Flow {
		if at := blockMarker(w.buf[w.lineStart:]); at >= 0 {
			w.insert(w.lineStart+at, `\`)
		}
	}
}

func (w *Writer) put(s string) {
	w.buf = append(w.buf, s...)
	if w.capturing {
		w.captured = append(w.captured, s...)
	}
}

func (w *Writer) insert(at int, s string) {
	w.buf = append(w.buf, s...)
	copy(w.buf[at+len(s):], w.buf[at:])
	copy(w.buf[at:], s)
}

// BeginHeading starts a heading of level 1 to 6. The layout must be Flow.
func (w *Writer) BeginHeading(level int) {
	w.Block()
	if !w.plain {
		w.lead = "###### "[6-level:]
	}
	w.layout, w.capturing, w.captured = OneLine, true, w.captured[:0]
}

// EndHeading returns the heading's text without markup.
func (w *Writer) EndHeading() string {
	if w.inLine {
		w.endLine()
		// Hashes after a space would be read as the heading's closing markup.
		if rest := bytes.TrimRight(w.buf, "#"); !w.plain && len(rest) < len(w.buf) && rest[len(rest)-1] == ' ' {
			w.insert(len(rest), `\`)
		}
	}
	w.layout, w.capturing, w.lead, w.gap, w.inWord = Flow, false, "", blockGap, false
	return strings.TrimSpace(string(w.captured))
}

// BeginCell starts a table cell right after the last one, in a writer that holds only cells.
func (w *Writer) BeginCell() { w.layout, w.inCell, w.gap, w.inWord = Cell, true, noGap, false }

// EndCell returns the offset in Bytes at which the cell ends.
func (w *Writer) EndCell() int {
	w.endLine()
	return len(w.buf)
}

// Rule writes a thematic break, unless it would part nothing.
func (w *Writer) Rule() {
	w.Block()
	if w.plain || w.layout != Flow || w.ruleEnd == len(w.buf) || w.started < len(w.containers) {
		return
	}
	w.ruleStart = len(w.buf)
	w.Line([]byte("---"))
	w.ruleEnd = len(w.buf)
	w.Block()
}

// Line writes one finished line of a block. Call Block before the first and after the last.
func (w *Writer) Line(line []byte) {
	w.newLine()
	w.buf = append(w.buf, line...)
	if len(line) == 0 {
		w.trimPrefix()
	}
	w.gap, w.lead, w.afterParagraph = lineGap, "", false
}

// Listing writes a block of code, whose lines end in \n alone.
func (w *Writer) Listing(code []byte, language string) {
	w.Block()
	if w.layout != Flow {
		w.BeginCode()
		for line := range bytes.SplitSeq(code, []byte("\n")) {
			w.Text(string(line))
			w.Block()
		}
		w.EndCode()
		return
	}
	fence := bytes.Repeat([]byte("`"), max(3, longestBackticks(code)+1))
	if !w.plain {
		w.Line(fence)
		w.buf = append(w.buf, language...)
	}
	for line := range bytes.SplitSeq(code, []byte("\n")) {
		w.Line(line)
	}
	if !w.plain {
		w.Line(fence)
	}
	w.countWords(string(code))
	w.Block()
}

func longestBackticks(code []byte) int {
	longest := 0
	for {
		at := bytes.IndexByte(code, '`')
		if at < 0 {
			return longest
		}
		rest := bytes.TrimLeft(code[at:], "`")
		longest, code = max(longest, len(code)-at-len(rest)), rest
	}
}
