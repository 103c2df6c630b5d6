package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"forage/core/crawl"
	"forage/core/fault"
	"forage/core/job"
	"forage/core/page"
	"forage/core/tokens"
)

const (
	defaultCrawlChars = 100000
	// Without max_tokens_out, the pages share this many tokens for each of them, within these bounds.
	tokensPerPage, leastCrawlTokens, mostCrawlTokens = 2000, 4000, 60000
	// leastPageTokens is the smallest part of a page that is worth a place in the answer.
	leastPageTokens = 50
	// maxSkipsShown keeps a site with many forbidden links from filling the answer.
	maxSkipsShown = 100
)

// CrawlReport is what a crawl and a map have in common.
type CrawlReport struct {
	TotalFound int        `json:"total_found" doc:"The URLs found within the scope, read or not."`
	LandedURL  string     `json:"landed_url,omitempty" doc:"Where the start led."`
	Scope      string     `json:"scope,omitempty" doc:"The address that the crawl stayed beneath."`
	Errors     []job.Miss `json:"errors,omitempty" doc:"The pages that could not be read."`
	Skipped    []job.Miss `json:"skipped,omitempty" doc:"The first 100 URLs that were left out, and why."`
	Error      string     `json:"error,omitempty" doc:"Why there is no page, or why the crawl ended early."`
	JobURL     string     `json:"job_url,omitempty" doc:"Where every result is, uncut."`
	Outcome
}

// CrawledSite is the crawl tool's result.
type CrawledSite struct {
	Pages             []CrawledPage `json:"pages"`
	Crawled           int           `json:"crawled" doc:"The pages read, with those dropped from this answer."`
	DroppedOverBudget int           `json:"dropped_over_budget,omitempty"`
	Links             *[]PageLink   `json:"links,omitempty" doc:"With extract_links."`
	CrawlReport
}

// PageLink is an edge of the link graph.
type PageLink struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// MappedSite is the result of the strategy map.
type MappedSite struct {
	URLs         []string `json:"urls"`
	SitemapFound bool     `json:"sitemap_found"`
	CrawlReport
}

func (in *CrawlInput) answer(ctx context.Context, from *job.Service, ended *job.Job) (Output, error) {
	report, err := reportOf(ctx, from, ended)
	if err != nil {
		return nil, err
	}
	if ended.Kind == crawl.Map {
		links, err := job.Collect[crawl.Link](ctx, from, ended, job.Done)
		crawl.Rank(links, in.Focus)
		mapped := &MappedSite{URLs: make([]string, len(links)), SitemapFound: ended.Notes[crawl.NoteSitemap] != "", CrawlReport: report}
		for i, link := range links {
			mapped.URLs[i] = link.URL
		}
		mapped.TotalFound = len(links)
		return mapped, err
	}
	site := &CrawledSite{Crawled: ended.Records[job.Done], CrawlReport: report}
	if site.Pages, err = job.Collect[CrawledPage](ctx, from, ended, job.Done); err != nil {
		return nil, err
	}
	if in.Strategy != "dfs" {
		slices.SortStableFunc(site.Pages, func(a, b CrawledPage) int { return *a.Depth - *b.Depth })
	}
	if in.ExtractLinks {
		site.gatherLinks()
	}
	site.fit(in.MaxTotalChars, in.MaxTokensOut)
	return site, nil
}

func reportOf(ctx context.Context, from *job.Service, ended *job.Job) (report CrawlReport, err error) {
	report = CrawlReport{TotalFound: ended.Found, LandedURL: ended.Notes[crawl.NoteLanded], Scope: ended.Notes[crawl.NoteScope]}
	if from.Durable() {
		report.JobURL = jobURL(ctx, ended)
	}
	report.warn(ended.Warnings...)
	switch failure, empty := ended.Fault(), ended.Records[job.Done] == 0; {
	case failure != nil && empty && failure.Reason != crawl.SkipRobots:
		return report, failure
	case failure != nil:
		report.Error = failure.Message
	case ended.Status == job.Completed:
	case empty:
		return report, fault.New(fault.Timeout, "the crawl was stopped before its first page").
			WithHint("%s", strings.TrimSpace(report.Warning+" FORAGE_JOB_TIMEOUT sets how long a call waits; a crawl with async has no deadline."))
	case ended.Status == job.Cancelled:
		report.warn("The crawl was cancelled or ran out of time, and these are the pages so far. With async it has no deadline.")
	default:
		report.warn("The call ran out of time, and these are the pages so far. The crawl goes on at job_url.")
	}
	if report.Errors, err = job.Collect[job.Miss](ctx, from, ended, job.Failure); err != nil {
		return report, err
	}
	shown := *ended.Job
	shown.Records[job.Skip] = min(shown.Records[job.Skip], maxSkipsShown)
	report.Skipped, err = job.Collect[job.Miss](ctx, from, &job.Job{Job: &shown}, job.Skip)
	return report, err
}

func (s *CrawledSite) gatherLinks() {
	graph := []PageLink{}
	for i, crawled := range s.Pages {
		for _, to := range crawled.Links {
			graph = append(graph, PageLink{crawled.URL, to})
		}
		s.Pages[i].Links = nil
	}
	s.Links = &graph
}

// fit shares the tokens among the pages, and then drops those beyond the characters.
func (s *CrawledSite) fit(maxChars int, maxTokens *int) {
	switch {
	case maxTokens == nil:
		s.shareTokens(min(max(tokensPerPage*len(s.Pages), leastCrawlTokens), mostCrawlTokens))
		s.dropBeyond(cmp.Or(maxChars, defaultCrawlChars))
	case *maxTokens > 0:
		s.Pages = s.Pages[:min(len(s.Pages), max(1, *maxTokens/leastPageTokens))]
		s.shareTokens(*maxTokens)
	case maxChars > 0:
		s.dropBeyond(maxChars)
	}
	s.DroppedOverBudget = s.Crawled - len(s.Pages)
	if s.DroppedOverBudget > 0 || slices.ContainsFunc(s.Pages, func(p CrawledPage) bool { return p.Truncated }) {
		s.warn("Pages were cut or left out to fit the answer; max_tokens_out 0 gives them all.")
	}
}

// shareTokens lets the long pages have what the short ones leave.
func (s *CrawledSite) shareTokens(budget int) {
	byLength, bytes := make([]*CrawledPage, len(s.Pages)), 0
	for i := range s.Pages {
		byLength[i], bytes = &s.Pages[i], bytes+len(s.Pages[i].Markdown)
	}
	if bytes <= budget {
		return
	}
	slices.SortStableFunc(byLength, func(a, b *CrawledPage) int { return len(a.Markdown) - len(b.Markdown) })
	for i, crawled := range byLength {
		share := max(1, budget/(len(byLength)-i))
		if crawled.cut(page.Caps{Tokens: share}); !crawled.Truncated {
			share = tokensAtMost(crawled.Markdown, share)
		}
		budget -= share
	}
}

// tokensAtMost tightens a known bound on the tokens of text.
func tokensAtMost(text string, bound int) int {
	for _, guess := range []int{len(text) / 4, len(text) / 3, len(text)} {
		if guess < bound && tokens.Fit(text, guess) == len(text) {
			return guess
		}
	}
	return bound
}

func (s *CrawledSite) dropBeyond(budget int) {
	for i := range s.Pages {
		if i == 0 {
			s.Pages[0].cut(page.Caps{Chars: budget})
		}
		if budget -= utf8.RuneCountInString(s.Pages[i].Markdown); budget < 0 {
			s.Pages = s.Pages[:i]
			return
		}
	}
}

func (r *CrawlReport) notes() []string {
	notes := r.Outcome.notes()
	for _, miss := range r.Errors {
		notes = append(notes, miss.URL+": "+miss.Error)
	}
	if r.Error != "" {
		notes = append(notes, r.Error)
	} else if len(r.Skipped) > 0 {
		notes = append(notes, fmt.Sprintf("Some URLs were skipped, such as %s: %s. --json lists them.", r.Skipped[0].URL, r.Skipped[0].Error))
	}
	return notes
}

// Readable implements Output. A broken link on the site is no failure of the crawl.
func (s *CrawledSite) Readable() (text string, notes []string, failed bool) {
	pages := make([]string, len(s.Pages))
	for i, crawled := range s.Pages {
		pages[i] = "Source: " + crawled.URL + "\n\n" + crawled.Markdown + crawled.Excerpt
	}
	return strings.Join(pages, "\n\n---\n\n"), s.notes(), s.Error != ""
}

// Readable implements Output.
func (m *MappedSite) Readable() (text string, notes []string, failed bool) {
	return strings.Join(m.URLs, "\n"), m.notes(), m.Error != ""
}
