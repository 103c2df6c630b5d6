package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"forage/core/page"
	"forage/core/passage"
	"forage/core/search"
	"forage/core/tokens"
)

const (
	defaultResultChars = 30000
	defaultTotalChars  = 50000
	answerChars        = 1200
	summaryPassages    = 3
)

// addText adds what the format asks for: quotations first, and page bodies in the budget that is left.
func (o *SearchOutput) addText(ctx context.Context, services *Services, input *SearchInput, response *search.Response) error {
	sources, hasPages := make([]quotedSource, len(response.Results)), false
	for i, result := range response.Results {
		sources[i] = quotedSource{result.URL, result.Title, result.Text()}
		hasPages = hasPages || result.Page != nil || result.ReadError != nil
	}
	format := cmp.Or(input.Format, "full")
	withBodies := hasPages && *cmp.Or(input.IncludeFullMarkdown, new(format == "full"))
	options := passage.Options{Max: cmp.Or(input.MaxHighlights, defaultMaxHighlights)}
	if reranker, _ := services.Models.Reranker(); reranker != nil && response.Reranked && hasPages {
		options.Reranker = reranker
	}
	found, warnings, err := findQuotes(ctx, response.Topic, sources, options)
	if err != nil {
		return err
	}
	o.warn(warnings...)
	budget := quoteBudget(input.MaxTokensOut, withBodies)
	if found = found.within(budget); strings.HasSuffix(format, "answer") {
		found = found.answer(answerChars)
	}
	o.addQuotes(found, format, input.CitationFormat)
	for i, source := range sources {
		if input.IncludeSummary {
			o.Results[i].Summary = passage.Join(passage.Summary(source.Markdown, summaryPassages))
		}
	}
	if input.HighlightsPerResult > 0 {
		each, _, err := findQuotes(ctx, response.Topic, sources, passage.Options{MaxPerSource: input.HighlightsPerResult})
		if err != nil {
			return err
		}
		for _, highlight := range each.highlights() {
			result := &o.Results[highlight.SourceIndex-1]
			result.Highlights = append(result.Highlights, highlight)
		}
	}
	if withBodies {
		o.addBodies(input, response.Results, found)
	}
	return nil
}

// quoteBudget leaves page bodies at least half of a caller's tokens.
func quoteBudget(maxTokens *int, withBodies bool) int {
	switch {
	case maxTokens == nil:
		return defaultEvidenceTokens
	case withBodies:
		return (*maxTokens + 1) / 2
	}
	return *maxTokens
}

func (o *SearchOutput) addQuotes(found quotes, format, citationFormat string) {
	o.Citations, o.CitationsXML = found.citations(), found.citationsXML(citationFormat)
	switch format {
	case "highlights":
		o.Highlights = found.highlights()
	case "context":
		o.ContextText = contextText(found, citationFormat)
	case "answer", "stream_answer":
		o.Answer, o.Evidence = found.cited(citationFormat), found.evidence()
		if o.Answer != "" {
			o.Notice = "No LLM is configured, so the answer is the passages that fit best, word for word, and is not streamed."
		}
	default:
		o.Evidence = found.evidence()
		return
	}
	if len(found.found) == 0 && len(o.Results) > 0 {
		o.Notice = "No passage of the results fits the query within the token budget."
	}
}

// contextText puts each source's quotations under its name, in the order of the page.
func contextText(found quotes, citationFormat string) string {
	if citationFormat == "anthropic_tags" {
		return found.citationsXML(citationFormat)
	}
	var blocks []string
	for i, group := range found.bySource() {
		if group == nil {
			continue
		}
		block := fmt.Sprintf("%s (%s)", found.sources[i].Title, found.sources[i].URL)
		if citationFormat != "json" {
			block = fmt.Sprintf("[%d] %s", i+1, block)
		}
		slices.SortFunc(group, func(a, b passage.Highlight) int { return cmp.Compare(a.Start, b.Start) })
		for _, quote := range group {
			block += "\n" + quote.Text
		}
		blocks = append(blocks, block)
	}
	return strings.Join(blocks, "\n\n")
}

func (o *SearchOutput) addBodies(input *SearchInput, results []*search.Result, quoted quotes) {
	texts := make([]string, len(results))
	for i, result := range results {
		if result.Page != nil {
			texts[i] = result.Page.Rendering.Content
		} else if result.ReadError != nil {
			texts[i], o.Results[i].ContentFromSnippet = result.Snippet, result.Snippet != ""
		}
	}
	each := cmp.Or(input.ContentMaxChars, input.MaxContentChars, defaultResultChars)
	budget := bodyBudget{eachChars: min(each, cmp.Or(input.MaxContentChars, each)), chars: cmp.Or(input.MaxTotalChars, defaultTotalChars)}
	if charCapped := input.ContentMaxChars+input.MaxContentChars+input.MaxTotalChars > 0; input.MaxTokensOut != nil {
		if *input.MaxTokensOut > 0 {
			budget = bodyBudget{tokens: max(1, *input.MaxTokensOut-quoted.tokenCount())}
		} else if !charCapped {
			budget = bodyBudget{}
		}
		if charCapped && budget.tokens > 0 {
			o.warn("max_tokens_out replaces the character caps.")
		}
	}
	for i, body := range budget.fit(texts) {
		o.Results[i].MarkdownContent, o.Results[i].ContentTruncated = body, body != texts[i]
	}
}

func (q quotes) tokenCount() (count int) {
	for _, quote := range q.found {
		count += countTokens(quote.Text, len(quote.Text))
	}
	return count
}

// countTokens counts up to most, give or take a word.
func countTokens(text string, most int) int {
	low, high := 0, min(most, len(text))
	for low < high {
		if middle := (low + high) / 2; tokens.Fit(text, middle) == len(text) {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low
}

// bodyBudget caps several pages together, by characters or else by tokens. Its zero value is no cap.
type bodyBudget struct {
	eachChars, chars, tokens int
}

// fit gives each text an even share. What the short ones leave goes to the long ones.
func (b bodyBudget) fit(texts []string) []string {
	if b == (bodyBudget{}) {
		return texts
	}
	var order []int
	for i, text := range texts {
		if text != "" {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(len(texts[i]), len(texts[j])) })
	fitted, left := make([]string, len(texts)), cmp.Or(b.tokens, b.chars)
	for done, i := range order {
		share := left / (len(order) - done)
		if share <= 0 {
			continue
		}
		caps := page.Caps{Chars: min(share, b.eachChars)}
		if b.tokens > 0 {
			caps = page.Caps{Tokens: share}
		}
		// Only an offset can fail.
		window, _ := (&page.Rendering{Content: texts[i]}).Window(caps)
		if fitted[i] = window.Text; b.tokens > 0 {
			left -= countTokens(window.Text, share)
		} else {
			left -= utf8.RuneCountInString(window.Text)
		}
	}
	return fitted
}
