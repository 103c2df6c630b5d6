package rank

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"testing"
	"time"

	"forage/core/search/engine"
)

func TestKeyJoinsOnlySpellingsOfOnePage(t *testing.T) {
	groups := [][]string{
		{"https://example.com/a", "http://WWW.example.com:80/a/#x", "example.com/a?utm_source=b&gclid=1", "https://m.example.com/%61/index.html"},
		{"https://example.com/A"},
		{"https://example.com:8080/a"},
		{"https://example.com/a?x=1&y=2", "https://example.com/a?y=2&x=1"},
		{"https://example.com/a?x=2"},
		{"https://example.com/a#/route"},
		{"http://arxiv.org/abs/2202.12139v1", "https://arxiv.org/pdf/2202.12139v3.pdf"},
		{"https://youtu.be/abc", "https://www.youtube.com/watch?v=abc"},
		{"https://en.m.wikipedia.org/wiki/Go_(game)", "https://en.wikipedia.org/wiki/Go_%28game%29"},
		{"https://münchen.de/", "https://xn--mnchen-3ya.de"},
	}
	seen := map[string]bool{}
	for _, group := range groups {
		key := Key(group[0])
		if seen[key] {
			t.Errorf("%s is taken for another page", group[0])
		}
		seen[key] = true
		for _, spelling := range group {
			if Key(spelling) != key || Key(Clean(spelling)) != key {
				t.Errorf("%s is %s, want %s", spelling, Key(spelling), key)
			}
		}
	}
}

func TestLetterCaseJoinsOnlyWhatHasOneTitle(t *testing.T) {
	results := Fuse([]List{
		{Engine: "a", Hits: []engine.Hit{{Title: "Tutorial", URL: "https://a.example/js"}, {Title: "Red", URL: "https://a.example/red"}, {Title: "Red", URL: "https://a.example/RED"}}},
		{Engine: "b", Hits: []engine.Hit{{Title: "Tutorial - A", URL: "https://a.example/Js"}, {Title: "Other", URL: "https://a.example/Red"}}},
	})
	if len(results) != 4 || len(results[0].Engines) != 2 {
		t.Errorf("%d results, the first from %v", len(results), results[0].Engines)
	}
}

func TestTiersCannotBeClaimedByAName(t *testing.T) {
	for host, want := range map[string]Tier{
		"www.nasa.gov": Official, "www.gov.uk": Official, "cam.ac.uk": Official, "docs.python.org": Official, "github.com": Official,
		"de.wikipedia.org": Authoritative, "docs.stripe.com": Authoritative, "gist.github.com": Reference, "reuters.com": Reference,
		"gov.example.com": Other, "github.com.example.net": Other, "notgithub.com": Other, "docs.github.io": Other, "docs.com": Other, "ac.com": Other,
	} {
		if got := TierOf(&url.URL{Host: host}); got != want {
			t.Errorf("%s is %s, want %s", host, got, want)
		}
	}
}

func TestPhrasesMatchWholeWordsInAnyScript(t *testing.T) {
	for _, c := range []struct {
		phrase, text string
		want         bool
	}{
		{"java", "JavaScript and Java.", true}, {"java", "JavaScript", false}, {"c", "C++ and C#", false}, {"c++", "(C++)", true},
		{"state of the art", "State-of-the-art", true}, {"ПРИЛИВ", "прилив!", true}, {"潮汐", "关于潮汐的问题", true}, {"go", "用Go写", true},
		{"café", "cafe\u0301", true}, {"tide pool", "pool tide", false},
	} {
		if got := NewPhrases(c.phrase)[0].in(fold(c.text)); got != c.want {
			t.Errorf("%q in %q is %v", c.phrase, c.text, got)
		}
	}
}

func TestADateCountsForAllThatItMayMean(t *testing.T) {
	now := time.Now().UTC()
	filter := Filter{From: now.Add(-time.Hour)}
	for want, hit := range map[Verdict]engine.Hit{
		Passes: {URL: "https://a.example/" + now.Format("2006/01/02") + "/post"},
		Fails:  {URL: "https://a.example/", Date: engine.ParseDate("2 hours ago", "")},
	} {
		if got := filter.Judge(Fuse([]List{{Hits: []engine.Hit{hit}}})[0], ""); got != want {
			t.Errorf("%+v is %d, want %d", hit, got, want)
		}
	}
}

func ranked(criteria Criteria, lists ...List) (urls []string) {
	results := Fuse(lists)
	Rank(results, criteria)
	for _, result := range results {
		urls = append(urls, result.Address.Host)
	}
	return urls
}

func TestEnginesOnOneIndexShareAVote(t *testing.T) {
	list := func(name, index, host string) List {
		return List{Engine: name, Index: index, Weight: 1, Hits: []engine.Hit{{Title: "Tides", URL: "https://" + host}}}
	}
	got := ranked(Criteria{Queries: []string{"tides"}},
		list("bing", "", "echoed"), list("yahoo", "bing", "echoed"), list("duckduckgo", "bing", "echoed"), list("brave", "", "agreed"), list("mojeek", "", "agreed"))
	if got[0] != "agreed" {
		t.Errorf("the order is %v", got)
	}
}

func TestSignalsMoveAResultUp(t *testing.T) {
	now := time.Now()
	list := List{Engine: "a", Weight: 1, Hits: []engine.Hit{
		{Title: "Use effect hooks", URL: "https://first", Date: engine.Date{At: now.AddDate(-1, 0, 0)}},
		{Title: "Use effect hooks", URL: "https://fresh", Date: engine.Date{At: now.AddDate(0, 0, -1)}},
		{Title: "Use effect hooks", URL: "https://rare/useEffect"},
		{Title: "Use effect hooks", URL: "https://context", Snippet: "in React Native"},
	}}
	for want, criteria := range map[string]Criteria{
		"first": {}, "fresh": {Timely: true}, "rare": {Rare: NewPhrases("useEffect")}, "context": {Context: "my React Native app"},
	} {
		criteria.Queries, criteria.Now = []string{"effect hooks"}, now
		if got := ranked(criteria, list); got[0] != want {
			t.Errorf("the order is %v, want %s first", got, want)
		}
	}
}

func TestRankingKeepsEachPageOnceWithASortedScore(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	words := []string{"tide", "pool", "", "潮汐", "crab"}
	for range 200 {
		var lists []List
		pages := map[int]bool{}
		for i := range random.IntN(5) {
			list := List{Engine: fmt.Sprint(i), Query: random.IntN(2), Weight: 0.5 + random.Float64()}
			for range random.IntN(12) {
				page := random.IntN(15)
				pages[page] = true
				list.Hits = append(list.Hits, engine.Hit{Title: words[random.IntN(5)], URL: fmt.Sprintf("https://a.example/%d?utm_id=%d", page, random.Int())})
			}
			lists = append(lists, list)
		}
		results := Fuse(lists)
		Rank(results, Criteria{Queries: []string{words[random.IntN(5)]}, Context: words[random.IntN(5)]})
		inRange := !slices.ContainsFunc(results, func(r *Result) bool { return !(r.Score.Final() > 0 && r.Score.Final() <= 1) })
		if len(results) != len(pages) || !inRange || (len(results) > 1 && results[0].Score.Final() < results[1].Score.Final()) {
			t.Fatalf("%d results of %d pages, from %+v", len(results), len(pages), lists)
		}
	}
}
