package engine

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

var searXNG = &Engine{
	Name: "searxng", Kinds: []Kind{Web, News, Code, Docs, Papers, Images, Videos},
	OptIn: true, Broad: true, Pages: 4, Ask: askSearXNG,
}

var searXNGCategories = map[Kind]string{News: "news", Code: "it", Docs: "general,it", Papers: "science", Images: "images", Videos: "videos"}

func askSearXNG(ctx context.Context, c *Client, q Query) ([]Hit, error) {
	response, err := c.Do(ctx, Request{Path: "/search", Query: Params{
		"q": bang.ReplaceAllString(q.WithOperators(), `$1"$2"`), "format": "json", "categories": cmp.Or(searXNGCategories[q.Kind], "general"),
		"language": q.locale(), "pageno": q.offset(1, 1), "time_range": q.Within("day", "week", "month", "year"), "safesearch": q.Safe("0", "1", "2"),
	}})
	if response != nil && response.Status == http.StatusForbidden {
		return nil, Fail(Unauthorized, "answered HTTP 403; add json to search.formats in its settings.yml")
	} else if err != nil {
		return nil, err
	}
	answer, err := parseJSON(response)
	if err != nil {
		return nil, err
	}
	hits, err := Items(answer, "results", func(item gjson.Result) Hit {
		hit := Hit{
			Title: item.Get("title").Str, URL: item.Get("url").Str, Snippet: item.Get("content").Str, Author: item.Get("author").Str,
			Date: ParseDate(item.Get("publishedDate").Str, ""), Thumbnail: cmp.Or(item.Get("thumbnail_src").Str, item.Get("thumbnail").Str),
		}
		if q.Kind == Images {
			hit.Image = item.Get("img_src").Str
		}
		return hit
	})
	if down := answer.Get("unresponsive_engines").Array(); err == nil && len(hits) == 0 && len(down) > 0 {
		var reasons []string
		for _, pair := range down {
			reasons = append(reasons, joined(": ", pair.Get("0").Str, pair.Get("1").Str))
		}
		return nil, Fail(HTTPError, "found nothing while its own engines failed (%s)", strings.Join(reasons, ", "))
	}
	return hits, err
}
