package engine_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"forage/bench/corpus"
	"forage/core/search/engine"
)

// notResults are the captures that are no list of results, with the status that they came with.
var notResults = map[string]struct {
	status  int
	problem engine.Problem
}{
	"duckduckgo/captcha.html":     {http.StatusAccepted, engine.Blocked},
	"mojeek/captcha-trimmed.html": {http.StatusOK, engine.Blocked},
	"bing/header-only.html":       {http.StatusOK, engine.Blocked},
	"wikipedia/error.json":        {http.StatusOK, engine.HTTPError},
	"arxiv/error-400.xml":         {http.StatusBadRequest, engine.Refused},
}

func captures(t *testing.T) (read func(name string) string) {
	t.Helper()
	corpus.Require(t)
	return func(name string) string {
		data, err := os.ReadFile(filepath.Join(os.Getenv("EVAL_DATA_DIR"), "serp", name))
		if err != nil {
			t.Error(err)
		}
		return string(data)
	}
}

// replay gives a capture to the engine of its folder, with whatever that engine asks for first.
func replay(t *testing.T, read func(string) string, name string) ([]engine.Hit, *engine.Failure) {
	t.Helper()
	client, mock := clientOf(t, filepath.Dir(name))
	mock.Handle(func(w http.ResponseWriter, r *http.Request) {
		body := read(name)
		switch {
		case r.URL.Path == "/":
			body = `<script>vqd="4-123"</script>`
		case strings.HasSuffix(name, "efetch.xml") && strings.Contains(r.URL.Path, "esearch"):
			body = read("pubmed/esearch.json")
		case strings.Contains(r.URL.Path, "efetch"):
			body = read("pubmed/efetch.xml")
		}
		w.WriteHeader(max(http.StatusOK, notResults[name].status))
		_, _ = w.Write([]byte(body))
	})
	return client.Search(t.Context(), engine.Query{Text: "any query"})
}

func TestEveryCaptureParsesToItsCountAndFirstURL(t *testing.T) {
	read, checked := captures(t), 0
	for row := range strings.Lines(read("SOURCES.md")) {
		cells := strings.Split(row, " | ")
		name := strings.TrimPrefix(cells[0], "| ")
		if len(cells) < 7 || engine.Named(filepath.Dir(name)) == nil {
			continue
		}
		checked++
		t.Run(name, func(t *testing.T) {
			hits, failure := replay(t, read, name)
			if got, want := problemOf(failure), notResults[name].problem; got != want {
				t.Fatalf("the problem is %q, want %q: %v", got, want, failure)
			}
			if strconv.Itoa(len(hits)) != cells[5] || (len(hits) > 0 && hits[0].URL != cells[6]) {
				t.Fatalf("got %d hits, want %s from %s: %+v", len(hits), cells[5], cells[6], hits[:min(1, len(hits))])
			}
			snippets := 0
			for _, hit := range hits {
				if hit.Title == hit.URL || strings.Contains(hit.Title+hit.Snippet, "</") || strings.Contains(hit.Title, "&#") {
					t.Errorf("the text is missing or not plain: %+v", hit)
				}
				if hit.Snippet+hit.Image+hit.Author != "" {
					snippets++
				}
			}
			if 2*snippets < len(hits) {
				t.Errorf("only %d of %d hits have a snippet", snippets, len(hits))
			}
		})
	}
	if checked < 35 {
		t.Errorf("only %d captures were checked", checked)
	}
}

func TestSkippingMarkupChangesNoHit(t *testing.T) {
	read := captures(t)
	for _, name := range []string{
		"duckduckgo/html-results.html", "bing/results.html", "bing/results-with-answers.html", "brave/results.html", "yahoo/results.html", "mojeek/results.html",
	} {
		quick, _ := replay(t, read, name)
		// Spelt so, the marks at which the results begin are not found, and the whole page is parsed.
		respell := strings.NewReplacer(`id="links"`, `id='links'`, `id="b_results"`, `id='b_results'`, `data-type="web"`, `data-type='web'`,
			"searchCenterMiddle", "other", "results-standard", "results&#45;standard")
		whole, _ := replay(t, func(name string) string { return respell.Replace(read(name)) }, name)
		sameText := func(a, b engine.Hit) bool { return a.URL == b.URL && a.Title == b.Title && a.Snippet == b.Snippet }
		if !slices.EqualFunc(quick, whole, sameText) {
			t.Errorf("%s:\n%+v\n%+v", name, quick, whole)
		}
	}
}

func TestCapturedDatesAndSizesAreRead(t *testing.T) {
	read := captures(t)
	for _, name := range []string{
		"duckduckgo/html-results.html", "bing/results.html", "brave/results.html", "brave-api/results.json", "duckduckgo-news/excerpt.json",
		"bing-news/excerpt.html", "bing-news/rss-2021.xml", "hackernews/results.json", "github/repositories.json", "stackexchange/results.json",
		"npm/excerpt.json", "crates/excerpt.json", "pkggodev/symbol-excerpt.html", "arxiv/results.xml", "crossref/results.json",
		"pubmed/efetch.xml", "openalex/results.json", "semanticscholar/results.json", "youtube/results.json",
	} {
		hits, _ := replay(t, read, name)
		dated := false
		for _, hit := range hits {
			dated = dated || !hit.Date.IsZero()
		}
		if !dated {
			t.Errorf("%s: no hit has a date", name)
		}
	}
	for _, name := range []string{"bing-images/results.html", "duckduckgo-images/excerpt.json"} {
		if hits, _ := replay(t, read, name); len(hits) == 0 || hits[0].Image == "" || hits[0].Thumbnail == "" || hits[0].Width*hits[0].Height == 0 {
			t.Errorf("%s: the first image lacks a part: %+v", name, hits)
		}
	}
}
