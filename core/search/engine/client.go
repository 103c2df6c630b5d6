package engine

import (
	"cmp"
	"context"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/publicsuffix"

	"forage/core/dom"
	"forage/core/fetch"
	"forage/core/lru"
)

const (
	maxTitle   = 300
	maxSnippet = 1000
	// onePage is the most results for which a second page is not worth a request.
	onePage = 20
	// shortestKey tells a secret from a placeholder, which would be found in any sentence.
	shortestKey = 5
)

// Access is what the operator has set for one engine.
type Access struct {
	// URL replaces the engine's scheme and host, and may add a path prefix. It is trusted.
	URL *url.URL
	Key string
}

// Identity is what the APIs are told about us.
type Identity struct {
	Version string
	// Contact is the operator's e-mail address or URL.
	Contact string
}

// Client is one engine as this process calls it, with its own cookies and pace. It is safe for concurrent use.
type Client struct {
	*Engine
	Access
	identity Identity
	http     *fetch.Client
	pacer    *pacer
	jar      *cookiejar.Jar
	// tokens holds what an engine hands out with one answer and wants back with the next request.
	tokens *lru.Map[string, token]
}

// NewClient makes a Client.
func NewClient(engine *Engine, access Access, identity Identity, http *fetch.Client) *Client {
	jar, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List})
	c := &Client{Engine: engine, Access: access, identity: identity, http: http, jar: jar, tokens: lru.New[string, token](256, nil)}
	c.pacer = &pacer{Pace: c.pace()}
	return c
}

// Missing names the variable without which the engine cannot be asked, or is "".
func (c *Client) Missing() string {
	variable := "FORAGE_" + strings.ToUpper(strings.ReplaceAll(strings.TrimSuffix(c.Name, "-api"), "-", "_"))
	switch {
	case c.Origin == "" && c.URL == nil:
		return variable + "_URL"
	case c.NeedsKey && c.Key == "":
		return variable + "_API_KEY"
	}
	return ""
}

// Search asks the engine, for several pages if many results are wanted.
func (c *Client) Search(ctx context.Context, q Query) ([]Hit, *Failure) {
	var hits []Hit
	for {
		found, err := c.Ask(ctx, c, q)
		usable := slices.DeleteFunc(tidy(found), func(hit Hit) bool { return hit.URL == "" })
		if err == nil && len(found) > 0 && len(usable) == 0 {
			err = unrecognised()
		}
		if err != nil && q.page == 0 {
			return nil, c.Explain(err)
		}
		hits = append(hits, usable...)
		if q.page++; len(usable) == 0 || q.page >= c.Pages || q.Count <= onePage || len(hits) >= q.Count {
			return hits, nil
		}
	}
}

// Explain classifies err, and takes our key out of what the other side said.
func (c *Client) Explain(err error) *Failure {
	failure := *FailureOf(err)
	if len(c.Key) >= shortestKey {
		failure.Message = strings.NewReplacer(c.Key, "[key]", url.QueryEscape(c.Key), "[key]").Replace(failure.Message)
	}
	failure.Message = shorten(failure.Message, maxTitle)
	return &failure
}

func tidy(hits []Hit) []Hit {
	for i := range hits {
		hit := &hits[i]
		hit.URL, hit.Image, hit.Thumbnail = webURL(hit.URL), webURL(hit.Image), webURL(hit.Thumbnail)
		hit.Title, hit.Snippet = shorten(cmp.Or(hit.Title, hit.URL), maxTitle), shorten(hit.Snippet, maxSnippet)
		hit.Author = shorten(hit.Author, maxTitle)
	}
	return hits
}

// webURL is "" for anything but an http or https address without credentials.
func webURL(raw string) string {
	if raw == "" || len(raw) > 4096 {
		return ""
	}
	raw = dom.Resolve(nil, raw)
	if parsed, err := url.Parse(raw); err != nil || parsed.Host == "" || parsed.User != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return ""
	}
	return raw
}

// shorten puts text on one line of at most limit bytes.
func shorten(text string, limit int) string {
	if text = dom.FoldSpace(strings.ToValidUTF8(text, "")); len(text) <= limit {
		return text
	}
	end := limit - len("…")
	if space := strings.LastIndexByte(text[:end], ' '); space > end/2 {
		end = space
	}
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}
