package engine

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/tidwall/gjson"
)

var hackerNews = &Engine{
	Name: "hackernews", Origin: "https://hn.algolia.com", Kinds: []Kind{News, Code}, Pace: Pace{10_000, time.Hour},
	Ask: func(ctx context.Context, c *Client, q Query) ([]Hit, error) {
		dates := joined(",", prefixed("created_at_i>=", unixSeconds(q.From)), prefixed("created_at_i<=", unixSeconds(q.To)))
		request := Request{Path: "/api/v1/search", Query: Params{"query": q.Text, "tags": "story", "hitsPerPage": q.limit(100), "numericFilters": dates}}
		return c.List(ctx, request, "hits", func(item gjson.Result) Hit {
			votes := fmt.Sprintf("%d points and %d comments on Hacker News.", item.Get("points").Int(), item.Get("num_comments").Int())
			return Hit{
				Title:   item.Get("title").Str,
				URL:     cmp.Or(item.Get("url").Str, prefixed("https://news.ycombinator.com/item?id=", item.Get("objectID").String())),
				Snippet: cmp.Or(plain(item.Get("story_text").Str), votes), Date: ParseDate(item.Get("created_at").Str, ""),
			}
		})
	},
}
