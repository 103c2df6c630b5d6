package e2e

import (
	"testing"

	"forage/core/models/modeltest"
)

func TestSearchAndFindSimilarUseTheModels(t *testing.T) {
	t.Parallel()
	web := newSite(t)
	engines, settings := mockEngines(t, "searxng")
	s := start(t, append(settings, loopbackTargets, "FORAGE_MODELS_DIR="+modeltest.Dir(t))...)
	engines[0].List(
		hit{Title: "People who live in Berlin", URL: "https://a.example/", Snippet: "Many people love the night life, and how it never stops."},
		hit{Title: "Berlin", URL: "https://b.example/", Snippet: "Berlin has a population of 3.6 million registered inhabitants."},
	)
	const question = "how many people live in Berlin"
	s.search(question, "search_depth", "fast").is("ranking", "lexical", "results.0.url", "https://a.example/")
	s.search(question, "include_content", false).is("ranking", "reranked", "results.0.url", "https://b.example/").
		has("results.0.evidence_score.explanation", "cross_encoder")
	s.listing([]string{question, "Berlin night life"}).is("ranking", "reranked")
	s.listing("wie viele Menschen leben in Berlin und Umgebung").is("ranking", "lexical").has("ranking_note", "English")

	s.fetch(web.page("/cats", essay("Kittens", "", "A young cat needs milk, warmth and a visit to the vet for its vaccinations.", 0)))
	s.fetch(web.page("/tax", essay("Tax law", "", "Income is taxed yearly, under the rules that are set by parliament.", 0)))
	s.post("/v1/find_similar", object{"concept": "raising feline pets", "mode": "cache"}).finds("Kittens").
		is("method", "embedding", "embedding_available", true, "results.0.match_signals.embedding_rank", 1)
}
