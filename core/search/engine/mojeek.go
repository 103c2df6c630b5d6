package engine

import (
	"context"
	"strings"

	"golang.org/x/net/html"
)

var mojeek = &Engine{
	Name: "mojeek", Origin: "https://www.mojeek.com", Kinds: []Kind{Web}, OptIn: true, Browser: true, Broad: true, Pages: 2,
	Ask: func(ctx context.Context, c *Client, q Query) ([]Hit, error) {
		return c.page(ctx, Request{
			Path: "/search", Locale: q.locale(),
			Query:   Params{"q": q.WithOperators(), "safe": q.Safe("0", "1", "1"), "since": Formatted(q.From, "20060102"), "s": q.offset(1, 10)},
			Cookies: Params{"lb": q.Language, "arc": strings.ToLower(q.Country)},
		}, mojeekLayout)
	},
}

var (
	mojeekLink, mojeekSnippet = css("h2 a"), css("p.s")

	mojeekLayout = &layout{
		from: "results-standard", to: `class="pagination`, item: css("ul.results-standard > li"),
		empty: css(`p:matchesOwn(^\s*No pages found)`), blocked: css(`script[src*="altcha"], altcha-widget`),
		read: func(item *html.Node) Hit {
			return Hit{Title: textOf(item, mojeekLink), URL: attrOf(item, mojeekLink, "href"), Snippet: textOf(item, mojeekSnippet)}
		},
	}
)
