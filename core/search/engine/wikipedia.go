package engine

import (
	"cmp"
	"context"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

var wikipedia = &Engine{
	Name: "wikipedia", Origin: "https://en.wikipedia.org", Kinds: []Kind{Web},
	Pace: Pace{10, time.Minute}, KnownPace: Pace{200, time.Minute},
	Ask: func(ctx context.Context, c *Client, q Query) ([]Hit, error) {
		origin := "https://" + cmp.Or(q.Language, ScriptLanguage(q.Text), "en") + ".wikipedia.org"
		request := Request{Origin: origin, Path: "/w/api.php", Query: Params{
			"action": "query", "list": "search", "srsearch": q.Text, "srlimit": q.limit(50), "srprop": "snippet", "format": "json",
		}}
		// The timestamp is that of the last edit, which says nothing of when an article was published.
		return c.List(ctx, request, "query.search", func(item gjson.Result) Hit {
			title := item.Get("title").Str
			path := wikiLiterals.Replace(url.PathEscape(strings.ReplaceAll(title, " ", "_")))
			return Hit{Title: title, URL: origin + "/wiki/" + path, Snippet: plain(item.Get("snippet").Str)}
		})
	},
}

// wikiLiterals are what MediaWiki leaves unescaped in its own links.
var wikiLiterals = strings.NewReplacer("%28", "(", "%29", ")", "%2C", ",", "%2F", "/", "%21", "!", "%2A", "*", "%3B", ";")
