package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"
)

const loopbackTargets = "FORAGE_ALLOW_TARGETS=127.0.0.1/32"

// essay is an article whose first paragraph is lead.
func essay(title, head, lead string, paragraphs int) string {
	var body strings.Builder
	for i := range paragraphs {
		fmt.Fprintf(&body, "<p>Paragraph %d of this long account goes on about %s, and adds a few more plain words so that it reads like prose.</p>", i, title)
	}
	return fmt.Sprintf("<!doctype html><html><head><meta charset=utf-8><title>%[1]s</title>%[2]s</head><body><article><h1>%[1]s</h1><p>%[3]s</p>%[4]s</article></body></html>",
		title, head, lead, body.String())
}

func TestSearchReadsAndQuotesPages(t *testing.T) {
	t.Parallel()
	const (
		question = "when do sea anemones close"
		answer   = "Sea anemones close when the tide goes out, so that they do not dry in the sun."
	)
	web := newSite(t)
	engines, settings := mockEngines(t, "searxng")
	slow, _, _ := web.gate(t, "/slow")
	first := web.page("/a", essay("Anemones", `<meta property="og:image" content="/a.jpg">`, "Größer als gedacht sind die Tiere der Küste, schrieb ein früher Besucher. "+answer, 200))
	engines[0].List(
		hit{Title: "Anemones", URL: first, Snippet: "When sea anemones close."},
		hit{Title: "Moved", URL: web.route("/moved", http.RedirectHandler(first, http.StatusFound).ServeHTTP), Snippet: "Sea anemones."},
		hit{Title: "Crabs", URL: web.page("/b", essay("Crabs", `<meta property="article:published_time" content="2015-06-01">`, "Hermit crabs swap shells by the sea.", 200)), Snippet: "Sea life."},
		hit{Title: "Gone", URL: web.answer("/gone", http.StatusNotFound, "text/html", essay("Not found", "", "Sorry.", 1)), Snippet: "Lost sea notes."},
		hit{Title: "Slow", URL: slow, Snippet: "Slow sea."},
	)
	s := start(t, append(settings, loopbackTargets)...)
	s.search(question, "search_depth", "fast", "max_age", 5).is("results.0.markdown_content", nil).has("warning", "max_age")
	if web.count("/a") != 0 {
		t.Error("a fast search read a page")
	}
	s.search(question, "max_fetches", 1).has("results.0.markdown_content", answer).is("results.1.markdown_content", nil)
	s.search(question, "include_domains", []string{slow}, "fetch_timeout_ms", 100).finds("Slow").has("results.0.fetch_failed", "in time")

	search := func(options ...any) reply {
		return s.search(question, append([]any{"exclude_domains", []string{slow}}, options...)...).hasStatus(200)
	}
	full := search("include_images", true).finds("Anemones", "Crabs", "Gone").has("evidence.0.excerpt", answer).
		is("results.0.cached", true, "results.2.content_from_snippet", true, "images.0.url", web.URL+"/a.jpg").has("results.2.fetch_failed", "http_404")
	content := []rune(full.text("results.0.markdown_content"))
	if from, to := full.get("evidence.0.source_span.start").(float64), full.get("evidence.0.source_span.end").(float64); string(content[int(from):int(to)]) != full.text("evidence.0.excerpt") {
		t.Errorf("the span %v to %v is not the excerpt", from, to)
	}
	size := func(r reply) int {
		return utf8.RuneCountInString(strings.Join(r.column("results", "markdown_content"), ""))
	}
	for _, c := range []struct {
		option      string
		value, most int
	}{{"max_total_chars", 3000, 3000}, {"content_max_chars", 500, 1020}, {"max_content_chars", 500, 1020}, {"max_tokens_out", 400, 2000}} {
		if cut := search(c.option, c.value).is("results.1.content_truncated", true); size(cut) > c.most || size(cut) < c.most/4 {
			t.Errorf("%s gave %d characters", c.option, size(cut))
		}
	}
	search("format", "highlights", "max_highlights", 1).has("highlights.0.text", answer).is("highlights.1", nil, "results.0.markdown_content", nil, "citations.0.index", 1)
	search("format", "context").has("context_text", "[1] Anemones ("+first+")", answer)
	search("format", "answer").has("answer", answer+" [1]").has("notice", "No LLM")
	search("format", "stream_answer", "citation_format", "anthropic_tags").has("answer", `<source id="1">`).has("citations_xml", first)
	search("include_full_markdown", false).is("results.0.markdown_content", nil).has("evidence.0.excerpt", answer)
	search("highlights_per_result", 1, "include_summary", true).has("results.1.highlights.0.text", "Hermit").has("results.1.summary", "Crabs").is("results.1.highlights.1", nil)

	search("include_text", []string{"hermit crabs"}).finds("Crabs")
	search("exclude_text", []string{"dry in the sun"}, "max_results", 1).finds("Crabs")
	search("from_date", "2020-01-01").finds("Anemones", "Gone")
	search("search_depth", "deep").is("results.0.evidence_score.components.content_alignment", 1)
}

func TestSearchResultsGetNoLocalStanding(t *testing.T) {
	t.Parallel()
	web := newSite(t)
	engines, settings := mockEngines(t, "searxng")
	engines[0].List(hit{Title: "Tide pools", URL: web.page("/inner", article), Snippet: "Tide pools."})
	start(t, settings...).search("tide pools").has("results.0.fetch_failed", "ssrf_private_target")
	if web.count("/inner") != 0 {
		t.Error("an engine's word was enough to reach loopback")
	}
}

func TestSearchReadsThroughAHostedReader(t *testing.T) {
	t.Parallel()
	engines, settings := mockEngines(t, "searxng")
	hosted, addresses := mockEngines(t, "firecrawl")
	engines[0].List(hit{Title: "Tides", URL: "https://example.com/tides", Snippet: "Tides."})
	hosted[0].Reply(http.StatusOK, `{"success":true,"data":{"markdown":"The moon pulls the tides twice a day.","metadata":{"statusCode":200}}}`)
	forage := start(t, append(settings, addresses[0], "FORAGE_FIRECRAWL_API_KEY=k")...)
	forage.fetch("https://example.com/tides").is("fetch_method", "firecrawl", "attempts.0.error_reason", "offline").has("markdown", "The moon pulls")
	forage.fetch("https://example.com/tides", "source", "forage").fails(400, "offline")
	forage.search("tides").
		has("results.0.markdown_content", "The moon pulls").is("results.0.fetch_attempts.0.error_reason", "offline", "results.0.fetch_attempts.1.provider", "firecrawl")
}

func TestSearchFindsImages(t *testing.T) {
	t.Parallel()
	engines, settings := mockEngines(t, "searxng")
	engines[0].Reply(http.StatusOK, `{"results":[{"title":"A crab","url":"https://a.example/p","img_src":"https://a.example/1.jpg"},
		{"title":"Another crab","url":"https://a.example/p","img_src":"https://a.example/2.jpg"}]}`)
	start(t, settings...).search("crab", "category", "images").finds("A crab", "Another crab").
		is("images.1.url", "https://a.example/2.jpg", "images.1.source_url", "https://a.example/p", "results.0.fetch_failed", nil)
}

func TestFindSimilarFusesTheCacheAndTheWeb(t *testing.T) {
	t.Parallel()
	const shore = "Anemones, barnacles and starfish crowd the rocky tide pools of the shore, where waves leave salt water."
	web := newSite(t)
	engines, settings := mockEngines(t, "searxng")
	near := web.page("/near", essay("Starfish of rocky tide pools", "", shore, 3))
	far := web.page("/far", "<html><title>Tax law</title><body><article><p>Income is taxed yearly, under rules set by parliament.</p></article></body></html>")
	fresh := web.page("/fresh", essay("Barnacles in tide pools", "", shore, 2))
	seed := web.page("/seed", essay("Life in rocky tide pools", "", fmt.Sprintf(`%s See <a href="%s">starfish</a> and <a href="%s">more</a>.`, shore, near, far), 3))
	engines[0].List(hit{Title: "Barnacles in tide pools", URL: fresh}, hit{Title: "Life in rocky tide pools", URL: seed}, hit{Title: "Starfish, tide pools", URL: near})
	s := start(t, append(settings, loopbackTargets)...)
	similar := func(options ...any) reply { return s.post("/v1/find_similar", with(seed, options...)) }

	similar("mode", "cache").hasStatus(200).is("results", "[]", "embedding_available", false).has("cold_start", "no similar page")
	s.fetch(near)
	s.fetch(far)
	similar("include_web", false).finds("Starfish of rocky tide pools").is("method", "fts5", "cache_hits", 1, "cold_start", nil, "results.0.match_signals.fts5_rank", 1)
	similar("max_results", 1).is("method", "fts5")
	similar("mode", "crawl-rank").finds("Starfish of rocky tide pools")
	if len(engines[0].Requests()) != 0 {
		t.Error("an engine was asked needlessly")
	}
	similar("include_ranking_debug", true, "include_full_markdown", true).finds("Starfish of rocky tide pools", "Barnacles in tide pools").
		is("method", "hybrid", "results.0.source", "cache", "results.1.source", "search", "search_hits", 1).
		has("results.1.markdown", shore).has("results.0.ranking_debug", "web_rank", "fts5_rank").has("evidence.0.excerpt", "tide pools")
	similar("include_cache", false, "threshold", 0.99).is("method", "search", "results.1", nil)
	similar("exclude_domains", []string{"127.0.0.1"}).is("results", "[]")
	s.post("/v1/find_similar", object{"concept": "income tax rules", "mode": "cache"}).finds("Tax law")

	engines[0].Reply(http.StatusInternalServerError, "")
	s.post("/v1/find_similar", object{"concept": "income tax"}).finds("Tax law").has("warning", "cache alone")
	s.post("/v1/find_similar", object{"concept": "quantum chromodynamics"}).fails(500, "find_similar_failed")
	s.post("/v1/find_similar", object{}).fails(400, "missing_required_field")
	similar("include_cache", false, "include_web", false).fails(400, "invalid_input")
}
