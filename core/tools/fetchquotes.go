package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"forage/core/fault"
	"forage/core/passage"
)

const defaultSummarySentences = 5

// QuoteOptions ask fetch for verbatim parts of the whole content, whatever the caps cut from markdown.
type QuoteOptions struct {
	HighlightQuery      string `json:"highlight_query,omitempty" maxLength:"2000" doc:"A question or keywords. The passages that answer best are returned as highlights and evidence."`
	MaxHighlights       int    `json:"max_highlights,omitempty" minimum:"1" maximum:"100" default:"10" doc:"The most passages. Without highlight_query they are the page's key passages."`
	IncludeFullMarkdown *bool  `json:"include_full_markdown,omitempty" default:"true" doc:"false leaves markdown, links and images empty, and returns passages in their place."`
	CitationFormat      string `json:"citation_format,omitempty" enum:"numbered,json,anthropic_tags" doc:"Also cite the passages: numbered as context_text with [N], anthropic_tags as citations_xml, and any of the three as citations."`
	Summary             bool   `json:"summary,omitempty" doc:"Also return a summary made of the page's own sentences."`
	SummarySentences    int    `json:"summary_sentences,omitempty" minimum:"1" maximum:"50" default:"5" doc:"Its length; short sentences count together. Implies summary."`
}

// Quotations is what QuoteOptions add to a page.
type Quotations struct {
	Summary      string      `json:"summary,omitempty"`
	Highlights   []Highlight `json:"highlights,omitzero" doc:"Best first; key passages are in the page's order, with a score of 0."`
	Evidence     []Evidence  `json:"evidence,omitzero" doc:"The same passages, with ids to cite them by."`
	Citations    []Citation  `json:"citations,omitempty"`
	CitationsXML string      `json:"citations_xml,omitempty"`
	ContextText  string      `json:"context_text,omitempty"`
	Ranking      string      `json:"ranking,omitempty" enum:"lexical,reranked" doc:"Whether the reranking model had a part."`
	Notice       string      `json:"notice,omitempty" doc:"Why it had none."`
}

// quoteJob is checked QuoteOptions.
type quoteJob struct {
	QuoteOptions
	passages, dropBody bool
	maxTokens          int
}

// newQuoteJob returns nil if input asks for no quotation.
func newQuoteJob(input *FetchInput) (*quoteJob, error) {
	job := quoteJob{QuoteOptions: input.QuoteOptions, maxTokens: defaultEvidenceTokens}
	job.HighlightQuery = strings.TrimSpace(job.HighlightQuery)
	job.Summary = job.Summary || job.SummarySentences > 0
	job.dropBody = job.IncludeFullMarkdown != nil && !*job.IncludeFullMarkdown
	job.passages = job.HighlightQuery != "" || job.MaxHighlights > 0 || job.CitationFormat != "" || job.dropBody && !job.Summary
	switch {
	case !job.passages && !job.Summary:
		return nil, nil
	case input.Format == "html":
		return nil, fault.New(fault.InvalidInput, "highlights and summaries are taken from text, but format is html").WithHint("Use format markdown or text.")
	case job.HighlightQuery != "" && passage.NewQuery(job.HighlightQuery).Empty():
		return nil, fault.New(fault.InvalidInput, "highlight_query has no letter or digit")
	case input.MaxTokensOut != nil:
		job.maxTokens = *input.MaxTokensOut
	}
	return new(job), nil
}

// addTo quotes from a page's whole content. A page of a batch is cited by its position.
func (j *quoteJob) addTo(ctx context.Context, services *Services, fetched *FetchedPage, content string, position int) error {
	if j.dropBody {
		fetched.Markdown, fetched.Links, fetched.Images, fetched.Truncated, fetched.NextOffset = "", []string{}, []string{}, false, 0
	}
	if j.Summary {
		if fetched.Summary = passage.Join(passage.Summary(content, cmp.Or(j.SummarySentences, defaultSummarySentences))); fetched.Summary == "" {
			fetched.warn("The page has no text to summarize.")
		}
	}
	if !j.passages {
		return nil
	}
	all, err := j.find(ctx, services, fetched, append(make([]quotedSource, position), quotedSource{fetched.URL, fetched.Title, content}))
	if err != nil {
		return err
	}
	kept := all.within(j.maxTokens)
	if len(all.found) == 0 {
		fetched.warn("No passage of the page matches.")
	} else if left := len(all.found) - len(kept.found); left > 0 {
		fetched.warn(fmt.Sprintf("%d of %d passages were left out to fit %d tokens; raise max_tokens_out for more.", left, len(all.found), j.maxTokens))
	}
	fetched.Highlights, fetched.Evidence = kept.highlights(), kept.evidence()
	if j.CitationFormat != "" {
		fetched.Citations, fetched.CitationsXML = kept.citations(), kept.citationsXML(j.CitationFormat)
	}
	if j.CitationFormat == "numbered" {
		fetched.ContextText = kept.cited(j.CitationFormat)
	}
	return nil
}

// find quotes from the last of sources, and notes in fetched how it ranked.
func (j *quoteJob) find(ctx context.Context, services *Services, fetched *FetchedPage, sources []quotedSource) (quotes, error) {
	count, last := cmp.Or(j.MaxHighlights, defaultMaxHighlights), len(sources)-1
	if j.HighlightQuery == "" {
		key := quotes{sources: sources}
		for _, p := range passage.Summary(sources[last].Markdown, count) {
			key.found = append(key.found, passage.Highlight{Passage: p, Source: last})
		}
		return key, nil
	}
	reranker, absence := services.Models.Reranker()
	found, warnings, err := findQuotes(ctx, j.HighlightQuery, sources, passage.Options{Max: count, Reranker: reranker})
	fetched.warn(warnings...)
	fetched.Ranking, fetched.Notice = "lexical", absence
	if slices.ContainsFunc(found.found, func(h passage.Highlight) bool { return h.Reranked }) {
		fetched.Ranking = "reranked"
	} else if reranker != nil && warnings == nil && found.found != nil {
		fetched.Notice = "The reranking model reads only English prose."
	}
	return found, err
}

// readable puts the quotations above the content, for a terminal.
func (q *Quotations) readable(content string) string {
	passages := make([]string, len(q.Highlights))
	for i, h := range q.Highlights {
		passages[i] = "> " + strings.ReplaceAll(h.Text, "\n", "\n> ")
	}
	parts := []string{q.Summary, cmp.Or(q.CitationsXML, q.ContextText, strings.Join(passages, "\n\n")), content}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n---\n\n")
}
