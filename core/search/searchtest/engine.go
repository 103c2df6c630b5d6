// Package searchtest stands in for the search engines on loopback. Its pages are made by hand after the real layouts.
package searchtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"time"
)

// Hit is one result to list. Date is YYYY-MM-DD or RFC 3339.
type Hit struct{ Title, URL, Snippet, Date string }

// Seen is one request that an Engine got.
type Seen struct {
	*http.Request
	Body string
}

// Engine is one mock engine or provider.
type Engine struct {
	*httptest.Server
	Name string

	mu      sync.Mutex
	handler http.HandlerFunc
	seen    []Seen
	closed  chan struct{}
}

// New starts an engine that finds nothing. The caller closes it.
func New(name string) *Engine {
	e := &Engine{Name: name, closed: make(chan struct{})}
	e.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		_ = r.ParseForm()
		e.mu.Lock()
		e.seen = append(e.seen, Seen{r, string(body)})
		handler := e.handler
		e.mu.Unlock()
		handler(w, r)
	}))
	return e.List()
}

// Close also ends the requests that hang.
func (e *Engine) Close() {
	close(e.closed)
	e.Server.Close()
}

// Setting is the variable that points forage at the engine.
func (e *Engine) Setting() string {
	return "FORAGE_" + strings.ToUpper(strings.ReplaceAll(e.Name, "-", "_")) + "_URL=" + e.URL
}

// Requests lists what the engine has been asked.
func (e *Engine) Requests() []Seen {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.seen
}

// Handle replaces the engine's behaviour.
func (e *Engine) Handle(handler http.HandlerFunc) *Engine {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.handler = handler
	return e
}

// Reply has the engine give one fixed answer, with headers given as name, value.
func (e *Engine) Reply(status int, body string, headers ...string) *Engine {
	return e.Handle(func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

// List has the engine list hits, whatever the query.
func (e *Engine) List(hits ...Hit) *Engine { return e.Reply(http.StatusOK, Page(e.Name, hits)) }

// Delay makes the engine's present answer late.
func (e *Engine) Delay(delay time.Duration) *Engine {
	e.mu.Lock()
	prompt := e.handler
	e.mu.Unlock()
	return e.Handle(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-time.After(delay):
			prompt(w, r)
		case <-r.Context().Done():
		case <-e.closed:
		}
	})
}

// Hang has the engine never answer.
func (e *Engine) Hang() *Engine { return e.Delay(time.Hour) }

// layouts have a page with a place for the items, an item with its URL, title and snippet, and the mark for none.
var layouts = map[string][3]string{
	"duckduckgo": {
		`<div id="links">%s</div>`,
		`<div class="result web-result"><div class="result__body"><h2><a class="result__a" href="%[1]s">%[2]s</a></h2><a class="result__snippet" href="%[1]s">%[3]s</a></div></div>`,
		`<div class="web-result"><span class="no-results">No results</span></div>`,
	},
	"bing": {
		`<ol id="b_results">%s</ol>`,
		`<li class="b_algo"><h2><a href="%s">%s</a></h2><div class="b_caption"><p>%s</p></div></li>`,
		`<li class="b_no"><h1>There are no results for this</h1></li>`,
	},
	"brave": {
		`<main>%s</main>`,
		`<div class="snippet" data-type="web"><a href="%s"><div class="title">%s</div></a><div class="generic-snippet"><div class="content">%s</div></div></div>`,
		`<div id="bad-results-info-banner">Not many great matches</div>`,
	},
	"yahoo": {
		`<ol class="searchCenterMiddle">%s</ol>`,
		`<li><div class="algo-sr relsrch"><div class="compTitle"><a href="%s"><h3>%s</h3></a></div><div class="compText"><p>%s</p></div></div></li>`,
		`<li><div class="dd zrp"><p>We did not find results</p></div></li>`,
	},
	"mojeek": {
		`<div class="results"><ul class="results-standard results">%s</ul></div>`,
		`<li><h2><a href="%s">%s</a></h2><p class="s">%s</p></li>`,
		`<p>No pages found matching this</p>`,
	},
}

// Page is hits in the layout of the named engine. One without a page of its own gets SearXNG's JSON.
func Page(name string, hits []Hit) string {
	layout, isHTML := layouts[name]
	if !isHTML {
		results := []map[string]string{}
		for _, hit := range hits {
			results = append(results, map[string]string{"title": hit.Title, "url": hit.URL, "content": hit.Snippet, "publishedDate": hit.Date})
		}
		page, _ := json.Marshal(map[string]any{"results": results})
		return string(page)
	}
	var items strings.Builder
	for _, hit := range hits {
		if hit.Date != "" {
			hit.Snippet = hit.Date + " · " + hit.Snippet
		}
		fmt.Fprintf(&items, layout[1], html.EscapeString(hit.URL), html.EscapeString(hit.Title), html.EscapeString(hit.Snippet))
	}
	return `<!doctype html><html><head><meta charset="utf-8"></head><body>` + fmt.Sprintf(layout[0], cmp.Or(items.String(), layout[2])) + `</body></html>`
}

// About makes count hits on a topic, at the given host.
func About(topic, host string, count int) (hits []Hit) {
	for i := 1; i <= count; i++ {
		hits = append(hits, Hit{
			Title: fmt.Sprintf("All about %s, part %d", topic, i), URL: fmt.Sprintf("https://%s/%s/%d", host, url.PathEscape(topic), i),
			Snippet: fmt.Sprintf("Part %d of a guide to %s, with what is known of the subject and where to read more about it.", i, topic),
		})
	}
	return hits
}
