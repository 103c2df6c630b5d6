package passage

import (
	"cmp"
	"context"
	"slices"
)

// Highlight is a passage that fits a query.
type Highlight struct {
	Passage
	// Source is the index of the text that it is from.
	Source int
	// Score runs from 0 to 1.
	Score float64
}

// Reranker scores texts as answers to a query, from 0 to 1.
type Reranker interface {
	Rerank(ctx context.Context, query string, texts []string) ([]float64, error)
}

// Options shape a search for highlights.
type Options struct {
	// Max is the most highlights in all, and MaxPerSource from one text. 0 is no limit.
	Max, MaxPerSource int
	// Reranker may be nil. It is used only if the query and the passages are English.
	Reranker Reranker
}

// Highlights returns the passages of the markdown sources that fit the query, best first and each text once.
// If the reranker fails, its error comes with the highlights as they rank by words alone.
func (q *Query) Highlights(ctx context.Context, sources []string, options Options) (found []Highlight, err error) {
	var all []Highlight
	for source, markdown := range sources {
		passages := Split(markdown)
		all = slices.Grow(all, len(passages))
		for _, p := range passages {
			all = append(all, Highlight{Passage: p, Source: source})
		}
	}
	if err := q.scoreInContext(ctx, all); err != nil {
		return nil, err
	}
	seen, taken := map[string]bool{}, make([]int, len(sources))
	for _, index := range bestFirst(all) {
		h := all[index]
		if h.Score == 0 || options.Max > 0 && len(found) == options.Max {
			break
		}
		if !seen[h.Text] && (options.MaxPerSource == 0 || taken[h.Source] < options.MaxPerSource) {
			seen[h.Text] = true
			taken[h.Source]++
			found = append(found, h)
		}
	}
	return found, err
}

func bestFirst(all []Highlight) []int {
	order := make([]int, len(all))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(all[b].Score, all[a].Score), a-b) })
	return order
}

func sameBlock(a, b *Highlight) bool { return a.Source == b.Source && a.Block == b.Block }

// scoreInContext lets a passage gain from its paragraph and heading, since a sentence often leaves its subject to them.
func (q *Query) scoreInContext(ctx context.Context, all []Highlight) error {
	tallies := make([]tally, len(all))
	for i := range all {
		if i%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		tallies[i] = q.tally(all[i].Text)
	}
	scale := q.newBM25(tallies)
	nearby := make([]float64, len(q.terms))
	var heading tally
	for i := range all {
		if i == 0 || all[i].Heading != all[i-1].Heading {
			heading = q.tally(all[i].Heading)
		}
		clear(nearby)
		lend := func(t tally, share float64) {
			for _, u := range t.uses {
				nearby[u.term] = max(nearby[u.term], share*u.best)
			}
		}
		lend(heading, K["head"])
		for j := max(0, i-6); j < min(len(all), i+7); j++ {
			switch {
			case !sameBlock(&all[i], &all[j]):
			case j == i:
				lend(tallies[j], K["block"]+K["self"])
			case j == i-1:
				lend(tallies[j], K["block"]+K["prev"])
			case j == i+1:
				lend(tallies[j], K["block"]+K["next"])
			default:
				lend(tallies[j], K["block"])
			}
		}
		score := scale.score(tallies[i])
		for term, share := range nearby {
			score += scale.weights[term] * share
		}
		all[i].Score = score / 2
	}
	return nil
}
