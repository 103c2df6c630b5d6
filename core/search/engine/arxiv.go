package engine

import (
	"context"
	"net/http"
	"strings"
	"time"

	"forage/core/passage"
)

var arXiv = &Engine{
	Name: "arxiv", Origin: "https://export.arxiv.org", Kinds: []Kind{Papers},
	Pace: Pace{1, 3 * time.Second}, Sample: "attention mechanism", Ask: askArXiv,
}

func askArXiv(ctx context.Context, c *Client, q Query) (hits []Hit, err error) {
	// Bare words would be joined with OR.
	words := passage.Terms(q.Text)
	if len(words) == 0 {
		return nil, Fail(Refused, "takes only words")
	}
	search := "all:" + strings.Join(words, " AND all:")
	if dates := q.between("200601021504", " TO "); dates != "" {
		search += " AND submittedDate:[" + dates + "]"
	}
	response, err := c.Do(ctx, Request{
		Path: "/api/query", Header: Params{"Accept": "application/atom+xml, */*"},
		Query: Params{"search_query": search, "max_results": q.limit(100), "sortBy": "relevance"},
	})
	if err != nil {
		return nil, throttledBy(response, err, http.StatusNotAcceptable)
	}
	var feed struct {
		XMLName struct{} `xml:"feed"`
		Entries []struct {
			ID        string   `xml:"id"`
			Title     string   `xml:"title"`
			Summary   string   `xml:"summary"`
			Published string   `xml:"published"`
			Authors   []string `xml:"author>name"`
		} `xml:"entry"`
	}
	err = parseXML(response.Body, &feed)
	for _, entry := range feed.Entries {
		if strings.Contains(entry.ID, "/api/errors") {
			return nil, Fail(Refused, "refused the query: %s", entry.Summary)
		}
		hits = append(hits, Hit{Title: entry.Title, URL: entry.ID, Snippet: entry.Summary, Author: authors(entry.Authors), Date: ParseDate(entry.Published, "")})
	}
	return hits, err
}
