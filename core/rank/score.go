package rank

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"forage/core/passage"
	"forage/core/search/engine"
)

// Signal is one part of a score, named as on the wire.
type Signal string

// The signals. Each runs from 0 to 1.
const (
	Fusion       Signal = "base_rrf"
	Lexical      Signal = "lexical_alignment"
	Authority    Signal = "domain_quality"
	Recency      Signal = "recency_boost"
	Consensus    Signal = "engine_consensus"
	Context      Signal = "context_cosine"
	RareTerms    Signal = "rare_terms"
	Favoured     Signal = "favoured_domain"
	CrossEncoder Signal = "cross_encoder"
	Content      Signal = "content_alignment"
)

// Part is a signal's value for one result, and how much it counts.
type Part struct {
	Signal        Signal
	Value, Weight float64
}

// Score is the weighted mean of its parts.
type Score []Part

// Final runs from 0 to 1.
func (s Score) Final() float64 {
	var sum, weights float64
	for _, part := range s {
		sum, weights = sum+part.Value*part.Weight, weights+part.Weight
	}
	return sum / cmp.Or(weights, 1)
}

// Value is that of one signal, if the score has it.
func (s Score) Value(signal Signal) (value float64, ok bool) {
	for _, part := range s {
		if part.Signal == signal {
			return part.Value, true
		}
	}
	return 0, false
}

// Explain gives the sum that makes the score, largest part first.
func (r *Result) Explain() string {
	var weights float64
	for _, part := range r.Score {
		weights += part.Weight
	}
	parts := slices.SortedStableFunc(slices.Values(r.Score), func(a, b Part) int { return cmp.Compare(b.Value*b.Weight, a.Value*a.Weight) })
	var terms []string
	for _, part := range parts {
		if part.Value > 0 {
			terms = append(terms, fmt.Sprintf("%s %.3f", part.Signal, part.Value*part.Weight/weights))
		}
	}
	return fmt.Sprintf("%.3f = %s; tier %d (%s); listed by %s", r.Score.Final(), strings.Join(terms, " + "), r.Tier, r.Tier, strings.Join(r.Engines, ", "))
}

// Criteria is what results are ranked for.
type Criteria struct {
	// Queries are the caller's own. A result counts by the one that it fits best.
	Queries []string
	// Context is what the caller is working on.
	Context string
	// Rare are names such as useEffect or ERR_SSL, which must match exactly to mean anything.
	Rare     []Phrase
	Favoured Domains
	// Timely is a search in which newer is better.
	Timely bool
	Now    time.Time
}

// Rank scores the results and sorts them, best first.
func Rank(results []*Result, criteria Criteria) {
	var bestFused float64
	indexes := map[string]bool{}
	titles, listings := make([]string, len(results)), make([]string, len(results))
	for i, result := range results {
		bestFused = max(bestFused, result.fused())
		for _, index := range result.indexes() {
			indexes[index] = true
		}
		titles[i], listings[i] = result.Title, result.Listing()
	}
	inTitle, inListing := Alignment(criteria.Queries, titles), Alignment(criteria.Queries, listings)
	context := termSet(criteria.Context)
	for i, result := range results {
		result.Tier = TierOf(result.Address)
		result.Score = Score{
			{Fusion, result.fused() / bestFused, 0.36},
			{Lexical, 0.35*inTitle[i] + 0.65*inListing[i], 0.36},
			{Authority, result.Tier.quality(), 0.14},
			{Consensus, float64(len(result.indexes())-1) / float64(max(1, len(indexes)-1)), 0.06},
			criteria.recency(result.Date),
		}
		if len(context) > 0 {
			// A snippet shares few words with any context, so the root spreads the low end.
			result.Score = append(result.Score, Part{Context, math.Sqrt(cosine(context, termSet(listings[i]))), 0.3})
		}
		if len(criteria.Rare) > 0 {
			result.Score = append(result.Score, Part{RareTerms, share(criteria.Rare, fold(listings[i]+" "+result.Address.Path)), 0.12})
		}
		if len(criteria.Favoured) > 0 {
			result.Score = append(result.Score, Part{Favoured, map[bool]float64{true: 1}[criteria.Favoured.Has(result.Address)], 0.2})
		}
	}
	Sort(results)
}

// Listing is what an engine showed of the page.
func (r *Result) Listing() string { return r.Title + ". " + r.Snippet }

// Sort puts the best first, and keeps the order of equals.
func Sort(results []*Result) {
	slices.SortStableFunc(results, func(a, b *Result) int { return cmp.Compare(b.Score.Final(), a.Score.Final()) })
}

// Add gives the first results one more signal each, and the rest a zero for it.
func Add(results []*Result, signal Signal, weight float64, values []float64) {
	for i, result := range results {
		part := Part{Signal: signal, Weight: weight}
		if i < len(values) {
			part.Value = min(1, max(0, values[i]))
		}
		result.Score = append(result.Score, part)
	}
}

// Alignment is how well each text fits the query that suits it best: half for having its terms, half by BM25.
func Alignment(queries, texts []string) []float64 {
	values := make([]float64, len(texts))
	for _, query := range queries {
		matches, best := passage.NewQuery(query).Score(texts), 0.0
		for _, match := range matches {
			best = max(best, match.Score)
		}
		for i, match := range matches {
			if match.Score > 0 {
				values[i] = max(values[i], (match.Coverage+match.Score/best)/2)
			}
		}
	}
	return values
}

func (c Criteria) recency(date engine.Date) Part {
	const day = 24 * time.Hour
	part, halfLife := Part{Signal: Recency, Weight: 0.03}, 730*day
	if c.Timely {
		part.Weight, halfLife = 0.25, 30*day
	}
	// A date well in the future is a mistake or a trick.
	if age := c.Now.Sub(date.At); !date.IsZero() && age > -2*day {
		part.Value = 1 / (1 + float64(max(age, 0))/float64(halfLife))
	}
	return part
}

func termSet(text string) map[string]bool {
	set := map[string]bool{}
	for _, term := range passage.Terms(text) {
		set[term] = true
	}
	return set
}

func cosine(a, b map[string]bool) float64 {
	shared := 0.0
	for term := range b {
		if a[term] {
			shared++
		}
	}
	return shared / math.Sqrt(float64(max(1, len(a)*len(b))))
}

func share(phrases []Phrase, folded string) float64 {
	found := 0.0
	for _, phrase := range phrases {
		if phrase.in(folded) {
			found++
		}
	}
	return found / float64(len(phrases))
}
