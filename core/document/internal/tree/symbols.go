package tree

import "strings"

// Symbol is the Unicode text for a code of the Symbol or Wingdings font, which files store in the
// private use area from U+F000. It is "" for codes that are mere ornament.
func Symbol(font string, code rune) string {
	if code >= 0x100 && code&0xFF00 != 0xF000 {
		return string(code)
	}
	code &= 0xFF
	from, to := "\xA7\xA8\xD8\xE0\xFB\xFC\xFD\xFEJLlnopqv", "▪☐➢→✗✓☒☑☺☹●■☐☐☐❖"
	if strings.Contains(strings.ToLower(font), "symbol") {
		from = "abcdefghiklmnopqrstuwxyzDFGLPQSWY-\xA3\xA5\xAC\xAE\xB0\xB1\xB3\xB4\xB7\xB8\xB9\xBB\xD2\xD3\xD4\xD6\xE5"
		to = "αβχδεφγηικλμνοπθρστυωξψζΔΦΓΛΠΘΣΩΨ−≤∞←→°±≥×•÷≠≈®©™√∑"
		if code >= ' ' && code <= '?' && code != '-' {
			return string(code)
		}
	}
	if at := strings.IndexByte(from, byte(code)); at >= 0 {
		return string([]rune(to)[at])
	}
	return ""
}
