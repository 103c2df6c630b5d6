package engine

import (
	"cmp"
	"context"
	"net/url"
	"regexp"

	"golang.org/x/net/html"
)

var yahoo = &Engine{
	Name: "yahoo", Origin: "https://search.yahoo.com", Index: "bing", Kinds: []Kind{Web}, Browser: true, Broad: true, Pages: 3,
	Ask: func(ctx context.Context, c *Client, q Query) ([]Hit, error) {
		request := Request{
			Path: "/search", Locale: q.locale(),
			Query:   Params{"p": q.WithOperators(), "btf": q.Within("d", "w", "m", ""), "b": q.offset(1, 7)},
			Cookies: Params{"sB": "v=1&vm=" + q.Safe("p", "i", "r") + prefixed("&fl=1&vl=lang_", q.Language) + "&pn=10&rw=new&userset=1"},
		}
		if host := yahooHosts[q.Country]; host != "" {
			request.Origin = "https://" + host + ".search.yahoo.com"
		}
		if q.page > 0 {
			request.Query["pz"], request.Query["bct"], request.Query["xargs"] = "7", "0", "0"
		}
		return c.page(ctx, request, yahooLayout)
	},
}

var (
	yahooHosts = map[string]string{"GB": "uk", "DE": "de", "FR": "fr", "CA": "ca", "BR": "br", "MX": "mx", "IN": "in", "SG": "sg", "TW": "tw", "HK": "hk"}

	yahooLink, yahooTitle, yahooNested, yahooSnippet = css("div.compTitle a"), css("h3"), css("h3 > a"), css("div.compText")

	yahooWrapper = regexp.MustCompile(`^https?://[^/]*\.yahoo\.com/.*?\bRU=(.+?)/R[KS]=`)
	yahooLayout  = &layout{
		from: "searchCenterMiddle", to: `id="right"`, item: css("div.algo-sr"),
		empty: css("div.zrp"), blocked: css("form.consent-form, .g-recaptcha"),
		read: func(item *html.Node) Hit {
			link := attrOf(item, yahooLink, "href")
			if match := yahooWrapper.FindStringSubmatch(link); match != nil {
				link, _ = url.PathUnescape(match[1])
			}
			return Hit{
				Title: cmp.Or(attrOf(item, yahooNested, "aria-label"), textOf(item, yahooTitle)), URL: bingTarget(link), Snippet: textOf(item, yahooSnippet),
			}
		},
	}
)
