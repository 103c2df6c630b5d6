package crawl

import (
	"cmp"
	"net/http"
	"net/url"

	"forage/core/fetch"
	"forage/core/scrape"
	"forage/jobs"
)

const (
	// offersKept bounds the memory of links, which only spares the store from judging them again.
	offersKept = 1 << 18
	// maxSkipsNoted bounds what one page or sitemap can add to the skips.
	maxSkipsNoted = 1000
	// spareLinks is how many links one page or sitemap may add beyond twice the limit.
	spareLinks = 2000
	// levelSpan is the priorities of one depth, among which Focus chooses.
	levelSpan = 16
	// Beyond manyVariants queries, a path's others wait until there is nothing else to read.
	manyVariants = 100
	lastResort   = 1 << 30
)

// offer is who put a link forward, and at what depth.
type offer struct {
	by    uint64
	depth int
}

func (s *step) followsLinks(result *scrape.Result) bool {
	if s.kind == Batch || s.Depth == s.MaxDepth || result.Status >= http.StatusBadRequest || !s.bounds().isInternal(result.URL) {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// Skips use up no limit, so endless copies of a page would otherwise never end.
	if s.copies > 2*s.Limit+manyVariants {
		s.warn("copies", "The site serves the same pages under ever more addresses, so not all links were followed.")
		return false
	}
	return s.Sources == Links || s.Sources == LinksAndSitemap || s.NoSitemap || (s.Sources == SitemapAndStart && s.Role == asStart)
}

func (s *step) countCopy(content uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if first, seen := s.offered[content]; !seen {
		s.offered[content] = offer{by: s.claim.Key}
	} else if first.by != s.claim.Key {
		s.copies++
	}
}

// isNews reports whether the store may not have a link yet. A task that runs again offers all of its
// links again, since its first report may have been lost.
func (s *step) isNews(link string, depth int) bool {
	hash := hashOf(link)
	if s.NoSitemap {
		hash ^= linksSalt
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if first, seen := s.offered[hash]; seen && first.by != s.claim.Key && s.rank(first.depth) <= s.rank(depth) {
		return false
	}
	if len(s.offered) >= offersKept {
		clear(s.offered)
		clear(s.variants)
	}
	s.offered[hash] = offer{s.claim.Key, depth}
	return true
}

// forget lets another page offer a link that this one had no room for.
func (s *step) forget(link string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.offered, hashOf(link))
	delete(s.offered, hashOf(link)^linksSalt)
}

// rank has a page's links read again when a shorter way to it turns up. Only a cap on depth needs that.
func (r *run) rank(depth int) int {
	if r.MaxDepth == Unlimited {
		return 0
	}
	return depth
}

// offer puts forward the links of the page at from, or at depth 0 those of a sitemap.
func (s *step) offer(links []Link, from *url.URL, depth int, local bool) {
	bounds, room, skips := s.bounds(), 2*s.Limit+spareLinks, 0
	// A page need not offer itself.
	taken := map[uint64]bool{s.key(from): depth > 0}
	if depth > 0 {
		room = cmp.Or(s.MaxBreadth, room)
	}
	for _, link := range s.byFocus(links) {
		if !s.isNews(link.URL, depth) {
			continue
		}
		target, err := fetch.ParseURL(link.URL, from.Scheme)
		if err != nil || isAsset(target) || !bounds.contains(target) || (depth == 0 && !bounds.isInternal(target)) {
			continue
		}
		target = fetch.WithoutCredentials(target)
		switch key, reason := s.key(target), s.reasonToSkip(target); {
		case taken[key]:
		case room == 0, reason != nil && skips == maxSkipsNoted:
			s.forget(link.URL)
		case reason != nil:
			skips++
			s.record(jobs.Skip, describe(target.String(), reason, &depth, nil), key^skipSalt)
		default:
			room, taken[key] = room-1, true
			s.admit(target, link.Title, depth, local)
		}
	}
}

// reasonToSkip judges by the rules at hand. Those of other hosts are read by the link's own task.
func (s *step) reasonToSkip(target *url.URL) error {
	if isTrap(target) {
		return errTrap
	}
	if rules := s.host.rules.Load(); rules != nil && s.obeysRobots() && target.Host == s.host.origin.Host && target.Scheme == s.host.origin.Scheme && !rules.Allows(target) {
		return errRobots
	}
	return nil
}

func (s *step) admit(target *url.URL, title string, depth int, local bool) {
	next := entry{URL: target.String(), Depth: depth, Local: local, Root: s.Root, NoSitemap: s.NoSitemap}
	if s.kind == Map {
		s.list(target, Link{URL: next.URL, Title: title})
		if !s.mayHaveLinks(target, depth) {
			return
		}
	}
	priority := depth * levelSpan
	if s.DepthFirst {
		priority = -priority
	}
	priority -= min(relevance(s.focus, Link{URL: next.URL, Title: title}), levelSpan-1)
	if target.RawQuery != "" && s.countVariant(target) > manyVariants {
		priority += lastResort
	}
	s.report.Tasks = append(s.report.Tasks, jobs.Task{Key: s.key(target), Rank: s.rank(depth), Lane: target.Host, Priority: priority, Payload: next.encode()})
}

// mayHaveLinks reports whether a map gains from reading a page.
func (s *step) mayHaveLinks(target *url.URL, depth int) bool {
	follows := s.Sources == Links || s.Sources == LinksAndSitemap || s.NoSitemap
	return follows && depth != s.MaxDepth && !isDocument(target) && s.bounds().isInternal(target)
}

func (s *step) list(target *url.URL, link Link) {
	// Strings always encode.
	data, _ := encode(link)
	s.record(jobs.Done, data, s.key(target)^landingSalt)
}

func (r *run) countVariant(target *url.URL) int {
	path := hashOf(target.Host + target.Path)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.variants[path]++
	return r.variants[path]
}
