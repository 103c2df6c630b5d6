package engine

import (
	"context"
	"time"

	"golang.org/x/net/html"
)

const goPackagesOrigin = "https://pkg.go.dev"

var goPackages = &Engine{
	Name: "pkggodev", Origin: goPackagesOrigin, Kinds: []Kind{Code}, Pace: Pace{10, time.Second}, Sample: "http client",
	Ecosystem: []string{"go", "golang"},
	Ask: func(ctx context.Context, c *Client, q Query) ([]Hit, error) {
		return c.page(ctx, Request{
			Path: "/search", Query: Params{"q": c.withoutEcosystem(q.Text), "limit": q.limit(100)}, Header: Params{"Accept": "text/html"},
		}, goPackagesLayout)
	},
}

var (
	goTitle, goLink = css("h2"), css("a[data-test-id=snippet-title]")
	goSynopsis      = css(".SearchSnippet-synopsis, [data-test-id=snippet-synopsis]")
	goPublished     = css("[data-test-id=snippet-published]")

	goPackagesLayout = &layout{
		item: css("div.SearchSnippet"), empty: css("[data-test-id=gopher-message]"),
		read: func(item *html.Node) Hit {
			return Hit{
				Title: textOf(item, goTitle), URL: prefixed(goPackagesOrigin, attrOf(item, goLink, "href")),
				Snippet: textOf(item, goSynopsis), Date: ParseDate(textOf(item, goPublished), "en"),
			}
		},
	}
)
