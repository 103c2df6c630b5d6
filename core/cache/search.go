package cache

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"forage/core/cache/query"
	"forage/core/cache/shelf"
	"forage/core/fault"
)

const (
	defaultLimit    = 20
	defaultPatience = time.Second
	// widening multiplies the candidates when too many of them were turned away.
	widening = 8
)

// Query chooses among the entries of one owner.
type Query struct {
	Owner string
	// Text may be anything that a person types. Without it, the newest entries come first.
	Text string
	// AnyTerm takes Text as plain words, any of which makes a match.
	AnyTerm bool
	URLGlob string
	Since   time.Time
	// Limit is 20 unless set.
	Limit int
	// Allow, if set, has the last word on each entry. It is asked before the Rendering is read, which is nil.
	Allow func(*Entry) bool
	// Patience is how long to wait for an index that is far behind; a second unless set.
	Patience time.Duration
	// Warn, if set, gets a sentence for each reason why the hits may not be all that was asked for.
	Warn func(sentence string)
}

// Hit is an entry that was found. A higher Score is better.
type Hit struct {
	*Entry
	Score float64
}

// scored is a page that may become a Hit.
type scored struct {
	id    int64
	score float64
}

func sortBestFirst(pages []scored) {
	slices.SortFunc(pages, func(a, b scored) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.id, a.id)) })
}

func (q *Query) limit() int { return cmp.Or(max(0, q.Limit), defaultLimit) }

func (q *Query) patience() time.Duration { return cmp.Or(q.Patience, defaultPatience) }

func (q *Query) hasText() bool { return strings.TrimSpace(q.Text) != "" }

func (q *Query) warn(sentence string) {
	if q.Warn != nil {
		q.Warn(sentence)
	}
}

func (q *Query) parse() (query.Query, error) {
	if q.AnyTerm {
		return query.Plain(q.Text), nil
	}
	parsed := query.Parse(q.Text)
	if parsed.TooDeep && parsed.Must != nil {
		return parsed, fault.New(fault.InvalidInput, "the query nests parentheses more than %d deep", query.MaxDepth)
	}
	if parsed.Strict == nil {
		q.warn("The query has no letters or digits to search for.")
	}
	return parsed, nil
}

// Search finds pages by their words, best first, and each URL once.
func (c *Cache) Search(ctx context.Context, q Query) ([]Hit, error) {
	if !q.hasText() {
		newest, err := c.list(ctx, &q)
		if err != nil {
			return nil, err
		}
		hits, err := c.hits(ctx, &q, newest, nil)
		for i := range hits {
			hits[i].Score = 0
		}
		return hits, err
	}
	s, err := c.newSearch(ctx, &q)
	if s == nil {
		return nil, err
	}
	if !s.Keywords || s.Must == s.Strict {
		return s.find(ctx, s.Must)
	}
	hits, err := s.find(ctx, s.Strict)
	if err != nil || len(hits) > 0 || len(s.Features) < 2 {
		return hits, err
	}
	if hits, err = s.find(ctx, s.Must); len(hits) > 0 {
		q.warn("No page has all of the words; these have some.")
	}
	return hits, err
}

func (s *search) find(ctx context.Context, must *query.Expr) ([]Hit, error) {
	return s.cache.widen(ctx, s.q, longPhrasesOf(must), func(width int) ([]scored, bool, error) { return s.rank(ctx, must, width) })
}

// longPhrasesOf is what remains to be checked of the pages that an index gave for must.
func longPhrasesOf(must *query.Expr) *query.Expr {
	if must.HasLongPhrase() {
		return must
	}
	return nil
}

// widen ranks more and more candidates, until they give enough hits or are complete.
func (c *Cache) widen(ctx context.Context, q *Query, check *query.Expr, rank func(width int) (ranked []scored, complete bool, err error)) ([]Hit, error) {
	for width := 1 + q.limit()/100; ; width *= widening {
		ranked, complete, err := rank(width)
		if err != nil {
			return nil, err
		}
		if hits, err := c.hits(ctx, q, ranked, check); err != nil || complete || len(hits) == q.limit() {
			return hits, err
		}
	}
}

// list returns the pages that pass q's filters, newest first.
func (c *Cache) list(ctx context.Context, q *Query) (pages []scored, err error) {
	err = c.consult(ctx, 0, func(cards []card) {
		chosen := q.chosen()
		for i := len(cards) - 1; i >= 0; i-- {
			if chosen(&cards[i]) {
				pages = append(pages, scored{cards[i].id, float64(cards[i].fetchedAt)})
			}
		}
	})
	sortBestFirst(pages)
	return pages, err
}

// hits reads the first pages that are still there, that q allows, and of which check holds.
func (c *Cache) hits(ctx context.Context, q *Query, ranked []scored, check *query.Expr) (hits []Hit, err error) {
	listed := map[string]bool{}
	err = c.visit(ctx, q, ranked, func(hit Hit) (more bool, err error) {
		if listed[hit.URL] {
			return true, nil
		}
		holds, err := c.render(ctx, hit.Entry, check)
		if holds {
			hits, listed[hit.URL] = append(hits, hit), true
		}
		return len(hits) < q.limit(), err
	})
	return hits, err
}

// visit calls found, in order, for each page that q may see. The entries have no Rendering.
func (c *Cache) visit(ctx context.Context, q *Query, ranked []scored, found func(Hit) (more bool, err error)) error {
	for some := range slices.Chunk(ranked, pagesAtOnce) {
		heads, err := c.shelf.Heads(ctx, idsOf(some))
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		for _, page := range some {
			at := slices.IndexFunc(heads, func(head shelf.Head) bool { return head.ID == page.id && head.Owner == q.Owner })
			if at < 0 {
				continue
			}
			if entry, damage := entryOf(heads[at]); damage == nil && (q.Allow == nil || q.Allow(entry)) {
				if more, err := found(Hit{entry, page.score}); !more || err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// render gives entry its Rendering, and reports whether there is one of which check holds.
func (c *Cache) render(ctx context.Context, entry *Entry, check *query.Expr) (bool, error) {
	packed, err := c.shelf.Read(ctx, shelf.Rendering, []int64{entry.id})
	var damage error
	if entry.Rendering, damage = unpackRendering(packed[entry.id]); damage != nil || check == nil {
		return damage == nil, err
	}
	document := c.analyzer.Analyze(entry.Rendering.Meta.Title, entry.Rendering.Content)
	return check.Holds(&document), err
}

func idsOf(pages []scored) []int64 {
	ids := make([]int64, len(pages))
	for i, page := range pages {
		ids[i] = page.id
	}
	return ids
}
