package layout

import (
	"math"
	"slices"
	"unicode/utf8"
)

// appendColumn adds a column's blocks, joining the first to what was broken off before.
func appendColumn(blocks, column []*block) []*block {
	if len(column) == 0 || len(blocks) == 0 {
		return append(blocks, column...)
	}
	next := column[0]
	// Footnotes, in a smaller size, may stand between the two halves.
	const mostNotes = 8
	at := len(blocks) - 1
	for at > 0 && len(blocks)-at <= mostNotes && blocks[at].kind != grid && blocks[at].size() < 0.93*next.size() {
		at--
	}
	before := blocks[at]
	switch {
	case !sameSize(before.lastLine().size, next.size()) && before.kind != grid:
	case before.kind == grid && next.kind == grid && before.sheet != next.sheet && len(before.rows[0]) == len(next.rows[0]):
		if repeatsHeader := rowText(before.rows[0]) == rowText(next.rows[0]); repeatsHeader || !isBoldRow(next.rows[0]) && linesUp(before, next) {
			if repeatsHeader {
				next.rows = next.rows[1:]
			}
			before.rows, column = append(before.rows, next.rows...), column[1:]
		}
	case before.kind == code && next.kind == code, before.kind <= item && next.kind == paragraph && before.runsInto(next):
		if before.kind == code {
			alignWith(before, next)
		}
		before.lines, before.open, column = append(before.lines, next.lines...), next.open, column[1:]
	}
	return append(blocks, column...)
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

func rowText(row [][]*line) (text string) {
	for _, l := range slices.Concat(row...) {
		text += l.text() + "\t"
	}
	return text
}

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
