package emit

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// delimiter is a *, ** or ~~ in the buffer. Whether a parser will take it for one depends on the
// characters around it, which are known only when the line ends.
type delimiter struct {
	at    int
	style Style
	opens bool
}

func (d delimiter) end() int { return d.at + len(delimiterOf[d.style]) }

// repairDelimiters rewrites the spans of the line that CommonMark would not recognise, as in
// **「重要」**です. It moves punctuation out of the span where that helps, and else uses HTML tags.
func (w *Writer) repairDelimiters() {
	out, done := w.scratch[:0], w.lineStart
	for rest := w.delimiters; len(rest) > 0; {
		group := rest[:groupLength(rest)]
		rest = rest[len(group):]
		if w.parses(group, true) && w.parses(group, false) {
			continue
		}
		if from, to, ok := w.withoutEdgePunctuation(group); ok {
			opener, closer := group[0], group[1]
			out = append(append(out, w.buf[done:opener.at]...), w.buf[opener.end():from]...)
			if from < to {
				out = append(append(append(out, delimiterOf[opener.style]...), w.buf[from:to]...), delimiterOf[opener.style]...)
			}
			out, done = append(out, w.buf[to:closer.at]...), closer.end()
			continue
		}
		for _, d := range group {
			out, done = appendTag(append(out, w.buf[done:d.at]...), d.style, d.opens), d.end()
		}
	}
	if len(out) > 0 {
		out = append(out, w.buf[done:]...)
		w.buf, w.scratch = append(w.buf[:w.lineStart], out...), out
	}
}

// groupLength counts the leading delimiters whose spans nest or touch, and so affect each other.
func groupLength(delimiters []delimiter) int {
	depth := 0
	for i, d := range delimiters {
		if depth == 0 && i > 0 && delimiters[i-1].end() < d.at {
			return i
		}
		if d.opens {
			depth++
		} else {
			depth--
		}
	}
	return len(delimiters)
}

// run is a row of touching delimiters made of one character.
type run struct {
	length            int
	canOpen, canClose bool
}

// pairsWith is CommonMark's "rule of three".
func (r run) pairsWith(opener run) bool {
	return !r.canOpen && !opener.canClose || (r.length+opener.length)%3 != 0 || r.length%3 == 0
}

// parses reports whether a parser pairs the group as we mean it. Parsers differ on whether symbols
// count as punctuation.
func (w *Writer) parses(group []delimiter, symbols bool) bool {
	var openers [Strike + 1]run
	for len(group) > 0 {
		count := 1
		for count < len(group) && group[count].at == group[count-1].end() && w.buf[group[count].at] == w.buf[group[0].at] {
			count++
		}
		current := w.runAt(group[0].at, group[count-1].end(), symbols)
		for i, d := range group[:count] {
			switch {
			case d.style == Strike && (count > 1 || w.runeBefore(d.at) == '~' || d.opens && current.canClose && w.bareTilde):
				return false
			case !d.opens:
				if !current.canClose || d.style != Strike && !current.pairsWith(openers[d.style]) {
					return false
				}
				openers[d.style] = run{}
			case !current.canOpen || count > 2 && !group[0].opens:
				return false
			default:
				if d.style != Strike && (i == 0 || !group[i-1].opens) && current.closes(openers[Strong-d.style]) {
					return false
				}
				openers[d.style] = current
			}
		}
		group = group[count:]
	}
	return true
}

func (r run) closes(opener run) bool { return opener.length > 0 && r.canClose && r.pairsWith(opener) }

func (w *Writer) runAt(from, to int, symbols bool) run {
	before, after := w.runeBefore(from), w.runeAt(to)
	punctuationBefore, punctuationAfter := isPunctuation(before, symbols), isPunctuation(after, symbols)
	return run{
		length:   to - from,
		canOpen:  after != ' ' && (!punctuationAfter || before == ' ' || punctuationBefore),
		canClose: before != ' ' && (!punctuationBefore || after == ' ' || punctuationAfter),
	}
}

func (w *Writer) runeBefore(at int) rune {
	if at <= w.lineStart {
		return ' '
	}
	r, _ := utf8.DecodeLastRune(w.buf[:at])
	return r
}

func (w *Writer) runeAt(at int) rune {
	if at == len(w.buf) {
		return ' '
	}
	r, _ := utf8.DecodeRune(w.buf[at:])
	return r
}

func isPunctuation(r rune, symbols bool) bool {
	return unicode.IsPunct(r) || (symbols || r < utf8.RuneSelf) && unicode.IsSymbol(r)
}

// withoutEdgePunctuation narrows a lone span by one character at each end that does not flank. A
// span of nothing but such punctuation ends up empty.
func (w *Writer) withoutEdgePunctuation(group []delimiter) (from, to int, ok bool) {
	if len(group) != 2 || group[0].style == Strike {
		return 0, 0, false
	}
	opener, closer := group[0], group[1]
	from, to = opener.end(), closer.at
	first, last := w.runeAt(from), w.runeBefore(to)
	moveFirst := !w.runAt(opener.at, from, true).canOpen || !w.runAt(opener.at, from, false).canOpen
	moveLast := !w.runAt(to, closer.end(), true).canClose || !w.runAt(to, closer.end(), false).canClose
	if unicode.In(first, unicode.Ps, unicode.Pi) && unicode.In(last, unicode.Pe, unicode.Pf) {
		moveFirst, moveLast = true, true // brackets stay a pair
	}
	if moveFirst && !isMovable(first) || moveLast && (!isMovable(last) || w.buf[to-2] == '\\') {
		return 0, 0, false
	}
	if moveFirst {
		from += utf8.RuneLen(first)
	}
	if moveLast {
		to -= utf8.RuneLen(last)
	}
	if from < to && w.buf[from] == ' ' {
		from++
	}
	if from < to && w.buf[to-1] == ' ' {
		to--
	}
	return min(from, to), to, true
}

// isMovable is true of punctuation that is never part of markup.
func isMovable(r rune) bool {
	return strings.ContainsRune(`.,:?"'%`, r) || r >= utf8.RuneSelf && unicode.IsPunct(r)
}
