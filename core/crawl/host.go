package crawl

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"forage/core/fault"
	"forage/core/fetch"
	"forage/core/guard"
	"forage/core/robots"
	"forage/core/scrape"
)

const (
	// ownAgent is our name in robots.txt.
	ownAgent   = "forage"
	robotsLife = 24 * time.Hour
	// sideTimeout is for robots.txt and for each sitemap.
	sideTimeout = 30 * time.Second
	// failureLife lets the tasks that wait for one robots.txt share its failure.
	failureLife = 100 * time.Millisecond
)

type hostKey struct {
	scheme, host string
	local        bool
}

// host is what a run knows of an origin, as seen with one standing.
type host struct {
	origin *url.URL
	local  bool

	loading  sync.Mutex
	rules    atomic.Pointer[hostRules]
	failure  error
	failedAt time.Time

	// givenUp counts the pages in a row that the host turned away for good.
	givenUp atomic.Int32
	closed  atomic.Pointer[closure]
}

type hostRules struct {
	*robots.Rules
	// local is the standing of what the file leads to.
	local  bool
	readAt time.Time
}

func (r *run) hostOf(target *url.URL, local bool) *host {
	key := hostKey{target.Scheme, target.Host, local}
	r.mu.Lock()
	defer r.mu.Unlock()
	found, ok := r.hosts.Get(key)
	if !ok {
		found = &host{origin: &url.URL{Scheme: target.Scheme, Host: target.Host, Path: "/"}, local: local}
		r.hosts.Put(key, found, 1)
	}
	return found
}

// robotsOf allows everything where there is no file, and nothing while the site cannot say.
func (r *run) robotsOf(ctx context.Context, h *host) (*hostRules, error) {
	h.loading.Lock()
	defer h.loading.Unlock()
	if rules := h.rules.Load(); rules != nil && time.Since(rules.readAt) < robotsLife {
		return rules, nil
	} else if time.Since(h.failedAt) < failureLife {
		return nil, h.failure
	}
	body, _, local, err := r.getFile(ctx, h.origin.JoinPath("robots.txt"), h.local)
	refused, answered := errors.AsType[*refusal](err)
	switch {
	case answered && (refused.status >= http.StatusInternalServerError || refused.isThrottle()):
		refused.failure.Message += " for robots.txt, without which no page may be crawled"
		refused.failure.Hint = "Try again later. For a site of your own, robots.txt can be ignored."
	case answered, err == nil, fault.Is(err, fault.TooManyRedirects):
		agents := []string{ownAgent}
		if r.Agent != "" {
			agents = []string{r.Agent, ownAgent}
		}
		h.rules.Store(&hostRules{robots.Parse(body, agents...), local, time.Now()})
		return h.rules.Load(), nil
	}
	if ctx.Err() == nil {
		h.failure, h.failedAt = err, time.Now()
	}
	return nil, err
}

// isLoopback asks the guard, for a host that gave no page to tell by.
func (h *host) isLoopback(ctx context.Context, scraper *scrape.Service) bool {
	addrs, _ := scraper.Guard.Resolve(ctx, guard.Scope{Local: true}, h.origin.Hostname(), fetch.Port(h.origin))
	for _, addr := range addrs {
		if guard.Classify(addr.Addr()) != guard.Loopback {
			return false
		}
	}
	return addrs != nil
}

// sideOptions checks the parts of a request that also apply to robots.txt and sitemaps.
func sideOptions(request scrape.Request) (options fetch.Options, err error) {
	options = fetch.Options{NoRetries: true, AllowBadCertificate: request.AllowBadCertificate}
	if options.Profile, err = fetch.NewProfile(request.Browser, request.OS, request.Mobile, request.Languages); err != nil {
		return options, err
	}
	if options.Header, _, err = fetch.ParseHeader(request.Headers); err == nil && request.Proxy != "" {
		options.Proxy, err = fetch.ParseProxy(request.Proxy)
	}
	return options, err
}

// getFile returns a body, where it came from, and the standing of what it leads to.
func (r *run) getFile(ctx context.Context, target *url.URL, local bool) (body []byte, from *url.URL, stillLocal bool, err error) {
	options, address := r.side, *target
	if options.Scope.Local = local; fetch.SameOrigin(r.start, target) {
		address.User = r.start.User
	} else {
		options.Header, _, _ = fetch.ParseHeader(agentHeader(r.reader.Request.Headers))
		options.Proxy = nil
	}
	ctx, cancel := context.WithTimeout(ctx, min(sideTimeout, r.Scraper.Timeout))
	defer cancel()
	visit := r.Scraper.Client.Visit(&address, options)
	response, err := visit.Get(ctx, fetch.Validators{})
	for _, hop := range visit.Trail {
		options.Scope = options.Scope.After(hop)
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		err = fault.New(fault.Timeout, "%s did not send %s in time", target.Hostname(), target.Path)
	case err != nil:
	case response.Status >= http.StatusMultipleChoices:
		err = statusError(response.URL, response.Status, fetch.RetryAfter(response.Header, time.Now()))
	default:
		body, from = response.Body, response.URL
	}
	return body, from, options.Scope.Local, err
}
