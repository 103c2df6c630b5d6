package engine

import (
	"cmp"
	"context"
	"time"

	"github.com/tidwall/gjson"
)

var semanticScholar = &Engine{
	Name: "semanticscholar", Origin: "https://api.semanticscholar.org", Kinds: []Kind{Papers}, OptIn: true,
	Pace: Pace{1, time.Second}, Sample: "attention mechanism",
	Ask: func(ctx context.Context, c *Client, q Query) ([]Hit, error) {
		answer, err := c.JSON(ctx, Request{Path: "/graph/v1/paper/search", Header: Params{"X-Api-Key": c.Key}, Query: Params{
			"query": q.Text, "limit": q.limit(100), "fields": "title,abstract,year,publicationDate,authors", "publicationDateOrYear": q.between(time.DateOnly, ":"),
		}})
		if err != nil || answer.Get("total").Raw == "0" {
			return nil, err
		}
		return Items(answer, "data", func(item gjson.Result) Hit {
			return Hit{
				Title: item.Get("title").Str, URL: prefixed("https://www.semanticscholar.org/paper/", item.Get("paperId").Str),
				Snippet: item.Get("abstract").Str, Author: authors(stringsAt(item, "authors.#.name")),
				Date: isoDate(cmp.Or(item.Get("publicationDate").Str, item.Get("year").String())),
			}
		})
	},
}
