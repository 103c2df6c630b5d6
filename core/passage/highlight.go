package passage

import (
	"cmp"
	"context"
	"iter"
	"slices"
)

// Highlight is a passage that fits a query.
type Highlight struct {
	Passage
	// Source is the index of the text that it is from.
	Source int
	// Score runs from 0 to 1.
	Score float64
	// Reranked tells that the model had a part in Score.
	Reranked bool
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
	if options.Reranker != nil && English(q.text) && !q.Empty() {
		err = q.rerank(ctx, options.Reranker, all)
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

// A sentence often leaves its subject to its surroundings, so it is lent a share of their terms.
const (
	ownShare, previousShare, blockShare, headingShare = 0.9, 0.75, 0.6, 0.3
	// reach is how many passages away a block still lends.
	reach = 6
)

// neighbours are the passages of i's block that are within reach, i included.
func neighbours(all []Highlight, i int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for j := max(0, i-reach); j < min(len(all), i+reach+1); j++ {
			if all[j].Source == all[i].Source && all[j].Block == all[i].Block && !yield(j) {
				return
			}
		}
	}
}

func (q *Query) scoreInContext(ctx context.Context, all []Highlight) error {
	tallies := make([]tally, len(all))
	for i := range all {
		if i%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		tallies[i] = q.tally(all[i].Text)
	}
	scale, shares := q.newBM25(tallies), make([]float64, len(q.terms))
	lend := func(t tally, share float64) {
		for _, u := range t.uses {
			shares[u.term] = max(shares[u.term], share*u.best)
		}
	}
	var heading tally
	for i := range all {
		if i == 0 || all[i].Heading != all[i-1].Heading {
			heading = q.tally(all[i].Heading)
		}
		clear(shares)
		lend(tallies[i], ownShare)
		lend(heading, headingShare)
		for j := range neighbours(all, i) {
			if lend(tallies[j], blockShare); j == i-1 {
				lend(tallies[j], previousShare)
			}
		}
		if score, telling := q.weigh(shares, scale); telling {
			all[i].Score = (score + scale.score(tallies[i])) / 2
		}
	}
	return nil
}

// weigh adds up shares of terms. They tell nothing if they are only the function words of a query that has others.
func (q *Query) weigh(shares []float64, scale bm25) (score float64, telling bool) {
	for term, share := range shares {
		score += scale.weights[term] * share
		telling = telling || share > 0 && (q.terms[term].weight > commonWeight || q.heaviest == commonWeight)
	}
	return score, telling
}
