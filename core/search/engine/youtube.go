package engine

import (
	"cmp"
	"context"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	youTubeOrigin  = "https://www.youtube.com"
	youTubeVersion = "2.20260123.01.00"
)

var youTube = &Engine{Name: "youtube", Origin: youTubeOrigin, Kinds: []Kind{Videos}, Browser: true, Ask: askYouTube}

func askYouTube(ctx context.Context, c *Client, q Query) (hits []Hit, err error) {
	type object = map[string]any
	// The filter is a protocol buffer: videos only, uploaded within the span.
	filter := cmp.Or(q.Within("EgQIAhAB", "EgQIAxAB", "EgQIBBAB", "EgQIBRAB"), "EgIQAfABAQ%3D%3D")
	answer, err := c.JSON(ctx, Request{
		Path: "/youtubei/v1/search", Query: Params{"prettyPrint": "false"}, Cookies: Params{"SOCS": "CAE="}, Locale: q.locale(),
		Header: Params{
			"Origin": youTubeOrigin, "Referer": youTubeOrigin + "/", "X-YouTube-Client-Name": "1", "X-YouTube-Client-Version": youTubeVersion,
			"Accept": "*/*", "Sec-Fetch-Site": "same-origin", "Sec-Fetch-Mode": "cors", "Sec-Fetch-Dest": "empty",
		},
		JSON: object{"query": q.Text, "params": filter, "context": object{
			"client": object{"clientName": "WEB", "clientVersion": youTubeVersion, "hl": cmp.Or(q.Language, "en"), "gl": cmp.Or(q.Country, "US")},
			"user":   object{"enableSafetyMode": q.Safety == Strict},
		}},
	})
	if err != nil {
		return nil, err
	}
	saysEmpty := answer.Get("estimatedResults").Str == "0"
	for _, section := range answer.Get("contents.twoColumnSearchResultsRenderer.primaryContents.sectionListRenderer.contents").Array() {
		for _, item := range section.Get("itemSectionRenderer.contents").Array() {
			if video := item.Get("videoRenderer"); video.Exists() {
				hits = append(hits, readVideo(video))
			} else if item.Get("backgroundPromoRenderer").Exists() {
				saysEmpty = true
			}
		}
	}
	if len(hits) == 0 && !saysEmpty {
		return nil, unrecognised()
	}
	return hits, nil
}

func readVideo(video gjson.Result) Hit {
	runs := func(path string) string { return strings.Join(stringsAt(video, path+".runs.#.text"), "") }
	return Hit{
		Title: runs("title"), URL: prefixed(youTubeOrigin+"/watch?v=", video.Get("videoId").Str), Author: runs("ownerText"),
		Snippet:   joined(" ", runs("detailedMetadataSnippets.0.snippetText"), prefixed("Length ", video.Get("lengthText.simpleText").Str)),
		Date:      ParseDate(video.Get("publishedTimeText.simpleText").Str, ""),
		Thumbnail: video.Get("thumbnail.thumbnails.0.url").Str,
	}
}
