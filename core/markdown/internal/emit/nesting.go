package emit

import (
	"bytes"
	"strconv"
)

// MaxDepth is how deep quotes and lists are indented. Deeper ones keep their text at this depth, as
// every level lengthens every line.
const MaxDepth = 24

// MaxIndentBytes is how much the prefixes of all lines may add up to.
const MaxIndentBytes = 128 << 20

// Item describes a list item.
type Item struct {
	// List is the same for the items of one list, and never 0.
	List    int
	Ordered bool
	Number  int
}

// container is a quote, list item or footnote that prefixes its lines.
type container struct {
	item      Item
	alert     string
	note      string
	prefixLen int  // of the containers around it
	blanks    int  // how many blank lines the output had when it started
	delimiter byte // after an ordered item's number
}

type nesting struct {
	containers []container
	started    int // how many of them have written their marker
	prefix     []byte
	blanks     int
	indented   int // bytes of prefixes
	// ended is the outermost container that has ended since the last line, at depth endedDepth.
	ended          container
	endedDepth     int
	afterParagraph bool
}

// Overflowed reports whether prefixes have passed MaxIndentBytes, after which the output is useless.
func (w *Writer) Overflowed() bool { return w.indented > MaxIndentBytes }

// Depth is the number of open quotes, items and footnotes.
func (w *Writer) Depth() int { return len(w.containers) }

// BeginQuote opens a block quote, or a GitHub alert of a kind such as "NOTE". End closes it.
func (w *Writer) BeginQuote(alert string) { w.push(container{alert: alert}) }

// BeginItem opens a list item. End closes it.
func (w *Writer) BeginItem(item Item) {
	const largestNumber = 999_999_999
	item.Number = min(max(item.Number, 0), largestNumber)
	w.push(container{item: item})
	if w.layout == Cell && !w.plain {
		w.itemInCell = "- "
		if item.Ordered {
			w.itemInCell = strconv.Itoa(item.Number) + ". "
		}
	}
}

// BeginNote opens the definition of a footnote. End closes it.
func (w *Writer) BeginNote(label string) { w.push(container{note: label}) }

func (w *Writer) push(c container) {
	w.Block()
	w.containers = append(w.containers, c)
}

// End closes the innermost quote, item or footnote.
func (w *Writer) End() {
	w.Block()
	depth := len(w.containers) - 1
	if w.started == depth && w.containers[depth].note != "" && !w.plain {
		w.Line(nil) // its reference is written, and needs a definition
		w.Block()
	}
	if w.started > depth {
		w.ended, w.endedDepth, w.afterParagraph = w.containers[depth], depth, false
		w.started, w.prefix = depth, w.prefix[:w.ended.prefixLen]
	}
	w.containers, w.itemInCell = w.containers[:depth], ""
	if w.layout == Flow {
		w.lead = ""
	}
}

// Task makes the item a task, if nothing of it is written yet.
func (w *Writer) Task(done bool) {
	depth := len(w.containers)
	if w.plain || w.layout != Flow || w.started == depth || w.containers[depth-1].item.List == 0 {
		return
	}
	if w.lead = "[ ] "; done {
		w.lead = "[x] "
	}
}

// newLine ends the last line and writes the prefix of the next.
func (w *Writer) newLine() {
	if w.indented += len(w.prefix); w.Overflowed() {
		w.buf = append(w.buf, '\n')
		return
	}
	if len(w.buf) > 0 {
		if w.gap == blockGap && !w.staysTight() {
			w.buf = append(append(w.buf, '\n'), w.prefix...)
			w.trimPrefix()
			w.blanks++
		}
		w.buf = append(w.buf, '\n')
	}
	w.buf = append(w.buf, w.prefix...)
	for ; w.started < len(w.containers); w.started++ {
		c := &w.containers[w.started]
		c.prefixLen, c.blanks = len(w.prefix), w.blanks
		if !w.plain && (w.started < MaxDepth || c.item.List != 0 && w.started == len(w.containers)-1) {
			w.writeMarker(c)
		}
		w.ended = container{}
	}
	w.ended = container{}
}

func (w *Writer) trimPrefix() {
	start := max(0, len(w.buf)-len(w.prefix))
	w.buf = w.buf[:start+len(bytes.TrimRight(w.buf[start:], " "))]
}

// staysTight reports whether the line opens an item that needs no blank line before it.
func (w *Writer) staysTight() bool {
	if w.started == len(w.containers) || w.containers[w.started].item.List == 0 {
		return false
	}
	item := w.containers[w.started].item
	if w.followsItem(item) {
		return w.continuesList(item) && w.ended.blanks == w.blanks
	}
	// Only a bullet or a 1 may interrupt a paragraph.
	return w.afterParagraph && w.started > 0 && w.containers[w.started-1].item.List != 0 && (!item.Ordered || item.Number == 1)
}

func (w *Writer) followsItem(item Item) bool {
	return w.ended.item.List != 0 && w.endedDepth == w.started && w.ended.item.Ordered == item.Ordered
}

// continuesList is also true of a list that an editor has cut in two.
func (w *Writer) continuesList(item Item) bool {
	return !item.Ordered || item.List == w.ended.item.List || item.Number == w.ended.item.Number+1
}

func (w *Writer) writeMarker(c *container) {
	start := len(w.buf)
	switch {
	case c.note != "":
		w.buf = append(append(append(w.buf, "[^"...), c.note...), "]: "...)
		w.prefix = append(w.prefix, "    "...)
		return
	case c.item.List == 0:
		w.buf, w.prefix = append(w.buf, "> "...), append(w.prefix, "> "...)
		if c.alert != "" {
			w.buf = append(append(append(append(w.buf, "[!"...), c.alert...), "]\n"...), w.prefix...)
		}
		return
	case c.item.Ordered:
		c.delimiter = w.delimiterOf(c.item)
		w.buf = append(strconv.AppendInt(w.buf, int64(c.item.Number), 10), c.delimiter, ' ')
	default:
		w.buf = append(w.buf, "- "...)
	}
	if w.started < MaxDepth {
		w.prefix = append(w.prefix, "           "[:len(w.buf)-start]...)
	}
}

// delimiterOf changes the delimiter where one numbered list directly follows another, or they
// would be read as one.
func (w *Writer) delimiterOf(item Item) byte {
	switch {
	case !w.followsItem(item) || w.ended.delimiter == 0:
		return '.'
	case w.continuesList(item):
		return w.ended.delimiter
	case w.ended.delimiter == '.':
		return ')'
	}
	return '.'
}
