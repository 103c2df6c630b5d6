package emit

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"forage/core/markdown/internal/tree"
)

const longestEntity = 32

// last is the line's last byte, or a line feed at its start.
func (w *Writer) last() byte {
	if len(w.buf) == w.lineStart {
		return '\n'
	}
	return w.buf[len(w.buf)-1]
}

// writeSpecial writes the character at s[i], or a run of it, and returns how many bytes it took.
func (w *Writer) writeSpecial(s string, i int) int {
	c := s[i]
	switch {
	case c == '|' && w.inCell:
		w.buf = append(w.buf, '\\')
	case w.codeOpen:
	case c == '_':
		return w.writeUnderscores(s[i:])
	case c == ';':
		w.escapeEntity()
	case w.wouldBeMarkup(c, s[i+1:]):
		w.buf = append(w.buf, '\\')
	case c == '~':
		w.bareTilde = true
	}
	w.put(s[i : i+1])
	return 1
}

// wouldBeMarkup assumes the worst of what follows rest, which is the remainder of one text node.
// Brackets are harmless until a (, : or ^ gives them a meaning.
func (w *Writer) wouldBeMarkup(c byte, rest string) bool {
	switch c {
	case '\\':
		return rest == "" || !tree.IsAlphanumeric(rest[0])
	case '`':
		return true
	case '*':
		return w.last() != ' ' || !startsWithSpacedWord(rest)
	case '~':
		if rest == "" || rest[0] == '~' || w.last() == '~' || hasStyle(w.open, Strike) {
			return true
		}
		return w.bareTilde && w.last() != ' '
	case '[', ']':
		return w.inLink()
	case '(':
		return w.last() == ']'
	case '^':
		return w.last() == '['
	case ':':
		return w.last() == ']' && (w.buf[w.paragraphStart] == '[' || w.buf[w.lineStart] == '[')
	case '<':
		return mayOpenTag(rest)
	}
	return false
}

func startsWithSpacedWord(s string) bool {
	return len(s) > 1 && s[0] == ' ' && s[1] > ' ' && s[1] < 0x7f
}

func mayOpenTag(rest string) bool {
	const longestMailbox = 64
	if rest == "" || tree.IsLetter(rest[0]) || strings.IndexByte("/!?", rest[0]) >= 0 || rest[0] > '~' || rest[0] < ' ' {
		return true
	}
	word, _, ended := strings.Cut(rest[:min(len(rest), longestMailbox)], " ")
	return strings.Contains(word, "@") || !ended && len(rest) > longestMailbox
}

// writeUnderscores leaves bare those that cannot close an emphasis. We never open one with them.
func (w *Writer) writeUnderscores(s string) int {
	rest := strings.TrimLeft(s, "_")
	count := len(s) - len(rest)
	after, _ := utf8.DecodeRuneInString(rest)
	if isWordRune(after) && isWordRune(w.runeBefore(len(w.buf))) || w.last() == ' ' && startsWithSpacedWord(rest) {
		w.put(s[:count])
		return count
	}
	for range count {
		w.buf = append(w.buf, '\\')
		w.put("_")
	}
	return count
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// escapeEntity runs before a semicolon is written.
func (w *Writer) escapeEntity() {
	for at := len(w.buf) - 1; at >= w.lineStart && len(w.buf)-at <= longestEntity+1; at-- {
		if c := w.buf[at]; c == '&' && at < len(w.buf)-1 {
			w.insert(at, `\`)
			return
		} else if !tree.IsAlphanumeric(c) && c != '#' {
			return
		}
	}
}

func startsEntity(s string) bool {
	for i := 1; i < len(s) && i <= longestEntity+1; i++ {
		if !tree.IsAlphanumeric(s[i]) && s[i] != '#' {
			return s[i] == ';' && i > 1
		}
	}
	return false
}

// blockMarker is where a backslash keeps a line of a paragraph from starting another block, or -1.
func blockMarker(line []byte) int {
	if len(line) == 0 {
		return -1
	}
	endsMarker := func(rest []byte) bool { return len(rest) == 0 || rest[0] == ' ' }
	starts := false
	switch c := line[0]; c {
	case '>':
		starts = true
	case '#':
		starts = endsMarker(bytes.TrimLeft(line, "#"))
	case '+':
		starts = endsMarker(line[1:])
	case '-', '=', '|', ':':
		// A bullet, a rule, a heading's underline or the second row of a table.
		starts = c == '-' && endsMarker(line[1:]) || len(bytes.TrimLeft(line, "-=|: ")) == 0 && bytes.ContainsAny(line, "-=")
	case '[':
		starts = looksLikeBox(line)
	case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		rest := bytes.TrimLeft(line, "0123456789")
		if len(rest) > 0 && (rest[0] == '.' || rest[0] == ')') && endsMarker(rest[1:]) {
			return len(line) - len(rest)
		}
	}
	if starts {
		return 0
	}
	return -1
}

// looksLikeBox reports whether the line starts like a task or an alert, and not with a link of ours.
func looksLikeBox(line []byte) bool {
	end := bytes.IndexByte(line, ']')
	if end < 2 || line[end-1] == '\\' || end+1 < len(line) && line[end+1] == '(' {
		return false
	}
	name := string(line[1:min(end, len("[!IMPORTANT"))])
	return name == " " || name == "x" || name == "X" || name[0] == '!' && len(name) == end-1 && strings.TrimFunc(name[1:], unicode.IsLetter) == ""
}
