package layout

import (
	"cmp"
	"maps"
	"slices"
)

// sheet is a page whose words have been gathered into lines that reach across it.
type sheet struct {
	// lines run in the direction of most of the text, and height is the page's as seen by them.
	lines  []*line
	height float64
	// turned is the text of each other direction.
	turned    [][]*line
	bookmarks map[string]int
}

func newSheet(page *Page) *sheet {
	s := &sheet{height: page.Height, bookmarks: map[string]int{}}
	for _, mark := range slices.Backward(page.Bookmarks) {
		s.bookmarks[titleKey(mark.Title)] = mark.Depth
	}
	delete(s.bookmarks, "")
	for i := range page.Words {
		page.Words[i].order = int32(i)
	}
	for i, words := range byDirection(page.Words) {
		phrases := phrasesOf(words)
		if words[0].Degrees == 0 {
			addBullets(phrases, page.Dots)
		}
		if i > 0 {
			s.turned = append(s.turned, linesOf(phrases))
			continue
		}
		if s.lines = linesOf(phrases); words[0].Degrees%180 == 90 {
			s.height = page.Width
		}
	}
	return s
}

// byDirection groups words by their angle, the largest group first.
func byDirection(words []Word) [][]Word {
	if len(words) > 0 && !slices.ContainsFunc(words, func(w Word) bool { return w.Degrees != words[0].Degrees }) {
		return [][]Word{words}
	}
	groups, letters := map[int16][]Word{}, map[int16]int{}
	for _, word := range words {
		groups[word.Degrees] = append(groups[word.Degrees], word)
		letters[word.Degrees] += len(word.Text)
	}
	return slices.SortedFunc(maps.Values(groups), func(a, b []Word) int {
		return cmp.Or(letters[b[0].Degrees]-letters[a[0].Degrees], int(a[0].Degrees-b[0].Degrees))
	})
}

var bulletFont = &Font{Symbols: "bullet"}

// addBullets gives a phrase that has a drawn dot just before it a bullet as its first word.
func addBullets(phrases []*line, dots []Dot) {
	const mostDots = 300 // More are a chart's.
	if len(dots) > mostDots {
		return
	}
	for _, phrase := range phrases {
		for _, dot := range dots {
			before, above := (phrase.x0-dot.X)/phrase.size, (phrase.y-dot.Y)/phrase.size
			if phrase.isRightToLeft() {
				before = (dot.X - phrase.x1) / phrase.size
			}
			if before > 0.4 && before < 1.6 && above > 0.1 && above < 0.55 {
				reach := 0.15 * phrase.size
				bullet := Word{Text: "•", Font: bulletFont, X0: dot.X - reach, X1: dot.X + reach, Y: phrase.y, Size: phrase.size, order: phrase.first}
				*phrase = *newLine(append([]Word{bullet}, phrase.words...))
				break
			}
		}
	}
}

// columns are the parts of the page in the order of reading, each to be read from the top down.
func (s *sheet) columns() [][]*line {
	var columns [][]*line
	for _, lines := range append([][]*line{s.lines}, s.turned...) {
		columns = splitColumns(columns, lines, mostlyRightToLeft(lines), 0)
	}
	for _, column := range columns {
		if mostlyRightToLeft(column) {
			mirror(column)
		}
	}
	return columns
}
