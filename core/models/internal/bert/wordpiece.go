package bert

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	// maxWord is the most letters of a word that is not simply unknown.
	maxWord = 100
	// maxBytesPerToken bounds how much of a text is read, whatever it is made of.
	maxBytesPerToken = 200
)

var specialTokens = []string{"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"}

// Vocabulary is the uncased WordPiece tokenizer.
type Vocabulary map[string]int64

// NewVocabulary reads a list with one token a line.
func NewVocabulary(list string) Vocabulary {
	vocabulary := Vocabulary{}
	for line := range strings.Lines(list) {
		vocabulary[strings.TrimSuffix(line, "\n")] = int64(len(vocabulary))
	}
	return vocabulary
}

// Input is a sequence of tokens, of which First belong to the first text.
type Input struct {
	IDs   []int64
	First int
}

// Single encodes the start of text in at most limit tokens.
func (v Vocabulary) Single(text string, limit int) Input {
	ids := slices.Concat([]int64{v["[CLS]"]}, v.tokens(text, limit-2), []int64{v["[SEP]"]})
	return Input{ids, len(ids)}
}

// Pair encodes two texts in at most limit tokens, cutting the longer first.
func (v Vocabulary) Pair(first, second string, limit int) Input {
	a, b, room := v.tokens(first, limit), v.tokens(second, limit), limit-3
	shorter, longer := &a, &b
	if len(a) > len(b) {
		shorter, longer = longer, shorter
	}
	*shorter = (*shorter)[:min(len(*shorter), room/2)]
	*longer = (*longer)[:min(len(*longer), room-len(*shorter))]
	separator := []int64{v["[SEP]"]}
	return Input{slices.Concat([]int64{v["[CLS]"]}, a, separator, b, separator), len(a) + 2}
}

func (v Vocabulary) tokens(text string, limit int) (ids []int64) {
	text = text[:min(len(text), limit*maxBytesPerToken)]
	var word []byte
	endWord := func() { ids, word = v.appendPieces(ids, string(word)), word[:0] }
	for text != "" && len(ids) < limit {
		if special := specialAt(text); special != "" {
			endWord()
			ids, text = append(ids, v[special]), text[len(special):]
			continue
		}
		original, size := utf8.DecodeRuneInString(text)
		for _, r := range norm.NFD.String(text[:size]) {
			switch {
			case r == '\t', r == '\n', r == '\r', unicode.Is(unicode.Z, r):
				endWord()
			case r == utf8.RuneError, unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co, unicode.Mn):
			case isIdeograph(original), unicode.IsPunct(r), r < utf8.RuneSelf && unicode.IsSymbol(r):
				endWord()
				word = utf8.AppendRune(word, r)
				endWord()
			default:
				word = utf8.AppendRune(word, unicode.ToLower(r))
			}
		}
		text = text[size:]
	}
	endWord()
	return ids[:min(len(ids), limit)]
}

func specialAt(text string) string {
	for _, token := range specialTokens {
		if strings.HasPrefix(text, token) {
			return token
		}
	}
	return ""
}

func isIdeograph(r rune) bool {
	return 0x3400 <= r && r <= 0x4DBF || 0x4E00 <= r && r <= 0x9FFF || 0xF900 <= r && r <= 0xFAFF || 0x20000 <= r && r <= 0x2A6DF ||
		0x2A700 <= r && r <= 0x2B81F || 0x2B920 <= r && r <= 0x2CEAF || 0x2F800 <= r && r <= 0x2FA1F
}

// appendPieces takes the longest known piece each time. A word with any unknown part is unknown as a whole.
func (v Vocabulary) appendPieces(ids []int64, word string) []int64 {
	if utf8.RuneCountInString(word) > maxWord {
		return append(ids, v["[UNK]"])
	}
	before := len(ids)
	for prefix := ""; word != ""; prefix = "##" {
		end := len(word)
		for ; end > 0; end-- {
			if id, known := v[prefix+word[:end]]; known {
				ids = append(ids, id)
				break
			}
		}
		if end == 0 {
			return append(ids[:before], v["[UNK]"])
		}
		word = word[end:]
	}
	return ids
}
