package layout

import (
	"math"
	"slices"
	"strconv"
	"unicode"
)

// table covers lines[from:to] of a column. A cell is the lines of its text.
type table struct {
	from, to int
	rows     [][][]*line
}

func (n *norms) tables(lines []*line) []table {
	if !slices.ContainsFunc(lines, n.hasCells) {
		return nil
	}
	bands := n.bandsOf(lines)
	starts := make([]int, len(bands)+1)
	for i, b := range bands {
		starts[i+1] = starts[i] + len(b.lines)
	}
	var tables []table
	for at, floor := 0, 0; at < len(bands); at++ {
		if bands[at].gutters == 0 {
			continue
		}
		const lookAhead = 8
		seed := at
		for i := at + 1; i < min(len(bands), at+lookAhead) && bands[i].gutters > 0 && adjacent(bands[i-1], bands[i]); i++ {
			if bands[i].gutters > bands[seed].gutters {
				seed = i
			}
		}
		from, to, gutters := grow(bands, floor, seed)
		if rows := rowsOf(bands[from:to], gutters); isTable(rows, gutters, bands[seed].size) {
			tables = append(tables, table{starts[from], starts[to], rows})
			floor = to
		}
		at, floor = max(at, to-1), max(floor, to-lookAhead)
	}
	return tables
}

func adjacent(above, below *band) bool {
	gap := below.lines[0].y - above.lines[len(above.lines)-1].y
	return gap < 3.6*min(above.size, below.size) && max(above.size, below.size) < 1.35*min(above.size, below.size)
}

// grow extends a table from seed for as long as its gutters stay open. A band of one cell is taken
// only between others, or as the end of a cell that wraps.
func grow(bands []*band, floor, seed int) (from, to int, gutters []span) {
	const mostLone = 6
	from, to, gutters = seed, seed+1, bands[seed].wideSpans()
	for at, trial := to, gutters; at < len(bands) && at-to < mostLone && adjacent(bands[at-1], bands[at]); at++ {
		if trial = narrowed(trial, bands[at]); trial == nil || bands[at].isOtherText(bands[seed]) {
			break
		}
		if filled := bands[at].filled(trial); filled > 1 || at == to && bands[at].continues(bands[at-1], trial) {
			to, gutters = at+1, trial
		}
	}
	for from > floor && adjacent(bands[from-1], bands[from]) {
		above := bands[from-1]
		trial := narrowed(gutters, above)
		if trial == nil || above.filled(trial) < 2 || above.isOtherText(bands[seed]) {
			break
		}
		from, gutters = from-1, trial
	}
	return from, to, gutters
}

// isOtherText reports whether b is a heading, an item or prose that happens to fit between the gutters.
func (b *band) isOtherText(seed *band) bool {
	first := b.lines[0]
	inFirstColumn := b.free[0].to < seed.free[1].from
	return b.gutters == 0 &&
		(b.size > 1.15*seed.size || first.hasLeader() || inFirstColumn && (startsItem(first) || len(first.phrases) > 1 && first.isJustified()))
}

// narrowed is what is left of the gutters beside b, or nil if b closes one. A mere space keeps a
// gutter open only if it lines up with it.
func narrowed(gutters []span, b *band) []span {
	if beside := b.free[len(b.free)-1].from < gutters[0].to || b.free[0].to > gutters[len(gutters)-1].from; beside && b.gutters > 0 {
		return nil
	}
	var result []span
	free := b.free
	for _, gutter := range gutters {
		for free[0].to <= gutter.from {
			free = free[1:]
		}
		count := len(result)
		for i := 0; i < len(free) && free[i].from < gutter.to; i++ {
			shared := span{max(gutter.from, free[i].from), min(gutter.to, free[i].to)}
			inner := !math.IsInf(gutter.from, 0) && !math.IsInf(gutter.to, 0)
			aligned := inner && (math.Abs(free[i].to-gutter.to) < 0.05*b.size || math.Abs(free[i].from-gutter.from) < 0.05*b.size)
			if shared.to-shared.from > 0.15*b.size && (aligned || free[i].to-free[i].from > wideGap*b.size) {
				result = append(result, shared)
			}
		}
		if len(result) == count {
			return nil
		}
	}
	return result
}

// columnAt is the column that text starting at x is in. The first gutter is the left margin.
func columnAt(gutters []span, x float64) int {
	at, _ := slices.BinarySearchFunc(gutters, x, func(s span, x float64) int {
		if s.from < x {
			return -1
		}
		return 1
	})
	return min(max(at-1, 0), len(gutters)-2)
}

func (b *band) filled(gutters []span) (count int) {
	last := -1
	for _, s := range b.free[:len(b.free)-1] {
		if column := columnAt(gutters, s.to); column != last {
			count, last = count+1, column
		}
	}
	return count
}

// continues reports whether b is more of the cells above rather than a row of its own.
func (b *band) continues(above *band, gutters []span) bool {
	first := b.lines[0]
	if first.y-above.lines[len(above.lines)-1].y > 1.55*b.size {
		return false
	}
	filled, start := b.filled(gutters), first.words[0].Text
	if columnAt(gutters, b.free[0].to) == 0 {
		return filled == 1 && startsLower(start) && len(gutters) > 3
	}
	return filled == 1 && (len(gutters) == 3 || !unicode.IsDigit(firstRune(start))) || startsLower(start) && filled < len(gutters)-2
}

func rowsOf(bands []*band, gutters []span) (rows [][][]*line) {
	const mostColumns = 200
	if len(gutters) > mostColumns {
		return nil
	}
	for i, b := range bands {
		if i == 0 || !b.continues(bands[i-1], gutters) {
			rows = append(rows, make([][]*line, len(gutters)-1))
		}
		row := rows[len(rows)-1]
		for _, l := range b.lines {
			for words := l.words; len(words) > 0; {
				column, end := columnAt(gutters, words[0].X0), 1
				for end < len(words) && columnAt(gutters, words[end].X0) == column {
					end++
				}
				piece := newLine(words[:end:end])
				piece.mirrored = l.mirrored
				row[column], words = append(row[column], piece), words[end:]
			}
		}
	}
	return rows
}

func isTable(rows [][][]*line, gutters []span, size float64) bool {
	full, filled, counted := 0, 0, 0
	for i, row := range rows {
		if len(row) == 2 && len(row[0]) == 1 && row[0][0].text() == strconv.Itoa(i+1) {
			counted++
		}
		cells := 0
		for _, cell := range row {
			if len(cell) > 0 {
				cells++
			}
		}
		if filled += cells; cells > 1 {
			full++
		}
	}
	if isNumberedList := counted == len(rows); isNumberedList || full < 2 || filled*5 < len(rows)*len(rows[0])*2 {
		return false
	}
	// Two lines of text may have a wide space at the same place by chance.
	return full > 2 || len(gutters) > 3 || gutters[1].to-gutters[1].from > 1.2*size
}
