package passage

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"
)

// Reranker scores texts as answers to a query, from 0 to 1.
type Reranker interface {
	Rerank(ctx context.Context, query string, texts []string) ([]float64, error)
}

const (
	// candidates is how many passages the model reads.
	candidates = 16
	// The parts of a score that come from its verdict on a passage, and from its best verdict nearby.
	ownVerdict, nearbyVerdict = 0.47, 0.33
	// softness spreads out its scores, which crowd at 0 and 1.
	softness = 4
	// convinced is the score that it must give a passage that shares no word with the query.
	convinced = 0.1
	// patience is how long an overloaded model is waited for before words rank alone.
	patience = 15 * time.Second
)

// rerank blends the model's opinion into the scores of English sources.
func (q *Query) rerank(ctx context.Context, reranker Reranker, all []Highlight) error {
	best := bestFirst(all)
	best = best[:min(len(best), candidates)]
	samples := map[int][]string{}
	for _, i := range best {
		samples[all[i].Source] = append(samples[all[i].Source], all[i].Text)
	}
	foreign := map[int]bool{}
	for source, texts := range samples {
		foreign[source] = !English(texts...)
	}
	if best = slices.DeleteFunc(best, func(i int) bool { return foreign[all[i].Source] }); len(best) == 0 {
		return nil
	}
	texts := make([]string, len(best))
	for k, i := range best {
		texts[k] = strings.TrimPrefix(all[i].Heading+": "+Plain(all[i].Text), ": ")
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errors.New("the reranking model is too busy"))
	defer cancel()
	scores, err := reranker.Rerank(ctx, q.text, texts)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	for i := range all {
		if !foreign[all[i].Source] {
			all[i].Score *= 1 - ownVerdict - nearbyVerdict
		}
	}
	blend(all, best, scores)
	return nil
}

// blend adds the model's scores of the passages that it read.
func blend(all []Highlight, read []int, scores []float64) {
	nearby := map[int]float64{}
	for k, i := range read {
		if all[i].Score == 0 && scores[k] < convinced {
			continue
		}
		verdict := 1 / (1 + math.Pow(1/scores[k]-1, 1.0/softness))
		all[i].Score += ownVerdict * verdict
		all[i].Reranked = true
		for j := range neighbours(all, i) {
			nearby[j] = max(nearby[j], verdict)
		}
	}
	for i, verdict := range nearby {
		if all[i].Score > 0 {
			all[i].Score += nearbyVerdict * verdict
		}
	}
}
