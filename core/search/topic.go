package search

import (
	"cmp"
	"slices"
	"strings"

	"forage/core/passage"
	"forage/core/rank"
	"forage/core/search/engine"
)

// onTopic reports whether hits answer the query and not some other. It errs towards yes: one hit with
// one of the words will do, unless the engine is known to answer a query's first word alone.
func onTopic(topic string, hits []engine.Hit, drifts bool) bool {
	terms, needed := passage.Terms(topic), 1
	if _, rest, _ := strings.Cut(topic, " "); drifts {
		// A number alone is too often a version or a year that a snippet leaves out.
		if later := passage.Terms(rest); slices.ContainsFunc(later, func(term string) bool { return term[0] > '9' }) {
			terms = later
		}
		needed = (len(hits) + 4) / 5
	}
	if len(terms) == 0 || len(hits) == 0 {
		return true
	}
	query := passage.NewQuery(strings.Join(terms, " "))
	for _, hit := range hits {
		text := hit.Title + " " + hit.Snippet + " " + hit.URL + " " + hit.Author
		if query.Score([]string{text})[0].Coverage > 0 || corrects(terms, text) {
			if needed--; needed == 0 {
				return true
			}
		}
	}
	return false
}

// corrects reports whether text has what an engine would make of a mistyped term.
func corrects(terms []string, text string) bool {
	for _, word := range passage.Terms(text) {
		if slices.ContainsFunc(terms, func(term string) bool { return oneSlipApart([]rune(term), []rune(word)) }) {
			return true
		}
	}
	return false
}

// oneSlipApart is true for words of some length that differ in one letter, or in two that stand together.
func oneSlipApart(a, b []rune) bool {
	if min(len(a), len(b)) < 5 {
		return false
	}
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) <= 1 || (len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0])
}

// vouchedFor reports whether another index lists one of the same pages. Results can share no word with
// a query, as in another language, but two indexes do not drift to the same place.
func vouchedFor(doubted reply, others []reply) bool {
	keys := map[string]bool{}
	for _, hit := range doubted.Hits {
		keys[rank.Key(hit.URL)] = true
	}
	return slices.ContainsFunc(others, func(other reply) bool {
		return cmp.Or(other.Index, other.Engine) != cmp.Or(doubted.Index, doubted.Engine) && (other.doubted || !doubted.drifts) &&
			slices.ContainsFunc(other.Hits, func(hit engine.Hit) bool { return keys[rank.Key(hit.URL)] })
	})
}
