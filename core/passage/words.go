// Package passage finds the parts of a text that answer a query. It needs no knowledge of the text's
// language, and all that it returns is verbatim.
package passage

import (
	"iter"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxWord is how much of a word is compared, in letters.
const maxWord = 48

// word is a run of folded letters and digits. Scripts that are written without spaces give each
// letter and each pair of letters instead. The letters are valid until the next word.
type word struct {
	letters  []rune
	unspaced bool
}

// words walks over text, less the addresses of its markdown links.
func words(text string) iter.Seq[word] {
	return func(yield func(word) bool) {
		letters := make([]rune, 0, maxWord)
		pair := make([]rune, 2)
		flush := func() bool {
			done := letters
			letters = letters[:0]
			return len(done) == 0 || yield(word{letters: done})
		}
		for at := 0; at < len(text); {
			r, size := rune(text[at]), 1
			if r >= utf8.RuneSelf {
				r, size = utf8.DecodeRuneInString(text[at:])
			} else if r == ']' {
				size += addressLength(text[at+1:])
			}
			at += size
			switch folded := fold(r); {
			case folded == ignored:
			case folded == separator:
				if pair[1] = 0; !flush() {
					return
				}
			case isUnspaced(folded):
				pair[0], pair[1] = pair[1], folded
				if !flush() || !yield(word{pair[1:], true}) || pair[0] != 0 && !yield(word{pair, true}) {
					return
				}
			case len(letters) < maxWord:
				pair[1] = 0
				if letters = append(letters, folded); folded == 'ß' {
					letters = append(letters[:len(letters)-1], 's', 's')
				}
			}
		}
		flush()
	}
}

// addressLength is the length of the "(address)" that text starts with, or 0.
func addressLength(text string) int {
	if !strings.HasPrefix(text, "(") {
		return 0
	}
	depth := 0
	for at := range len(text) {
		switch text[at] {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return at + 1
			}
		case '\n', ']':
			return 0
		}
	}
	return 0
}

const (
	separator rune = 0
	ignored   rune = 1
)

// fold gives a letter without its case, accent and width, or else separator or ignored.
func fold(r rune) rune {
	switch {
	case 'a' <= r && r <= 'z', '0' <= r && r <= '9', 0x4E00 <= r && r <= 0x9FFF:
		return r
	case 'A' <= r && r <= 'Z':
		return r + 'a' - 'A'
	case r < utf8.RuneSelf:
		return separator
	case r < alphabetsEnd:
		return alphabets()[r]
	}
	return foldSlowly(r)
}

// alphabetsEnd is past Latin, Greek, Cyrillic, Hebrew and Arabic, whose accents people often leave out.
const alphabetsEnd = 0x700

var alphabets = sync.OnceValue(func() *[alphabetsEnd]rune {
	var table [alphabetsEnd]rune
	for r := range table {
		table[r] = foldSlowly(rune(r))
	}
	return &table
})

var plainLetters = map[rune]rune{'ø': 'o', 'ł': 'l', 'đ': 'd', 'ı': 'i', 'ς': 'σ'}

func foldSlowly(r rune) rune {
	switch {
	case r == '\u00ad', r == '\u200d', r < alphabetsEnd && unicode.IsMark(r):
		return ignored
	case !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r):
		return separator
	case r < alphabetsEnd, 0x1E00 <= r && r < 0x2000, 0xFF00 <= r:
		r, _ = utf8.DecodeRuneInString(norm.NFKD.String(string(r)))
	}
	r = unicode.ToLower(r)
	if plain, found := plainLetters[r]; found {
		return plain
	}
	return r
}

// isUnspaced is true for Chinese, Japanese, Thai, Lao, Burmese and Khmer, and for Korean, which joins particles to words.
func isUnspaced(r rune) bool {
	return r >= 0xE00 && (r < 0xF00 || 0x1000 <= r && r < 0x10A0 || 0x1780 <= r && r < 0x1800 ||
		0x3005 <= r && r < 0xA000 || 0xAC00 <= r && r < 0xD7B0 || 0xF900 <= r && r < 0xFB00 || 0x20000 <= r && r < 0x32400)
}

// Terms lists the words of text that carry meaning, in order, without case or accents. Scripts that
// are written without spaces give pairs of letters.
func Terms(text string) (terms []string) {
	for w := range words(text) {
		if term := string(w.letters); (!w.unspaced || len(w.letters) > 1) && !isCommon(term) {
			terms = append(terms, term)
		}
	}
	return terms
}
