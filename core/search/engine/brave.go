package engine

import (
	"cmp"
	"context"
	"strings"

	"golang.org/x/net/html"
)

var brave = &Engine{
	Name: "brave", Origin: "https://search.brave.com", Kinds: []Kind{Web, Docs}, Browser: true, Broad: true, Pages: 4,
	Ask: func(ctx context.Context, c *Client, q Query) ([]Hit, error) {
		return c.page(ctx, Request{
			Path: "/search", Locale: q.locale(),
			Query: Params{"q": q.WithOperators(), "source": "web", "offset": q.offset(0, 1), "tf": q.Within("pd", "pw", "pm", "py")},
			Cookies: Params{
				"safesearch": q.Safe("off", "moderate", "strict"), "country": strings.ToLower(cmp.Or(q.Country, "all")),
				"ui_lang": strings.ToLower(cmp.Or(q.locale(), "en-us")), "useLocation": "0", "summarizer": "0",
			},
		}, braveLayout)
	},
}

var (
	braveLink, braveTitle, braveSnippet = css("a:has(div.title)"), css("div.title"), css("div.content, .snippet-description")

	braveLayout = &layout{
		from: `data-type="web"`, to: "</main", sibling: `data-pos="`, item: css(`div.snippet[data-type="web"]`),
		empty: css("#bad-results-info-banner, #no-results, .no-results"), blocked: css(`.captcha-wrapper, #pow-captcha, form[action*="captcha"]`),
		read: func(item *html.Node) Hit {
			link := attrOf(item, braveLink, "href")
			if strings.HasPrefix(link, "/") {
				return Hit{}
			}
			return Hit{Title: textOf(item, braveTitle), URL: link, Snippet: textOf(item, braveSnippet)}
		},
	}
)
