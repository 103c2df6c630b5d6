// Package engine asks one search engine one query, and tells results, no results, a block and a
// layout that it does not know apart.
package engine

import (
	"context"
	"slices"
	"strings"
	"time"
)

// Kind is what an engine searches.
type Kind string

// The kinds.
const (
	Web    Kind = "general"
	News   Kind = "news"
	Code   Kind = "code"
	Docs   Kind = "docs"
	Papers Kind = "papers"
	Images Kind = "images"
	Videos Kind = "videos"
)

// Engine describes one engine or hosted provider.
type Engine struct {
	Name string
	// Origin is its scheme and host. It is empty if only the operator knows it.
	Origin string
	// Index names whose index it searches, if not its own. Engines on one index share a vote.
	Index string
	Kinds []Kind
	// OptIn keeps it out of the defaults, unless it has a key or, with no Origin, an address.
	OptIn    bool
	NeedsKey bool
	// Ecosystem, if set, keeps it out of the defaults unless the query has one of these words.
	Ecosystem []string
	// Browser is for a site that expects a browser. The others are told who we are.
	Browser bool
	// Broad is an index of the whole web, which understands site: in a query.
	Broad bool
	// Drifts marks an engine that is known to answer the first word of a query alone.
	Drifts bool
	// Unfiltered marks one that may list adult content, and has no safe search.
	Unfiltered bool
	// Pages is how many pages of results it can be asked for, if more than one.
	Pages int
	// Pace is its published limit, and KnownPace that for a caller with a key or, if it takes none, a contact.
	Pace, KnownPace Pace
	// Sample is a query that it has results for, if the usual one will not do.
	Sample string

	// Ask returns no hits and no error only when the engine says that it found nothing.
	Ask func(ctx context.Context, c *Client, q Query) ([]Hit, error)
}

// Pace is at most Requests in each span of Per.
type Pace struct {
	Requests int
	Per      time.Duration
}

// Hit is one result as an engine gave it. Its text is plain.
type Hit struct {
	Title   string `json:"title"`
	URL     string `json:"url"`
	Snippet string `json:"snippet,omitempty"`
	Author  string `json:"author,omitempty"`
	Date    Date   `json:"date,omitzero"`
	// Image is the picture itself, in a search for images. URL is then the page that shows it.
	Image     string `json:"image,omitempty"`
	Thumbnail string `json:"thumbnail,omitempty"`
	Width     int    `json:"width,omitempty"`
	Height    int    `json:"height,omitempty"`
}

// All lists the engines that we ship.
var All = []*Engine{
	duckDuckGo, braveAPI, brave, bing, yahoo, wikipedia, mojeek, marginalia, searXNG,
	bingNews, duckDuckGoNews, hackerNews,
	gitHub, stackExchange, mdn, npm, crates, goPackages,
	crossref, arXiv, pubMed, openAlex, semanticScholar,
	bingImages, duckDuckGoImages, youTube, duckDuckGoVideos,
}

var (
	separators = strings.NewReplacer("-", "", "_", "", ".", "", " ", "")
	aliases    = map[string]string{
		"ddg": "duckduckgo", "hn": "hackernews", "hnalgolia": "hackernews", "stackoverflow": "stackexchange", "cratesio": "crates",
	}
)

// Named finds an engine, whatever the letter case and the separators of its name. It may return nil.
func Named(name string) *Engine {
	name = separators.Replace(strings.ToLower(name))
	for _, engine := range All {
		if own := separators.Replace(engine.Name); own == name || own == aliases[name] {
			return engine
		}
	}
	return nil
}

// Names lists the names of All.
func Names() (names []string) {
	for _, engine := range All {
		names = append(names, engine.Name)
	}
	return names
}

// Serves reports whether the engine is a good one to ask for kind.
func (e *Engine) Serves(kind Kind) bool { return slices.Contains(e.Kinds, kind) }
