package engine

import (
	"bytes"
	"context"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/html"

	"forage/core/dom"
)

var bingNews = &Engine{
	Name: "bing-news", Origin: bingOrigin, Index: "bing", Kinds: []Kind{News},
	Browser: true, Broad: true, Drifts: true, Pages: 3, Ask: askBingNews,
}

var (
	bingNewsSnippet, bingNewsAge, bingNewsImage = css("div.snippet"), css(".source span[aria-label]"), css("a.imagelink img")

	bingNewsLayout = &layout{
		item: css("div.newsitem"), blocked: bingBlock,
		read: func(item *html.Node) Hit {
			thumbnail := attrOf(item, bingNewsImage, "src")
			if strings.HasPrefix(thumbnail, "/th") {
				thumbnail = bingOrigin + thumbnail
			}
			return Hit{
				Title: dom.Attr(item, "data-title"), URL: dom.Attr(item, "url"), Snippet: textOf(item, bingNewsSnippet),
				Author: dom.Attr(item, "data-author"), Date: ParseDate(attrOf(item, bingNewsAge, "aria-label"), ""), Thumbnail: thumbnail,
			}
		},
	}
)

// askBingNews reads the cards. They have no marker for "nothing found", so the feed settles that.
func askBingNews(ctx context.Context, c *Client, q Query) ([]Hit, error) {
	params := bingParams(q)
	params["qft"] = q.Within(`interval="7"`, `interval="8"`, `interval="9"`, "")
	if time.Since(q.From) < time.Hour+time.Minute {
		params["qft"] = `interval="4"`
	}
	params["InfiniteScroll"], params["form"] = "1", "PTFTNR"
	params["first"], params["SFX"] = strconv.Itoa(1+10*q.page), strconv.Itoa(q.page)
	response, err := c.Do(ctx, Request{Path: "/news/infinitescrollajax", Query: params, Locale: q.locale()})
	if err != nil {
		return nil, err
	}
	hits, _, err := bingNewsLayout.parse(response, nil, q.locale())
	if err == nil || q.page > 0 || (FailureOf(err).Problem == Blocked && len(bytes.TrimSpace(response.Body)) > 0) {
		return hits, err
	}
	feed := bingParams(q)
	feed["qft"], feed["format"] = params["qft"], "rss"
	if response, err = c.Do(ctx, Request{Path: "/news/search", Query: feed, Locale: q.locale()}); err != nil {
		return nil, err
	}
	return readBingFeed(response.Body)
}

func readBingFeed(body []byte) (hits []Hit, err error) {
	var feed struct {
		XMLName struct{} `xml:"rss"`
		Items   []struct {
			Title       string `xml:"title"`
			Link        string `xml:"link"`
			Description string `xml:"description"`
			Published   string `xml:"pubDate"`
			Source      string `xml:"Source"`
		} `xml:"channel>item"`
	}
	err = parseXML(body, &feed)
	for _, item := range feed.Items {
		hits = append(hits, Hit{
			Title: item.Title, URL: bingTarget(strings.TrimSpace(item.Link)), Snippet: item.Description,
			Author: item.Source, Date: ParseDate(item.Published, ""),
		})
	}
	return hits, err
}
