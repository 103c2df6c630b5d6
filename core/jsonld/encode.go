package jsonld

import (
	stdjson "encoding/json"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	json "github.com/goccy/go-json"
)

// MarshalJSON writes v as valid JSON, in the page's order and with @id references left as they are.
func (v *Value) MarshalJSON() ([]byte, error) {
	return v.appendJSON(nil), nil
}

func (v *Value) appendJSON(out []byte) []byte {
	switch v.Kind() {
	case Null:
		return append(out, "null"...)
	case Bool, Number:
		return append(out, v.literal...)
	case String:
		return appendString(out, unescape(v.literal))
	}
	brackets := "[]"
	if v.kind == Object {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for child := v.first; child != nil; child = child.next {
		if child != v.first {
			out = append(out, ',')
		}
		if v.kind == Object {
			out = append(appendString(out, child.key), ':')
		}
		out = child.appendJSON(out)
	}
	return append(out, brackets[1])
}

func appendString(out []byte, s string) []byte {
	quoted, _ := json.MarshalWithOption(s, json.DisableHTMLEscape()) // A string always encodes.
	return append(out, quoted...)
}

func isNumber(word string) bool {
	digits := strings.TrimPrefix(word, "-")
	if digits == "" || digits[0] < '0' || digits[0] > '9' {
		return false
	}
	return stdjson.Valid([]byte(word))
}

// unescape decodes the escapes of a JSON string. One that JSON lacks, as in "C:\dir", stays as written.
func unescape(literal string) string {
	before, rest, found := strings.Cut(literal, `\`)
	if !found {
		return literal
	}
	var text strings.Builder
	text.Grow(len(literal))
	for ; found; before, rest, found = strings.Cut(rest, `\`) {
		text.WriteString(before)
		char, length := escapedRune(rest)
		text.WriteRune(char)
		rest = rest[length:]
	}
	text.WriteString(before)
	return text.String()
}

// escapedRune reads what follows a backslash.
func escapedRune(s string) (char rune, length int) {
	const written, meant = `/"\nrtbf'`, "/\"\\\n\r\t\b\f'"
	if s == "" {
		return '\\', 0
	}
	if at := strings.IndexByte(written, s[0]); at >= 0 {
		return rune(meant[at]), 1
	}
	char, ok := codeUnit(s)
	if !ok {
		return '\\', 0
	}
	if rest, escaped := strings.CutPrefix(s[5:], `\`); escaped {
		low, _ := codeUnit(rest)
		if pair := utf16.DecodeRune(char, low); pair != utf8.RuneError {
			return pair, 11
		}
	}
	return char, 5
}

func codeUnit(s string) (rune, bool) {
	if len(s) < 5 || s[0] != 'u' {
		return 0, false
	}
	unit, err := strconv.ParseUint(s[1:5], 16, 16)
	return rune(unit), err == nil
}
