package engine

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"

	"forage/core/dom"
)

var bingImages = &Engine{
	Name: "bing-images", Origin: bingOrigin, Index: "bing", Kinds: []Kind{Images},
	Browser: true, Broad: true, Drifts: true, Pages: 3,
	Ask: func(ctx context.Context, c *Client, q Query) ([]Hit, error) {
		params := bingParams(q)
		params["first"], params["count"], params["mmasync"] = strconv.Itoa(1+35*q.page), "35", "1"
		params["qft"] = prefixed("filterui:age-lt", q.Within("1440", "10080", "44640", "525600"))
		return c.page(ctx, Request{Path: "/images/async", Query: params, Locale: q.locale()}, bingImagesLayout)
	},
}

var (
	bingImageSize = css("span.nowrap")
	// Bing marks the matched words of a title with these.
	bingMarks = strings.NewReplacer("\ue000", "", "\ue001", "")

	bingImagesLayout = &layout{
		item: css("a.iusc"), empty: css("#dg_nores, .dg_nores, .b_no"), blocked: bingBlock,
		read: func(item *html.Node) Hit {
			data := gjson.Parse(dom.Attr(item, "m"))
			hit := Hit{
				Title: bingMarks.Replace(data.Get("t").Str), URL: data.Get("purl").Str, Snippet: bingMarks.Replace(data.Get("desc").Str),
				Image: data.Get("murl").Str, Thumbnail: data.Get("turl").Str,
			}
			size := strings.NewReplacer("×", " ", "x", " ").Replace(textOf(item.Parent, bingImageSize))
			_, _ = fmt.Sscan(size, &hit.Width, &hit.Height) // An unknown size stays 0.
			return hit
		},
	}
)
