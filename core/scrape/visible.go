package scrape

import (
	"context"

	"forage/core/cache"
	"forage/core/fetch"
	"forage/core/guard"
)

// CacheQuery begins a query for what the caller in ctx may see: their own entries, and of those
// only the ones that the guard would let them fetch now.
func (s *Service) CacheQuery(ctx context.Context) cache.Query {
	caller := CallerOf(ctx)
	p := &plan{options: fetch.Options{Scope: guard.Scope{Local: caller.Local}}}
	return cache.Query{Owner: caller.Key, Allow: func(entry *cache.Entry) bool { return s.judge(p, entry) == nil }}
}
