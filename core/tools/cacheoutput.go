package tools

import (
	"fmt"
	"strings"
)

// CacheResults is the cache tool's result for a search.
type CacheResults struct {
	Results []CachedPage `json:"results" doc:"The best first, and each URL once."`
	Mode    string       `json:"mode" enum:"fts,hybrid" doc:"The mode that was used."`
	Outcome
}

// CachedPage is a page that was found in the cache.
type CachedPage struct {
	URL       string  `json:"url" doc:"The address that was asked for, under which fetch finds this copy."`
	FinalURL  string  `json:"final_url,omitempty" doc:"Where it redirected to."`
	Title     string  `json:"title"`
	Markdown  string  `json:"markdown"`
	Truncated bool    `json:"truncated,omitempty" doc:"max_tokens_out cut the markdown. fetch with mode cache has the rest."`
	FetchedAt string  `json:"fetched_at" format:"date-time" doc:"When the site last sent or confirmed the copy."`
	Score     float64 `json:"score,omitempty" doc:"Comparable only within one answer."`
}

// CacheStats is the cache tool's result for stats.
type CacheStats struct {
	Stats CacheTotals `json:"stats"`
	Outcome
}

// CacheTotals describes the caller's pages.
type CacheTotals struct {
	TotalURLs   int     `json:"total_urls"`
	TotalSizeMB float64 `json:"total_size_mb" doc:"What the pages count against FORAGE_CACHE_SIZE."`
	Oldest      string  `json:"oldest,omitempty" format:"date-time"`
	Newest      string  `json:"newest,omitempty" format:"date-time"`
}

// CacheCleared is the cache tool's result for clear.
type CacheCleared struct {
	Cleared int `json:"cleared" doc:"How many URLs were removed."`
	Outcome
}

// CacheChanges is the cache tool's result for check_changes.
type CacheChanges struct {
	Changes []PageChange `json:"changes"`
	Outcome
}

// PageChange compares a page with its cached copy.
type PageChange struct {
	URL          string `json:"url"`
	Changed      bool   `json:"changed" doc:"With an error, true only if the site says that the page is gone."`
	PreviousHash string `json:"previous_hash,omitempty"`
	CurrentHash  string `json:"current_hash,omitempty"`
	DiffSummary  string `json:"diff_summary,omitempty"`
	Error        string `json:"error,omitempty" doc:"Why the page could not be compared."`
	ErrorReason  string `json:"error_reason,omitempty"`
}

const noCachedPage = "No cached page matches."

// Readable implements Output.
func (r *CacheResults) Readable() (text string, notes []string, failed bool) {
	var pages []string
	for _, result := range r.Results {
		pages = append(pages, fmt.Sprintf("Title: %s\nSource: %s\nFetched: %s\n\n%s", result.Title, result.URL, result.FetchedAt, result.Markdown))
	}
	if notes = r.notes(); pages == nil {
		notes = append(notes, noCachedPage)
	}
	return strings.Join(pages, "\n\n---\n\n"), notes, false
}

// Readable implements Output.
func (s *CacheStats) Readable() (text string, notes []string, failed bool) {
	text = fmt.Sprintf("URLs: %d\nSize: %g MB", s.Stats.TotalURLs, s.Stats.TotalSizeMB)
	if s.Stats.TotalURLs > 0 {
		text += "\nOldest: " + s.Stats.Oldest + "\nNewest: " + s.Stats.Newest
	}
	return text, s.notes(), false
}

// Readable implements Output.
func (c *CacheCleared) Readable() (text string, notes []string, failed bool) {
	return fmt.Sprint("Cleared: ", c.Cleared), c.notes(), false
}

// Readable implements Output.
func (c *CacheChanges) Readable() (text string, notes []string, failed bool) {
	var lines []string
	for _, change := range c.Changes {
		switch {
		case change.Error != "":
			lines, failed = append(lines, "failed     "+change.URL+": "+change.Error), true
		case change.Changed:
			lines = append(lines, "changed    "+change.URL+": "+change.DiffSummary)
		default:
			lines = append(lines, "unchanged  "+change.URL)
		}
	}
	if notes = c.notes(); lines == nil {
		notes = append(notes, noCachedPage)
	}
	return strings.Join(lines, "\n"), notes, failed
}
