package cache

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"forage/core/cache/index"
	"forage/core/cache/query"
	"forage/core/cache/shelf"
	"forage/core/cache/terms"
)

// BM25, with a further share of a feature's weight for a title that has it.
const (
	saturation  = 1.2
	lengthShare = 0.75
	titleShare  = 0.8
)

// Scoring every match of a frequent word would take a second in a large cache. So a search scores all
// matches while they are few, and otherwise the newest of each kind that is likely to rank well.
const (
	allMatches    = 400
	likelyMatches = 40
	// probedFeatures is how many of the rarest features get probes of their own.
	probedFeatures = 5
)

// search is one Query at one moment of the cache.
type search struct {
	query.Query
	cache  *Cache
	q      *Query
	source string
	// scope is a Probe with the filters of q.
	scope index.Probe
	// tail is the owner's pages that the index does not have yet.
	tail   []index.Document
	behind bool
	// features are in the order of their rarity.
	features []feature
}

type feature struct {
	terms  []string
	hash   terms.Feature
	pages  int
	weight float64
}

// newSearch returns nil if nothing can match.
func (c *Cache) newSearch(ctx context.Context, q *Query) (_ *search, err error) {
	s := &search{cache: c, q: q, scope: index.Probe{Owner: q.Owner}}
	if s.Query, err = q.parse(); err != nil || s.Strict == nil {
		return nil, err
	}
	at, err := c.shelf.Position(ctx)
	if err != nil {
		return nil, err
	}
	s.source = sourceOf(at)
	tail, behind, err := c.tail(ctx, at, q.patience())
	if s.behind = behind; behind {
		q.warn("The index is catching up, so some pages may be missing.")
	}
	if err == nil {
		s.tail, _, err = c.documents(ctx, tail, func(head shelf.Head) bool { return head.Owner == q.Owner })
	}
	if err == nil && (q.URLGlob != "" || !q.Since.IsZero()) {
		var chosen []int64
		if chosen, err = c.chosenIDs(ctx, q); chosen == nil {
			return nil, err
		}
		s.scope.Lowest, s.scope.Highest = chosen[0], chosen[len(chosen)-1]
		s.scope.Keep = func(id int64) bool {
			_, found := slices.BinarySearch(chosen, id)
			return found
		}
	}
	if err == nil {
		err = s.weigh(ctx)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (c *Cache) chosenIDs(ctx context.Context, q *Query) (ids []int64, err error) {
	err = c.consult(ctx, 0, func(cards []card) {
		chosen := q.chosen()
		for i := range cards {
			if chosen(&cards[i]) {
				ids = append(ids, cards[i].id)
			}
		}
	})
	return ids, err
}

func (s *search) weigh(ctx context.Context) error {
	total, counts, err := s.cache.index.Count(ctx, s.source, s.q.Owner, s.Features)
	if err != nil {
		return indexFault(ctx, err)
	}
	for i, phrase := range s.Features {
		f := feature{terms: phrase, hash: terms.FeatureOf(phrase...), pages: counts[i]}
		for _, document := range s.tail {
			if frequency, _ := document.Profile.Find(f.hash); frequency > 0 {
				f.pages++
			}
		}
		f.weight = math.Log(1 + (float64(max(0, total+len(s.tail)-f.pages))+0.5)/(float64(f.pages)+0.5))
		if f.pages > 0 {
			s.features = append(s.features, f)
		}
	}
	slices.SortStableFunc(s.features, func(a, b feature) int { return cmp.Compare(a.pages, b.pages) })
	return nil
}

func (s *search) match(ctx context.Context, condition *query.Expr, limit int) ([]int64, error) {
	probe := s.scope
	probe.Expr, probe.Limit = condition, limit
	ids, err := s.cache.index.Match(ctx, s.source, probe)
	return ids, indexFault(ctx, err)
}

func (s *search) tailMatches(condition *query.Expr) (documents []index.Document) {
	for _, document := range s.tail {
		if (s.scope.Keep == nil || s.scope.Keep(document.ID)) && condition.Holds(&document.Document) {
			documents = append(documents, document)
		}
	}
	return documents
}

// rank scores pages of which must holds or, without must, that have any feature.
func (s *search) rank(ctx context.Context, must *query.Expr, width int) (ranked []scored, complete bool, err error) {
	condition := cmp.Or(must, query.Any(conditions(s.features, nil)...))
	if condition == nil {
		return nil, true, nil
	}
	ids, err := s.match(ctx, condition, allMatches*width)
	if complete = len(ids) < allMatches*width; !complete {
		// The newest matches say little; most are there to see whether they are all.
		ids = ids[:len(ids)/4]
		for _, probe := range s.likelyProbes() {
			if err == nil {
				var likely []int64
				likely, err = s.match(ctx, query.All(probe.Expr, must), probe.Limit*width)
				ids = append(ids, likely...)
			}
		}
	}
	if err != nil {
		return nil, false, err
	}
	slices.Sort(ids)
	profiles, err := s.cache.index.Profiles(ctx, s.source, slices.Compact(ids))
	if err != nil {
		return nil, false, indexFault(ctx, err)
	}
	for _, document := range s.tailMatches(condition) {
		profiles[document.ID] = document.Profile
	}
	return s.score(profiles), complete, nil
}

// conditions asks for each feature: anywhere, or in the place that mark names.
func conditions(features []feature, mark func(string) string) (each []*query.Expr) {
	for _, f := range features {
		if mark == nil {
			each = append(each, query.Terms(f.terms...))
			continue
		}
		var marked *query.Expr
		for _, term := range f.terms {
			marked = query.All(marked, query.Terms(mark(term)))
		}
		each = append(each, marked)
	}
	return each
}

func (s *search) likelyProbes() (probes []index.Probe) {
	add := func(limit int, condition *query.Expr) {
		if condition != nil {
			probes = append(probes, index.Probe{Expr: condition, Limit: limit})
		}
	}
	rare, pages := 0, 0
	for ; rare < len(s.features) && pages+s.features[rare].pages <= allMatches; rare++ {
		pages += s.features[rare].pages
	}
	add(allMatches, query.Any(conditions(s.features[:rare], nil)...))
	frequent := s.features[rare:min(len(s.features), rare+probedFeatures)]
	anywhere, titles, keys := conditions(frequent, nil), conditions(frequent, terms.InTitle), conditions(frequent, terms.Key)
	for i := range frequent {
		add(likelyMatches, titles[i])
		add(likelyMatches, keys[i])
		if i > 0 {
			add(likelyMatches, query.All(titles[i], query.Any(titles[:i]...)))
			add(likelyMatches, query.All(keys[i], query.Any(keys[:i]...)))
			add(likelyMatches, query.All(anywhere[:i+1]...))
		}
	}
	if len(frequent) > 2 {
		add(likelyMatches, query.All(titles...))
		add(likelyMatches, query.All(keys...))
	}
	return probes
}

func (s *search) score(profiles map[int64]terms.Profile) (ranked []scored) {
	words := 1
	for profile := range maps.Values(profiles) {
		words += profile.Words()
	}
	for id, profile := range profiles {
		length := float64(profile.Words()) * float64(len(profiles)) / float64(words)
		page := scored{id: id}
		for _, f := range s.features {
			frequency, inTitle := profile.Find(f.hash)
			page.score += f.weight * float64(frequency) * (saturation + 1) / (float64(frequency) + saturation*(1-lengthShare+lengthShare*length))
			if inTitle {
				page.score += f.weight * titleShare
			}
		}
		ranked = append(ranked, page)
	}
	sortBestFirst(ranked)
	return ranked
}
