package layout

import (
	"cmp"
	"math"
	"slices"
	"unicode"
)

type kind int

const (
	paragraph kind = iota
	item
	code
	grid
)

// block is a paragraph, an item of a list, a listing or a table.
type block struct {
	kind   kind
	lines  []*line
	rows   [][][]*line
	marker marker
	sheet  *sheet
	// left is the edge of the column that the block begins in.
	left float64
	// open says that the last line reaches the right edge, as if more followed.
	open bool
	// heading is the level, or 0.
	heading int
}

func (b *block) size() float64   { return b.lines[0].size }
func (b *block) lastLine() *line { return b.lines[len(b.lines)-1] }

func (n *norms) isCode(l *line) bool {
	return !n.monospace && l.share(func(w *Word) bool { return w.Font.Monospace }) == 1
}

// blocks finds the blocks of one column.
func (n *norms) blocks(lines []*line, s *sheet) (blocks []*block) {
	left, right := extent(lines)
	done := 0
	for _, t := range append(n.tables(lines), table{from: len(lines)}) {
		for text := lines[done:t.from]; len(text) > 0; {
			end := 1
			for end < len(text) && n.follows(text[end-1], text[end]) {
				end++
			}
			blocks = n.appendStack(blocks, text[:end], span{left, right}, s)
			text = text[end:]
		}
		if done = t.to; t.rows != nil {
			blocks = append(blocks, &block{kind: grid, lines: lines[t.from:t.to], rows: t.rows})
		}
	}
	for _, b := range blocks {
		b.sheet, b.left = s, left
	}
	return blocks
}

// follows reports whether below is set as the next line of the same text.
func (n *norms) follows(above, below *line) bool {
	usual := max(cmp.Or(n.pitches[halfPoints(above.size)], n.pitches[halfPoints(n.size)], 1.25), 1.2)
	if above.size > 1.15*n.size {
		usual = max(usual, 1.3)
	}
	// A sentence that plainly goes on may do so after a formula, or in wider spacing.
	if next := &below.words[0]; above.letters > 35 && startsLower(above.lastText()) && unicode.IsLetter(lastRune(above.lastText())) &&
		startsLower(next.Text) && !next.Font.Monospace && !next.Font.Bold && math.Abs(below.x0-above.x0) < above.size {
		usual = max(usual, 2.1)
	}
	size := max(above.size, below.size)
	// Code within prose is often set a little smaller.
	alike := sameSize(above.size, below.size) ||
		size < 1.3*min(above.size, below.size) && (above.hasSize(below.size) || below.hasSize(above.size))
	return alike && below.y-above.y < (usual*1.1+0.08)*size
}

func (l *line) hasSize(size float64) bool {
	return slices.ContainsFunc(l.words, func(w Word) bool { return sameSize(w.Size, size) })
}

// appendStack cuts evenly spaced lines into blocks.
func (n *norms) appendStack(blocks []*block, lines []*line, column span, s *sheet) []*block {
	right := rightEdge(lines, column)
	var current *block
	for i, l := range lines {
		mark, marked := markerOf(l)
		runsOn := current != nil && current.kind != code && current.open
		switch {
		case n.isCode(l) && (!runsOn || len(current.lines) == 1 && l.x0 > current.lastLine().x0+l.size && current.kind != item):
			if last := len(blocks) - 1; last >= 0 && blocks[last].kind == code && (i > 0 || l.y-blocks[last].lastLine().y < 4*l.size) {
				current = blocks[last]
			} else {
				current = &block{kind: code}
			}
		case marked && (!mark.doubtful || !runsOn || current.isSibling(l) || endsSentence(current.lastLine().lastText())):
			current = &block{kind: item, marker: mark}
		case !runsOn || n.interrupts(current, l, lines[i+1:], s):
			current = &block{}
		}
		if current.lines = append(current.lines, l); len(current.lines) == 1 {
			blocks = append(blocks, current)
		}
		next := l
		if i+1 < len(lines) {
			next = lines[i+1]
		}
		current.open = fills(l, next, span{column.from, right})
	}
	return blocks
}

// rightEdge is where the lines wrap: their own edge if they look like a narrow paragraph, or else the column's.
func rightEdge(lines []*line, column span) float64 {
	left, right := extent(lines)
	reaching := 0
	for _, l := range lines {
		if l.x1 > right-0.15*(right-left) && l.letters > 20 && !endsSentence(l.lastText()) {
			reaching++
		}
	}
	// One line that is too long, with an address perhaps, does not move the edge.
	if len(lines) >= 3 {
		ends := make([]float64, len(lines))
		for i, l := range lines {
			ends[i] = l.x1
		}
		slices.Sort(ends)
		if second := ends[len(ends)-2]; second-ends[len(ends)-3] < 0.5 && second-left > 0.6*(right-left) {
			return second
		}
	}
	if len(lines) > 1 && (reaching >= 2 && reaching*2 >= len(lines) || right-left > 0.7*(column.to-column.from)) {
		return right
	}
	return column.to
}

func (l *line) lastText() string { return l.words[len(l.words)-1].Text }

// fills reports whether l ended because the first word of next had no room.
func fills(l, next *line, edges span) bool {
	word := next.words[0].X1 - next.x0
	if isUnspaced(firstRune(next.words[0].Text)) {
		word = 2 * next.size
	}
	for i := 1; i < len(next.words) && !next.spaced(i) && !isUnspaced(firstRune(next.words[i].Text)); i++ {
		word = next.words[i].X1 - next.x0
	}
	room := edges.to - l.x1
	if centred := math.Abs((l.x0+l.x1)-(next.x0+next.x1)) < l.size && math.Abs(l.x0-next.x0) > l.size; centred {
		return room+l.x0-edges.from < word+0.3*(edges.to-edges.from) && !l.hasLeader()
	}
	slack := 0.8 * l.size
	if !endsSentence(l.lastText()) {
		// Text that was wrapped by count of characters, or to look even, leaves more room.
		if slack = 0.08 * (edges.to - edges.from); startsLower(next.words[0].Text) && l.letters > 20 {
			slack = 0.4 * (edges.to - edges.from)
		}
	}
	return room < word+slack && !l.hasLeader()
}

// isSibling reports whether l begins where the marker of b does, or outside it.
func (b *block) isSibling(l *line) bool {
	return b.kind == item && (l.x0 < b.lines[0].x0+0.7*l.size || l.x0 > b.textEdge()+0.3*l.size)
}

// textEdge is where an item's text begins.
func (b *block) textEdge() float64 { return b.lines[0].words[b.marker.words].X0 }

// interrupts reports whether l starts a new paragraph although the line above is full.
func (n *norms) interrupts(b *block, l *line, below []*line, s *sheet) bool {
	above := b.lastLine()
	shift := (l.x0 - above.x0) / l.size
	centred := math.Abs((l.x0+l.x1)-(above.x0+above.x1)) < l.size && math.Abs(above.x1-l.x1) > 0.5*l.size
	switch {
	case startsLower(l.words[0].Text) && !endsSentence(above.lastText()):
		return false
	case above.isBold() != l.isBold() && (len(b.lines) == 1 && above.isBold() || l.isBold() && endsSentence(above.lastText())):
		return true
	case len(b.lines) == 1 && s.depthOf(above.text()) > 0:
		return true
	case centred:
		return false
	case len(b.lines) > 1:
		return math.Abs(shift) > 0.6 && (shift > 0 || len(b.lines) > 3 || above.x0-b.lines[0].x0 > 0.6*l.size)
	case b.kind == item:
		return shift < -0.6 && (b.lines[0].x0-l.x0 > 3*l.size || endsSentence(above.lastText()))
	}
	// The second line may hang; but if the third goes back, it was the first of a paragraph.
	return shift > 0.6 && endsSentence(above.lastText()) && len(below) > 0 && below[0].x0 < l.x0-0.6*l.size
}
