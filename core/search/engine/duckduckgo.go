package engine

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/text/language"

	"forage/core/dom"
)

var duckDuckGo = &Engine{
	Name: "duckduckgo", Origin: "https://html.duckduckgo.com", Index: "bing", Kinds: []Kind{Web, Docs},
	Browser: true, Broad: true, Pages: 3, Ask: askDuckDuckGo,
}

var (
	duckLink    = css("a.result__a, a.result-link")
	duckSnippet = css(".result__snippet, .result-snippet")
	duckDate    = css(".result__extras__url > span:not([class])")
	duckNext    = css(".nav-link:last-of-type form input[type=hidden]")
	duckLayout  = &layout{
		from: `id="links"`, item: css("div.web-result:not(.result--ad), tr:not(.result-sponsored):haschild(td:haschild(a.result-link))"),
		read: readDuckDuckGo, empty: css(".no-results"), blocked: css("form#challenge-form, .anomaly-modal__title"),
	}
	// A bang would redirect to another site.
	bang = regexp.MustCompile(`(^|\s)(![^\s"]+)`)
)

// token is a value that an engine gave us, and when.
type token struct {
	values url.Values
	at     time.Time
}

func askDuckDuckGo(ctx context.Context, c *Client, q Query) ([]Hit, error) {
	text := bang.ReplaceAllString(q.WithOperators(), `$1"$2"`)
	form := url.Values{"q": {text}, "b": {""}, "kl": {duckRegion(q)}, "df": {q.Within("d", "w", "m", "y")}, "kp": {q.Safe("-2", "-1", "1")}}
	search := form.Encode()
	if q.page > 0 {
		next, ok := c.tokens.Get(fmt.Sprint(q.page, search))
		if !ok {
			return nil, nil
		}
		form = next.values
	}
	response, err := c.Do(ctx, Request{
		Path: "/html/", Form: form, Locale: q.locale(),
		Header:  Params{"Referer": "https://html.duckduckgo.com/", "Origin": "https://html.duckduckgo.com", "Sec-Fetch-Site": "same-origin"},
		Cookies: Params{"kl": duckRegion(q), "df": q.Within("d", "w", "m", "y"), "p": q.Safe("-2", "", "1")},
	})
	hits, root, err := duckLayout.parse(response, err, q.locale())
	if len(hits) > 0 && q.Count > onePage {
		next := url.Values{}
		for _, input := range duckNext.MatchAll(root) {
			next.Set(dom.Attr(input, "name"), dom.Attr(input, "value"))
		}
		if next.Has("vqd") {
			c.tokens.Put(fmt.Sprint(q.page+1, search), token{values: next}, 1)
		}
	}
	return hits, err
}

func readDuckDuckGo(item *html.Node) Hit {
	hit := Hit{Title: textOf(item, duckLink), URL: attrOf(item, duckLink, "href"), Date: ParseDate(textOf(item, duckDate), "")}
	// The lite layout has the snippet in the next row.
	for row := item; row != nil && hit.Snippet == "" && (row == item || (item.Data == "tr" && duckLink.MatchFirst(row) == nil)); row = row.NextSibling {
		hit.Snippet = textOf(row, duckSnippet)
	}
	if link, err := url.Parse(hit.URL); err == nil && link.Path == "/l/" && link.Query().Has("uddg") {
		hit.URL = link.Query().Get("uddg")
	}
	if strings.Contains(hit.URL, "duckduckgo.com/y.js") {
		return Hit{}
	}
	return hit
}

// duckRegion is a code such as de-de. It needs both halves, so one is guessed from the other.
func duckRegion(q Query) string {
	if q.Language == "" && q.Country == "" {
		return "wt-wt"
	}
	tag := language.Make(cmp.Or(q.Language, "und") + prefixed("-", q.Country))
	base, _ := tag.Base()
	region, _ := tag.Region()
	code := strings.ToLower(region.String()) + "-" + base.String()
	return cmp.Or(map[string]string{"gb-en": "uk-en", "jp-ja": "jp-jp", "kr-ko": "kr-kr", "tw-zh": "tw-tzh", "hk-zh": "hk-tzh"}[code], code)
}
