package layout

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// wideGap parts cells and columns. The spaces of all but badly justified text are narrower.
const wideGap = 0.8

// line is words on one baseline, from left to right. A phrase is a line without wide gaps.
type line struct {
	words []Word
	// y and size are those of most of the text, not of a superscript.
	x0, x1, y, size float64
	letters         int
	// first and last are the lowest and highest places in the file.
	first, last int32
	// mirrored lines have their words from right to left, and X negated.
	mirrored bool
	// phrases are what a line was put together from.
	phrases []*line
}

func newLine(words []Word) *line {
	byX := func(a, b Word) int { return cmp.Compare(a.X0, b.X0) }
	if !slices.IsSortedFunc(words, byX) {
		slices.SortStableFunc(words, byX)
	}
	l := &line{words: words, x0: words[0].X0, x1: words[0].X1, first: words[0].order, last: words[0].order}
	lead := 0
	for i := range words {
		word := &words[i]
		l.x1, l.first, l.last = max(l.x1, word.X1), min(l.first, word.order), max(l.last, word.order)
		letters := utf8.RuneCountInString(word.Text)
		l.letters += letters
		// A running vote, in which the majority wins.
		if math.Abs(word.Size-l.size) < 0.2 && math.Abs(word.Y-l.y) < 0.2*l.size {
			lead += letters
		} else if lead -= letters; lead < 0 || lead == 0 && word.Size > l.size {
			l.y, l.size, lead = word.Y, word.Size, -lead
		}
	}
	return l
}

func (l *line) width() float64 { return l.x1 - l.x0 }

// level reports whether two pieces of text share most of the height of the smaller.
func level(y0, size0, y1, size1 float64) bool {
	const ascent, descent = 0.75, 0.2
	shared := min(y0+descent*size0, y1+descent*size1) - max(y0-ascent*size0, y1-ascent*size1)
	return shared > 0.45*min(size0, size1)
}

// phrasesOf cuts words, in the order of the file, wherever the next is not close by.
func phrasesOf(words []Word) []*line {
	var phrases []*line
	for len(words) > 0 {
		x0, x1, end := words[0].X0, words[0].X1, 1
		for ; end < len(words); end++ {
			before, word := &words[end-1], &words[end]
			if isDropCap(before, word) {
				before.Y, before.Size, before.X1, word.SpaceBefore = word.Y, word.Size, word.X0, false
			}
			gap := max(word.X0-x1, x0-word.X1)
			if gap > wideGap*min(before.Size, word.Size) || !level(before.Y, before.Size, word.Y, word.Size) {
				break
			}
			x0, x1 = min(x0, word.X0), max(x1, word.X1)
		}
		phrases = append(phrases, newLine(words[:end:end]))
		words = words[end:]
	}
	return phrases
}

func isDropCap(letter, next *Word) bool {
	return letter.Size > 2*next.Size && utf8.RuneCountInString(letter.Text) == 1 && startsUpper(letter.Text) &&
		math.Abs(next.X0-letter.X1) < next.Size && letter.Y-next.Y > 0.5*next.Size && letter.Y-next.Y < letter.Size
}

// linesOf puts phrases that are level together, from the top down.
func linesOf(phrases []*line) []*line {
	phrases = slices.Clone(phrases)
	slices.SortStableFunc(phrases, func(a, b *line) int { return cmp.Compare(a.y, b.y) })
	var lines []*line
	for len(phrases) > 0 {
		widest, end := phrases[0], 1
		for ; end < len(phrases) && level(widest.y, widest.size, phrases[end].y, phrases[end].size); end++ {
			if phrases[end].width() > widest.width() {
				widest = phrases[end]
			}
		}
		lines = append(lines, joinPhrases(phrases[:end:end]))
		phrases = phrases[end:]
	}
	return lines
}

func joinPhrases(phrases []*line) *line {
	joined := *phrases[0]
	if len(phrases) > 1 {
		var words []Word
		for _, phrase := range phrases {
			words = append(words, phrase.words...)
		}
		joined = *newLine(words)
		// Some producers make text bold by printing it twice.
		joined.words = slices.CompactFunc(words, func(a, b Word) bool { return a.Text == b.Text && math.Abs(a.X0-b.X0) < 0.1*a.Size })
	}
	joined.phrases = phrases
	return &joined
}

func phrasesIn(lines []*line) []*line {
	var phrases []*line
	for _, l := range lines {
		phrases = append(phrases, l.phrases...)
	}
	return phrases
}

// gap is the room before the i-th word.
func (l *line) gap(i int) float64 { return l.words[i].X0 - l.words[i-1].X1 }

// spaced reports whether a space comes before the i-th word.
func (l *line) spaced(i int) bool {
	if i == 0 {
		return false
	}
	before, word := &l.words[i-1], &l.words[i]
	gap := l.gap(i) / max(before.Size, word.Size)
	switch {
	case isUnspaced(lastRune(before.Text)) && isUnspaced(firstRune(word.Text)):
		return gap > 0.4 || word.SpaceBefore && gap > 0.2
	case word.SpaceBefore && word.order == before.order+1 && !IsRightToLeft(firstRune(word.Text)) && !IsRightToLeft(firstRune(before.Text)):
		return gap > 0.05 || before.Y == word.Y && before.Size == word.Size
	}
	return gap > 0.15
}

// text is the line from left to right.
func (l *line) text() string {
	var text strings.Builder
	for i := range l.words {
		if l.spaced(i) {
			text.WriteByte(' ')
		}
		text.WriteString(l.words[i].Text)
	}
	return text.String()
}

// share is the part of the line's text that is in matching words.
func (l *line) share(match func(*Word) bool) float64 {
	matching, all := 0, 0
	for i := range l.words {
		all += len(l.words[i].Text)
		if match(&l.words[i]) {
			matching += len(l.words[i].Text)
		}
	}
	return float64(matching) / float64(all)
}

func (l *line) isBold() bool {
	return l.share(func(w *Word) bool { return w.Font.Bold || w.Font.Symbols != "" }) > 0.9
}

func (l *line) isRightToLeft() bool {
	return l.share(func(w *Word) bool { return IsRightToLeft(firstRune(w.Text)) }) > 0.5
}

// extent is where the leftmost line begins and the rightmost ends.
func extent(lines []*line) (left, right float64) {
	left, right = math.Inf(1), math.Inf(-1)
	for _, l := range lines {
		left, right = min(left, l.x0), max(right, l.x1)
	}
	return left, right
}

func sameSize(a, b float64) bool { return math.Abs(a-b) <= 0.06*max(a, b) }
