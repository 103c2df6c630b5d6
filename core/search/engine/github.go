package engine

import (
	"context"
	"fmt"
	"time"

	"github.com/tidwall/gjson"
)

var gitHub = &Engine{
	Name: "github", Origin: "https://api.github.com", Kinds: []Kind{Code},
	Pace: Pace{10, time.Minute}, KnownPace: Pace{30, time.Minute}, Sample: "http client",
	Ask: func(ctx context.Context, c *Client, q Query) ([]Hit, error) {
		request := Request{
			Path: "/search/repositories", Header: Params{"Accept": "application/vnd.github+json", "Authorization": c.Bearer()},
			Query: Params{"q": q.Text + prefixed(" pushed:", q.between(time.DateOnly, "..")), "per_page": q.limit(100)},
		}
		return c.List(ctx, request, "items", func(item gjson.Result) Hit {
			facts := joined(", ", item.Get("language").Str, fmt.Sprintf("%d stars", item.Get("stargazers_count").Int()))
			return Hit{
				Title: item.Get("full_name").Str, URL: item.Get("html_url").Str, Snippet: item.Get("description").Str + " (" + facts + ")",
				Author: item.Get("owner.login").Str, Date: ParseDate(item.Get("pushed_at").Str, ""),
			}
		})
	},
}
