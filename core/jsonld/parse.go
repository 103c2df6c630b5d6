package jsonld

import (
	"strings"

	"forage/core/dom"
)

// maxDepth is far above what sites write, and keeps recursion over a Value safe.
const maxDepth = 128

// parser reads JSON, and the ways in which templates break it: comments, CDATA markers, stray or
// missing commas, raw line breaks and quotes in strings, single quotes and bare keys.
type parser struct {
	text       string
	at         int
	spare      []Value
	identified []identified
}

type identified struct {
	id      string
	value   *Value
	members int
}

// parseScript reads the documents of one script, and reports whether it could read them all.
func (p *parser) parseScript(script string) (documents []*Value, ok bool) {
	if !strings.Contains(script, `"`) {
		script = dom.DecodeEntities(script)
	}
	p.text, p.at = script, 0
	for p.seekDocument() {
		document := p.value(0, 0)
		if document == nil {
			return documents, false
		}
		documents = append(documents, document)
	}
	return documents, len(documents) > 0 || strings.TrimSpace(script) == ""
}

// seekDocument moves to the next object or array, past any wrapper such as "//<![CDATA[".
func (p *parser) seekDocument() bool {
	const cdata = "<![CDATA["
	for ; p.at < len(p.text); p.at++ {
		switch c := p.peek(); {
		case c == '{' || c == '[':
			return true
		case c == '<' && strings.HasPrefix(p.text[p.at:], cdata):
			p.at += len(cdata) - 1
		}
	}
	return false
}

// peek skips white space and comments, and returns the byte that follows: 0 at the end.
func (p *parser) peek() byte {
	for p.at < len(p.text) {
		c := p.text[p.at]
		if c <= ' ' {
			p.at++
			continue
		}
		switch rest := p.text[p.at:]; {
		case c != '/' && c != 0xC2:
			return c
		case strings.HasPrefix(rest, "\u00a0"):
			p.at += 2
		case strings.HasPrefix(rest, "//<![CDATA["):
			p.at += 2
		case strings.HasPrefix(rest, "//"):
			p.skipPast("\n")
		case strings.HasPrefix(rest, "/*"):
			p.skipPast("*/")
		default:
			return c
		}
	}
	return 0
}

func (p *parser) skipPast(end string) {
	_, rest, _ := strings.Cut(p.text[p.at:], end)
	p.at = len(p.text) - len(rest)
}

func (p *parser) newValue(kind Kind, literal string) *Value {
	if len(p.spare) == 0 {
		const bytesPerValue = 48
		p.spare = make([]Value, min(8+(len(p.text)-p.at)/bytesPerValue, 1024))
	}
	v := &p.spare[0]
	p.spare = p.spare[1:]
	v.kind, v.literal = kind, literal
	return v
}

// value reads one value inside the container that ends with closer. It returns nil on failure.
func (p *parser) value(depth int, closer byte) *Value {
	switch p.peek() {
	case '{':
		return p.container(Object, '}', depth+1)
	case '[':
		return p.container(Array, ']', depth+1)
	case '"', '\'':
		if literal, ok := p.quoted(closer); ok {
			return p.newValue(String, literal)
		}
		return nil
	case ',', closer:
		// A template had nothing to print.
		return p.newValue(Null, "")
	}
	switch word := p.bareWord(); {
	case word == "":
		return nil
	case word == "true" || word == "false":
		return p.newValue(Bool, word)
	case word == "null" || word == "undefined":
		return p.newValue(Null, "")
	case isNumber(word):
		return p.newValue(Number, word)
	default:
		return p.newValue(String, word)
	}
}

func (p *parser) container(kind Kind, closer byte, depth int) *Value {
	if depth > maxDepth {
		return nil
	}
	p.at++
	self := identified{value: p.newValue(kind, "")}
	last := &self.value.first
	for {
		switch p.peek() {
		case 0, closer:
			// The end of the script closes whatever is still open.
			p.at = min(p.at+1, len(p.text))
			if self.id != "" {
				p.identified = append(p.identified, self)
			}
			return self.value
		case ',', ';':
			p.at++
			continue
		}
		child := p.child(kind, closer, depth)
		if child == nil {
			return nil
		}
		if child.key == "@id" {
			self.id = unescape(child.literal)
		}
		self.members++
		*last, last = child, &child.next
	}
}

func (p *parser) child(parent Kind, closer byte, depth int) *Value {
	if parent == Array {
		return p.value(depth, closer)
	}
	var key string
	if c := p.peek(); c == '"' || c == '\'' {
		key, _ = p.quoted(':')
	} else {
		key = p.bareWord()
	}
	if p.peek() != ':' {
		return nil
	}
	p.at++
	child := p.value(depth, closer)
	if child != nil {
		child.key = unescape(key)
	}
	return child
}

func (p *parser) bareWord() string {
	start := p.at
	for p.at < len(p.text) && p.text[p.at] > ' ' && strings.IndexByte(`,:;{}[]"`, p.text[p.at]) < 0 {
		p.at++
	}
	return p.text[start:p.at]
}

// quoted reads a string. closer ends its container, or is ':' for a key.
func (p *parser) quoted(closer byte) (string, bool) {
	quote, start := p.text[p.at], p.at+1
	for end := start; ; end++ {
		length := strings.IndexByte(p.text[end:], quote)
		if length < 0 {
			return "", false
		}
		end += length
		backslashes := 0
		for p.text[end-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 && (closer == ':' || endsString(p.text[end+1:], closer)) {
			p.at = end + 1
			return p.text[start:end], true
		}
	}
}

// endsString tells a closing quote from one that a template forgot to escape, by what follows it.
func endsString(rest string, closer byte) bool {
	next := trimSpace(rest)
	switch {
	case next == "" || next[0] == closer || strings.HasPrefix(next, "//") || strings.HasPrefix(next, "/*"):
		return true
	case next[0] != ',':
		return next[0] == '"' && strings.Contains(rest[:len(rest)-len(next)], "\n")
	case closer == ']':
		return true
	}
	next = trimSpace(next[1:])
	if next == "" || strings.IndexByte("\"'},/\xC2", next[0]) >= 0 {
		return true
	}
	bareKeyEnd := strings.IndexAny(next, ": \"'")
	return bareKeyEnd > 0 && next[bareKeyEnd] == ':'
}

func trimSpace(s string) string {
	for s != "" && s[0] <= ' ' {
		s = s[1:]
	}
	return s
}
