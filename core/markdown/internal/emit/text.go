package emit

import (
	"unicode"
	"unicode/utf8"

	"forage/core/markdown/internal/tree"
)

// class is what the writer does with a character.
type class uint8

const (
	letter    class = iota // starts or continues a word
	sign                   // neither starts nor ends one
	ideograph              // a word by itself
	multibyte
	special // may need a backslash
	space
	dropped
)

var plainClasses, markdownClasses = classes(""), classes("\\`*_[](<~|:;^")

func classes(specials string) *[256]class {
	var table [256]class
	for c := range table {
		switch {
		case c >= utf8.RuneSelf:
			table[c] = multibyte
		case unicode.IsSpace(rune(c)):
			table[c] = space
		case unicode.IsControl(rune(c)):
			table[c] = dropped
		case !tree.IsAlphanumeric(byte(c)):
			table[c] = sign
		}
	}
	for _, c := range specials {
		table[c] = special
	}
	return &table
}

// classAt classifies the multibyte character at s[i].
func classAt(s string, i int) (class, int) {
	const softHyphen, zeroWidthSpace, wordJoiner, byteOrderMark = 0xAD, 0x200B, 0x2060, 0xFEFF
	r, size := utf8.DecodeRuneInString(s[i:])
	switch {
	case r >= 0xC0 && r < 0xE00:
		return letter, size
	case isUnspaced(r):
		return ideograph, size
	case unicode.IsSpace(r):
		return space, size
	case r == zeroWidthSpace:
		// Thai and its neighbours mark the ends of words with it.
		if before, _ := utf8.DecodeLastRuneInString(s[:i]); isUnspaced(before) && before < 0x2000 {
			return sign, size
		}
		return dropped, size
	case r < 0xA0 || size == 1 || r == softHyphen || r == wordJoiner || r == byteOrderMark || r >= 0xE000 && r <= 0xF8FF:
		return dropped, size // the private range holds the glyphs of icon fonts
	case r >= 0x2000 && r < 0x2070:
		return sign, size
	case unicode.IsLetter(r) || unicode.IsNumber(r):
		return letter, size
	}
	return sign, size
}

// isUnspaced is true of Han, kana, Thai, Lao, Myanmar and Khmer.
func isUnspaced(r rune) bool {
	return r >= 0x3400 && r <= 0x9FFF || r >= 0x3041 && r <= 0x30FF || r >= 0xE00 && r <= 0xEFF ||
		r >= 0x1000 && r <= 0x109F || r >= 0x1780 && r <= 0x17FF || r >= 0xF900 && r <= 0xFAFF || r >= 0x20000 && r <= 0x323AF
}

// Text writes words of the page, with white space folded and whatever would be markup escaped.
func (w *Writer) Text(s string) {
	table := markdownClasses
	if w.plain {
		table = plainClasses
	}
	for i := 0; i < len(s); {
		kind, size := table[s[i]], 1
		if kind == multibyte {
			kind, size = classAt(s, i)
		}
		switch kind {
		case space:
			w.Space()
			for i += size; i < len(s) && table[s[i]] == space; {
				i++
			}
		case dropped:
			i += size
		case special:
			w.begin()
			i += w.writeSpecial(s, i)
		default:
			if w.gap == seamGap && w.inLine && w.startsNewWord(s[i:]) {
				w.Space()
			}
			w.begin()
			end := w.scanRun(s, i, table)
			w.put(s[i:end])
			i = end
		}
	}
}

// scanRun finds the end of the text from i that can be copied as it is, and counts its words.
func (w *Writer) scanRun(s string, i int, table *[256]class) int {
	words, inWord := w.words, w.inWord
scan:
	for i < len(s) {
		kind, size := table[s[i]], 1
		if kind == multibyte {
			kind, size = classAt(s, i)
		}
		switch {
		case kind == letter:
			if !inWord {
				words++
			}
			inWord = true
			for i += size; i < len(s) && table[s[i]] == letter; {
				i++
			}
			continue
		case s[i] == ' ' && s[i-1] != ' ':
			inWord = false
		case kind == ideograph:
			words, inWord = words+1, false
		case kind != sign:
			break scan
		}
		i += size
	}
	w.words, w.inWord = words, inWord
	if s[i-1] == ' ' {
		return i - 1
	}
	return i
}

func (w *Writer) countWords(s string) {
	for i := 0; i < len(s); {
		kind, size := plainClasses[s[i]], 1
		if kind == multibyte {
			kind, size = classAt(s, i)
		}
		if kind < multibyte {
			i = w.scanRun(s, i, plainClasses)
			continue
		}
		w.inWord = w.inWord && kind != space
		i += size
	}
}

// startsNewWord judges a seam. Style sheets part most touching elements, but editors also cut words
// into spans, so only a change such as from a small letter to a capital counts.
func (w *Writer) startsNewWord(next string) bool {
	if w.codeDepth > 0 {
		return false
	}
	after, _ := utf8.DecodeRuneInString(next)
	end := len(w.buf)
	before := w.runeBefore(end)
	switch {
	case unicode.IsUpper(after):
		return unicode.IsLower(before) || unicode.IsDigit(before) || before == ':' || before == '%' || before == ')' ||
			before == '?' || before == '!' || before == '.' && unicode.IsLower(w.runeBefore(end-1))
	case unicode.IsDigit(after) || unicode.Is(unicode.Sc, after):
		return unicode.IsLower(before) && unicode.IsLetter(w.runeBefore(end-utf8.RuneLen(before))) ||
			unicode.IsDigit(before) && !unicode.IsDigit(after) && len(next) > 1 && unicode.IsDigit(rune(next[len(next)-1]))
	}
	return false
}
