package provider

import (
	"cmp"
	"context"
	"net/url"
	"regexp"

	"forage/core/fault"
	"forage/core/fetch"
	"forage/core/guard"
	"forage/core/scrape"
)

// unshareable names what in a request must stay here, or a hosted reader would ignore. It may be "".
func unshareable(request scrape.Request) string {
	view := request.View
	switch {
	case len(request.Headers) > 0, request.UseAuth, request.Proxy != "":
		return "a request with headers, a login or a proxy"
	case request.CacheOnly:
		return "a request for the cached copy"
	case len(request.Actions) > 0, request.Screenshot != nil, request.WaitFor > 0:
		return "a request with actions or a screenshot"
	case view.Include != nil, view.Exclude != nil, view.WholePage, view.IncludeReplies, request.WantSource, request.RawPDF, request.MaxPDFPages > 0:
		return "a request that chooses among the page's own elements"
	case request.Mobile, len(request.Languages) > 0, request.Admit != nil:
		return "a request for one device, locale or crawl"
	}
	return ""
}

// secretField matches the query fields of signed and tokenised links.
var secretField = regexp.MustCompile(`(?i)(^|[&;])[^=&;]*(token|secret|passw|pwd|signature|credential|session|jwt|api[-_]?key|access[-_]?key)[^=&;]*=` +
	`|(^|[&;])([^=&;]*[-_.])?(key|sig|auth|authorization|sid|code|otp|ticket|hmac)=`)

// shareable returns the URL if a third party may be told it: it is on the internet and holds no credentials.
func (r *Reader) shareable(ctx context.Context, request scrape.Request) (*url.URL, error) {
	target, err := fetch.ParseURL(request.URL, cmp.Or(request.DefaultScheme, "https"))
	if err != nil {
		return nil, err
	}
	what := unshareable(request)
	if target.User != nil || secretField.MatchString(target.RawQuery) {
		what = "a URL with credentials"
	}
	if what != "" {
		return nil, fault.New(fault.InvalidInput, "%s is never given to a hosted reader", what).WithHint("Leave source out.")
	}
	if !r.IsPublic(ctx, target) {
		return nil, fault.New(fault.PrivateTarget, "%s is not known to be public, so it is never given to a hosted reader", target.Hostname()).
			WithHint("Leave source out.")
	}
	return target, nil
}

// IsPublic is false for a name that does not resolve, which may be an intranet's.
func (r *Reader) IsPublic(ctx context.Context, target *url.URL) bool {
	addrs, refusal := r.Scraper.Guard.Resolve(ctx, guard.Scope{}, target.Hostname(), fetch.Port(target))
	for _, addr := range addrs {
		if guard.Classify(addr.Addr()) != guard.Public {
			return false
		}
	}
	// Offline, only what is public is refused so.
	return refusal == nil || fault.Is(refusal, fault.Offline)
}
