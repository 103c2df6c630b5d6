package search

import (
	"context"
	"fmt"
	"math"
	"time"

	"forage/core/models"
	"forage/core/passage"
	"forage/core/rank"
)

const (
	// maxReranked is how many results the cross-encoder reads.
	maxReranked = 20
	// rerankPatience is how long an overloaded model is waited for before words rank alone.
	rerankPatience = 10 * time.Second
	rerankWeight   = 1.5
)

func (s *Service) rerank(ctx context.Context, p *plan, results []*rank.Result, response *Response) {
	if p.Depth == Fast || p.Depth == UltraFast {
		response.Unranked = fmt.Sprintf("search_depth %s does not rerank.", p.Depth)
		return
	}
	reranker, whyNot := s.Models.Reranker()
	if response.Unranked = whyNot; reranker == nil || len(results) == 0 {
		return
	}
	var texts []string
	for _, result := range results[:min(len(results), maxReranked)] {
		texts = append(texts, result.Listing())
	}
	if p.understanding.Language != "en" || !passage.English(texts...) {
		response.Unranked = "The reranker knows only English."
		return
	}
	ctx, cancel := context.WithTimeout(ctx, rerankPatience)
	defer cancel()
	scores, err := crossEncode(ctx, reranker, p.criteria.Queries, texts)
	if err != nil {
		response.Unranked = "The reranker failed: " + err.Error() + "."
		p.warn("%s", response.Unranked)
		return
	}
	rank.Add(results, rank.CrossEncoder, rerankWeight, scores)
	rank.Sort(results)
	response.Reranked = true
}

// crossEncode scores each text against the one query that its words fit best, so that ten queries cost no more than one.
func crossEncode(ctx context.Context, reranker models.Reranker, queries, texts []string) ([]float64, error) {
	chosen, bestFit := make([]int, len(texts)), make([]float64, len(texts))
	for q := range queries {
		for i, fit := range rank.Alignment(queries[q:q+1], texts) {
			if fit > bestFit[i] {
				chosen[i], bestFit[i] = q, fit
			}
		}
	}
	scores := make([]float64, len(texts))
	for q, query := range queries {
		var places []int
		var group []string
		for i, text := range texts {
			if chosen[i] == q {
				places, group = append(places, i), append(group, text)
			}
		}
		if group == nil {
			continue
		}
		found, err := reranker.Rerank(ctx, query, group)
		if err != nil {
			return nil, err
		}
		for k, i := range places {
			scores[i] = spread(found[k])
		}
	}
	return scores, nil
}

// spread keeps apart the model's scores, which crowd at 0 and 1.
func spread(score float64) float64 { return 1 / (1 + math.Pow(1/score-1, 0.25)) }
