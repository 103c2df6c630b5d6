package docx

import (
	"strconv"
	"strings"

	"forage/core/document/internal/xmltree"
)

const listLevels = 9

type level struct {
	format, pattern string
	start, indent   int
}

// counters are shared by the lists of one abstract definition, which continue one another.
type counters struct {
	value   [listLevels]int
	started [listLevels]bool
}

type list struct {
	levels   [listLevels]level
	counters *counters
	// restart marks the levels that start anew when this list first uses them.
	restart [listLevels]bool
}

func readLists(root *xmltree.Node, styles *styles) map[string]*list {
	abstracts := map[string]*list{}
	linked := map[string]string{}
	for abstract := range root.All("abstractnum") {
		definition := &list{counters: &counters{}}
		definition.readLevels(abstract)
		id := abstract.Attr("abstractnumid")
		abstracts[id], linked[id] = definition, value(abstract, "numstylelink")
	}
	abstractOf := map[string]string{}
	for num := range root.All("num") {
		abstractOf[num.Attr("numid")] = value(num, "abstractnumid")
	}
	lists := map[string]*list{}
	for num := range root.All("num") {
		id := value(num, "abstractnumid")
		if style := linked[id]; style != "" {
			id = abstractOf[styles.named(style).list]
		}
		if abstracts[id] == nil {
			continue
		}
		own := *abstracts[id]
		own.readLevels(num)
		for override := range num.All("lvloverride") {
			if at, start := override.Int("ilvl", -1), override.Child("startoverride"); start != nil && at >= 0 && at < listLevels {
				own.levels[at].start, own.restart[at] = start.Int("val", 1), true
			}
		}
		lists[num.Attr("numid")] = &own
	}
	return lists
}

func (l *list) readLevels(parent *xmltree.Node) {
	const usualIndent, longestPattern = 720, 100
	for node := range parent.All("lvl") {
		at, pattern := node.Int("ilvl", -1), value(node, "lvltext")
		if at < 0 || at >= listLevels || len(pattern) > longestPattern {
			continue
		}
		indent, ok := leftIndent(node.Child("ppr"))
		if !ok {
			indent = usualIndent * (at + 1)
		}
		l.levels[at] = level{node.Find("numfmt").Attr("val"), pattern, node.Child("start").Int("val", 1), indent}
	}
}

// advance counts an item at a level and returns its number.
func (l *list) advance(at int) int {
	count := l.counters
	for above := range at {
		if !count.started[above] {
			count.value[above], count.started[above] = l.levels[above].start, true
		}
	}
	count.value[at]++
	if !count.started[at] || l.restart[at] {
		count.value[at], count.started[at], l.restart[at] = l.levels[at].start, true, false
	}
	clear(count.started[at+1:])
	return count.value[at]
}

// label is the current item's number as Word shows it, such as "2.1" or "Article IV".
func (l *list) label(at int) string {
	label := l.levels[at].pattern
	for above := range at + 1 {
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(above+1), spell(l.counters.value[above], l.levels[above].format))
	}
	return label
}

// isPlain reports whether a list's own numbers can stand for the level's labels.
func (l level) isPlain() bool { return len(strings.Trim(l.pattern, "().-] [、．")) == len("%1") }

func spell(number int, format string) string {
	const largestSpelled = 999
	if number < 1 || number > largestSpelled {
		return strconv.Itoa(number)
	}
	switch format {
	case "lowerLetter":
		return strings.Repeat(string(rune('a'+(number-1)%26)), (number+25)/26)
	case "upperLetter":
		return strings.ToUpper(spell(number, "lowerLetter"))
	case "lowerRoman":
		return strings.ToLower(spell(number, "upperRoman"))
	case "upperRoman":
		digits := [...]string{"", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"}
		return strings.NewReplacer("I", "C", "V", "D", "X", "M").Replace(digits[number/100]) +
			strings.NewReplacer("I", "X", "V", "L", "X", "C").Replace(digits[number/10%10]) + digits[number%10]
	case "decimalZero":
		if number < 10 {
			return "0" + strconv.Itoa(number)
		}
	}
	return strconv.Itoa(number)
}
