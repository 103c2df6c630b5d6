package engine

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

const bingOrigin = "https://www.bing.com"

var bing = &Engine{
	Name: "bing", Origin: bingOrigin, Kinds: []Kind{Web}, Browser: true, Broad: true, Drifts: true,
	Ask: func(ctx context.Context, c *Client, q Query) ([]Hit, error) {
		params := bingParams(q)
		params["filters"] = q.Within(`ex1:"ez1"`, `ex1:"ez2"`, `ex1:"ez3"`, "")
		return c.page(ctx, Request{Path: "/search", Query: params, Locale: q.locale()}, bingLayout)
	},
}

var (
	bingLink, bingCaption, bingParagraph, bingIcon = css("h2 a"), css(".b_caption p"), css("p"), css(".algoSlug_icon")

	bingBlock  = css("div.captcha, div.captcha_header")
	bingLayout = &layout{
		from: `id="b_results"`, to: `id="b_context"`, item: css("#b_results > li.b_algo"),
		empty: css(`#b_results li.b_no, #b_results h1:containsOwn("There are no results for")`), blocked: bingBlock,
		read: func(item *html.Node) Hit {
			snippet := cmp.Or(textOf(item, bingCaption), textOf(item, bingParagraph))
			return Hit{
				Title: textOf(item, bingLink), URL: bingTarget(attrOf(item, bingLink, "href")),
				Snippet: strings.TrimSpace(strings.TrimPrefix(snippet, textOf(item, bingIcon))),
			}
		},
	}
)

func bingParams(q Query) Params {
	params := Params{"q": q.WithOperators(), "adlt": q.Safe("off", "moderate", "strict"), "setlang": cmp.Or(q.Language, "en")}
	// These three are reported to give unrelated results.
	if !slices.Contains([]string{"US", "CN", "RU"}, q.Country) {
		params["cc"] = strings.ToLower(q.Country)
	}
	return params
}

// bingTarget unwraps a tracking link. It is "" for an advertisement.
func bingTarget(href string) string {
	link, err := url.Parse(href)
	if err != nil || (link.Host != "" && !strings.HasSuffix("."+link.Hostname(), ".bing.com")) {
		return href
	}
	switch link.Path {
	case "/ck/a":
		target, _ := base64.RawURLEncoding.DecodeString(strings.TrimRight(strings.TrimPrefix(link.Query().Get("u"), "a1"), "="))
		return string(target)
	case "/news/apiclick.aspx":
		return link.Query().Get("url")
	case "/aclick", "/aclk":
		return ""
	}
	return href
}
