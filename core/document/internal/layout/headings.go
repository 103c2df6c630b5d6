package layout

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// look is how a heading is set.
type look struct {
	size int
	bold bool
}

type heading struct {
	*block
	look look
	// depth is that of its bookmark, or 0. parts counts the parts of a number such as 2.1.
	depth, parts int
}

// titleKey keeps the letters of a title, as the outline and the page often number it differently.
func titleKey(title string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, title)
}

// depthOf is the depth of the bookmark to this page that has the text, with or without "Chapter 1", or 0.
func (s *sheet) depthOf(text string) int {
	if len(s.bookmarks) == 0 {
		return 0
	}
	if depth := s.bookmarks[titleKey(text)]; depth > 0 {
		return depth
	}
	words := strings.SplitN(text, " ", 3)
	if len(words) < 3 || len(words[1]) > 3 || startsLower(words[1]) {
		return 0
	}
	return s.bookmarks[titleKey(words[2])]
}

func (b *block) text() string {
	parts := make([]string, len(b.lines))
	for i, l := range b.lines {
		parts[i] = l.text()
	}
	return strings.Join(parts, " ")
}

func (n *norms) asHeading(b *block) (heading, bool) {
	const mostLines, mostLetters = 4, 220
	if b.kind == grid || len(b.lines) > mostLines || b.kind == item && b.marker.number == 0 || slices.ContainsFunc(b.lines, (*line).hasLeader) {
		return heading{}, false
	}
	text, bold := b.text(), !slices.ContainsFunc(b.lines, func(l *line) bool { return !l.isBold() })
	if len([]rune(text)) > mostLetters || len(titleKey(text)) < 2 {
		return heading{}, false
	}
	h := heading{block: b, look: look{halfPoints(b.size()), bold}, depth: b.sheet.depthOf(text)}
	if number, _, _ := strings.Cut(text, " "); strings.Trim(number[1:], "0123456789.") == "" && strings.ContainsFunc(number, unicode.IsDigit) {
		h.parts = strings.Count(strings.TrimSuffix(number, "."), ".") + 1
	}
	scale, first := b.size()/n.size, b.lines[0]
	sentence := strings.ContainsRune(".,;。", lastRune(text))
	// An entry of a table of contents ends in a page number, far off.
	listed := len(first.words) > 1 && first.gap(len(first.words)-1) > 3*first.size
	switch {
	case listed:
		return h, false
	case h.depth > 0 && (scale > 1.05 || bold || h.parts > 0 || b.kind != code && !sentence && scale > 0.95):
		return h, true
	case scale > 1.12:
		return h, b.kind != code && (!sentence || len(text) <= 60) || scale > 1.4 && len(b.lines) == 1
	}
	number, _, _ := strings.Cut(text, " ")
	largeEnough := scale > 0.94 || scale > 0.85 && (h.parts > 0 || len(number) <= 5 && lastRune(number) == '.')
	return h, bold && !n.bold && b.kind != code && largeEnough && !sentence && lastRune(text) != ':' && len(b.lines) <= 2 && len(text) < 120 && !isCaption(text)
}

func isCaption(text string) bool {
	word, rest, _ := strings.Cut(strings.ToLower(text), " ")
	return unicode.IsDigit(firstRune(rest)) && slices.Contains([]string{"table", "figure", "fig.", "example", "listing", "tabelle", "abbildung"}, word)
}

// assignHeadings sets the level of each heading: by the outline, else by how its type ranks.
func assignHeadings(blocks []*block, n *norms, sheets []*sheet) {
	var headings []heading
	for _, b := range blocks {
		if h, ok := n.asHeading(b); ok {
			headings = append(headings, h)
		}
	}
	headings = dropCoverLines(headings, sheets)
	depths, fewestParts := map[look]map[int]int{}, map[look]int{}
	for _, h := range headings {
		if depths[h.look] == nil {
			depths[h.look] = map[int]int{}
		}
		if h.depth > 0 {
			depths[h.look][h.depth]++
		}
		if h.parts > 0 {
			fewestParts[h.look] = min(cmp.Or(fewestParts[h.look], h.parts), h.parts)
		}
	}
	levels, offset := rank(depths)
	for _, h := range headings {
		h.heading = levels[h.look]
		if h.depth > 0 {
			h.heading = h.depth + offset
		} else if h.parts > 0 {
			h.heading += h.parts - fewestParts[h.look]
		}
	}
}

// rank gives each look a level. offset is 1 if a title stands above all that the outline has.
func rank(depths map[look]map[int]int) (levels map[look]int, offset int) {
	weight := func(l look) int {
		if l.bold {
			return 2*l.size + 1
		}
		return 2 * l.size
	}
	looks := slices.SortedFunc(maps.Keys(depths), func(a, b look) int { return weight(b) - weight(a) })
	firstOutlined := slices.IndexFunc(looks, func(l look) bool { return len(depths[l]) > 0 })
	if firstOutlined > 0 {
		offset = 1
	}
	levels = map[look]int{}
	level, outlined := 0, 0
	for i, l := range looks {
		switch {
		case len(depths[l]) > 0:
			level = commonest(depths[l]) + offset
			outlined = max(outlined, level)
		case i < firstOutlined:
			level = min(i+1, 2)
		case firstOutlined >= 0:
			level = min(level+1, outlined+2)
		default:
			level++
		}
		levels[l] = level
	}
	return levels, offset
}

// dropCoverLines keeps only the title of what is set large at the start in a type used nowhere
// else: the rest is the subtitle, the authors and the date.
func dropCoverLines(headings []heading, sheets []*sheet) []heading {
	if len(headings) == 0 {
		return nil
	}
	// A picture may come before the title page.
	if len(sheets[0].lines) == 0 && len(sheets) > 1 {
		sheets = sheets[1:]
	}
	later, largest := map[look]bool{}, 0
	for _, h := range headings {
		later[h.look] = later[h.look] || h.sheet != sheets[0]
		if h.sheet == sheets[0] {
			largest = max(largest, h.look.size)
		}
	}
	isCover := len(sheets) > 2 && len(sheets[0].lines) < 15
	return slices.DeleteFunc(headings, func(h heading) bool {
		if h.sheet != sheets[0] || h.look.size == largest || h.depth > 0 || h.parts > 0 {
			return false
		}
		return isCover && (!later[h.look] || len(sheets) > 10) || len(sheets) > 2 && !later[h.look] && !h.look.bold
	})
}
