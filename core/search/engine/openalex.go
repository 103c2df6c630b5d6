package engine

import (
	"cmp"
	"context"
	"time"

	"github.com/tidwall/gjson"
)

var openAlex = &Engine{
	Name: "openalex", Origin: "https://api.openalex.org", Kinds: []Kind{Papers},
	Pace: Pace{10, time.Second}, Sample: "attention mechanism", Ask: askOpenAlex,
}

func askOpenAlex(ctx context.Context, c *Client, q Query) ([]Hit, error) {
	dates := joined(",", prefixed("from_publication_date:", Formatted(q.From, time.DateOnly)), prefixed("to_publication_date:", Formatted(q.To, time.DateOnly)))
	response, err := c.Do(ctx, Request{Path: "/works", Query: Params{
		"search": q.Text, "per_page": q.limit(100), "filter": dates, "api_key": c.Key,
		"select": "id,doi,title,publication_date,authorships,abstract_inverted_index",
	}})
	if err != nil {
		failure := FailureOf(err)
		// The day's credits come back at midnight UTC.
		if response != nil && response.Header.Get("X-Ratelimit-Remaining") == "0" {
			failure.Rest = time.Until(time.Now().Truncate(day).Add(day))
		}
		return nil, failure
	}
	return Items(gjson.ParseBytes(response.Body), "results", func(item gjson.Result) Hit {
		return Hit{
			Title: plain(item.Get("title").Str), URL: cmp.Or(item.Get("doi").Str, item.Get("id").Str),
			Snippet: abstractStart(item.Get("abstract_inverted_index")), Author: authors(stringsAt(item, "authorships.#.author.display_name")),
			Date: isoDate(item.Get("publication_date").Str),
		}
	})
}

// abstractStart rebuilds as much of an abstract as a snippet holds, from its words and their positions.
func abstractStart(index gjson.Result) string {
	var words [200]string
	for word, positions := range index.Map() {
		for _, position := range positions.Array() {
			if at := position.Int(); at >= 0 && at < int64(len(words)) {
				words[at] = word
			}
		}
	}
	return joined(" ", words[:]...)
}
