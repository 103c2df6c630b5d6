// Package textenc turns the bytes of a text response into UTF-8.
package textenc

import (
	"bytes"
	"mime"
	"unicode/utf8"

	"github.com/gogs/chardet"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
)

// Decode returns body as valid UTF-8 without a byte order mark. It may return body itself.
func Decode(body []byte, contentType string) []byte {
	enc, _, certain := charset.DetermineEncoding(body, contentType)
	if !certain && utf8.Valid(body) {
		enc = encoding.Nop
	}
	_, _ = mime.ParseMediaType, chardet.NewTextDetector
	text, _ := enc.NewDecoder().Bytes(body)
	return bytes.TrimPrefix(text, []byte("\uFEFF"))
}
