package pdf

import (
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"forage/core/document/internal/layout"
	"forage/core/document/internal/tree"
)

// isLineEndHyphen knows the two codes that PDFium gives a hyphen at the end of a line.
func isLineEndHyphen(r rune) bool { return r == 2 || r == 0xFFFE }

// texCodes are where TeX's fonts have these signs. Its bitmap fonts give nothing but the code.
var texCodes = map[rune]string{
	0x0B: "ff", 0x0C: "fi", 0x0E: "ffi", 0x0F: "ffl", 0x10: "“", 0x11: "”", 0x15: "–", 0x16: "—",
	0x1B: "ff", 0x1C: "fi", 0x1D: "fl", 0x1E: "ffi", 0x1F: "ffl", 0x88: "•",
}

// accents go from the sign that TeX draws before a letter to the mark that combines with it.
var accents = map[rune]rune{'´': 0x301, 'ˆ': 0x302, '˜': 0x303, '˘': 0x306, '¨': 0x308, '˚': 0x30A, '˝': 0x30B, 'ˇ': 0x30C, '¸': 0x327}

// spell turns the codes of glyphs into the letters that they stand for.
func spell(characters []rune, font *layout.Font) string {
	var text strings.Builder
	text.Grow(len(characters))
	plain := true
	for i := 0; i < len(characters); i++ {
		r := characters[i]
		if r >= ' ' && r < 0x7F {
			text.WriteByte(byte(r))
			continue
		}
		plain = false
		next := rune(0)
		if i+1 < len(characters) {
			next = characters[i+1]
		}
		switch {
		case utf16.IsSurrogate(r) && utf16.IsSurrogate(next):
			text.WriteRune(utf16.DecodeRune(r, next))
			i++
		case accents[r] != 0 && takesAccent(next, r):
			text.WriteString(strings.Replace(string(next), "ı", "i", 1) + string(accents[r]))
			i++
		default:
			text.WriteString(spellOne(r, font, len(characters) == 1))
		}
	}
	if plain {
		return text.String()
	}
	return norm.NFC.String(text.String())
}

// takesAccent tells an accent from the same sign used as an apostrophe, or in an address.
func takesAccent(letter, sign rune) bool {
	switch sign {
	case '´':
		return strings.ContainsRune("aeiouıAEIOU", letter)
	case '˜':
		return strings.ContainsRune("anoANO", letter)
	}
	return unicode.IsLetter(letter)
}

func spellOne(r rune, font *layout.Font, alone bool) string {
	switch {
	case isLineEndHyphen(r) || r == '\u00AD':
		return "-"
	case !font.Named && texCodes[r] != "":
		return texCodes[r]
	case unicode.Is(unicode.Co, r):
		if symbol := tree.Symbol(font.Symbols, r); font.Symbols != "" && symbol != "" && symbol != string(r) {
			return symbol
		}
		if alone && font.Symbols != "" {
			return "•"
		}
		return ""
	case r == 0x7F && alone:
		return "•" // WinAnsiEncoding draws its unused codes as bullets.
	case unicode.IsControl(r) || !utf8.ValidRune(r) || r == utf8.RuneError || r == 0xFFFF || r == 0xFEFF || r == 0x200B:
		return ""
	case r >= 0xFB00 && r <= 0xFDFF || r >= 0xFE70 && r <= 0xFEFC || r >= 0x2E80 && r <= 0x2FDF:
		// Ligatures, the joined forms of Arabic, and radicals that share a glyph with an ideograph.
		return norm.NFKC.String(string(r))
	}
	return string(r)
}

// isGarbled reports whether most of a page's characters are mere glyph numbers.
func isGarbled(characters []rune) bool {
	unknown, all := 0, 0
	for _, r := range characters {
		if isSpace(r) {
			continue
		}
		all++
		if r < ' ' && !isLineEndHyphen(r) || r >= 0xE000 && (r == utf8.RuneError || unicode.Is(unicode.Co, r)) {
			unknown++
		}
	}
	return all >= 20 && unknown*4 > all
}
