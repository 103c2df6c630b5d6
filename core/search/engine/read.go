package engine

import (
	"bytes"
	"context"
	"encoding/xml"
	"strings"

	"github.com/andybalholm/cascadia"
	"github.com/tidwall/gjson"
	"golang.org/x/net/html"

	"forage/core/dom"
	"forage/core/fetch"
	"forage/core/textenc"
)

// List asks a JSON API, and reads the array at path. An answer without it is not recognised.
func (c *Client) List(ctx context.Context, request Request, path string, read func(gjson.Result) Hit) ([]Hit, error) {
	answer, err := c.JSON(ctx, request)
	if err != nil {
		return nil, err
	}
	return Items(answer, path, read)
}

// JSON asks a JSON API.
func (c *Client) JSON(ctx context.Context, request Request) (gjson.Result, error) {
	response, err := c.Do(ctx, request)
	if err != nil {
		return gjson.Result{}, err
	}
	return parseJSON(response)
}

func parseJSON(response *fetch.Response) (gjson.Result, error) {
	if !gjson.ValidBytes(response.Body) {
		return gjson.Result{}, unrecognised()
	}
	return gjson.ParseBytes(response.Body), nil
}

// Items reads the array at path. Without one, it returns the error that the answer holds.
func Items(answer gjson.Result, path string, read func(gjson.Result) Hit) (hits []Hit, err error) {
	items := answer.Get(path)
	if !items.IsArray() {
		if message := errorMessage([]byte(answer.Raw)); message != "" {
			return nil, Fail(HTTPError, "answered with an error: %s", message)
		}
		return nil, unrecognised()
	}
	for _, item := range items.Array() {
		hits = append(hits, read(item))
	}
	return hits, nil
}

func parseXML(body []byte, into any) error {
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.Entity = xml.HTMLEntity
	if decoder.Decode(into) != nil {
		return unrecognised()
	}
	return nil
}

// layout is how a page of results is read.
type layout struct {
	// from and to are text at which the results begin, and before which they end. They only spare
	// parsing the rest, which is most of a page: when they fail, all of it is read.
	from, to string
	item     cascadia.Selector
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
	if end := bytes.LastIndex(body, []byte(l.to)); l.to != "" && end > 0 {
		body = body[:end]
	}
	return body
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

// plain is the text of a fragment of HTML.
func plain(markup string) string {
	if !strings.ContainsAny(markup, "<&") {
		return markup
	}
	root, err := dom.Parse([]byte(markup))
	if err != nil {
		return ""
	}
	return dom.Text(root)
}

// authors names the first of a list, as citations do.
func authors(names []string) string {
	if len(names) > 3 {
		return strings.Join(names[:3], ", ") + " et al."
	}
	return strings.Join(names, ", ")
}

func stringsAt(item gjson.Result, path string) (values []string) {
	for _, value := range item.Get(path).Array() {
		values = append(values, value.String())
	}
	return values
}
