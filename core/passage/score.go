package passage

import "math"

// tally is how a text uses a query's terms.
type tally struct {
	uses  []use
	words int
}

type use struct {
	term        int
	best, count float64
}

func (t *tally) add(u use) {
	for i := range t.uses {
		if known := &t.uses[i]; known.term == u.term {
			known.best, known.count = max(known.best, u.best), known.count+u.count
			return
		}
	}
	t.uses = append(t.uses, u)
}

func (q *Query) tally(text string) (t tally) {
	for w := range words(text) {
		t.words++
		if w.unspaced {
			if index, found := q.unspaced[pairOf(w.letters)]; found {
				t.add(use{index, 1, 1})
			}
			continue
		}
		for _, index := range q.spaced {
			if likeness := q.terms[index].likeness(w.letters); likeness > 0 {
				t.add(use{index, likeness, 1})
			}
		}
	}
	return t
}

// bm25 scores texts from 0 to 1, where 1 would be endless use of every term.
type bm25 struct {
	weights   []float64
	meanWords float64
}

func (q *Query) newBM25(tallies []tally) bm25 {
	scale := bm25{weights: make([]float64, len(q.terms))}
	for _, t := range tallies {
		scale.meanWords += float64(t.words) / float64(len(tallies))
		for _, u := range t.uses {
			scale.weights[u.term] += u.best
		}
	}
	total := 0.0
	for i, users := range scale.weights {
		scale.weights[i] = q.terms[i].weight * math.Log(float64(len(tallies)+2)/(max(users, 1)+0.5))
		total += scale.weights[i]
	}
	for i := range scale.weights {
		scale.weights[i] /= total
	}
	return scale
}

func (s bm25) score(t tally) (score float64) {
	if len(t.uses) == 0 {
		return 0
	}
	damping := saturation * (1 - lengthPenalty + lengthPenalty*float64(t.words)/s.meanWords)
	for _, u := range t.uses {
		score += s.weights[u.term] * u.best * u.count / (u.count + damping)
	}
	return score
}

// coverage is the share of the query that a text has, whatever other texts have.
func (q *Query) coverage(t tally) float64 {
	var found, total float64
	for _, u := range t.uses {
		found += q.terms[u.term].weight * u.best
	}
	for _, term := range q.terms {
		total += term.weight
	}
	return found / max(total, math.SmallestNonzeroFloat64)
}

// Match is how well a text fits a query. Both figures run from 0 to 1.
type Match struct {
	// Score is BM25 among the texts that were scored together: rare terms count most.
	Score float64
	// Coverage is the share of the query's terms that the text has, with function words counting little.
	// It does not depend on the other texts, so it can tell that all of them are off topic.
	Coverage float64
}

// Score matches each text against the query.
func (q *Query) Score(texts []string) []Match {
	tallies := make([]tally, len(texts))
	for i, text := range texts {
		tallies[i] = q.tally(text)
	}
	scale, matches := q.newBM25(tallies), make([]Match, len(texts))
	for i, t := range tallies {
		matches[i] = Match{Score: scale.score(t), Coverage: q.coverage(t)}
	}
	return matches
}
