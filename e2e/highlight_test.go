package e2e

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"forage/bench/corpus"
	"forage/bench/passages/questions"
)

const (
	ferrySentence = "The ferry leaves the north pier at dawn & returns before the evening tide, whatever the weather does."
	harbourPage   = `<!doctype html><title>Harbour "guide"</title><article><h1>Harbour guide</h1>
<p>The harbour café 🐟 has served the village and its fishing boats since the harbour wall was first built.</p>
<h2>Getting there</h2><p>The ferry leaves the north pier at dawn &amp; returns before the evening tide, whatever the weather does.</p>
<h2>Eating</h2><p>A bakery behind the harbour sells rye bread and smoked herring to the village on every market day.</p></article>`
)

func TestHighlightsAreVerbatimAtTheirOffset(t *testing.T) {
	t.Parallel()
	forage, url := start(t, "FORAGE_ALLOW_TARGETS=127.0.0.1"), newSite(t).page("/harbour", harbourPage)
	forage.fetch(url).is("highlights", nil, "evidence", nil, "summary", nil, "notice", nil)

	page := forage.fetch(url, "highlight_query", "When do ferries leave?", "max_chars", 20).
		is("highlights.0.text", ferrySentence, "highlights.0.section_heading", "Getting there", "highlights.1", nil, "truncated", true).
		is("evidence.0.excerpt", ferrySentence, "evidence.0.url", url, "citations", nil, "ranking", "lexical").has("notice", "forage warmup")
	from, to := page.get("evidence.0.source_span.start").(float64), page.get("evidence.0.source_span.end").(float64)
	forage.fetch(url, "offset", from, "max_chars", to-from).is("markdown", ferrySentence)

	forage.fetch(url, "highlight_query", "harbour", "max_highlights", 1).has("highlights.0.text", "harbour").is("highlights.1", nil)
	forage.fetch(url, "highlight_query", "harbour", "max_tokens_out", 30).is("highlights.1", nil).has("warning", "left out")
	forage.fetch(url, "highlight_query", "the volcano").is("highlights", "[]", "evidence", "[]").has("warning", "No passage")
	forage.fetch(url, "highlight_query", "?!").fails(http.StatusBadRequest, "invalid_input")
	forage.fetch(url, "highlight_query", "ferry", "format", "html").fails(http.StatusBadRequest, "invalid_input")
}

func TestHighlightsAreCitedInEachFormat(t *testing.T) {
	t.Parallel()
	forage, url := start(t, "FORAGE_ALLOW_TARGETS=127.0.0.1"), newSite(t).page("/harbour", harbourPage)
	cite := func(format string) reply {
		return forage.fetch(url, "highlight_query", "ferry", "citation_format", format).is("citations.0.index", 1, "citations.0.snippet", ferrySentence)
	}
	cite("numbered").is("context_text", ferrySentence+" [1]", "citations_xml", nil)
	cite("json").is("context_text", nil, "citations_xml", nil)
	cite("anthropic_tags").has("citations_xml", `<source id="1" url="`+url+`" title="Harbour`, "dawn &amp; returns", "</source>")
	forage.post("/v1/fetch", object{"urls": []string{url, url + "?again"}, "highlight_query": "ferry", "citation_format": "numbered"}).
		is("results.0.highlights.0.source_index", 1, "results.1.context_text", ferrySentence+" [2]")
}

func TestSummaryAndKeyPassagesStandInForTheBody(t *testing.T) {
	t.Parallel()
	settings, url := []string{"FORAGE_ALLOW_TARGETS=127.0.0.1"}, newSite(t).page("/harbour", harbourPage)
	forage := start(t, settings...)
	forage.fetch(url, "summary_sentences", 1).has("summary", "harbour café").lacks("summary", "ferry").has("markdown", "ferry").is("evidence", nil)
	forage.fetch(url, "include_full_markdown", false).is("markdown", "", "evidence.1.excerpt", ferrySentence)

	stdout, stderr, code := run(t, t.TempDir(), settings, "fetch", url, "--highlight-query", "ferry", "--include-full-markdown=false")
	if code != 0 || strings.TrimSpace(stdout) != "> "+ferrySentence {
		t.Errorf("exit %d with %q and %q", code, stdout, stderr)
	}
}

// answered scores one article in every so many.
func answered(t *testing.T, forage server, language string, every int) float64 {
	t.Helper()
	corpus.Require(t)
	articles, err := questions.Load(language)
	var tally questions.Tally
	for i := every - 1; i < len(articles) && err == nil; i += every {
		web := httptest.NewServer(articles[i])
		err = tally.Ask(forage.URL, web.URL+"/"+language+"/"+articles[i].Title, articles[i])
		web.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("%s: %.1f%% of %d questions", language, tally.Percent(), tally.Asked)
	return tally.Percent()
}

func TestHighlightsHoldTheAnswerInEachLanguage(t *testing.T) {
	t.Parallel()
	forage := start(t, "FORAGE_ALLOW_TARGETS=127.0.0.1")
	for _, language := range []string{"en", "de", "ru", "zh"} {
		if answered(t, forage, language, 2) < 86 {
			t.Errorf("%s is below 86%%", language)
		}
	}
}
