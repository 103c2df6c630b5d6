package outline

import (
	"unicode"
	"unicode/utf8"
)

// MaxTokens is how many of a block's words are kept as tokens.
const MaxTokens = 40

// Text is the shape of some text, measured alike in every script.
type Text struct {
	// Words counts runs of letters and digits. Scripts without spaces count the words that their
	// characters come to on average.
	Words int32
	// Capitals and Numbers count the words that start with one.
	Capitals, Numbers int32
	// Stops end sentences, Pauses part clauses, and Symbols are all other signs.
	Stops, Pauses, Symbols, Prices int32
	// Marks is above zero once there is any text.
	Marks int32
	// Hash is equal for texts with the same words.
	Hash uint32
	// Ending is the kind of the last sign.
	Ending Sign
	// Labelled is true for a text that opens as "Read more: " does.
	Labelled bool
	// sixteenths is the part of a word that unspaced characters have added up to.
	sixteenths uint8
}

// Sign is a kind of character.
type Sign uint8

// The kinds of character. Those from Digit on make up words.
const (
	space Sign = iota
	Stop
	Question
	Closer
	Colon
	Pause
	Ellipsis
	Symbol
	Price
	unspaced
	Digit
	Letter
	capital
)

var asciiSigns = func() (signs [utf8.RuneSelf]Sign) {
	for c := range signs {
		signs[c] = signOf(rune(c))
	}
	return signs
}()

func signOf(r rune) Sign {
	switch r {
	case '.', '!', '。', '！', '।', '۔', '።', '։', '．':
		return Stop
	case '?', '？', '؟':
		return Question
	case '"', '\'', ')', '”', '“', '’', '」', '』', '）':
		return Closer
	case ':', '：':
		return Colon
	case ',', ';', '，', '、', '；', '،':
		return Pause
	case '…':
		return Ellipsis
	case '円', '元':
		return Price
	}
	switch {
	case r <= ' ' || unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff':
		return space
	case wordShare(r) > 0:
		return unspaced
	case unicode.IsUpper(r):
		return capital
	case unicode.IsLetter(r) || unicode.IsMark(r) || r == '\u00ad' || r == '\u200c':
		return Letter
	case unicode.IsDigit(r):
		return Digit
	case unicode.Is(unicode.Sc, r):
		return Price
	}
	return Symbol
}

// wordShare is the sixteenths of an English word that a character of a script without spaces
// stands for, and zero for other characters.
func wordShare(r rune) uint8 {
	switch {
	case r < 0x0E00:
		return 0
	case r <= 0x109F, 0x1780 <= r && r <= 0x17FF: // Thai, Lao, Tibetan, Burmese, Khmer
		return 3
	case 0x3041 <= r && r <= 0x30FF: // kana
		return 5
	case 0x3400 <= r && r <= 0x9FFF, 0x20000 <= r && r <= 0x3FFFF: // Han
		return 10
	}
	return 0
}

func isBlank(s string) bool {
	for i := range len(s) {
		if s[i] > ' ' {
			return false
		}
	}
	return true
}

// add measures s, and appends its words to tokens until there are limit of them.
func (t *Text) add(s string, tokens []uint32, limit int) []uint32 {
	t.Marks++
	for i := 0; i < len(s); {
		if s[i] <= ' ' {
			i++
			continue
		}
		r, sign, size := decode(s, i)
		var token uint32
		switch {
		case sign >= Digit:
			token, size = hashWord(s[i:])
			token = t.addWord(sign, token)
		case sign == unspaced:
			token = t.addUnspaced(r, s[i+size:])
		default:
			token = t.addSign(r, sign)
		}
		if token != 0 && len(tokens) < limit {
			tokens = append(tokens, token)
		}
		i += size
	}
	return tokens
}

func decode(s string, i int) (rune, Sign, int) {
	if c := s[i]; c < utf8.RuneSelf {
		return rune(c), asciiSigns[c], 1
	}
	r, size := utf8.DecodeRuneInString(s[i:])
	return r, signOf(r), size
}

// hashWord reads the word that s starts with.
func hashWord(s string) (hash uint32, size int) {
	hash = offset
	for size < len(s) {
		if c := s[size]; c < utf8.RuneSelf {
			if asciiSigns[c] < Digit {
				break
			}
			hash = (hash ^ uint32(c|' ')) * prime
			size++
			continue
		}
		r, sign, width := decode(s, size)
		if sign < Digit {
			break
		}
		hash = (hash ^ uint32(unicode.ToLower(r))) * prime
		size += width
	}
	const shortestTelling = 5
	if size < shortestTelling {
		return hash &^ Telling, size
	}
	return hash | Telling, size
}

// Telling is set in the token of a word that is long enough to say what a text is about.
const Telling = 1 << 31

// numberToken stands for every number.
const numberToken = '0'

func (t *Text) addWord(first Sign, hash uint32) (token uint32) {
	t.Words++
	t.Hash = (t.Hash + hash) * prime
	t.Ending = Letter
	switch first {
	case capital:
		t.Capitals++
	case Digit:
		t.Numbers++
		t.Ending = Digit
		return numberToken
	}
	return hash
}

func (t *Text) addUnspaced(r rune, rest string) (token uint32) {
	const sentenceWords = 12
	hash := (offset^uint32(r))*prime | Telling
	t.Hash = (t.Hash + hash) * prime
	t.Ending = Letter
	// Thai and Lao end a sentence with a space alone.
	if r < 0x0F00 && (rest == "" || rest[0] <= ' ') && t.Words >= sentenceWords*(t.Stops+1) {
		t.Stops++
		t.Ending = Stop
	}
	if t.sixteenths += wordShare(r); t.sixteenths < 16 && t.Words > 0 {
		return 0
	}
	t.sixteenths %= 16
	t.Words++
	return hash
}

func (t *Text) addSign(r rune, sign Sign) (token uint32) {
	switch sign {
	case space:
		return 0
	case Stop, Question:
		if t.Ending == Stop || t.Ending == Ellipsis {
			sign = Ellipsis
		} else {
			t.Stops++
		}
	case Closer:
		if t.Ending == Stop || t.Ending == Question {
			return 0
		}
	case Pause, Colon:
		const labelWords = 4
		t.Pauses++
		t.Labelled = t.Labelled || (sign == Colon && t.Words <= labelWords && t.Ending == Letter)
	case Price:
		t.Prices++
		token = '$'
	default:
		t.Symbols++
		if r != '-' {
			token = uint32(r)
		}
	}
	t.Ending = sign
	return token
}

// AppendTokens appends the first limit words of s, hashed as a block's are.
func AppendTokens(tokens []uint32, s string, limit int) []uint32 {
	const longestWord = 16
	var text Text
	return text.add(s[:min(len(s), limit*longestWord)], tokens, len(tokens)+limit)
}
