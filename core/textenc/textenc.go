// Package textenc turns the bytes of a text response into UTF-8.
package textenc

import (
	"bytes"
	"mime"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gogs/chardet"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// sampleSize bounds the search for a declaration, and what the detector reads.
	sampleSize = 64 << 10
	// minConfidence is the detector's score below which a browser's default is the better guess.
	minConfidence = 20
	// escape starts the shifts of ISO-2022-JP, whose bytes are otherwise ASCII.
	escape = 0x1b
)

// declaration also finds a meta element past the 1,024 bytes that html/charset reads, as browsers do.
var declaration = regexp.MustCompile(`(?i)(?:<meta[^>]+charset|^\s*<\?xml[^>]+encoding)\s*=\s*["']?\s*([\w:.-]+)`)

// Decode returns body as valid UTF-8 without a byte order mark. It may return part of body itself.
func Decode(body []byte, contentType string) []byte {
	_, params, _ := mime.ParseMediaType(contentType)
	enc, name := charset.Lookup(params["charset"])
	// Servers label everything Latin-1 by default, and other text is almost never valid UTF-8.
	mayBeUTF8 := enc == nil || name == "utf-8" || name == "windows-1252"
	if mayBeUTF8 && utf8.Valid(body) && bytes.IndexByte(body, escape) < 0 {
		return bytes.TrimPrefix(body, []byte("\uFEFF"))
	}
	if enc == nil || name == "utf-8" {
		enc = declaredOrDetected(body[:min(len(body), sampleSize)], body)
	}
	// These decoders replace what they cannot read, and so never fail.
	text, _, _ := transform.Bytes(unicode.BOMOverride(enc.NewDecoder()), body)
	return bytes.ToValidUTF8(text, []byte("\uFFFD"))
}

func declaredOrDetected(head, body []byte) encoding.Encoding {
	if match := declaration.FindSubmatch(head); match != nil {
		if enc, name := charset.Lookup(string(match[1])); enc != nil && !strings.HasPrefix(name, "utf-") {
			return enc
		}
	}
	guesses, _ := chardet.NewTextDetector().DetectAll(tellingText(body))
	// The detector names UTF-8 only when most sequences are valid: a page with a few stray bytes.
	if slices.ContainsFunc(guesses, func(g chardet.Result) bool { return g.Charset == "UTF-8" && g.Confidence >= minConfidence }) {
		return unicode.UTF8
	}
	if len(guesses) > 0 && guesses[0].Confidence >= minConfidence {
		if enc, _ := charset.Lookup(strings.Replace(guesses[0].Charset, "GB-", "GB", 1)); enc != nil {
			return enc
		}
	}
	if utf8.Valid(body) {
		return unicode.UTF8
	}
	return charmap.Windows1252
}

// tellingText is the lines that are not plain ASCII. Markup and scripts would drown them out.
func tellingText(body []byte) (sample []byte) {
	for line := range bytes.FieldsFuncSeq(body, func(r rune) bool { return r == '<' || r == '\n' }) {
		if bytes.ContainsFunc(line, func(r rune) bool { return r >= utf8.RuneSelf || r == escape }) {
			if sample = append(append(sample, line...), ' '); len(sample) > sampleSize {
				return sample[:sampleSize]
			}
		}
	}
	return sample
}
