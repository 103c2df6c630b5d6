package engine

import (
	"cmp"
	"context"

	"github.com/tidwall/gjson"
)

const mdnOrigin = "https://developer.mozilla.org"

// mdnLocales are the translations that MDN has. It refuses any other.
var mdnLocales = map[string]string{"de": "de", "es": "es", "fr": "fr", "ja": "ja", "ko": "ko", "pt": "pt-BR", "ru": "ru", "zh": "zh-CN"}

var mdn = &Engine{
	Name: "mdn", Origin: mdnOrigin, Kinds: []Kind{Docs}, Sample: "fetch api",
	Ask: func(ctx context.Context, c *Client, q Query) ([]Hit, error) {
		request := Request{Path: "/api/v1/search", Query: Params{"q": q.Text, "locale": cmp.Or(mdnLocales[q.Language], "en-US")}}
		return c.List(ctx, request, "documents", func(item gjson.Result) Hit {
			return Hit{Title: item.Get("title").Str, URL: prefixed(mdnOrigin, item.Get("mdn_url").Str), Snippet: item.Get("summary").Str}
		})
	},
}
