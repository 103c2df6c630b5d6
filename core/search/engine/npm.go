package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var npm = &Engine{
	Name: "npm", Origin: "https://registry.npmjs.org", Kinds: []Kind{Code}, Sample: "http client",
	Ecosystem: []string{"npm", "node", "nodejs", "node.js", "javascript", "typescript", "js"},
	Ask: func(ctx context.Context, c *Client, q Query) ([]Hit, error) {
		const longestText = 64
		text := strings.TrimSuffix(shorten(c.withoutEcosystem(q.Text), longestText), "…")
		return c.List(ctx, Request{Path: "/-/v1/search", Query: Params{"text": text, "size": q.limit(100)}}, "objects", func(item gjson.Result) Hit {
			name := item.Get("package.name").Str
			return Hit{
				Title: name, URL: prefixed("https://www.npmjs.com/package/", name), Date: ParseDate(item.Get("package.date").Str, ""),
				Snippet: joined(" ", item.Get("package.description").Str, prefixed("Version ", item.Get("package.version").Str)),
			}
		})
	},
}

// withoutEcosystem drops the words that chose a package index, as its packages seldom repeat them.
func (c *Client) withoutEcosystem(text string) string {
	words := slices.DeleteFunc(strings.Fields(text), func(word string) bool { return slices.Contains(c.Ecosystem, strings.ToLower(word)) })
	if len(words) == 0 {
		return text
	}
	return strings.Join(words, " ")
}
