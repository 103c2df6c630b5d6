// Package score holds the measures of extraction quality that the corpora are published with.
package score

import (
	"strings"
	"unicode"
)

// Result is a precision, a recall and their harmonic mean.
type Result struct {
	Precision, Recall, F1 float64
}

func newResult(hits, found, wanted int) Result {
	if hits == 0 {
		return Result{}
	}
	return Result{
		Precision: float64(hits) / float64(found),
		Recall:    float64(hits) / float64(wanted),
		F1:        2 * float64(hits) / float64(found+wanted),
	}
}

// Words splits text as Python's re.findall(r"\w+", text.lower()) does.
func Words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsNumber(r)
	})
}

// WordF1 compares the bags of words of a page's extracted and true text. Two empty texts agree.
func WordF1(extracted, truth string) Result {
	found, wanted := Words(extracted), Words(truth)
	if len(found) == 0 && len(wanted) == 0 {
		return Result{Precision: 1, Recall: 1, F1: 1}
	}
	unmatched := make(map[string]int, len(wanted))
	for _, word := range wanted {
		unmatched[word]++
	}
	hits := 0
	for _, word := range found {
		if unmatched[word] > 0 {
			unmatched[word]--
			hits++
		}
	}
	return newResult(hits, len(found), len(wanted))
}

// Phrases counts, over many pages, the phrases that should and should not have been extracted.
type Phrases struct {
	Hits, Misses, FalseHits int
}

// Add scores one page.
func (p *Phrases) Add(extracted string, with, without []string) {
	extracted = foldSpace(extracted)
	for _, phrase := range with {
		if strings.Contains(extracted, foldSpace(phrase)) {
			p.Hits++
		} else {
			p.Misses++
		}
	}
	for _, phrase := range without {
		if strings.Contains(extracted, foldSpace(phrase)) {
			p.FalseHits++
		}
	}
}

// Result is the score over all the phrases added.
func (p *Phrases) Result() Result {
	return newResult(p.Hits, p.Hits+p.FalseHits, p.Hits+p.Misses)
}

func foldSpace(s string) string {
	return strings.Join(strings.Fields(s), " ")
}
