package layout

import (
	"strings"
	"unicode"
)

func bareWord(text string) string {
	return strings.ToLower(strings.TrimFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }))
}

// noteWords learns how the document spells the words within a line. It counts the ends of sentences.
func (n *norms) noteWords(l *line) (sentenceEnds float64) {
	for i := range l.words {
		text := l.words[i].Text
		if text[len(text)-1] == '.' {
			sentenceEnds++
		}
		// The first word of a line may be the end of a broken one.
		if i > 0 && len(text) > 2 && text[len(text)-1] != '-' {
			n.words[bareWord(text)] = true
		}
	}
	return sentenceEnds
}

// compoundStarts begin words that are spelled with a hyphen more often than they are broken there.
var compoundStarts = map[string]bool{"self": true, "well": true, "non": true, "cross": true, "half": true, "third": true}

// isSoftHyphen reports whether the hyphen that ends before only breaks a word that goes on in after.
func (n *norms) isSoftHyphen(before, after string) bool {
	start := strings.TrimRight(before, "-‐")
	head, tail := bareWord(start), bareWord(after)
	switch {
	case !unicode.IsLetter(lastRune(start)) || !unicode.IsLetter(firstRune(after)) || n.words[head+"-"+tail]:
		return false
	case n.words[head+tail]:
		return true
	case startsUpper(after) && unicode.IsLower(lastRune(start)), startsLower(after) && unicode.IsUpper(lastRune(start)):
		return false
	case compoundStarts[head] || strings.ContainsAny(head, "-/") || len([]rune(head)) == 1:
		return false
	}
	// Two words that each stand alone elsewhere are a compound.
	return len(head) <= 3 || len(tail) <= 3 || !n.words[head] || !n.words[tail]
}
