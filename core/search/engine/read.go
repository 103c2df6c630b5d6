package engine

import (
	"bytes"
	"context"
	"encoding/xml"
	"strings"

	"github.com/tidwall/gjson"

	"forage/core/dom"
	"forage/core/fetch"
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
