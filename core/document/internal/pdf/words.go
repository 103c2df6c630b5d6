package pdf

import (
	"math"
	"slices"
	"unicode"

	"forage/core/document/internal/layout"
)

// probe is what was asked about one character.
type probe struct {
	index int
	box   rect
	style *style
	link  string
}

func (p *page) probe(index int) probe {
	at := probe{index: index, box: p.rect("FPDFText_GetLooseCharBox", p.text, handle(index)), style: p.styleAt(index)}
	x, y := at.box.centre()
	for _, link := range p.links {
		if link.area.touches(rect{x, y, x, y}) {
			at.link = link.target
			break
		}
	}
	return at
}

// readWords splits the characters where PDFium has a space, a line's end, or a change of direction.
func (p *page) readWords() {
	p.words = make([]layout.Word, 0, len(p.characters)/6)
	spaced := true
	for start := 0; start < len(p.characters) && p.err == nil; {
		if isSpace(p.characters[start]) {
			start, spaced = start+1, true
			continue
		}
		end, backwards := start+1, layout.IsRightToLeft(p.characters[start])
		for end < len(p.characters) && !isSpace(p.characters[end]) && !isLineEndHyphen(p.characters[end-1]) &&
			layout.IsRightToLeft(p.characters[end]) == backwards {
			end++
		}
		count, first := len(p.words), p.probe(start)
		last := first
		if end > start+1 {
			last = p.probe(end - 1)
		}
		p.addWords(first, last)
		if len(p.words) > count {
			p.words[count].SpaceBefore = spaced
		}
		start, spaced = end, false
	}
	p.turnVerticalText()
}

// turnVerticalText handles a page of vertical writing whose characters are placed one by one.
func (p *page) turnVerticalText() {
	isCharacter := func(w *layout.Word) bool { return w.Degrees == 0 && len(w.Text) == 3 && w.Text >= "\u2E80" }
	stacked := 0
	for i := 1; i < len(p.words); i++ {
		above, word := &p.words[i-1], &p.words[i]
		if step := (word.Y - above.Y) / word.Size; isCharacter(word) && math.Abs(word.X0-above.X0) < 0.3*word.Size && step > 0.7 && step < 1.3 {
			stacked++
		}
	}
	if stacked*2 <= len(p.words) {
		return
	}
	for i := range p.words {
		if word := &p.words[i]; isCharacter(word) {
			word.X0, word.X1, word.Y, word.Degrees = word.Y-word.Size, word.Y, p.bounds.right-(word.X0+word.X1)/2, 270
		}
	}
}

func isSpace(r rune) bool {
	return r == ' ' || r == '\t' || r == '\r' || r == '\n' || r > 0x7F && unicode.IsSpace(r)
}

// addWords adds the characters from first to last as one word, or halves them if they are not
// alike. Calls into the sandbox are dear, so it asks only about the two ends.
func (p *page) addWords(first, last probe) {
	switch {
	case first.index == last.index || p.isUniform(first, last):
		p.addWord(first, last, first.style.frame, first.style.baseline)
	case p.isVertical(first, last):
		downwards := frameOf(0, -1)
		p.addWord(first, last, downwards, downwards.down(first.box.centre()))
	default:
		middle := (first.index + last.index) / 2
		left, right := first, last
		if middle > first.index {
			left = p.probe(middle)
		}
		if middle+1 < last.index {
			right = p.probe(middle + 1)
		}
		p.addWords(first, left)
		p.addWords(right, last)
	}
}

func (p *page) isUniform(first, last probe) bool {
	const longestWord = 16
	count, s := last.index-first.index+1, first.style
	if !s.matches(last.style) || first.link != last.link || s != last.style && count > longestWord {
		return false
	}
	box := first.box.union(last.box)
	if count > longestWord && first.link == "" && slices.ContainsFunc(p.links, func(l link) bool { return l.area.touches(box) }) {
		return false
	}
	from, to := s.frame.span(box)
	return !s.font.Named || to-from < 1.2*s.size*float64(count) && !p.isVertical(first, last)
}

// isVertical spots East Asian text whose upright characters run down the page.
func (p *page) isVertical(first, last probe) bool {
	x0, y0 := first.box.centre()
	x1, y1 := last.box.centre()
	size, steps := first.style.size, float64(last.index-first.index)
	return p.characters[first.index] >= 0x2E80 && first.style.frame.degrees == 0 &&
		math.Abs(x1-x0) < 0.5*size && y0-y1 > 0.7*size*steps && y0-y1 < 1.15*size*steps
}

func (p *page) addWord(first, last probe, f frame, baseline float64) {
	box, s := first.box.union(last.box), first.style
	if s == unstyled || !box.touches(p.bounds) {
		return
	}
	characters := p.characters[first.index : last.index+1]
	// Right-to-left letters are wanted in the order in which they are read.
	if layout.IsRightToLeft(characters[0]) && f.along(first.box.centre()) < f.along(last.box.centre())-0.2*s.size {
		slices.Reverse(characters)
	}
	word := layout.Word{
		Text: spell(characters, s.font), Link: first.link, Font: s.font,
		Size: s.size, Y: p.fromTop(f, baseline), Degrees: int16(f.degrees),
	}
	if word.X0, word.X1 = f.span(box); word.Text != "" {
		p.words = append(p.words, word)
	}
}
