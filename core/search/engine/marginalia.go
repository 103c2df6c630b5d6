package engine

import (
	"cmp"
	"context"
	"net/http"

	"github.com/tidwall/gjson"
)

var marginalia = &Engine{
	Name: "marginalia", Origin: "https://api2.marginalia-search.com", Kinds: []Kind{Web}, OptIn: true,
	Ask: func(ctx context.Context, c *Client, q Query) ([]Hit, error) {
		response, err := c.Do(ctx, Request{
			Path: "/search", Header: Params{"API-Key": cmp.Or(c.Key, "public")},
			Query: Params{"query": q.Text, "count": q.limit(100), "dc": "2", "nsfw": q.Safe("0", "1", "1"), "lang": q.Language},
		})
		if err != nil {
			return nil, throttledBy(response, err, http.StatusServiceUnavailable)
		}
		return Items(gjson.ParseBytes(response.Body), "results", func(item gjson.Result) Hit {
			return Hit{Title: item.Get("title").Str, URL: item.Get("url").Str, Snippet: item.Get("description").Str}
		})
	},
}
