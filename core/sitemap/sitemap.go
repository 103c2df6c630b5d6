// Package sitemap reads sitemaps: XML, indexes, feeds and plain lists, gzipped or not.
package sitemap

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"

	"forage/core/textenc"
)

// MaxSize is the protocol's limit on a file, after decompression. What lies beyond is not read.
const MaxSize = 50 << 20

// ErrNotSitemap is for anything else, such as the page that many sites serve for every address.
var ErrNotSitemap = errors.New("the file is not a sitemap")

// Sitemap lists addresses as they were written.
type Sitemap struct {
	Pages, Sitemaps []string
	// Cut reports a file that is broken or too large, of which the start was read.
	Cut bool
}

// Parse recognises the form of file by its content.
func Parse(file []byte) (*Sitemap, error) {
	found := &Sitemap{}
	if packed, err := gzip.NewReader(bytes.NewReader(file)); err == nil {
		file, err = io.ReadAll(io.LimitReader(packed, MaxSize+1))
		found.Cut = err != nil || len(file) > MaxSize
	}
	text := bytes.TrimSpace(textenc.Decode(file, ""))
	if bytes.HasPrefix(text, []byte("<")) {
		return found, found.readXML(text)
	}
	if found.Cut {
		text = text[:bytes.LastIndexByte(text, '\n')+1]
	}
	for line := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); isWebAddress(line) {
			found.Pages = append(found.Pages, line)
		}
	}
	if found.Pages == nil {
		return nil, ErrNotSitemap
	}
	return found, nil
}

func isWebAddress(line string) bool {
	scheme, _, found := strings.Cut(line, "://")
	return found && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}

// maxNesting is above the rss, channel, item and link of a feed, and any extension within them.
const maxNesting = 32

func (s *Sitemap) readXML(text []byte) error {
	decoder := xml.NewDecoder(bytes.NewReader(text))
	// Real sitemaps have bare ampersands. The text has been decoded, whatever it declares.
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	var open []string
	var content []byte
	recognised := false
	for len(open) <= maxNesting {
		token, err := decoder.RawToken()
		if err != nil {
			break
		}
		switch token := token.(type) {
		case xml.StartElement:
			name := strings.ToLower(token.Name.Local)
			if recognised = recognised || name == "urlset" || name == "sitemapindex" || name == "rss" || name == "feed"; !recognised {
				return ErrNotSitemap
			}
			if name == "link" && len(open) == 2 && open[1] == "entry" {
				s.addAtomLink(token)
			}
			open, content = append(open, name), content[:0]
		case xml.CharData:
			content = append(content, token...)
		case xml.EndElement:
			if last := len(open) - 1; last > 0 {
				s.add(open[last-1], open[last], content)
			}
			open = open[:max(0, len(open)-1)]
		}
	}
	if !recognised {
		return ErrNotSitemap
	}
	s.Cut = s.Cut || len(open) > 0
	return nil
}

func (s *Sitemap) add(parent, name string, content []byte) {
	switch address := bytes.TrimSpace(content); {
	case len(address) == 0:
	case parent == "url" && name == "loc", parent == "item" && name == "link":
		s.Pages = append(s.Pages, string(address))
	case parent == "sitemap" && name == "loc":
		s.Sitemaps = append(s.Sitemaps, string(address))
	}
}

func (s *Sitemap) addAtomLink(link xml.StartElement) {
	attributes := map[string]string{"rel": "alternate"}
	for _, attribute := range link.Attr {
		attributes[attribute.Name.Local] = attribute.Value
	}
	if attributes["rel"] == "alternate" && attributes["href"] != "" {
		s.Pages = append(s.Pages, attributes["href"])
	}
}
