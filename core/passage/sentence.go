package passage

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// minSize is what a passage is filled up to, and maxSize what it is cut at, in letters of an alphabet.
	minSize, maxSize = 100, 400
	// ideographSize is how many letters of an alphabet say as much as one Chinese character.
	ideographSize = 3
	// maxAddress is the longest link address that a passage holds in one piece, in bytes.
	maxAddress = 2000
)

// firstSentence measures the start of a line or paragraph, in bytes and as readers see it. What is too long for a
// passage is cut at a clause or else at a space. Lines that are not prose are cut only for length.
func firstSentence(line string, prose bool) (length, size int) {
	var clause, space piece
	inLink := false
	for length < len(line) {
		r, width := utf8.DecodeRuneInString(line[length:])
		before := line[:length]
		length += width
		if size++; r >= 0x3000 && r < 0xA000 {
			size += ideographSize - 1
		}
		rest := line[length:]
		switch r {
		case '[':
			inLink = true
		case ']':
			inLink = false
			length += addressLength(rest[:min(len(rest), maxAddress)])
		case '.', '!', '?', '。', '！', '？', '।', '؟':
			if tail := closingLength(rest); prose && !inLink && endsSentence(before, r, rest[tail:]) {
				return length + tail, size
			}
		case ',', ';', ':', '，', '；', '、':
			if size >= maxSize/2 && !inLink && (r > unicode.MaxASCII || strings.HasPrefix(rest, " ")) {
				clause = piece{end: length, size: size}
			}
		case ' ', '\n':
			if size >= maxSize/2 && !inLink {
				space = piece{end: length, size: size}
			}
		}
		if size >= maxSize {
			for _, cut := range []piece{clause, space} {
				if cut.end > 0 {
					return cut.end, cut.size
				}
			}
			break
		}
	}
	return length, size
}

// maxClosing bounds the look past a full stop, in bytes.
const maxClosing = 300

// closingLength measures the quotes, brackets, emphasis and footnote marks that follow a full stop.
func closingLength(text string) int {
	text = text[:min(len(text), maxClosing)]
	for rest := text; ; {
		rest = strings.TrimLeft(rest, `"')*_”’“»」』）`)
		mark := strings.IndexByte(rest[:min(len(rest), 10)], ']')
		if mark < 0 || rest[0] != '[' && rest[0] != '\\' {
			return len(text) - len(rest)
		}
		rest = strings.TrimLeft(rest[mark:], "]")
		rest = rest[addressLength(rest):]
	}
}

var abbreviations = map[string]bool{
	"Mr": true, "Mrs": true, "Ms": true, "Dr": true, "Prof": true, "St": true, "Mt": true, "Jr": true, "Sr": true, "Sra": true,
	"Gen": true, "Rev": true, "No": true, "Nr": true, "Fig": true, "Vol": true, "vs": true, "cf": true, "ca": true, "al": true,
	"approx": true, "bzw": true, "vgl": true, "sog": true, "Mio": true, "Mrd": true, "им": true, "св": true, "ок": true, "см": true,
}

func endsSentence(before string, stop rune, after string) bool {
	if stop > unicode.MaxASCII {
		return true
	}
	next, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(after, unicode.IsSpace))
	if next >= 0x4E00 && next < 0xA000 && stop != '.' {
		return true
	}
	if gap, _ := utf8.DecodeRuneInString(after); !unicode.IsSpace(gap) || unicode.IsLower(next) {
		return false
	}
	last := before[len(strings.TrimRightFunc(before, func(r rune) bool { return unicode.IsLetter(r) || isDigit(r) })):]
	// An initial, or an ordinal as German writes it.
	isShort := utf8.RuneCountInString(last) == 1 || len(last) == 2 && isDigit(rune(last[0])) && isDigit(rune(last[1]))
	return stop != '.' || !isShort && !abbreviations[last]
}
