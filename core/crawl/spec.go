// Package crawl is the jobs that read many pages: crawls, maps and batches.
package crawl

import (
	"context"
	"encoding/json"
	"log/slog"
	"time"

	"forage/core/job"
	"forage/core/scrape"
)

// The kinds of job.
const (
	// Crawl reads the pages that a start leads to.
	Crawl = "crawl"
	// Map lists their addresses, and reads pages only for their links.
	Map = "map"
	// Batch reads the pages that the caller names.
	Batch = "batch"
)

// The notes of a job.
const (
	// NoteLanded is where the start led, and NoteScope the address that the crawl stays beneath.
	NoteLanded = "landed"
	NoteScope  = "scope"
	// NoteSitemap is set once a sitemap has been read.
	NoteSitemap = "sitemap"
)

// The reasons for a skip, beside fault.UnsupportedContent.
const (
	SkipRobots     = "robots"
	SkipDuplicate  = "duplicate"
	SkipOutOfScope = "out_of_scope"
	SkipTrap       = "trap"
)

// Sources says where a crawl learns of pages.
type Sources int

// The sources.
const (
	Links Sources = iota
	LinksAndSitemap
	SitemapOnly
	// SitemapElseLinks follows links only on a site that has no sitemap.
	SitemapElseLinks
	// SitemapAndStart is SitemapElseLinks with the links of the start page in any case.
	SitemapAndStart
)

// Unlimited is the MaxDepth that follows links however far.
const Unlimited = -1

// Spec is what to read. It may hold secrets.
type Spec struct {
	URL string
	// Options say how each page is read, in the words of the job's dialect.
	Options json.RawMessage

	Sources    Sources
	DepthFirst bool
	// Focus puts the links that have its words first.
	Focus string
	// Limit counts pages and failures, but not skips.
	Limit int
	// MaxDepth counts links from the start or a sitemap. MaxBreadth, if set, caps the new links of one page.
	MaxDepth, MaxBreadth int
	Scope                Scope

	// ExactURLs keeps apart addresses that differ only in scheme, www, a last slash or an index file.
	ExactURLs   bool
	IgnoreQuery bool
	// KeepCopies keeps a page whose content another address has already given.
	KeepCopies bool

	IgnoreRobots bool
	// Agent is a name to look for in robots.txt before our own.
	Agent string
	// Delay is the least gap between requests to a host, and Concurrency the most pages at once.
	Delay       time.Duration
	Concurrency int
}

// Scope says which links are followed. By default: those on the start's host and beneath its folder.
// Patterns are regular expressions, and an exclusion wins.
type Scope struct {
	WholeSite, Subdomains bool
	// External also reads pages of other sites, without following their links.
	External bool
	// MaxSegments, if set, caps the segments of a path.
	MaxSegments int

	IncludeURLs, ExcludeURLs   []string
	IncludePaths, ExcludePaths []string
	IncludeHosts, ExcludeHosts []string
	// ExcludeExternal is matched against the URLs of other sites only.
	ExcludeExternal []string
	// FiltersStart skips a start page that the patterns reject. Its links are followed all the same.
	FiltersStart bool
}

// Reader is how one job reads its pages.
type Reader struct {
	// Request lacks only the URL.
	Request scrape.Request
	// KeepErrorPages makes a response with an error status a page, and not a failure.
	KeepErrorPages bool
	// Result returns what is stored for a page, as JSON.
	Result func(context.Context, Page) (any, error)
}

// Dialect makes a Reader from the Options of a Spec.
type Dialect func(options json.RawMessage) (*Reader, error)

// Page is a page that has been read.
type Page struct {
	*scrape.Result
	// RequestedURL is without credentials.
	RequestedURL string
	// Depth is set in a crawl, and Index in a batch.
	Depth, Index *int
	// Links is all that the page links to, navigation included. A batch has none.
	Links []Link
}

// Link is an address on a page, and the result of a map.
type Link struct {
	URL         string `json:"url"`
	Title       string `json:"title,omitempty" doc:"The page's title if it was read, and otherwise the text of a link to it."`
	Description string `json:"description,omitempty"`
}

// Crawler plans jobs, and does their work.
type Crawler struct {
	Scraper  *scrape.Service
	Dialects map[string]Dialect
	// Retries is how often a page is tried again after a passing failure.
	Retries int
	Log     *slog.Logger
}

// Kinds is the work of each kind of job.
func (c *Crawler) Kinds() map[string]job.Kind {
	return map[string]job.Kind{Crawl: c.open, Map: c.open, Batch: c.open}
}
