package layout

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// sign is something about a line that running headers and footers have in common from page to page.
type sign struct {
	y    int
	text string
	// offset is what a number in the line differs from the page's own by.
	offset   int
	numbered bool
}

// tally counts the pages that show each sign.
type tally struct {
	pages  map[sign]int
	enough int
}

func (t tally) repeats(s sign) bool {
	above, below := s, s
	above.y, below.y = s.y-1, s.y+1
	return t.pages[above]+t.pages[s]+t.pages[below] >= t.enough
}

func tallySigns(sheets []*sheet, n *norms) tally {
	// Left and right pages may differ, so a short document shows each header only twice.
	t := tally{pages: map[sign]int{}, enough: 2}
	if len(sheets) > 6 {
		t.enough = 3
	}
	for index, s := range sheets {
		seen := map[sign]bool{}
		margins := s.margins(n)
		for _, l := range slices.Concat(margins[:]...) {
			for _, sign := range signsOf(l, index) {
				seen[sign] = true
			}
		}
		for _, lines := range s.turned {
			seen[turnedSign(lines)] = true
		}
		for sign := range seen {
			t.pages[sign]++
		}
	}
	return t
}

// dropRunningText removes headers, footers, page numbers and watermarks.
func dropRunningText(sheets []*sheet, n *norms) {
	signs := tallySigns(sheets, n)
	running, rest := map[*line]bool{}, 0
	for index, s := range sheets {
		for _, margin := range s.margins(n) {
			for _, l := range margin {
				if !isPageNumber(l, s, len(sheets)) && !slices.ContainsFunc(signsOf(l, index), signs.repeats) {
					break
				}
				running[l] = true
			}
		}
		for _, l := range s.lines {
			if !running[l] {
				rest++
			}
		}
		s.turned = slices.DeleteFunc(s.turned, func(lines []*line) bool { return signs.repeats(turnedSign(lines)) })
	}
	// Where pages hold little else, what repeats is their content: labels, tickets, copies of a form.
	if rest < len(sheets) {
		return
	}
	for _, s := range sheets {
		s.lines = slices.DeleteFunc(s.lines, func(l *line) bool { return running[l] })
	}
}

func turnedSign(lines []*line) sign {
	return sign{y: math.MinInt32, text: strconv.Itoa(len(lines)) + lines[0].text()}
}

// margins lists the lines of the top and of the bottom margin, each from the edge inwards.
func (s *sheet) margins(n *norms) [2][]*line {
	const deepest, zone = 3, 0.2
	var margins [2][]*line
	for side := range margins {
		at := func(i int) *line { return s.lines[i+side*(len(s.lines)-1-2*i)] }
		var lines []*line
		for i := range min(deepest, len(s.lines)) {
			l := at(i)
			if fromEdge := math.Abs(float64(side)*s.height - l.y); fromEdge > zone*s.height || l.size > 1.25*n.size {
				break
			}
			if i+2 < len(s.lines) && isTableRow(l, at(i+1), at(i+2)) {
				break
			}
			lines = append(lines, l)
			if i+1 == len(s.lines) {
				margins[side] = lines
				break
			}
			// The rows of a table are far apart too, but evenly.
			gap := math.Abs(at(i+1).y - l.y)
			even := i+2 < len(s.lines) && sameSize(l.size, at(i+1).size) && math.Abs(gap-math.Abs(at(i+2).y-at(i+1).y)) < 0.2*l.size
			if gap > 1.6*l.size && !even {
				margins[side] = lines
				if len(l.phrases) > 1 {
					break
				}
			}
		}
	}
	return margins
}

// isTableRow spots the header that a long table repeats on each page, by the cells of the next two lines.
func isTableRow(l, second, third *line) bool {
	if len(l.phrases) < 2 || math.Abs(second.y-l.y) > 3*l.size {
		return false
	}
	aligned := func(a, b *line) bool { return a.x0 < b.x1 && b.x0 < a.x1 }
	return slices.EqualFunc(l.phrases, second.phrases, aligned) && slices.EqualFunc(l.phrases, third.phrases, aligned) && meanLetters(second.phrases) < 25
}

func signsOf(l *line, page int) []sign {
	const mostNumbers = 8
	text, y := l.text(), int(math.Round(l.y/2))
	signs := []sign{{y: y, text: text}}
	notDigit := func(r rune) bool { return r < '0' || r > '9' }
	pattern := strings.Join(strings.FieldsFunc(text, unicode.IsDigit), "#")
	for digits := range strings.FieldsFuncSeq(text, notDigit) {
		if number, err := strconv.Atoi(digits); err == nil && len(signs) < mostNumbers {
			signs = append(signs, sign{y, pattern, number - page, true})
		}
	}
	// A header that names the section changes, but the number at its end stands apart and counts on.
	for _, phrase := range l.phrases {
		if number, ok := pageNumber(phrase.text()); ok && len(l.phrases) <= 3 && phrase.size > 0.85*l.size {
			signs = append(signs, sign{y, "", number - page, true})
		}
	}
	return signs
}

func isPageNumber(l *line, s *sheet, pages int) bool {
	// A browser prints the address beside "1/1".
	if last := l.phrases[len(l.phrases)-1]; len(l.phrases) == 2 && strings.Contains(l.phrases[0].text(), "://") && strings.Contains(last.text(), "/") {
		l = last
	}
	number, ok := pageNumber(l.text())
	const earliestYear = 1500
	return ok && (pages > 1 || len(s.lines) > 1 && number == 1) && number < max(earliestYear, 2*pages)
}

// pageNumber reads "7", "- 7 -", "vii", "Page 7", "7/20" and "Page 7 of 20".
func pageNumber(text string) (int, bool) {
	const longest = 24
	if len(text) > longest {
		return 0, false
	}
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(" -–—/|[]", r) })
	words = slices.DeleteFunc(words, func(word string) bool {
		return slices.Contains([]string{"page", "of", "seite", "von", "página", "de", "pagina", "di", "sur", "p.", "стр.", "из"}, word)
	})
	if len(words) == 0 || len(words) > 2 || len(words) == 2 && strings.Trim(words[1], "0123456789") != "" {
		return 0, false
	}
	if number, err := strconv.Atoi(words[0]); err == nil {
		return number, true
	}
	return romanValue(words[0])
}

// romanValue reads lower-case numerals below forty.
func romanValue(text string) (int, bool) {
	units := strings.TrimLeft(text, "x")
	tens, value := len(text)-len(units), slices.Index([]string{"", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"}, units)
	return 10*tens + value, text != "" && tens <= 3 && value >= 0
}
