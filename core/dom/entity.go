package dom

import (
	"strings"

	"golang.org/x/net/html"
)

// longestEntity is the length of "&CounterClockwiseContourIntegral;".
const longestEntity = 33

// DecodeEntities undoes the HTML escaping that templates apply, once or twice, to text that no
// parser will unescape. An entity needs its semicolon, so "?a=1&copy=2" stays as it is.
func DecodeEntities(s string) string {
	return decodeEntitiesOnce(decodeEntitiesOnce(s))
}

func decodeEntitiesOnce(s string) string {
	var decoded strings.Builder
	copied := 0
	for at := 0; ; at++ {
		next := strings.IndexByte(s[at:], '&')
		if next < 0 {
			break
		}
		at += next
		window := s[at+1 : min(len(s), at+longestEntity)]
		length := strings.IndexAny(window, ";&= ")
		if length <= 0 || window[length] != ';' {
			continue
		}
		entity := s[at : at+length+2]
		if char := html.UnescapeString(entity); char == ";" || !strings.HasSuffix(char, ";") {
			decoded.WriteString(s[copied:at])
			decoded.WriteString(char)
			copied = at + len(entity)
		}
	}
	if copied == 0 {
		return s
	}
	decoded.WriteString(s[copied:])
	return decoded.String()
}
