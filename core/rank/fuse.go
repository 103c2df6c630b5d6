// Package rank merges the engines' answers into one list, filters it and explains its order.
package rank

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"forage/core/search/engine"
)

// fusionK is lower than the customary 60, which is for long lists: in ten results, it would all but erase the order.
const fusionK = 20

// echoWeight is the vote of a second engine on the same index.
const echoWeight = 0.25

// Reciprocal is what a place in one list, from 1, adds in reciprocal-rank fusion.
func Reciprocal(place int) float64 { return 1 / float64(fusionK+place) }

// List is one engine's answer to one query.
type List struct {
	Engine, Index string
	// Query numbers the query, and Weight is how much it counts.
	Query  int
	Weight float64
	Hits   []engine.Hit
}

// Result is one page, as all the engines that listed it describe it.
type Result struct {
	engine.Hit
	Key     string
	Address *url.URL
	// Engines are those that listed it, the first being the one that it is credited to.
	Engines []string
	// DateFromURL reports that Date was read in the address.
	DateFromURL bool
	Tier        Tier
	Score       Score

	votes []vote
}

// vote is what one index says for one query.
type vote struct {
	index     string
	query     int
	best, sum float64
}

// Fuse merges the hits that are one page, in the order of their first mention.
func Fuse(lists []List) (results []*Result) {
	byFoldedKey := map[string][]*Result{}
	for _, list := range lists {
		listed := map[*Result]bool{}
		for i, hit := range list.Hits {
			hit.URL = Clean(hit.URL)
			address, err := url.Parse(hit.URL)
			if err != nil {
				continue
			}
			key := Key(cmp.Or(hit.Image, hit.URL))
			folded := strings.ToLower(key)
			result := samePage(byFoldedKey[folded], key, hit.Title, listed)
			if result == nil {
				result = &Result{Hit: hit, Key: key, Address: address}
				byFoldedKey[folded], results = append(byFoldedKey[folded], result), append(results, result)
			}
			if !listed[result] {
				listed[result] = true
				result.merge(hit, address)
				result.count(list, list.Weight*Reciprocal(i+1))
			}
		}
	}
	for _, result := range results {
		if result.Date.IsZero() {
			result.Date = dateInPath(result.Address.Path)
			result.DateFromURL = !result.Date.IsZero()
		}
	}
	return results
}

// samePage picks among the results whose keys differ at most in letter case. Some servers ignore case, so two
// engines' spellings with one title are one page; an engine that lists both knows them to be two.
func samePage(alike []*Result, key, title string, listed map[*Result]bool) (same *Result) {
	for _, result := range alike {
		if result.Key == key {
			return result
		}
		if !listed[result] && (strings.HasPrefix(title, result.Title) || strings.HasPrefix(result.Title, title)) {
			same = result
		}
	}
	return same
}

func (r *Result) merge(hit engine.Hit, address *url.URL) {
	if address.Scheme == "https" && r.Address.Scheme != "https" {
		r.URL, r.Address = hit.URL, address
	}
	if len(hit.Snippet) > len(r.Snippet) {
		r.Snippet = hit.Snippet
	}
	if r.Date.IsZero() || (r.Date.Inferred && !hit.Date.IsZero() && !hit.Date.Inferred) {
		r.Date = hit.Date
	}
	r.Author, r.Thumbnail = cmp.Or(r.Author, hit.Author), cmp.Or(r.Thumbnail, hit.Thumbnail)
}

func (r *Result) count(list List, points float64) {
	if !slices.Contains(r.Engines, list.Engine) {
		r.Engines = append(r.Engines, list.Engine)
	}
	index := cmp.Or(list.Index, list.Engine)
	for i := range r.votes {
		if known := &r.votes[i]; known.index == index && known.query == list.Query {
			known.best, known.sum = max(known.best, points), known.sum+points
			return
		}
	}
	r.votes = append(r.votes, vote{index, list.Query, points, points})
}

func (r *Result) fused() (total float64) {
	for _, v := range r.votes {
		total += v.best + echoWeight*(v.sum-v.best)
	}
	return total
}

func (r *Result) indexes() (names []string) {
	for _, v := range r.votes {
		if !slices.Contains(names, v.index) {
			names = append(names, v.index)
		}
	}
	return names
}

var pathDate = regexp.MustCompile(`/((?:19|20)\d\d)[/-](0[1-9]|1[0-2])(?:[/-]([0-3]\d))?(?:[/-]|$)`)

func dateInPath(path string) engine.Date {
	match := pathDate.FindStringSubmatch(path)
	if match == nil {
		return engine.Date{}
	}
	date := engine.ParseDate(strings.TrimSuffix(strings.Join(match[1:], "-"), "-"), "")
	date.Inferred = !date.IsZero()
	return date
}
