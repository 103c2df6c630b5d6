package engine

import (
	"bytes"
	"context"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"forage/core/dom"
	"forage/core/fetch"
	"forage/core/textenc"
)

// layout is how a page of results is read.
type layout struct {
	// from and to are text at which the results begin, and before which they end. They only spare
	// parsing the rest, which is most of a page: when they fail, all of it is read.
	from, to string
	// sibling, if set, is text in the opening tag of every block among the results. Only those with from are kept.
	sibling string
	item    cascadia.Selector
	// read returns a hit without a URL for an advertisement.
	read           func(item *html.Node) Hit
	empty, blocked cascadia.Selector
}

// page asks an engine that answers with HTML.
func (c *Client) page(ctx context.Context, request Request, l *layout) ([]Hit, error) {
	response, err := c.Do(ctx, request)
	hits, _, err := l.parse(response, err, request.Locale)
	return hits, err
}

// parse looks for markers only when there are no results, and only in elements: pages echo the query.
func (l *layout) parse(response *fetch.Response, failed error, locale string) (hits []Hit, root *html.Node, err error) {
	if response == nil {
		return nil, nil, failed
	}
	body := textenc.Decode(response.Body, response.Header.Get("Content-Type"))
	for _, markup := range [][]byte{l.region(body), body} {
		if root, err = dom.Parse(markup); err != nil {
			return nil, nil, unrecognised()
		}
		for _, item := range l.item.MatchAll(root) {
			if hit := l.read(item); hit.URL != "" {
				hits = append(hits, cutDate(hit, locale))
			}
		}
		if len(hits) > 0 && failed == nil {
			return hits, root, nil
		}
	}
	switch path := response.URL.Path; {
	case failed == nil && l.empty != nil && l.empty.MatchFirst(root) != nil:
		return nil, root, nil
	case l.blocked != nil && l.blocked.MatchFirst(root) != nil, strings.Contains(path, "captcha"), strings.Contains(path, "/turing/"):
		return nil, nil, challenge()
	case failed != nil:
		return nil, nil, failed
	case len(bytes.TrimSpace(body)) == 0:
		return nil, nil, Fail(Blocked, "answered with an empty page")
	}
	return nil, nil, unrecognised()
}

func (l *layout) region(body []byte) []byte {
	start := bytes.Index(body, []byte(l.from))
	if l.from == "" || start < 0 {
		return nil
	}
	body = body[max(0, bytes.LastIndexByte(body[:start], '<')):]
	if end := bytes.Index(body, []byte(l.to)); l.to != "" && end > 0 {
		body = body[:end]
	}
	if l.sibling == "" {
		return slim(make([]byte, 0, len(body)/2), body)
	}
	kept := make([]byte, 0, len(body)/3)
	for len(body) > 0 {
		end, opened := len(body), bytes.IndexByte(body, '>')+1
		if next := bytes.Index(body[opened:], []byte(l.sibling)); next >= 0 {
			end = max(opened, 1, bytes.LastIndexByte(body[:opened+next], '<'))
		}
		if bytes.Contains(body[:end], []byte(l.from)) {
			kept = slim(kept, body[:end])
		}
		body = body[end:]
	}
	return kept
}

// ballast is markup that no layout with a region reads, as how it opens and how it ends.
var ballast = [][2]string{{"<!--", "-->"}, {"<svg", "</svg"}, {"<img ", ""}, {"<img\n", ""}, {"<link ", ""}, {"<script", "</script"}, {"<style", "</style"}}

// slim appends markup less its ballast and indentation, which are most of the parser's work.
func slim(kept, markup []byte) []byte {
	for len(markup) > 0 {
		markup = afterBallast(markup)
		end := len(markup)
		if next := bytes.IndexByte(markup[min(1, end):], '<'); next >= 0 {
			end = next + 1
		}
		for line := range bytes.Lines(markup[:end]) {
			if len(kept) > 0 && kept[len(kept)-1] == '\n' {
				line = bytes.TrimLeft(line, " ")
			}
			kept = append(kept, line...)
		}
		markup = markup[end:]
	}
	return kept
}

func afterBallast(markup []byte) []byte {
	for i := 0; i < len(ballast); i++ {
		opening, ending := ballast[i][0], ballast[i][1]
		if len(markup) < len(opening) || string(markup[:len(opening)]) != opening {
			continue
		}
		ends := bytes.Index(markup, []byte(ending))
		closes := bytes.IndexByte(markup[max(0, ends):], '>')
		if ends < 0 || closes < 0 {
			return nil
		}
		markup, i = markup[ends+closes+1:], -1
	}
	return markup
}

var css = cascadia.MustCompile

// textOf is the text of the first match below n, or "".
func textOf(n *html.Node, selector cascadia.Selector) string {
	if found := selector.MatchFirst(n); found != nil {
		return dom.Text(found)
	}
	return ""
}

// attrOf is an attribute of the first match below n, or "".
func attrOf(n *html.Node, selector cascadia.Selector, name string) string {
	if found := selector.MatchFirst(n); found != nil {
		return dom.Attr(found, name)
	}
	return ""
}
