package layout

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsRightToLeft reports whether r is a letter or sign of Hebrew, Arabic or their kin. Their digits are not.
func IsRightToLeft(r rune) bool {
	return r >= 0x590 && (r <= 0x8FF && !unicode.IsDigit(r) || r >= 0xFB1D && r <= 0xFDFF || r >= 0xFE70 && r <= 0xFEFC)
}

// isUnspaced reports whether r is of a script whose lines break without a space.
func isUnspaced(r rune) bool {
	return r >= 0xE00 && (r <= 0xEFF || r >= 0x2E80 && r <= 0x312F || r >= 0x3190 && r <= 0x9FFF ||
		r >= 0xF900 && r <= 0xFAFF || r >= 0xFE10 && r <= 0xFE4F || r >= 0xFF00 && r <= 0xFF9F || r >= 0x20000 && r <= 0x3FFFF)
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

func startsUpper(text string) bool { return unicode.IsUpper(firstRune(text)) }
func startsLower(text string) bool { return unicode.IsLower(firstRune(text)) }

func endsSentence(text string) bool {
	return strings.ContainsRune(".!?:。！？：؟", lastRune(strings.TrimRight(text, `"'”’)」`)))
}

// mirror turns right-to-left lines round, so that what follows can take them to start at the left.
// Their words are then in the order of reading, but for stretches that run the other way.
func mirror(lines []*line) {
	for _, l := range lines {
		l.words = slices.Clone(l.words)
		slices.Reverse(l.words)
		for i := range l.words {
			l.words[i].X0, l.words[i].X1 = -l.words[i].X1, -l.words[i].X0
		}
		l.x0, l.x1, l.mirrored = -l.x1, -l.x0, true
		l.faceBrackets()
	}
}

var (
	toOpening = strings.NewReplacer(")", "(", "]", "[")
	toClosing = strings.NewReplacer("(", ")", "[", "]")
)

// faceBrackets turns each bracket towards the word that it touches. In right-to-left text,
// producers disagree on whether a bracket's code gives its shape or its meaning.
func (l *line) faceBrackets() {
	for i := range l.words {
		word := &l.words[i]
		if !strings.ContainsAny(word.Text, "()[]") || strings.ContainsFunc(word.Text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			continue
		}
		if i > 0 && !l.spaced(i) {
			word.Text = toClosing.Replace(word.Text)
		} else if i+1 < len(l.words) && !l.spaced(i+1) {
			word.Text = toOpening.Replace(word.Text)
		}
	}
}

// readingOrder lists the line's words by index as they are read, or is nil if that is as they stand.
func (l *line) readingOrder() []int {
	backwards := func(i int) bool { return IsRightToLeft(firstRune(l.words[i].Text)) }
	forwards := func(i int) bool { return !backwards(i) && strings.ContainsFunc(l.words[i].Text, unicode.IsLetter) }
	along, against := forwards, backwards
	if l.mirrored {
		along, against = backwards, forwards
	}
	var order []int
	for start := 0; start < len(l.words); start++ {
		if !against(start) {
			continue
		}
		end := start
		for i := start + 1; i < len(l.words) && !along(i); i++ {
			if against(i) {
				end = i
			}
		}
		for len(order) < len(l.words) {
			order = append(order, len(order))
		}
		slices.Reverse(order[start : end+1])
		start = end
	}
	return order
}

func mostlyRightToLeft(lines []*line) bool {
	balance := 0
	for _, l := range lines {
		if l.isRightToLeft() {
			balance += l.letters
		} else {
			balance -= l.letters
		}
	}
	return balance > 0
}
