package passage

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Passage is a verbatim part of a text: a sentence, a few short ones, or some lines of a list, table or code.
type Passage struct {
	Text string
	// Heading is that of the section, as plain text. It is empty above the first heading.
	Heading string
	// Start and End count characters (code points) from the start of the text. End is exclusive.
	Start, End int
	// Block numbers the paragraph, list, table or code block.
	Block int
	// Prose is false for tables and code.
	Prose bool
}

// maxPassages bounds the memory for a text of countless tiny paragraphs. Prose reaches it at about 80 MB.
const maxPassages = 500_000

// Split cuts markdown or plain text into passages, in order. Headings and code fences belong to none.
func Split(markdown string) []Passage {
	s := splitter{text: markdown}
	fence, at := "", 0
	for line := range strings.Lines(markdown) {
		start, content := at, strings.TrimSpace(line)
		at += len(line)
		switch {
		case len(s.passages) >= maxPassages:
			return s.passages
		case fence != "" && strings.HasPrefix(content, fence) && strings.Trim(content, fence[:1]) == "":
			fence = ""
			s.endBlock()
		case fence != "", strings.HasPrefix(content, "|"):
			s.addLine(start, at, false)
		case opensFence(content) != "":
			fence = opensFence(content)
			s.endBlock()
		case content == "":
			s.endBlock()
		case headingOf(content) != "":
			s.endBlock()
			s.heading = headingOf(content)
		default:
			s.addLine(start, at, true)
		}
	}
	s.endBlock()
	return s.passages
}

func opensFence(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if strings.Contains(info, "`") {
		return ""
	}
	return line[:len(line)-len(info)]
}

// maxHeading is the most bytes of a heading; a longer line is content.
const maxHeading = 1000

func headingOf(line string) string {
	title := strings.TrimLeft(line, "#")
	if level := len(line) - len(title); level == 0 || level > 6 || !strings.HasPrefix(title, " ") || len(title) > maxHeading {
		return ""
	}
	return Plain(title)
}

// Plain is a passage without link addresses, emphasis and line breaks, for a model or a label.
func Plain(markdown string) string {
	var plain strings.Builder
	for at := 0; at < len(markdown); at++ {
		switch c, rest := markdown[at], markdown[at+1:]; {
		case c == ']':
			at += addressLength(rest)
		case c == '\\' && rest != "" && strings.IndexByte("\\`*_[]()<>#+-.!|~$&", rest[0]) >= 0:
			at++
			plain.WriteByte(rest[0])
		case c != '[' && c != '*' && c != '`' && (c != '!' || !strings.HasPrefix(rest, "[")):
			plain.WriteByte(c)
		}
	}
	return strings.Join(strings.Fields(plain.String()), " ")
}

// piece is a range of bytes, and its size as readers see it.
type piece struct{ start, end, size int }

type splitter struct {
	text     string
	passages []Passage
	heading  string
	block    int
	// pieces are the sentences or lines of the open block.
	pieces []piece
	prose  bool
	// run is the last line, with those that it continues.
	run piece
	// chars is the number of characters in text[:counted].
	counted, chars int
}

func (s *splitter) addLine(start, end int, prose bool) {
	if prose != s.prose {
		s.endBlock()
	}
	s.prose = prose
	if !prose || s.run.end != start || strings.HasSuffix(s.text[:start], "  \n") || startsItem(s.text[start:end]) {
		s.endRun()
		s.run.start = start
	}
	s.run.end = end
}

// startsItem tells a list's next item from a wrapped line.
func startsItem(line string) bool {
	marker, _, _ := strings.Cut(strings.TrimLeft(line, " \t>"), " ")
	return len(marker) <= 4 && slices.Contains([]string{"-", "*", "+", "•", ".", ")"}, strings.TrimLeft(marker, "0123456789"))
}

func (s *splitter) endRun() {
	for s.run.start < s.run.end {
		length, size := firstSentence(s.text[s.run.start:s.run.end], s.prose)
		s.pieces = append(s.pieces, piece{s.run.start, s.run.start + length, size})
		s.run.start += length
	}
}

// endBlock joins pieces that are too short to be understood alone.
func (s *splitter) endBlock() {
	s.endRun()
	least := minSize
	if !s.prose {
		least = maxSize / 2
	}
	for rest := s.pieces; len(rest) > 0; {
		joined := rest[0]
		for rest = rest[1:]; len(rest) > 0 && joined.size+rest[0].size <= maxSize; rest = rest[1:] {
			if joined.size >= least && (len(rest) > 1 || rest[0].size >= least) {
				break
			}
			joined.end, joined.size = rest[0].end, joined.size+rest[0].size
		}
		s.emit(joined)
	}
	if len(s.pieces) > 0 {
		s.block++
	}
	s.pieces = s.pieces[:0]
}

func (s *splitter) emit(p piece) {
	text := strings.TrimLeftFunc(s.text[p.start:p.end], isBlank)
	start := p.end - len(text)
	text = strings.TrimRightFunc(text, isBlank)
	if !strings.ContainsFunc(text, func(r rune) bool { return fold(r) > ignored }) {
		return
	}
	first := s.chars + utf8.RuneCountInString(s.text[s.counted:start])
	s.counted, s.chars = start+len(text), first+utf8.RuneCountInString(text)
	s.passages = append(s.passages, Passage{Text: text, Heading: s.heading, Start: first, End: s.chars, Block: s.block, Prose: s.prose})
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }
