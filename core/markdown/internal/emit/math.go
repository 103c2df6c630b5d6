package emit

import (
	"strings"

	"forage/core/markdown/internal/tree"
)

// Math writes a formula. A displayed one is a block where blocks are possible.
func (w *Writer) Math(tex string, display bool) {
	if tex = oneLine(tex); tex == "" {
		return
	}
	if display {
		w.Block()
		defer w.Block()
	}
	if w.plain {
		w.Text(tex)
		return
	}
	w.countWords(tex)
	if display && w.layout == Flow {
		line := w.appendTeX(nil, tex)
		if blockMarker(line) >= 0 || strings.IndexByte("*_~<[", line[0]) >= 0 {
			line = append([]byte("    "), line...) // this deep, nothing interrupts a paragraph
		}
		w.Line([]byte("$$"))
		w.Line(line)
		w.Line([]byte("$$"))
		return
	}
	if w.InLine() && w.last() == '$' {
		w.Space()
	}
	w.beginMarkup()
	w.buf = append(w.appendTeX(append(w.buf, '$'), tex), '$')
	if w.capturing {
		w.captured = append(w.captured, tex...)
	}
}

// oneLine drops TeX's comments, which would swallow the lines joined to them.
func oneLine(tex string) string {
	var words []string
	for line := range strings.Lines(strings.ToValidUTF8(tex, "")) {
		for i := 0; i < len(line); i++ {
			if line[i] == '\\' {
				i++
			} else if line[i] == '%' && strings.HasSuffix(line, "\n") {
				line = line[:i]
			}
		}
		words = append(words, strings.FieldsFunc(line, func(r rune) bool { return r <= ' ' || r == 0xA0 })...)
	}
	tex = strings.Join(words, " ")
	if bare := strings.TrimRight(tex, `\`); (len(tex)-len(bare))%2 == 1 {
		return strings.TrimSpace(tex[:len(tex)-1]) // what is left of a final "\ "
	}
	return tex
}

// appendTeX writes TeX unescaped. Readers without maths parse it as markdown, so spaces, which TeX
// ignores, break up whatever they would take for a tag or a link.
func (w *Writer) appendTeX(buf []byte, tex string) []byte {
	escaped := false
	for i := range len(tex) {
		c, rest := tex[i], tex[i+1:]
		switch {
		case c == '|' && w.inCell && escaped:
			buf = append(buf, "Vert "...)
		case c == '|' && w.inCell:
			buf = append(buf, `\vert `...)
		case escaped:
			buf = append(buf, c)
		case c == '`':
			buf = append(buf, `\lq `...)
		case c == '$':
			buf = append(buf, `\$`...)
		case (c == '[' || c == ']') && w.inLink():
			buf = append(buf, map[byte]string{'[': `\lbrack `, ']': `\rbrack `}[c]...)
		case c == '<' && rest != "" && (tree.IsLetter(rest[0]) || strings.IndexByte("/!?", rest[0]) >= 0),
			c == ']' && strings.HasPrefix(rest, "("), c == '[' && strings.HasPrefix(rest, "^"):
			buf = append(buf, c, ' ')
		default:
			buf = append(buf, c)
		}
		escaped = c == '\\' && !escaped
	}
	if buf[len(buf)-1] == ' ' {
		return buf[:len(buf)-1]
	}
	return buf
}
