package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/meilisearch/meilisearch-go"

	"forage/core/cache/query"
)

// meiliPhrases is how many phrases of a query Meilisearch reads.
const meiliPhrases = 10

// cursor returns the highest matching ID that is at most bound, or 0. The bounds never rise.
type cursor func(bound int64) int64

// meiliWalk evaluates OR and NOT, which Meilisearch lacks, by stepping through several searches at once.
type meiliWalk struct {
	ctx            context.Context
	meili          *Meili
	source, filter string
	err            error
}

func (w *meiliWalk) collect(next cursor, probe Probe) (ids []int64, err error) {
	for id := cmp.Or(probe.Highest, MaxID) + 1; len(ids) < probe.Limit; {
		if id = next(id - 1); id == 0 {
			break
		}
		if probe.Keep == nil || probe.Keep(id) {
			ids = append(ids, id)
		}
	}
	return ids, w.err
}

// Quotes also turn off the matching of prefixes and typos.
func quoted(phrase []string) string { return `"` + strings.Join(phrase, " ") + `"` }

// page steps through one search, in pages that begin at size and grow.
func (w *meiliWalk) page(text string, size int) cursor {
	var hits []meiliDocument
	more := true
	return func(bound int64) int64 {
		for len(hits) > 0 && hits[0].ID > bound {
			hits = hits[1:]
		}
		if len(hits) == 0 && more && w.err == nil {
			hits, _, w.err = w.meili.search(w.ctx, w.source, meilisearch.SearchRequest{
				Query: text, Filter: fmt.Sprintf("%s AND id <= %d", w.filter, bound), Limit: int64(size), AttributesToRetrieve: []string{"id"},
			})
			if !slices.IsSortedFunc(hits, func(a, b meiliDocument) int { return cmp.Compare(b.ID, a.ID) }) {
				w.err = errors.New("the search ran past Meilisearch's searchCutoffMs, and was left unsorted")
			}
			more, size = len(hits) == size, min(4*size, meiliPage)
		}
		if len(hits) == 0 || w.err != nil {
			return 0
		}
		return hits[0].ID
	}
}

func (w *meiliWalk) cursor(e *query.Expr, size int, negated bool) cursor {
	if e.Op == query.Or {
		return union(w.cursors(e.Operands, size, negated))
	}
	wanted, unwanted := e.Sides()
	var phrases []string
	var groups []*query.Expr
	for _, operand := range wanted {
		switch {
		case operand.Op != query.Phrase:
			groups = append(groups, operand)
		case negated && operand.HasLongPhrase():
			// Meilisearch finds a long phrase wherever its pairs of words are, so it must not exclude by one.
			return union(nil)
		default:
			phrases = append(phrases, quoted(operand.Terms))
		}
	}
	all := w.cursors(groups, size, negated)
	for some := range slices.Chunk(phrases, meiliPhrases) {
		all = append(all, w.page(strings.Join(some, " "), size))
	}
	return intersection(all, union(w.cursors(unwanted, size, !negated)))
}

func (w *meiliWalk) cursors(operands []*query.Expr, size int, negated bool) (cursors []cursor) {
	for _, operand := range operands {
		cursors = append(cursors, w.cursor(operand, size, negated))
	}
	return cursors
}

func union(cursors []cursor) cursor {
	return func(bound int64) (highest int64) {
		for _, next := range cursors {
			highest = max(highest, next(bound))
		}
		return highest
	}
}

func intersection(cursors []cursor, excluded cursor) cursor {
	// Its own cursors have moved down to the last answer, so a bound above that gets it again.
	last := int64(MaxID + 1)
	return func(bound int64) int64 {
		if bound >= last {
			return last
		}
		for last = bound; last > 0; {
			before := last
			for _, next := range cursors {
				last = next(last)
			}
			if last == before {
				if excluded(last) != last {
					break
				}
				last--
			}
		}
		return last
	}
}
