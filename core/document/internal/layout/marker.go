package layout

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// marker is the bullet or number that begins an item of a list.
type marker struct {
	// words is how many of the line's words it takes. Zero means that it is the start of the first.
	words int
	// number is 0 for a bullet.
	number   int
	lettered bool
	// doubtful markers also occur by chance at the start of a line within a paragraph.
	doubtful bool
}

const bullets = "•◦▪▫■□●○‣⁃∙·◆◇♦❖➢➤►▶▸✓✔☐☑★・"

func markerOf(l *line) (marker, bool) {
	first := &l.words[0]
	sign, signLength := utf8.DecodeRuneInString(first.Text)
	isBullet := sign >= utf8.RuneSelf && strings.ContainsRune(bullets, sign)
	if isBullet && len(first.Text) > signLength {
		return marker{}, !strings.ContainsRune(bullets, firstRune(first.Text[signLength:]))
	}
	text, words := first.Text, 1
	for ; words < len(l.words) && words < 4 && !isBullet && !l.spaced(words); words++ {
		text += l.words[words].Text
	}
	switch {
	case words == len(l.words) || len(text) > 6:
		return marker{}, false
	case isBullet || text == "o" && first.Font.Monospace && !l.words[1].Font.Monospace:
		return marker{words: 1}, true
	case text == "-" || text == "–" || text == "*" || text == "−":
		return marker{words: 1, doubtful: true}, true
	}
	label := strings.TrimPrefix(text[:len(text)-1], "(")
	if end := text[len(text)-1]; end != ')' && (end != '.' || text[0] == '(') || label == "" {
		return marker{}, false
	}
	if number, err := strconv.Atoi(label); err == nil && label[0] >= '1' && number < 1000 {
		return marker{words: words, number: number, doubtful: true}, true
	}
	_, isRoman := romanValue(label)
	return marker{words: words, lettered: true, doubtful: true}, isRoman || len(label) == 1 && startsLower(label)
}

func startsItem(l *line) bool {
	_, ok := markerOf(l)
	return ok
}

// leader is where the row of dots of a table of contents begins and ends, in words.
func (l *line) leader() (from, to int) {
	const fewestDots = 5
	dots := 0
	for i := range l.words {
		text := l.words[i].Text
		if text[0] != '.' || strings.Trim(text, ".") != "" {
			if dots >= fewestDots {
				return from, i
			}
			from, dots = i+1, 0
			continue
		}
		dots += len(text)
	}
	return 0, 0
}

func (l *line) hasLeader() bool {
	if _, to := l.leader(); to > 0 {
		return true
	}
	for i := range l.words {
		if text := l.words[i].Text; len(text) > 6 && strings.Contains(text, "......") {
			return true
		}
	}
	return false
}
