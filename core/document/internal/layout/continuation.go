package layout

import (
	"math"
	"slices"
	"unicode/utf8"
)

// appendColumn adds a column's blocks, joining what the end of the last column broke off.
func (n *norms) appendColumn(blocks, column []*block) []*block {
	if len(column) == 0 || len(blocks) == 0 {
		return append(blocks, column...)
	}
	// Footnotes, in a smaller size, may stand between the two halves.
	const mostNotes = 12
	at, next := len(blocks)-1, column[0]
	for at > 0 && len(blocks)-at <= mostNotes && blocks[at].kind != grid && blocks[at].size() < 0.93*min(next.size(), n.size) {
		at--
	}
	if blocks[at].absorb(next) {
		return append(blocks, column[1:]...)
	}
	return append(blocks, n.joinAcrossFloats(blocks, column)...)
}

// absorb adds next to b if it is the rest of it.
func (b *block) absorb(next *block) bool {
	switch {
	case b.kind == grid || next.kind == grid:
		return b.kind == next.kind && b.absorbRows(next)
	case !sameSize(b.lastLine().size, next.size()):
		return false
	case b.kind == code && next.kind == code:
		alignWith(b, next)
	case b.kind == code || next.kind != paragraph || !b.runsInto(next):
		return false
	}
	b.lines, b.open = append(b.lines, next.lines...), next.open
	return true
}

func (b *block) absorbRows(next *block) bool {
	if b.sheet == next.sheet || len(b.rows[0]) != len(next.rows[0]) {
		return false
	}
	if rowText(b.rows[0]) == rowText(next.rows[0]) {
		b.rows = append(b.rows, next.rows[1:]...)
		return true
	}
	if isBoldRow(next.rows[0]) || !linesUp(b, next) {
		return false
	}
	b.rows = append(b.rows, next.rows...)
	return true
}

// joinAcrossFloats mends a sentence that figures or tables interrupt where a column ends. It
// returns what is left of column.
func (n *norms) joinAcrossFloats(blocks, column []*block) []*block {
	const mostBetween = 16
	isProse := func(b *block) bool {
		return b.kind <= item && sameSize(b.size(), n.size) && (len(b.lines) > 1 || b.lines[0].letters > 30) && !isCaption(b.lines[0].text())
	}
	at := slices.IndexFunc(column[:min(len(column), mostBetween)], isProse)
	if at < 0 || !startsLower(column[at].lines[0].words[0].Text) {
		return column
	}
	for _, before := range slices.Backward(blocks[max(len(blocks)-mostBetween, 0):]) {
		if isProse(before) {
			if before.open && len(before.lines) > 1 && before.absorb(column[at]) {
				return slices.Delete(column, at, at+1)
			}
			break
		}
	}
	return column
}

func (b *block) runsInto(next *block) bool {
	last, first := b.lastLine(), next.lines[0]
	if last.isBold() != first.isBold() || last.hasLeader() || utf8.RuneCountInString(last.text()) < 12 {
		return false
	}
	if endsSentence(last.lastText()) {
		return false
	}
	indented := len(next.lines) > 1 && first.x0 > next.lines[1].x0+0.6*first.size
	return startsLower(first.words[0].Text) && (b.open || len(b.lines) > 1) || b.open && !indented && len(b.lines)+len(next.lines) > 2
}

// alignWith moves the rest of a listing from its own column to that of the start, if they lie apart.
func alignWith(start, rest *block) {
	from, _ := extent(rest.lines)
	if to, _ := extent(start.lines); math.Abs(rest.left-start.left) > 10*rest.size() {
		for _, l := range rest.lines {
			l.x0 += to - from
		}
	}
}

func rowText(row [][]*line) string { return (&block{lines: slices.Concat(row...)}).text() }

func isBoldRow(row [][]*line) bool {
	return !slices.ContainsFunc(slices.Concat(row...), func(l *line) bool { return !l.isBold() })
}

// linesUp reports whether the second table's columns stand below those of the first.
func linesUp(first, second *block) bool {
	for column, cell := range second.rows[0] {
		above := first.rows[len(first.rows)-1][column]
		if len(cell) > 0 && len(above) > 0 && (cell[0].x0 > above[0].x1 || cell[0].x1 < above[0].x0) {
			return false
		}
	}
	return true
}
