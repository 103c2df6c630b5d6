// Package terms turns text into the terms that are indexed and searched for.
//
// A term is lower-case ASCII whatever its language, so that no index's own tokenizer has anything
// to decide, and all of them agree.
package terms

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
	"github.com/kljensen/snowball/english"
	"github.com/kljensen/snowball/russian"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// Version changes with anything that changes the terms of a text. Indexes are then rebuilt.
const Version = "1"

// Terms that begin with reserved are our own; a word that does is hashed.
const (
	reserved = "zq"
	// Every is in every document.
	Every = reserved + "all"
	// longestTerm also keeps the stemmer away from hashes and base64.
	longestTerm = 24
)

// Word is one word of a text, or one character of a script that has no spaces.
type Word struct {
	Term string
	// Common is a word such as "the", which says nothing about a topic.
	Common   bool
	Unspaced bool
}

// Split returns the words of text.
func Split(text string) (words []Word) {
	scan(normalize(text), func(raw string) { words = append(words, newWord(raw)) })
	return words
}

func normalize(text string) string { return norm.NFC.String(width.Fold.String(text)) }

// scan calls found with each word. It passes over the targets of markdown links.
func scan(text string, found func(raw string)) {
	start := 0
	end := func(at, next int) {
		if at > start {
			found(text[start:at])
		}
		start = next
	}
	for i := 0; i < len(text); {
		c := text[i]
		if (c|0x20)-'a' < 26 || c-'0' < 10 {
			i++
			continue
		}
		if c < utf8.RuneSelf {
			if i-start == 1 && (c == '+' || c == '#') {
				i += languageSuffix(text[start:])
			}
			next := i + max(1, linkTarget(text[i:]))
			if i < len(text) && text[i] >= utf8.RuneSelf {
				next = i
			}
			end(i, next)
			i = next
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case isUnspaced(r):
			end(i, i)
			end(i+size, i+size)
		case !unicode.IsLetter(r) && !unicode.IsDigit(r) && (i == start || (!unicode.IsMark(r) && r != softHyphen)):
			end(i, i+size)
		}
		i += size
	}
	end(len(text), 0)
}

const softHyphen = '\u00ad'

// languageSuffix is the length of the signs in C++, C# and F#, which make them other words than C and F.
func languageSuffix(text string) int {
	for _, name := range []string{"c++", "c#", "f#"} {
		if len(text) >= len(name) && strings.EqualFold(text[:len(name)], name) {
			if rest := text[len(name):]; rest == "" || ((rest[0]|0x20)-'a' >= 26 && rest[0]-'0' >= 10) {
				return len(name) - 1
			}
		}
	}
	return 0
}

func linkTarget(text string) int {
	if len(text) == 0 || text[0] != ']' || !strings.HasPrefix(text, "](http") {
		return 0
	}
	if end := strings.IndexAny(text, ") \n"); end >= 0 {
		return end
	}
	return len(text)
}

// Korean has spaces, but its particles cling to the words.
func isUnspaced(r rune) bool {
	return r >= 0xe00 && (r < 0x2000 || r >= 0x2e80) &&
		(r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

func newWord(raw string) Word {
	first, _ := utf8.DecodeRuneInString(raw)
	if isUnspaced(first) {
		return Word{Term: reserved + "u" + strconv.FormatInt(int64(first), 36), Unspaced: true}
	}
	text := strings.ToLower(raw)
	word := Word{Common: english.IsStopWord(text) || russian.IsStopWord(text)}
	if !isPlain(text) {
		if text = cases.Fold().String(text); unicode.Is(unicode.Cyrillic, first) && len(text) <= 2*longestTerm {
			text = russian.Stem(strings.ReplaceAll(text, "ё", "е"), true)
		}
		text = strings.Map(dropAccent, norm.NFKD.String(text))
	}
	switch {
	case text == "" || !isPlain(text) || len(text) > longestTerm || strings.HasPrefix(text, reserved):
		word.Term = reserved + "h" + strconv.FormatUint(xxhash.Sum64String(text)>>16, 36)
	case mayHaveEnding(text):
		word.Term = english.Stem(text, true)
	default:
		word.Term = text
	}
	return word
}

// mayHaveEnding saves asking the stemmer, which is slow, about a word that it would leave alone.
func mayHaveEnding(word string) bool {
	if len(word) <= 3 || strings.ContainsAny(word, "0123456789") {
		return false
	}
	switch word[len(word)-2:] {
	case "ic", "ed", "ng", "al", "ll", "ul", "sm", "on", "er", "or", "nt":
		return true
	}
	return strings.IndexByte("eisy", word[len(word)-1]) >= 0
}

func isPlain(text string) bool {
	for _, c := range []byte(text) {
		if c-'a' >= 26 && c-'0' >= 10 {
			return false
		}
	}
	return true
}

// dropAccent leaves the marks of Indian scripts alone, since those are vowels.
func dropAccent(r rune) rune {
	if r == softHyphen || (r < 0x900 && unicode.Is(unicode.Mn, r)) {
		return -1
	}
	return r
}
