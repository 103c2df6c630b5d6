package tools

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"strings"
	"time"

	"forage/core/passage"
	"forage/core/similar"
)

// previewChars is how much of a page stands for it when its body was not asked for.
const previewChars = 600

// FindSimilarInput is the find_similar tool's request.
type FindSimilarInput struct {
	URL            string   `json:"url,omitempty" doc:"The page to find others like. Give this, concept or both."`
	Concept        string   `json:"concept,omitempty" maxLength:"20000" doc:"A topic or a description."`
	MaxResults     int      `json:"max_results,omitempty" minimum:"1" maximum:"50" default:"10" doc:"How many results to return."`
	Mode           string   `json:"mode,omitempty" enum:"auto,cache,web-expansion,crawl-rank" default:"auto" doc:"auto searches the web only if the cache has too few; crawl-rank ranks the pages that url links to."`
	IncludeCache   *bool    `json:"include_cache,omitempty" default:"true" doc:"Look in the cache."`
	IncludeWeb     *bool    `json:"include_web,omitempty" default:"true" doc:"Search the web, which sends the page's title and key words to the engines. For a page that is not public, only when this is sent."`
	IncludeDomains []string `json:"include_domains,omitempty" maxItems:"300" doc:"Only these sites and their subdomains."`
	ExcludeDomains []string `json:"exclude_domains,omitempty" maxItems:"300" doc:"Never these sites."`
	Threshold      float64  `json:"threshold,omitempty" minimum:"0" maximum:"1" doc:"The lowest fused_score to return."`

	IncludeRankingDebug bool   `json:"include_ranking_debug,omitempty" doc:"Give each result's place in every ranking."`
	IncludeFullMarkdown bool   `json:"include_full_markdown,omitempty" doc:"Give the pages' bodies, of 50000 characters in all, and not only their openings."`
	MaxTokensOut        *int   `json:"max_tokens_out,omitempty" minimum:"0" doc:"The most cl100k tokens of evidence and pages together; 0 is no cap. Unset, evidence gets 4000."`
	CitationFormat      string `json:"citation_format,omitempty" enum:"numbered,json,anthropic_tags" default:"numbered" doc:"anthropic_tags adds citations_xml."`
}

// FindSimilarOutput is the find_similar tool's result.
type FindSimilarOutput struct {
	Results            []SimilarPage `json:"results"`
	Method             string        `json:"method" enum:"hybrid,embedding,fts5,search" doc:"The ranking that found the results, or hybrid for several."`
	CacheHits          int           `json:"cache_hits"`
	SearchHits         int           `json:"search_hits"`
	EmbeddingAvailable bool          `json:"embedding_available"`
	ColdStart          string        `json:"cold_start,omitempty" doc:"Why the cache could not help."`
	Evidence           []Evidence    `json:"evidence,omitempty"`
	Citations          []Citation    `json:"citations,omitempty"`
	CitationsXML       string        `json:"citations_xml,omitempty"`
	TotalTimeMs        int64         `json:"total_time_ms"`
	Outcome
}

// SimilarPage is one result of find_similar.
type SimilarPage struct {
	URL              string        `json:"url"`
	Title            string        `json:"title"`
	Markdown         string        `json:"markdown" doc:"The page's opening or body, or the engine's snippet if it could not be read."`
	ContentTruncated bool          `json:"content_truncated,omitempty"`
	FetchFailed      string        `json:"fetch_failed,omitempty"`
	RelevanceScore   float64       `json:"relevance_score" doc:"From 0 to 1, where 1 is first in every ranking."`
	Source           string        `json:"source" enum:"cache,search"`
	MatchSignals     MatchSignals  `json:"match_signals"`
	RankingDebug     *RankingDebug `json:"ranking_debug,omitempty"`
}

// MatchSignals is a result's score and its places, from 1.
type MatchSignals struct {
	FusedScore    float64 `json:"fused_score"`
	EmbeddingRank int     `json:"embedding_rank,omitempty"`
	KeywordRank   int     `json:"fts5_rank,omitempty"`
}

// RankingDebug is a result's place in each ranking that has it, from 1.
type RankingDebug struct {
	KeywordRank   int     `json:"fts5_rank,omitempty"`
	EmbeddingRank int     `json:"embedding_rank,omitempty"`
	WebRank       int     `json:"web_rank,omitempty"`
	RRFScore      float64 `json:"rrf_score"`
}

func findSimilarTool(limits Limits) *Tool {
	return declare(Tool{
		Name:        "find_similar",
		Description: "Find pages like a given page or concept, among the cached pages and on the web.",
		Outputs:     []reflect.Type{reflect.TypeFor[FindSimilarOutput]()},
		Timeout:     limits.SearchTimeout,
		Command: Command{Argument: "url", Example: `  forage find_similar https://example.com/guide
  forage find_similar --concept "life in tide pools" --mode cache`},
	}, nil, runFindSimilar)
}

func runFindSimilar(ctx context.Context, services *Services, input *FindSimilarInput) (Output, error) {
	started := time.Now()
	response, err := similar.Find(ctx, services.Searcher, similar.Request{
		URL: input.URL, Concept: input.Concept, Mode: similar.Mode(input.Mode), MaxResults: input.MaxResults, Threshold: input.Threshold,
		IncludeDomains: input.IncludeDomains, ExcludeDomains: input.ExcludeDomains,
		NoCache: !*cmp.Or(input.IncludeCache, new(true)), NoWeb: !*cmp.Or(input.IncludeWeb, new(true)), WebAsked: input.IncludeWeb != nil,
	})
	if err != nil {
		return nil, err
	}
	output := &FindSimilarOutput{Results: []SimilarPage{}, Method: similarMethod(response), EmbeddingAvailable: response.Embeddings, ColdStart: response.ColdStart}
	output.warn(response.Warnings...)
	sources, texts := make([]quotedSource, len(response.Matches)), make([]string, len(response.Matches))
	for i, match := range response.Matches {
		if texts[i] = match.Snippet; match.Page != nil {
			texts[i] = match.Page.Content
		}
		sources[i] = quotedSource{match.URL, match.Title, texts[i]}
		output.add(match, input.IncludeRankingDebug)
	}
	found, _, err := findQuotes(ctx, response.Topic, sources, passage.Options{Max: max(defaultMaxHighlights, len(sources)), MaxPerSource: 2})
	if err != nil {
		return nil, err
	}
	found = found.within(quoteBudget(input.MaxTokensOut, true))
	output.Evidence, output.Citations, output.CitationsXML = found.evidence(), found.citations(), found.citationsXML(input.CitationFormat)
	bodies, budget := texts, bodyBudget{eachChars: defaultResultChars, chars: defaultTotalChars}
	if !input.IncludeFullMarkdown {
		bodies = bodyBudget{eachChars: previewChars, chars: defaultTotalChars}.fit(texts)
	}
	if limit := input.MaxTokensOut; limit != nil {
		budget = bodyBudget{tokens: min(*limit, max(1, *limit-found.tokenCount()))}
	}
	for i, body := range budget.fit(bodies) {
		output.Results[i].Markdown, output.Results[i].ContentTruncated = body, body != texts[i]
	}
	output.TotalTimeMs = time.Since(started).Milliseconds()
	return output, nil
}

func similarMethod(response *similar.Response) (method string) {
	for signal, name := range [...]string{similar.Keyword: "fts5", similar.Embedding: "embedding", similar.Web: "search"} {
		if response.Used[signal] && method != "" {
			return "hybrid"
		} else if response.Used[signal] {
			method = name
		}
	}
	return cmp.Or(method, "fts5")
}

func (o *FindSimilarOutput) add(match *similar.Match, debug bool) {
	places, score := match.Places, fourPlaces(match.Score)
	result := SimilarPage{
		URL: match.URL, Title: match.Title, FetchFailed: readFailure(match.ReadError), RelevanceScore: score, Source: "search",
		MatchSignals: MatchSignals{score, places[similar.Embedding], places[similar.Keyword]},
	}
	if match.Cached {
		result.Source = "cache"
		o.CacheHits++
	} else {
		o.SearchHits++
	}
	if debug {
		result.RankingDebug = &RankingDebug{places[similar.Keyword], places[similar.Embedding], places[similar.Web], match.Fused}
	}
	o.Results = append(o.Results, result)
}

// Readable implements Output.
func (o *FindSimilarOutput) Readable() (text string, notes []string, failed bool) {
	var blocks []string
	for i, result := range o.Results {
		blocks = append(blocks, fmt.Sprintf("[%d] %s (%.2f, %s)\n    %s", i+1, result.Title, result.RelevanceScore, result.Source, result.URL))
	}
	if notes = o.notes(); o.ColdStart != "" {
		notes = append(notes, o.ColdStart)
	}
	return strings.Join(blocks, "\n"), notes, false
}
