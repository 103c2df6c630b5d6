package layout

import (
	"math"
	"slices"
	"strings"
)

// span is a stretch from left to right that is free of text.
type span struct{ from, to float64 }

// band is one line, or the few lines over which the cells of one row wrap.
type band struct {
	lines []*line
	size  float64
	// free lists what lies before, between and after the words.
	free []span
	// gutters counts the wide gaps, and is 0 for lines that cannot begin a table.
	gutters int
}

// hasCells reports whether the line has wide gaps that nothing but a table explains.
func (n *norms) hasCells(l *line) bool {
	if len(l.phrases) < 2 {
		return false
	}
	wide, lastWide := 0, 0
	for i := 1; i < len(l.words); i++ {
		if l.gap(i) > wideGap*l.size {
			wide, lastWide = wide+1, i
		}
	}
	if wide == 0 || l.isJustified() || n.isCode(l) || l.hasLeader() || l.endsInTag(lastWide) {
		return false
	}
	numberedHeading := strings.Trim(l.words[0].Text, "0123456789.") == "" && (l.isBold() || l.size > 1.1*n.size)
	labelled := wide == 1 && lastWide == 1 && (startsItem(l) || numberedHeading)
	inContents := numberedHeading && wide == 2 && l.gap(1) < 3*l.size && l.gap(lastWide) > 10*l.size && lastWide == len(l.words)-1
	return !labelled && !inContents
}

// isJustified reports whether the line is prose whose spaces were all stretched alike.
func (l *line) isJustified() bool {
	spaces, narrowest, widest := 0, math.Inf(1), 0.0
	for i := 1; i < len(l.words); i++ {
		if gap := l.gap(i) / l.size; gap > 0.15 {
			spaces, narrowest, widest = spaces+1, min(narrowest, gap), max(widest, gap)
		}
	}
	return spaces >= 3 && widest < 2.2*narrowest && widest < 2 && l.share(func(w *Word) bool { return startsLower(w.Text) }) > 0.5
}

// endsInTag reports whether the words from the given one are an equation's number, or a label such as [Function].
func (l *line) endsInTag(from int) bool {
	first, last := l.words[from].Text, l.lastText()
	if first[0] == '[' && lastRune(last) == ']' {
		return len(titleKey(first)) > 3 && l.words[0].Font.Monospace
	}
	return from == len(l.words)-1 && first[0] == '(' && lastRune(last) == ')' && len(last) <= 6 && strings.ContainsAny(l.text(), "=≤≥≡×∑∫→")
}

func (n *norms) bandsOf(lines []*line) []*band {
	var bands []*band
	for len(lines) > 0 {
		end, full := bandLength(lines), 0
		for _, l := range lines[:end] {
			if len(l.phrases) > 1 {
				full++
			}
		}
		whole := n.newBand(lines[:end])
		if writtenByColumns := end >= 3 && full == end && meanLetters(phrasesIn(lines[:end])) < 12; end > 1 && (writtenByColumns || whole.gutters == 0) {
			for i := range end {
				bands = append(bands, n.newBand(lines[i:i+1]))
			}
		} else {
			bands = append(bands, whole)
		}
		lines = lines[end:]
	}
	return bands
}

// bandLength counts the lines of the first band. Text that comes earlier in the file than the end
// of a line above it is in an earlier cell of the same row.
func bandLength(lines []*line) int {
	const lookAhead = 6
	end, last := 1, lines[0].last
	for i := 1; i < len(lines) && i < end+lookAhead && lines[i].y-lines[i-1].y < 2*lines[i].size; i++ {
		if lines[i].first < last || i > end && lines[i].first == last+1 {
			for ; end <= i; end++ {
				last = max(last, lines[end].last)
			}
		}
	}
	return end
}

func (n *norms) newBand(lines []*line) *band {
	b := &band{lines: lines, size: lines[0].size}
	all := lines[0]
	if len(lines) > 1 {
		var words []Word
		for _, l := range lines {
			words = append(words, l.words...)
		}
		all = newLine(words)
	}
	edge := math.Inf(-1)
	for _, word := range all.words {
		if word.X0-edge > 0.15*b.size {
			b.free = append(b.free, span{edge, word.X0})
		}
		edge = max(edge, word.X1)
	}
	b.free = append(b.free, span{edge, math.Inf(1)})
	wrapped := len(lines) > 1 && !n.isCode(all) && !startsItem(lines[0]) && !slices.ContainsFunc(lines, func(l *line) bool {
		return l.hasLeader() || l.endsInTag(len(l.words)-1)
	})
	if wrapped || slices.ContainsFunc(lines, n.hasCells) {
		b.gutters = len(b.wideSpans()) - 2
	}
	return b
}

func (b *band) wideSpans() []span {
	return slices.DeleteFunc(slices.Clone(b.free), func(s span) bool { return s.to-s.from <= wideGap*b.size })
}
