package layout

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// split is a gutter at x that parts lines[from:to] into two columns.
type split struct {
	x        float64
	from, to int
}

// splitColumns appends the columns of lines in the order of reading.
//
// A table has gutters too. What tells them apart is the order in the file: it goes down one column
// and then the next, but through a table row by row.
func splitColumns(columns [][]*line, lines []*line, rightFirst bool, depth int) [][]*line {
	const deepest = 12
	if len(lines) == 0 {
		return columns
	}
	var best split
	if depth < deepest {
		for _, x := range likelyGutters(lines, rightFirst) {
			if found := tallestSplit(lines, x, rightFirst); found.to-found.from > best.to-best.from {
				best = found
			}
		}
	}
	if best.to == 0 {
		return append(columns, lines)
	}
	left, right := sides(lines[best.from:best.to], best.x)
	if rightFirst {
		left, right = right, left
	}
	for _, part := range [][]*line{lines[:best.from], linesOf(left), linesOf(right), lines[best.to:]} {
		columns = splitColumns(columns, part, rightFirst, depth+1)
	}
	return columns
}

// likelyGutters are just before the edges at which most text starts. Where it ends is often ragged.
func likelyGutters(lines []*line, rightFirst bool) []float64 {
	const most = 12
	left, right := extent(lines)
	weights := map[float64]int{}
	for _, phrase := range phrasesIn(lines) {
		if !rightFirst && phrase.x0 > left+3*phrase.size {
			weights[math.Floor(phrase.x0-2)] += phrase.letters
		}
		if rightFirst && phrase.x1 < right-3*phrase.size {
			weights[math.Ceil(phrase.x1+2)] += phrase.letters
		}
	}
	gutters := slices.SortedFunc(maps.Keys(weights), func(a, b float64) int { return cmp.Or(weights[b]-weights[a], cmp.Compare(a, b)) })
	return gutters[:min(len(gutters), most)]
}

func (l *line) crosses(x float64) bool {
	return slices.ContainsFunc(l.phrases, func(phrase *line) bool { return phrase.x0 < x && phrase.x1 > x })
}

func sides(lines []*line, x float64) (left, right []*line) {
	for _, phrase := range phrasesIn(lines) {
		if phrase.x0 < x {
			left = append(left, phrase)
		} else {
			right = append(right, phrase)
		}
	}
	return left, right
}

func tallestSplit(lines []*line, x float64, rightFirst bool) (best split) {
	for from := 0; from < len(lines); from++ {
		to := from
		for to < len(lines) && !lines[to].crosses(x) {
			to++
		}
		if to-from >= 2 {
			found := splitWithin(lines, split{x, from, to})
			if found.to > 0 {
				found = found.widened(lines, split{x, from, to}, rightFirst)
			}
			if found.to-found.from > best.to-best.from {
				best = found
			}
		}
		from = to
	}
	return best
}

// splitWithin looks for columns in a stretch of lines that all leave the gutter free.
func splitWithin(lines []*line, free split) (best split) {
	var twoSided []split
	from := free.from
	for _, length := range interwoven(lines[free.from:free.to]) {
		if left, right := extent(lines[from : from+length]); left < free.x && right > free.x {
			twoSided = append(twoSided, split{free.x, from, from + length})
		}
		from += length
	}
	if len(twoSided) == 0 {
		return split{}
	}
	for _, part := range twoSided {
		if part.to-part.from > max(best.to-best.from, 1) && writtenAsColumns(lines[part.from:part.to], free.x, len(twoSided)-1) {
			best = part
		}
	}
	// Some producers draw columns across, a line of each in turn.
	all := split{free.x, twoSided[0].from, twoSided[len(twoSided)-1].to}
	if height := all.to - all.from; best.to == 0 && height >= 5 && (len(twoSided) == 1 || len(twoSided)*3 > height*2) {
		if left, right := sides(lines[all.from:all.to], free.x); isProse(left) && isProse(right) && !hasRowGaps(lines[all.from:all.to]) {
			return all
		}
	}
	return best
}

// interwoven cuts lines wherever all that is above comes first in the file, and returns the lengths.
func interwoven(lines []*line) (lengths []int) {
	firstBelow := make([]int32, len(lines)+1)
	firstBelow[len(lines)] = math.MaxInt32
	for i, l := range slices.Backward(lines) {
		firstBelow[i] = min(firstBelow[i+1], l.first)
	}
	start, last := 0, int32(0)
	for i, l := range lines {
		if last = max(last, l.last); last < firstBelow[i+1] {
			lengths, start = append(lengths, i+1-start), i+1
		}
	}
	return lengths
}

// writtenAsColumns reports whether the file gives one side and then the other, and they are not
// the cells of a table. others counts the stretches nearby with text on both sides, which may be rows.
func writtenAsColumns(lines []*line, x float64, others int) bool {
	phrases := phrasesIn(lines)
	slices.SortFunc(phrases, func(a, b *line) int { return int(a.first - b.first) })
	switches := 0
	for i := 1; i < len(phrases); i++ {
		if phrases[i].x0 < x != (phrases[i-1].x0 < x) {
			switches++
		}
	}
	leftPhrases, rightPhrases := sides(lines, x)
	left, right := linesOf(leftPhrases), linesOf(rightPhrases)
	fewer, more := min(len(left), len(right)), max(len(left), len(right))
	shorter := min(meanLetters(leftPhrases), meanLetters(rightPhrases))
	paired := len(left) + len(right) - len(lines)
	switch {
	case switches > 2+fewer/6:
		return false
	case others > 0:
		return fewer >= 6*min(others, 3) && shorter >= 12
	case shorter < 12:
		// Short entries that all have a partner are a table that was written by columns.
		return fewer >= 3 && (paired*10 < fewer*9 || fewer > 12 && inAlphabeticalOrder(right))
	}
	return fewer >= 2 || more >= 5
}

// inAlphabeticalOrder tells the column of an index from that of a table.
func inAlphabeticalOrder(lines []*line) bool {
	ordered := 0
	for i := 1; i < len(lines); i++ {
		if key := titleKey(lines[i].words[0].Text); key != "" && key > titleKey(lines[i-1].words[0].Text) {
			ordered++
		}
	}
	return ordered*10 >= len(lines)*7
}

// meanLetters is the mean length of a line or a cell. Justified text may have wide spaces, so
// phrases that follow each other in the file and on the line count as one.
func meanLetters(phrases []*line) float64 {
	letters, count := 0, 0
	for i, phrase := range phrases {
		if i == 0 || phrase.first != phrases[i-1].last+1 || phrase.y != phrases[i-1].y || phrase.x0-phrases[i-1].x1 > 3*phrase.size {
			count++
		}
		if letters += phrase.letters; isUnspaced(firstRune(phrase.words[0].Text)) {
			letters += phrase.letters
		}
	}
	return float64(letters) / float64(count)
}

// isProse reports whether phrases are long lines of running text, whose sentences go on in the next.
func isProse(phrases []*line) bool {
	continuing := 0
	for _, phrase := range phrases {
		if start := firstRune(phrase.words[0].Text); startsLower(phrase.words[0].Text) || isUnspaced(start) || IsRightToLeft(start) {
			continuing++
		}
	}
	wordy := 0
	for _, phrase := range phrases {
		if len(phrase.words) >= 4 && !phrase.words[0].Font.Monospace {
			wordy++
		}
	}
	return len(phrases) >= 4 && meanLetters(phrases) >= 18 && continuing*5 >= len(phrases)*2 && wordy*4 >= len(phrases)*3
}

// hasRowGaps reports whether blank bands often run across both sides, as between a table's rows.
func hasRowGaps(lines []*line) bool {
	gaps := make([]float64, len(lines)-1)
	for i := range gaps {
		gaps[i] = (lines[i+1].y - lines[i].y) / lines[i].size
	}
	slices.Sort(gaps)
	return gaps[len(gaps)*5/6] > max(1.15*gaps[len(gaps)/4], 1.3)
}

// widened adds the start of the first column and the end of the second, where one is the longer.
func (s split) widened(lines []*line, free split, rightFirst bool) split {
	isFirstSide := func(l *line) bool { return !rightFirst && l.x1 <= s.x || rightFirst && l.x0 >= s.x }
	isSecondSide := func(l *line) bool { return !rightFirst && l.x0 >= s.x || rightFirst && l.x1 <= s.x }
	for s.from > free.from && isFirstSide(lines[s.from-1]) {
		// The short last line of a paragraph above belongs to that paragraph.
		if above := s.from - 1; above == free.from && above > 0 && lines[above].y-lines[above-1].y < 1.7*lines[above].size {
			break
		}
		s.from--
	}
	for s.to < free.to && isSecondSide(lines[s.to]) {
		s.to++
	}
	return s
}
