package engine

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

var crossref = &Engine{
	Name: "crossref", Origin: "https://api.crossref.org", Kinds: []Kind{Papers},
	Pace: Pace{1, time.Second}, KnownPace: Pace{3, time.Second}, Sample: "attention mechanism",
	Ask: func(ctx context.Context, c *Client, q Query) ([]Hit, error) {
		dates := joined(",", prefixed("from-pub-date:", Formatted(q.From, time.DateOnly)), prefixed("until-pub-date:", Formatted(q.To, time.DateOnly)))
		request := Request{Path: "/works", Query: Params{
			"query": q.Text, "rows": q.limit(100), "filter": dates, "mailto": c.email(), "select": "URL,title,container-title,issued,author,abstract",
		}}
		return c.List(ctx, request, "message.items", func(item gjson.Result) Hit {
			return Hit{
				Title: plain(item.Get("title.0").Str), URL: item.Get("URL").Str, Author: authors(stringsAt(item, "author.#.family")),
				Snippet: plain(cmp.Or(strings.ReplaceAll(item.Get("abstract").Str, "</jats:", " </jats:"), item.Get("container-title.0").Str)),
				Date:    isoDate(strings.Join(stringsAt(item, "issued.date-parts.0"), "-")),
			}
		})
	},
}
