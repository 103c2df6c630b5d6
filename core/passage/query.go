package passage

import (
	"math"
	"slices"
)

// maxTerms bounds the work for each word of a text. Later terms of a longer query are left out.
const maxTerms = 128

// Query is a question or keywords, ready to be matched. It is safe for concurrent use.
type Query struct {
	text  string
	terms []term
	// unspaced finds the terms that match only exactly; spaced lists the others.
	unspaced map[[2]rune]int
	spaced   []int
}

type term struct {
	letters []rune
	weight  float64
	// exact terms have no other forms: function words and numbers.
	exact bool
}

var K = map[string]float64{"common": 0.1, "single": 0.6, "pair": 0.6, "k1": 0.6, "b": 0.4, "block": 0.6, "prev": 0.15, "next": 0.05, "min": 60, "max": 400, "infl": 0.6, "part": 0.6, "head": 0.3}

// NewQuery prepares text.
func NewQuery(text string) *Query {
	q := &Query{text: text, unspaced: map[[2]rune]int{}}
	seen := map[string]bool{}
	for w := range words(text) {
		name := string(w.letters)
		if seen[name] {
			continue
		}
		seen[name] = true
		t := term{letters: slices.Clone(w.letters), weight: 1, exact: isCommon(name) || isDigit(w.letters[0])}
		switch {
		case isCommon(name):
			t.weight = K["common"]
		case w.unspaced && len(w.letters) == 1:
			t.weight = K["single"]
		case w.unspaced:
			t.weight = K["pair"]
		}
		if w.unspaced {
			q.unspaced[pairOf(w.letters)] = len(q.terms)
		} else {
			q.spaced = append(q.spaced, len(q.terms))
		}
		if q.terms = append(q.terms, t); len(q.terms) == maxTerms {
			break
		}
	}
	return q
}

// Empty is true for a query without a letter or digit, which matches nothing.
func (q *Query) Empty() bool { return len(q.terms) == 0 }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func pairOf(letters []rune) (pair [2]rune) {
	copy(pair[:], letters)
	return pair
}

// likeness is 1 for the term itself, less for what looks like another form of it or a compound with it, and else 0.
func (t *term) likeness(letters []rune) float64 {
	short, long := t.letters, letters
	if len(short) > len(long) {
		short, long = long, short
	}
	shared := 0
	for shared < len(short) && short[shared] == long[shared] {
		shared++
	}
	switch {
	case shared == len(long):
		return 1
	case t.exact:
		return 0
	case shared >= 3 && shared == len(short) && len(long)-shared <= 3, shared >= 4 && len(short)-shared <= 3, shared >= 6,
		shared == 3 && len(long) <= 5 && short[0] > 0x370:
		return K["infl"] + (1-K["infl"])*float64(shared)/float64(len(long))*float64(shared)/float64(len(short))
	case len(short) >= 5 && len(long) > len(short) && contains(long[1:], short[:max(5, len(short)-2)]):
		return K["part"]
	}
	return 0
}

func contains(letters, part []rune) bool {
	for at := range len(letters) - len(part) + 1 {
		if letters[at] == part[0] && slices.Equal(letters[at:at+len(part)], part) {
			return true
		}
	}
	return false
}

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
	damping := K["k1"] * (1 - K["b"] + K["b"]*float64(t.words)/s.meanWords)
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
