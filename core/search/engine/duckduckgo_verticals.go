package engine

import (
	"context"
	"maps"
	"net/url"
	"regexp"
	"time"

	"github.com/tidwall/gjson"
)

var (
	duckDuckGoNews = duckVertical("news", News, "/news.js", func(q Query) Params {
		return Params{"noamp": "1", "df": q.Within("d", "w", "m", ""), "p": q.Safe("-2", "-1", "1"), "s": q.offset(0, 30)}
	}, func(item gjson.Result) Hit {
		return Hit{
			Title: plain(item.Get("title").Str), URL: item.Get("url").Str, Snippet: plain(item.Get("excerpt").Str),
			Author: item.Get("source").Str, Date: unixDate(item.Get("date").Int()), Thumbnail: item.Get("image").Str,
		}
	})

	duckDuckGoImages = duckVertical("images", Images, "/i.js", func(q Query) Params {
		return Params{"p": q.Safe("-1", "1", "1"), "f": prefixed("time:", q.Within("Day", "Week", "Month", "Year")) + ",,,,,", "s": q.offset(0, 100)}
	}, func(item gjson.Result) Hit {
		return Hit{
			Title: item.Get("title").Str, URL: item.Get("url").Str, Image: item.Get("image").Str, Thumbnail: item.Get("thumbnail").Str,
			Width: int(item.Get("width").Int()), Height: int(item.Get("height").Int()),
		}
	})

	duckDuckGoVideos = duckVertical("videos", Videos, "/v.js", func(q Query) Params {
		return Params{"p": q.Safe("-2", "-1", "1"), "f": prefixed("publishedAfter:", q.Within("d", "w", "m", "")) + ",,,", "s": q.offset(0, 60)}
	}, func(item gjson.Result) Hit {
		return Hit{
			Title: item.Get("title").Str, URL: item.Get("content").Str, Snippet: item.Get("description").Str,
			Author: item.Get("uploader").Str, Date: ParseDate(item.Get("published").Str, ""), Thumbnail: item.Get("images.medium").Str,
		}
	})
)

func duckVertical(name string, kind Kind, path string, extra func(Query) Params, read func(gjson.Result) Hit) *Engine {
	return &Engine{
		Name: "duckduckgo-" + name, Origin: "https://duckduckgo.com", Index: "bing", Kinds: []Kind{kind},
		Browser: true, Broad: true, Pages: 2, OptIn: kind == Videos,
		Ask: func(ctx context.Context, c *Client, q Query) ([]Hit, error) {
			text := bang.ReplaceAllString(q.WithOperators(), `$1"$2"`)
			vqd, err := duckToken(ctx, c, text)
			if err != nil {
				return nil, err
			}
			params := Params{"q": text, "vqd": vqd, "o": "json", "l": duckRegion(q)}
			maps.Copy(params, extra(q))
			response, err := c.Do(ctx, Request{Path: path, Query: params, Locale: q.locale(), Header: Params{
				"Referer": "https://duckduckgo.com/", "Accept": "*/*", "Sec-Fetch-Site": "same-origin", "Sec-Fetch-Mode": "cors", "Sec-Fetch-Dest": "empty",
			}})
			if err == nil && !gjson.ValidBytes(response.Body) {
				err = challenge()
			}
			if err != nil {
				c.tokens.Delete(text)
				return nil, err
			}
			return Items(gjson.ParseBytes(response.Body), "results", read)
		},
	}
}

var vqdPattern = regexp.MustCompile(`vqd=["']?([\w-]+)`)

// duckToken gets the token that ties a query to the page that would have made it.
func duckToken(ctx context.Context, c *Client, text string) (string, error) {
	if known, ok := c.tokens.Get(text); ok && time.Since(known.at) < time.Hour {
		return known.values.Get("vqd"), nil
	}
	response, err := c.Do(ctx, Request{Path: "/", Query: Params{"q": text}})
	if err == nil {
		if match := vqdPattern.FindSubmatch(response.Body); match != nil {
			c.tokens.Put(text, token{url.Values{"vqd": {string(match[1])}}, time.Now()}, 1)
			return string(match[1]), nil
		}
	}
	if _, _, err = duckLayout.parse(response, err, ""); err == nil {
		err = unrecognised()
	}
	return "", err
}
