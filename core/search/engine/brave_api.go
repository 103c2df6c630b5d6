package engine

import (
	"cmp"
	"context"
	"time"

	"github.com/tidwall/gjson"
)

var braveAPI = &Engine{
	Name: "brave-api", Origin: "https://api.search.brave.com", Index: "brave", Kinds: []Kind{Web, Docs},
	OptIn: true, NeedsKey: true, Broad: true, Pages: 5, Pace: Pace{50, time.Second},
	Ask: func(ctx context.Context, c *Client, q Query) ([]Hit, error) {
		// The API has its own codes for a few languages, and refuses the usual ones.
		language := cmp.Or(map[string]string{"zh": "zh-hans", "ja": "jp", "pt": "pt-br", "no": "nb"}[q.Language], q.Language)
		answer, err := c.JSON(ctx, Request{Path: "/res/v1/web/search", Header: Params{"X-Subscription-Token": c.Key, "Accept": "application/json"}, Query: Params{
			"q": q.WithOperators(), "count": q.limit(20), "offset": q.offset(0, 1), "freshness": q.between(time.DateOnly, "to"),
			"text_decorations": "false", "country": q.Country, "search_lang": language, "safesearch": q.Safe("off", "moderate", "strict"),
		}})
		if err != nil || (answer.Get("type").Str == "search" && !answer.Get("web").Exists()) {
			return nil, err
		}
		return Items(answer, "web.results", func(item gjson.Result) Hit {
			return Hit{
				Title: item.Get("title").Str, URL: item.Get("url").Str, Snippet: plain(item.Get("description").Str),
				Date: ParseDate(cmp.Or(item.Get("page_age").Str, item.Get("age").Str), ""), Thumbnail: item.Get("thumbnail.src").Str,
			}
		})
	},
}
