package engine_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"forage/core/fetch"
	"forage/core/guard"
	"forage/core/search/engine"
	"forage/core/search/searchtest"
)

const key = "s3cret-key"

func newClient(t *testing.T, name string, access engine.Access) *engine.Client {
	web := fetch.NewClient(fetch.Config{Guard: &guard.Guard{Offline: true}, MaxBytes: 1 << 24, ConnectTimeout: time.Minute})
	t.Cleanup(web.Close)
	return engine.NewClient(engine.Named(name), access, engine.Identity{Version: "1.0", Contact: "ops@example.com"}, web)
}

func clientOf(t *testing.T, name string) (*engine.Client, *searchtest.Engine) {
	mock := searchtest.New(name)
	t.Cleanup(mock.Close)
	address, _ := url.Parse(mock.URL)
	return newClient(t, name, engine.Access{URL: address, Key: map[bool]string{true: key}[name == "brave-api"]}), mock
}

func problemOf(failure *engine.Failure) engine.Problem {
	if failure == nil {
		return ""
	}
	return failure.Problem
}

// emptyAnswers are made by hand, as few were captured.
var emptyAnswers = map[string]string{
	"brave-api": `{"type":"search"}`, "wikipedia": `{"query":{"search":[]}}`, "hackernews": `{"hits":[]}`, "github": `{"items":[]}`,
	"stackexchange": `{"items":[]}`, "mdn": `{"documents":[]}`, "npm": `{"objects":[]}`, "crates": `{"crates":[]}`,
	"pkggodev": `<p data-test-id="gopher-message">No matches</p>`, "crossref": `{"message":{"items":[]}}`, "arxiv": `<feed></feed>`,
	"pubmed": `{"esearchresult":{"idlist":[]}}`, "semanticscholar": `{"total":0}`, "youtube": `{"estimatedResults":"0"}`,
	"bing-news": `<rss><channel></channel></rss>`, "bing-images": `<div id="dg_nores"></div>`,
	"duckduckgo-news": duckEmpty, "duckduckgo-images": duckEmpty, "duckduckgo-videos": duckEmpty,
}

const duckEmpty = `{"next":"x.js?vqd=4-1","results":[]}`

func TestEveryEngineTellsItsOutcomesApart(t *testing.T) {
	for _, e := range engine.All {
		empty, ok := emptyAnswers[e.Name]
		if !ok {
			empty = searchtest.Page(e.Name, nil)
		}
		for _, c := range []struct {
			status int
			body   string
			want   engine.Problem
		}{
			{200, empty, ""},
			{200, `<html><body><p>A new design, echoing: captcha no-results challenge-form</p></body></html>`, engine.Unrecognised},
			{200, `{"something":"else"}`, engine.Unrecognised},
			{429, "slow down", engine.RateLimited},
			{500, empty, engine.HTTPError},
		} {
			client, mock := clientOf(t, e.Name)
			mock.Reply(c.status, c.body)
			if hits, failure := client.Search(t.Context(), engine.Query{Text: "tide pools"}); problemOf(failure) != c.want || len(hits) > 0 {
				t.Errorf("%s on %d %.30s: %d hits and %q, want %q", e.Name, c.status, c.body, len(hits), problemOf(failure), c.want)
			}
			if agent := mock.Requests()[0].UserAgent(); e.Browser != strings.HasPrefix(agent, "Mozilla/") || (!e.Browser && agent != "forage/1.0 (ops@example.com)") {
				t.Errorf("%s was told %q", e.Name, agent)
			}
		}
	}
}

func TestOfflineNoEngineIsReached(t *testing.T) {
	for _, e := range engine.All {
		if _, failure := newClient(t, e.Name, engine.Access{}).Search(t.Context(), engine.Query{Text: "tide"}); e.Origin != "" && problemOf(failure) != engine.Offline {
			t.Errorf("%s: %v", e.Name, failure)
		}
	}
}

func TestHintsReachTheEngines(t *testing.T) {
	query := engine.Query{
		Text: "!g tide pools", Language: "de", Country: "AT", Safety: engine.Strict, From: time.Now().AddDate(0, 0, -7),
		Sites: []string{"a.example"}, NotSites: []string{"b.example"},
	}
	since := query.From.UTC().Format(time.DateOnly)
	for name, parts := range map[string][]string{
		"duckduckgo":      {`q="!g" tide pools site:a.example -site:b.example`, "kl=at-de", "df=w", "kp=1", "de-AT,de"},
		"bing":            {"adlt=strict", "setlang=de", "cc=at", "ez2"},
		"bing-news":       {`interval="8"`},
		"bing-images":     {"age-lt10080", "adlt=strict"},
		"brave":           {"tf=pw", "safesearch=strict", "country=at"},
		"brave-api":       {"freshness=" + since + "to", "country=AT", "search_lang=de", key},
		"yahoo":           {"btf=w", "vm=r", "vl=lang_de"},
		"mojeek":          {"safe=1", "lb=de", "arc=at"},
		"searxng":         {"format=json", "language=de-AT", "time_range=week", "safesearch=2"},
		"marginalia":      {"nsfw=1", "lang=de", "public"},
		"hackernews":      {"created_at_i>="},
		"github":          {"pushed:" + since + ".."},
		"stackexchange":   {"fromdate="},
		"mdn":             {"locale=de"},
		"arxiv":           {"all:tide AND all:pools AND submittedDate:["},
		"crossref":        {"from-pub-date:" + since, "mailto=ops@example.com"},
		"openalex":        {"from_publication_date:" + since},
		"pubmed":          {"datetype=pdat", "sort=relevance"},
		"semanticscholar": {"publicationDateOrYear=" + since + ":"},
		"youtube":         {"EgQIAxAB", `"gl":"AT"`, `"enableSafetyMode":true`},
	} {
		client, mock := clientOf(t, name)
		_, _ = client.Search(t.Context(), query)
		seen := mock.Requests()[0]
		sent, _ := url.QueryUnescape(seen.URL.RawQuery + " " + seen.Body)
		sent += fmt.Sprint(seen.Header)
		for _, part := range parts {
			if !strings.Contains(sent, part) {
				t.Errorf("%s was not sent %s: %s", name, part, sent)
			}
		}
	}
}

func TestLinksAreUnwrappedAndAdvertisementsDropped(t *testing.T) {
	const target = "https://a.example/x?y=1+2"
	for name, links := range map[string][]string{
		"duckduckgo": {"https://duckduckgo.com/y.js?ad=1", "//duckduckgo.com/l/?uddg=" + url.QueryEscape(target) + "&rut=1"},
		"bing":       {"https://www.bing.com/aclick?ld=1", "https://www.bing.com/ck/a?u=a1" + base64.RawURLEncoding.EncodeToString([]byte(target))},
		"yahoo":      {"https://r.search.yahoo.com/x/RU=https%3a%2f%2fwww.bing.com%2faclick/RK=2", "https://r.search.yahoo.com/_ylt=A/RV=2/RU=" + url.QueryEscape(target) + "/RK=2/RS=x"},
		"brave":      {"/a/redirect?click=1", target},
		"searxng":    {"javascript:alert(1)", "https://user:pass@a.example/", target},
	} {
		client, mock := clientOf(t, name)
		var listed []searchtest.Hit
		for _, link := range links {
			listed = append(listed, searchtest.Hit{Title: "A <b>title</b>", URL: link, Snippet: "Text", Date: "2024-05-06"})
		}
		mock.List(listed...)
		hits, _ := client.Search(t.Context(), engine.Query{Text: "x"})
		if len(hits) != 1 || hits[0].URL != target || hits[0].Snippet != "Text" || hits[0].Date.String() != "2024-05-06" {
			t.Errorf("%s: %+v", name, hits)
		}
	}
}

func TestCookiesOutlastRedirectsAndKeysDoNotFollowThem(t *testing.T) {
	client, yahoo := clientOf(t, "yahoo")
	yahoo.Handle(func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("YBV"); err != nil {
			http.SetCookie(w, &http.Cookie{Name: "YBV", Value: "1"})
			http.Redirect(w, r, r.URL.String(), http.StatusTemporaryRedirect)
			return
		}
		_, _ = w.Write([]byte(searchtest.Page("yahoo", searchtest.About("tides", "a.example", 2))))
	})
	for range 2 {
		if hits, failure := client.Search(t.Context(), engine.Query{Text: "tides"}); len(hits) != 2 {
			t.Fatal(failure)
		}
	}
	if len(yahoo.Requests()) != 3 {
		t.Errorf("%d requests, want one redirect in all", len(yahoo.Requests()))
	}
	yahoo.Reply(http.StatusFound, "", "Location", "/search")
	if _, failure := client.Search(t.Context(), engine.Query{Text: "tides"}); problemOf(failure) != engine.Blocked {
		t.Errorf("endless redirects gave %v", failure)
	}

	client, api := clientOf(t, "brave-api")
	before := len(yahoo.Requests())
	api.Reply(http.StatusFound, "", "Location", yahoo.URL)
	if _, failure := client.Search(t.Context(), engine.Query{Text: "tides"}); failure == nil || len(yahoo.Requests()) != before {
		t.Errorf("a redirect led to another private address: %v", failure)
	}
	api.Reply(http.StatusUnauthorized, `{"error":{"message":"bad key `+key+`"}}`)
	if _, failure := client.Search(t.Context(), engine.Query{Text: "tides"}); problemOf(failure) != engine.Unauthorized || strings.Contains(failure.Message, key) {
		t.Errorf("got %v", failure)
	}
}

func TestRateLimitsAreKept(t *testing.T) {
	client, mock := clientOf(t, "github")
	mock.Reply(http.StatusOK, `{"items":[]}`)
	var last *engine.Failure
	for range 12 {
		_, last = client.Search(t.Context(), engine.Query{Text: "x"})
	}
	if len(mock.Requests()) != 10 || problemOf(last) != engine.Paced {
		t.Errorf("%d requests, and then %v", len(mock.Requests()), last)
	}

	client, mock = clientOf(t, "stackexchange")
	mock.Reply(http.StatusOK, `{"items":[],"backoff":60}`)
	_, first := client.Search(t.Context(), engine.Query{Text: "x"})
	if _, second := client.Search(t.Context(), engine.Query{Text: "x"}); first != nil || problemOf(second) != engine.Paced {
		t.Errorf("a backoff gave %v and %v", first, second)
	}

	client, mock = clientOf(t, "mdn")
	mock.Reply(http.StatusTooManyRequests, "", "Retry-After", "120")
	if _, failure := client.Search(t.Context(), engine.Query{Text: "x"}); failure.Rest != 2*time.Minute {
		t.Errorf("Retry-After gave %+v", failure)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	mock.Hang()
	if _, failure := client.Search(ctx, engine.Query{Text: "x"}); problemOf(failure) != engine.Timeout {
		t.Errorf("a hang gave %v", failure)
	}
}

func TestSearXNGWithoutWorkingEnginesIsAFailure(t *testing.T) {
	client, mock := clientOf(t, "searxng")
	mock.Reply(http.StatusOK, `{"results":[],"unresponsive_engines":[["google","CAPTCHA"]]}`)
	if _, failure := client.Search(t.Context(), engine.Query{Text: "x"}); failure == nil || !strings.Contains(failure.Message, "google: CAPTCHA") {
		t.Errorf("got %v", failure)
	}
}

func TestDatesInAnySpelling(t *testing.T) {
	for text, want := range map[string]string{
		"2025-07-16T00:00:00.0000000": "2025-07-16", "2025-07-16T10:30:00+02:00": "2025-07-16T08:30:00Z", "Jul 16, 2025": "2025-07-16",
		"16.07.2025": "2025-07-16", "2025/7/16": "2025-07-16", "Wed, 16 Jul 2025 10:30:00 GMT": "2025-07-16T10:30:00Z", "2025": "2025-01-01",
		"2025-07-16 10:30:00": "2025-07-16T10:30:00Z", "01/02/2025": "", "soon": "", "2025-13-45": "",
		"3 days ago": time.Now().UTC().AddDate(0, 0, -3).Format(time.DateOnly),
	} {
		if got := engine.ParseDate(text, "").String(); got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}

func TestDamagedAnswersGiveOnlyWellFormedHits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"duckduckgo", "bing", "brave", "yahoo", "mojeek", "searxng"} {
		client, mock := clientOf(t, name)
		page := searchtest.Page(name, searchtest.About("größe "+strings.Repeat("漢", 400), "a.example", 3))
		for range 60 {
			damaged := []byte(page[:len(page)-random.IntN(2)*random.IntN(len(page))])
			for range 5 {
				damaged[random.IntN(len(damaged))] = byte(random.IntN(256))
			}
			mock.Reply(http.StatusOK, string(damaged))
			hits, failure := client.Search(t.Context(), engine.Query{Text: "x"})
			if len(hits) == 0 && failure == nil {
				t.Errorf("%s took a damaged page for no results", name)
			}
			for _, hit := range hits {
				if !strings.HasPrefix(hit.URL, "http") || !utf8.ValidString(hit.Title+hit.Snippet) || len(hit.Snippet) > 1000 {
					t.Errorf("%s: %+v", name, hit)
				}
			}
		}
	}
}

func TestManyResultsTakeSeveralPages(t *testing.T) {
	client, mock := clientOf(t, "duckduckgo")
	const next = `<div class="nav-link"><form><input type="hidden" name="s" value="10"><input type="hidden" name="vqd" value="4-1"></form></div></body>`
	mock.Reply(http.StatusOK, strings.Replace(searchtest.Page("duckduckgo", searchtest.About("tides", "a.example", 10)), "</body>", next, 1))
	hits, _ := client.Search(t.Context(), engine.Query{Text: "tides", Count: 50})
	if asked := mock.Requests(); len(hits) != 30 || asked[1].Form.Get("vqd") != "4-1" || asked[1].Form.Get("s") != "10" {
		t.Errorf("%d hits from %d requests", len(hits), len(asked))
	}
	if hits, _ = client.Search(t.Context(), engine.Query{Text: "tides", Count: 20}); len(hits) != 10 {
		t.Errorf("a usual search read %d hits", len(hits))
	}
}
