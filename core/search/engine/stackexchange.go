package engine

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
)

var stackExchange = &Engine{
	Name: "stackexchange", Origin: "https://api.stackexchange.com", Kinds: []Kind{Code, Docs},
	Pace: Pace{25, time.Second}, Sample: "http client", Ask: askStackExchange,
}

func askStackExchange(ctx context.Context, c *Client, q Query) ([]Hit, error) {
	const throttleViolation = 502
	response, err := c.Do(ctx, Request{Path: "/2.3/search/advanced", Query: Params{
		"q": q.Text, "site": "stackoverflow", "sort": "relevance", "order": "desc", "pagesize": q.limit(100), "filter": "withbody",
		"fromdate": unixSeconds(q.From), "todate": unixSeconds(q.To), "key": c.Key,
	}})
	if response != nil && gjson.GetBytes(response.Body, "error_id").Int() == throttleViolation {
		return nil, Fail(RateLimited, "is throttling this address: %s", errorMessage(response.Body))
	} else if err != nil {
		return nil, err
	}
	answer := gjson.ParseBytes(response.Body)
	c.pacer.hold(time.Duration(min(answer.Get("backoff").Int(), 86400)) * time.Second)
	return Items(answer, "items", func(item gjson.Result) Hit {
		return Hit{
			Title: html.UnescapeString(item.Get("title").Str), URL: item.Get("link").Str, Date: unixDate(item.Get("creation_date").Int()),
			Snippet: cmp.Or(plain(item.Get("body").Str), prefixed("Tagged ", strings.Join(stringsAt(item, "tags"), ", "))),
		}
	})
}
