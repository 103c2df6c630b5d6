package engine

import (
	"context"
	"time"

	"github.com/tidwall/gjson"
)

var crates = &Engine{
	Name: "crates", Origin: "https://crates.io", Kinds: []Kind{Code}, Pace: Pace{1, time.Second}, Sample: "http client",
	Ecosystem: []string{"rust", "crate", "crates", "cargo", "crates.io"},
	Ask: func(ctx context.Context, c *Client, q Query) ([]Hit, error) {
		request := Request{Path: "/api/v1/crates", Query: Params{"q": c.withoutEcosystem(q.Text), "per_page": q.limit(100)}}
		return c.List(ctx, request, "crates", func(item gjson.Result) Hit {
			name := item.Get("name").Str
			return Hit{
				Title: name, URL: prefixed("https://crates.io/crates/", name), Date: ParseDate(item.Get("updated_at").Str, ""),
				Snippet: joined(" ", item.Get("description").Str, prefixed("Version ", item.Get("max_stable_version").Str)),
			}
		})
	},
}
