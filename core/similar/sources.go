package similar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"forage/core/cache"
	"forage/core/fault"
	"forage/core/passage"
	"forage/core/rank"
	"forage/core/scrape"
	"forage/core/search"
)

const (
	// Below these, a page shares a stray word or a manner of writing with the seed, and not its topic.
	leastCoverage = 0.25
	leastCosine   = 0.3
	// maxLinks is how many of a page's links crawl-rank reads.
	maxLinks = 40
)

func (f *finder) searchCache(ctx context.Context) error {
	scraper := f.search.Scraper
	query := scraper.CacheQuery(ctx)
	visible := query.Allow
	query.Limit = 3 * f.MaxResults
	query.Warn = func(sentence string) {
		if !slices.Contains(f.Warnings, sentence) {
			f.Warnings = append(f.Warnings, sentence)
		}
	}
	query.Allow = func(entry *cache.Entry) bool {
		isSeed := f.seed.page != nil && entry.ContentHash == f.seed.page.ContentHash
		return visible(entry) && f.wanted(entry.FinalURL) && !isSeed
	}
	if f.seed.vector != nil {
		hits, err := scraper.Cache.Similar(ctx, f.seed.vector, query)
		if err != nil && !errors.Is(err, cache.ErrNoVectors) {
			return err
		}
		f.place(Embedding, fromCache(slices.DeleteFunc(hits, func(hit cache.Hit) bool { return hit.Score < leastCosine })))
	}
	query.Text, query.AnyTerm = f.seed.keywords, true
	hits, err := scraper.Cache.Search(ctx, query)
	if err != nil {
		return err
	}
	f.place(Keyword, f.byWords(fromCache(hits)))
	if len(f.Matches) == 0 {
		f.ColdStart = strings.TrimSpace("The cache has no similar page: fetch or crawl related pages to fill it. " + f.seed.noVector)
	}
	return nil
}

func fromCache(hits []cache.Hit) (matches []*Match) {
	for _, hit := range hits {
		matches = append(matches, &Match{URL: hit.FinalURL, Title: hit.Rendering.Meta.Title, Page: hit.Rendering, Cached: true})
	}
	return matches
}

// byWords ranks the pages that have enough of the seed's keywords.
func (f *finder) byWords(matches []*Match) []*Match {
	const comparedBytes = 50_000
	texts := make([]string, len(matches))
	for i, match := range matches {
		texts[i] = match.Title + "\n" + match.Page.Content[:min(len(match.Page.Content), comparedBytes)]
	}
	scores := map[*Match]float64{}
	for i, fit := range passage.NewQuery(f.seed.keywords).Score(texts) {
		if fit.Coverage >= leastCoverage {
			scores[matches[i]] = fit.Score
		}
	}
	return bestFirst(matches, scores)
}

// bestFirst sorts the matches that have a score.
func bestFirst(matches []*Match, scores map[*Match]float64) []*Match {
	scored := slices.DeleteFunc(slices.Clone(matches), func(match *Match) bool { return scores[match] == 0 })
	slices.SortStableFunc(scored, func(a, b *Match) int { return cmp.Compare(scores[b], scores[a]) })
	return scored
}

func (f *finder) searchWeb(ctx context.Context) error {
	request := search.Request{
		Queries: []string{f.seed.query}, MaxResults: f.MaxResults, Context: f.seed.keywords,
		IncludeDomains: f.IncludeDomains, ExcludeDomains: f.ExcludeDomains,
	}
	if f.seed.page != nil {
		request.SkipURLs = []string{f.URL, f.seed.page.URL.String()}
	}
	response, err := f.search.Search(ctx, request)
	if err != nil {
		return err
	}
	var matches []*Match
	for _, result := range response.Results {
		matches = append(matches, &Match{URL: result.URL, Title: result.Title, Snippet: result.Snippet})
	}
	f.place(Web, matches)
	f.Warnings = append(f.Warnings, response.Warnings...)
	return nil
}

// readUnread gets the pages of the results that only an engine has listed.
func (f *finder) readUnread(ctx context.Context) {
	var unread []*Match
	var urls []string
	for _, match := range f.Matches {
		if match.Page == nil {
			unread, urls = append(unread, match), append(urls, match.URL)
		}
	}
	for i, page := range f.search.ReadPages(ctx, urls, scrape.Request{}, false) {
		if unread[i].ReadError = page.Err; page.Err == nil && !page.Generated {
			unread[i].Page = page.Rendering
		}
	}
}

// rankLinks reads the pages that the seed's content links to, and ranks them by their likeness to it.
func (f *finder) rankLinks(ctx context.Context) error {
	seen := map[string]bool{}
	links := slices.DeleteFunc(slices.Clone(f.seed.page.Rendering.Links), func(link string) bool {
		key := rank.Key(link)
		repeated := seen[key]
		seen[key] = true
		return repeated || !strings.HasPrefix(link, "http") || !f.wanted(link)
	})
	if most := max(maxLinks, f.MaxResults); len(links) > most {
		f.Warnings = append(f.Warnings, fmt.Sprintf("The first %d of the page's %d links were read.", most, len(links)))
		links = links[:most]
	}
	var matches []*Match
	var failures []error
	for _, page := range f.search.ReadPages(ctx, links, scrape.Request{ForceRefresh: f.NoCache}, f.seed.page.Local) {
		if page.Err != nil {
			failures = append(failures, page.Err)
		} else if url := page.URL.String(); f.wanted(url) && !page.Generated {
			matches = append(matches, &Match{URL: url, Title: page.Rendering.Meta.Title, Page: page.Rendering, Cached: page.Method == scrape.FromCache})
		}
	}
	if len(failures) > 0 && len(failures) == len(links) {
		return fault.New(fault.FindSimilarFailed, "none of the page's links could be read: %s", fault.From(failures[0]).Message)
	} else if len(failures) > 0 {
		f.Warnings = append(f.Warnings, fmt.Sprintf("%d of the page's links could not be read.", len(failures)))
	}
	f.place(Embedding, f.byMeaning(ctx, matches))
	f.place(Keyword, f.byWords(matches))
	return nil
}

func (f *finder) byMeaning(ctx context.Context, matches []*Match) []*Match {
	embedder, _ := f.search.Models.Embedder()
	if f.seed.vector == nil || embedder == nil || len(matches) == 0 {
		return nil
	}
	texts := make([]string, len(matches))
	for i, match := range matches {
		texts[i] = opening(match.Title, match.Page.Content)
	}
	vectors, err := embedder.Embed(ctx, texts)
	if err != nil {
		f.Warnings = append(f.Warnings, "Pages are compared by their words alone: "+err.Error()+".")
		return nil
	}
	scores := map[*Match]float64{}
	for i, vector := range vectors {
		var cosine float64
		for at, value := range vector {
			cosine += float64(value * f.seed.vector[at])
		}
		if cosine >= leastCosine {
			scores[matches[i]] = cosine
		}
	}
	return bestFirst(matches, scores)
}
