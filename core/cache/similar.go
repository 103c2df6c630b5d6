package cache

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"forage/core/cache/shelf"
	"forage/core/models"
	"forage/core/passage"
)

// ErrNoVectors reports that no model embeds the cached pages.
var ErrNoVectors = errors.New("no embedding model is installed")

const (
	// rescoredPages is how many of the nearest by their signs are scored by their vectors.
	rescoredPages = 300
	// fusedPages is how many of the best by keywords are scored by their vectors too.
	fusedPages = 100
	// fewUnembedded is as many new pages as a search embeds for itself beside a running upkeep.
	fewUnembedded = 8

	// meaningShare is the weight of the cosine beside a keyword score that is at most 1.
	meaningShare = 1.5
	// leastCosine is where the model's sense of likeness begins; unrelated texts stay below it.
	leastCosine = 0.2
)

// Similar finds the pages nearest to a unit vector, whatever q.Text is. The Score is a cosine.
// Without a model it fails with ErrNoVectors.
func (c *Cache) Similar(ctx context.Context, vector []float32, q Query) ([]Hit, error) {
	model, _ := c.embedder()
	if model == nil || len(vector) == 0 {
		return nil, ErrNoVectors
	}
	if err := c.embedLatest(ctx, model, &q); err != nil {
		return nil, err
	}
	return c.widen(ctx, &q, nil, func(width int) ([]scored, bool, error) {
		cosines, complete, err := c.nearest(ctx, model, vector, &q, width, nil)
		var ranked []scored
		for id, cosine := range cosines {
			ranked = append(ranked, scored{id, cosine})
		}
		sortBestFirst(ranked)
		return ranked, complete, err
	})
}

// Hybrid finds pages by their words and their meaning together. Operators and phrases stay strict.
// Where the model cannot help it is Search, and says why to q.Warn.
func (c *Cache) Hybrid(ctx context.Context, q Query) (hits []Hit, usedVectors bool, err error) {
	model, vector := c.embedQuery(ctx, &q)
	if vector == nil {
		hits, err = c.Search(ctx, q)
		return hits, false, err
	}
	s, err := c.newSearch(ctx, &q)
	if s == nil {
		return nil, true, err
	}
	if err := c.embedLatest(ctx, model, &q); err != nil {
		return nil, true, err
	}
	hits, err = c.widen(ctx, &q, longPhrasesOf(s.Must), func(width int) ([]scored, bool, error) {
		byWords, allWords, err := s.rank(ctx, s.Must, width)
		if err != nil {
			return nil, false, err
		}
		cosines, allMeanings, err := c.nearest(ctx, model, vector, &q, width, idsOf(byWords[:min(len(byWords), fusedPages*width)]))
		return fuse(byWords, cosines, s.Must == nil), allWords && (allMeanings || s.Must != nil || width > widening), err
	})
	return hits, true, err
}

func (c *Cache) embedQuery(ctx context.Context, q *Query) (models.Embedder, []float32) {
	model, reason := c.embedder()
	switch {
	case !q.hasText():
		reason = "There is no query to compare pages with."
	case model == nil:
	case !passage.English(q.Text):
		reason = "The embedding model reads only English."
	default:
		vectors, err := model.Embed(ctx, []string{q.Text})
		if err == nil {
			return model, vectors[0]
		}
		c.log.WarnContext(ctx, "a query could not be embedded", "error", err)
		reason = "The embedding model failed; the log has the cause."
	}
	q.warn("Mode hybrid fell back to fts. " + reason)
	return nil, nil
}

// embedLatest makes a page that was just fetched findable. A long backlog is left to the upkeep,
// unless this is a command, which ends before that begins.
func (c *Cache) embedLatest(ctx context.Context, model models.Embedder, q *Query) error {
	ids, left, err := c.unembedded(ctx, model, q.chosen(), embedRound)
	if left > fewUnembedded && c.embedding.begun.Load() {
		ids = nil
	}
	for deadline := time.Now().Add(q.patience()); len(ids) > 0 && time.Now().Before(deadline); ids, left = ids[1:], left-1 {
		if failure := c.embed(ctx, model, ids[0]); failure != nil {
			c.log.WarnContext(ctx, "a page could not be embedded", "error", failure)
			break
		}
	}
	if left > 0 {
		signal(c.embedding.due)
		q.warn(fmt.Sprintf("Pages not embedded yet, which only their words can find: %d.", left))
	}
	return err
}

// nearest returns the cosines of the pages nearest to vector, and of those in also that have vectors.
func (c *Cache) nearest(ctx context.Context, model models.Embedder, vector []float32, q *Query, width int, also []int64) (cosines map[int64]float64, complete bool, err error) {
	var ids []int64
	err = c.consult(ctx, tagOf(model.ID()), func(cards []card) {
		wanted, chosen := signsOf(vector), q.chosen()
		byDistance := make([][]int64, 64*len(wanted)+1)
		for i := len(cards) - 1; i >= 0; i-- {
			if len(cards[i].signs) > 0 && chosen(&cards[i]) {
				if at := fewestDifferences(cards[i].signs, wanted); len(byDistance[at]) <= rescoredPages*width {
					byDistance[at] = append(byDistance[at], cards[i].id)
				}
			}
		}
		ids = slices.Concat(byDistance...)
		complete, ids = len(ids) <= rescoredPages*width, ids[:min(len(ids), rescoredPages*width)]
		for _, id := range also {
			if at, held := findCard(cards, id); held && len(cards[at].signs) > 0 {
				ids = append(ids, id)
			}
		}
	})
	cosines = make(map[int64]float64, len(ids))
	for some := range slices.Chunk(ids, rescoredPages) {
		var stored map[int64][]byte
		if err == nil {
			stored, err = c.shelf.Read(ctx, shelf.Vectors, some)
		}
		for id, quantized := range stored {
			cosines[id] = bestCosine(quantized, vector)
		}
	}
	return cosines, complete, err
}

// fuse adds the two scores. With open, a page may be found by its meaning alone.
func fuse(byWords []scored, cosines map[int64]float64, open bool) (ranked []scored) {
	// A page without vectors is taken to be as near as its words suggest, so that it loses nothing.
	nearest := 0.0
	for _, page := range byWords {
		nearest = max(nearest, cosines[page.id])
	}
	for _, page := range byWords {
		words := page.score / max(byWords[0].score, 1e-9)
		cosine, known := cosines[page.id]
		if !known {
			cosine = words * nearest
		}
		ranked = append(ranked, scored{page.id, (words + meaningShare*max(0, cosine)) / (1 + meaningShare)})
		delete(cosines, page.id)
	}
	for id, cosine := range cosines {
		if open && cosine >= leastCosine {
			ranked = append(ranked, scored{id, meaningShare * cosine / (1 + meaningShare)})
		}
	}
	sortBestFirst(ranked)
	return ranked
}
