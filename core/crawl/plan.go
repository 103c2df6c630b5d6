package crawl

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"math/rand/v2"
	"net/http"
	"net/url"

	"forage/core/fault"
	"forage/core/fetch"
	"forage/core/guard"
	"forage/core/job"
	"forage/core/scrape"
	"forage/jobs"
)

// spareTasks is how many addresses a crawl remembers beyond twice its limit, to choose among and to
// make up for skips.
const spareTasks = 10000

// entry is the payload of a task.
type entry struct {
	URL   string `json:"u,omitempty"`
	Role  role   `json:"k,omitempty"`
	Depth int    `json:"d,omitempty"`
	Index int    `json:"i,omitempty"`
	// Local is the caller's standing, if it has held along the way to this address.
	Local bool `json:"l,omitempty"`
	// Root is what the crawl stays beneath, if a redirect of the start has moved that.
	Root string `json:"r,omitempty"`
	// NoSitemap is set once a search for sitemaps has found none.
	NoSitemap bool `json:"n,omitempty"`
	Tries     int  `json:"t,omitempty"`
	// Places are where a search for sitemaps has yet to look. The first Listed are from robots.txt.
	Places []string `json:"p,omitempty"`
	Listed int      `json:"s,omitempty"`
}

// role is what a task does with its URL. The zero value reads a page.
type role int

const (
	// asStart has no URL of its own, as the spec's may have credentials.
	asStart role = iota + 1
	// asLinks reads a page again, only to follow its links.
	asLinks
	asSitemapSearch
	asSitemap
)

func (e entry) encode() []byte {
	// Strings and numbers always encode.
	payload, _ := json.Marshal(e)
	return payload
}

// Plan checks a crawl or a map, and returns its order.
func (c *Crawler) Plan(ctx context.Context, kind, dialect string, spec Spec) (job.Order, error) {
	caller := scrape.CallerOf(ctx)
	r, err := c.newRun(kind, dialect, caller, spec)
	if err != nil {
		return job.Order{}, err
	}
	if !r.reader.Request.CacheOnly {
		err = c.Scraper.Client.Vet(ctx, r.start, fetch.Options{Scope: guard.Scope{Local: caller.Local}})
	}
	// Any failure but the guard's refusal is for the job to meet and to try again.
	if err != nil && fault.From(err).Reason.Status() == http.StatusBadRequest {
		return job.Order{}, err
	}
	start := jobs.Task{Key: r.key(r.start), Lane: r.start.Host, Payload: entry{Role: asStart, Local: caller.Local}.encode()}
	return job.Order{
		Kind: kind, Summary: job.Summary{Dialect: dialect, URL: fetch.WithoutCredentials(r.start).String()}, Spec: spec,
		Tasks: []jobs.Task{start}, Limit: spec.Limit, MaxTasks: r.maxTasks(), Concurrency: spec.Concurrency,
	}, nil
}

// PlanBatch returns the order of a batch, or of more URLs for the one given. Each URL gets its own
// outcome, even one that is invalid or repeated.
func (c *Crawler) PlanBatch(ctx context.Context, dialect string, spec Spec, urls []string, existing *job.Job) (job.Order, error) {
	caller := scrape.CallerOf(ctx)
	r, err := c.newRun(Batch, dialect, caller, spec)
	if err != nil {
		return job.Order{}, err
	}
	var firstIndex int
	var firstKey uint64
	if existing != nil {
		// Two calls may add to a batch at once.
		firstIndex, firstKey = existing.Found, rand.Uint64()
	}
	tasks := make([]jobs.Task, len(urls))
	for i, address := range urls {
		tasks[i] = jobs.Task{Key: firstKey + uint64(i), Payload: entry{URL: address, Index: firstIndex + i, Local: caller.Local}.encode()}
		if target, err := r.parse(address); err == nil {
			tasks[i].Lane = target.Host
		}
	}
	return job.Order{
		Kind: Batch, Summary: job.Summary{Dialect: dialect}, Spec: spec,
		Tasks: tasks, Limit: math.MaxInt32, MaxTasks: math.MaxInt32, Concurrency: spec.Concurrency,
	}, nil
}

func (r *run) maxTasks() int { return 2*r.Limit + spareTasks }

func (r *run) parse(address string) (*url.URL, error) {
	return fetch.ParseURL(address, cmp.Or(r.reader.Request.DefaultScheme, "https"))
}
