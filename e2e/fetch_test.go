package e2e

import (
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"
)

func TestAPageBecomesMarkdown(t *testing.T) {
	forage, web := start(t), newSite(t)
	url := web.page("/guide/pools", article)
	forage.fetch(url).
		is("url", url, "title", "A field guide to tide pools", "http_status", 200, "fetch_method", "http", "cached", false, "warning", nil).
		is("links", []string{web.URL + "/guide/tables.html"}, "images", []string{web.URL + "/guide/img/pool.jpg"}).
		is("metadata.author", "Zoë Marsh", "metadata.date", "2026-05-04", "metadata.language", "en", "metadata.site_name", "Shoreline").
		is("metadata.open_graph.type", "article", "metadata.outline.1.text", "When to go").
		has("markdown", "# A field guide", firstSentence, "## When to go", "| Limpet | Upper |").
		lacks("markdown", navigation, comment, "Privacy")

	forage.fetch(url, "only_main_content", false).has("markdown", navigation, firstSentence, "Privacy")
	forage.fetch(url, "include_replies", true).has("markdown", comment).lacks("markdown", navigation)
	forage.fetch(url, "include_tags", []string{"footer"}).has("markdown", "Privacy").lacks("markdown", firstSentence)
	forage.fetch(url, "exclude_tags", []string{"table"}, "remove_images", true).lacks("markdown", "Limpet", "![")
	forage.fetch(url, "format", "text").has("markdown", "check the tide tables first").lacks("markdown", "#", "|", "http")
	forage.fetch(url, "format", "html").has("markdown", `<a href="`+web.URL+`/guide/tables.html"`)
	forage.fetch(url, "section", "when to go").is("metadata.section_matched", true).has("markdown", "slipway").lacks("markdown", firstSentence, "Limpet")
	forage.fetch(url, "section", "absent").is("metadata.section_matched", false, "markdown", "")
	forage.fetch(url, "max_chars", 9).is("markdown", "# A field", "truncated", true, "next_offset", 9)
	forage.fetch(url, "maxChars", 9).has("warning", "maxChars")
	if wrapped := forage.fetch(url, "format", "json", "max_chars", 50).text("markdown"); !json.Valid([]byte(wrapped)) {
		t.Errorf("format json gave %s", wrapped)
	}
	if web.count("/guide/pools") != 1 {
		t.Errorf("the options took %d fetches; the cached response should serve them all", web.count("/guide/pools"))
	}
}

func TestALongPageIsReadInParts(t *testing.T) {
	forage, web := start(t), newSite(t)
	text := strings.Repeat("A paragraph about the Ærø ferry, and its 12 crossings.\n\n", 3000)
	url := web.file("/long.txt", "text/plain", text)
	var whole strings.Builder
	parts := 0
	for offset := any(0); offset != nil; parts++ {
		part := forage.fetch(url, "offset", offset).hasStatus(http.StatusOK)
		whole.WriteString(strings.TrimSuffix(part.text("markdown"), "\n\n[... content truncated]"))
		offset = part.get("next_offset")
	}
	if whole.String() != text || parts < 3 {
		t.Errorf("%d parts gave %d of %d bytes", parts, whole.Len(), len(text))
	}
	forage.fetch(url, "max_tokens_out", 0).is("truncated", nil)
	forage.fetch(url, "offset", len(text)+1).fails(400, "invalid_input")
}

func TestWhatSitesSend(t *testing.T) {
	forage, web := start(t), newSite(t)
	legacy, _ := charmap.Windows1252.NewEncoder().String(strings.Replace(article, `<meta charset="utf-8">`, "", 1))
	forage.fetch(web.page("/legacy", legacy)).has("markdown", "crêpe there costs 4 €")
	forage.fetch(web.file("/vague", "application/octet-stream", article)).has("markdown", "## When to go")
	for path, body := range map[string]string{"/a.json": `{"a_b": [1, "<c>"]}`, "/a.xml": `<?xml version="1.0"?><a>b</a>`, "/a.md": "# Title\n\n* item\n"} {
		forage.fetch(web.file(path, "text/plain", body)).is("markdown", body)
	}
	forage.fetch(web.file("/data.csv", "text/csv", "name;price\nfig;1,5\n")).has("markdown", "| fig | 1,5 |")
	forage.fetch(web.page("/picture", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR")).fails(422, "unsupported_content_type").has("error", "PNG")
	forage.fetch(web.page("/deep", strings.Repeat("<div>", 100_000))).fails(422, "content_too_complex")
	forage.fetch(web.page("/empty", "")).is("markdown", "").has("warning", "no text")
}

func TestRedirectsByStatusAndByRefresh(t *testing.T) {
	forage, web := start(t), newSite(t)
	final := web.page("/new/page", article)
	web.page("/refresh", `<meta http-equiv="refresh" content="0; url=new/page">`)
	moved := web.route("/moved", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/refresh", http.StatusMovedPermanently)
	})
	forage.fetch(moved).is("url", final, "links.0", web.URL+"/new/tables.html")
	forage.fetch(moved).is("url", final, "cached", true)
	web.page("/pong", `<meta http-equiv="refresh" content="0; url=/ping">`)
	forage.fetch(web.page("/ping", `<meta http-equiv="refresh" content="0; url=/pong">`)).fails(502, "too_many_redirects")
}

func TestAFailureIsNeverAResult(t *testing.T) {
	forage, web := start(t, "FORAGE_RETRIES=0", "FORAGE_MAX_RESPONSE_SIZE=1MB"), newSite(t)
	missing := web.answer("/missing", 404, "text/html", "<h1>No such page</h1>")
	for range 2 {
		forage.fetch(missing).is("http_status", 404, "cached", false).has("warning", "404")
	}
	forage.fetch(web.answer("/api", 404, "application/json", "{}")).fails(502, "http_404")
	forage.fetch(web.answer("/down", 503, "text/html", article)).fails(502, "http_503")
	forage.fetch(web.route("/cut", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "99999")
		_, _ = io.WriteString(w, article)
	})).fails(502, "fetch_failed")
	forage.fetch(web.route("/endless", func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; _, err = io.WriteString(w, article) {
			continue
		}
	})).fails(502, "response_too_large").has("hint", "FORAGE_MAX_RESPONSE_SIZE")
	slow, _, _ := web.gate(t, "/slow")
	forage.fetch(slow, "timeout_ms", 100).fails(504, "route_timeout")
	closed := newSite(t)
	closed.Close()
	forage.fetch(closed.URL).fails(502, "fetch_failed").is("stage", "connect")
	if web.count("/down") != 1 {
		t.Errorf("FORAGE_RETRIES=0 made %d requests", web.count("/down"))
	}
}

func TestABadCertificateIsRefusedUnlessAllowedAndThenNotCached(t *testing.T) {
	forage := start(t)
	web := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, article) }))
	web.Config.ErrorLog = log.New(io.Discard, "", 0)
	web.StartTLS()
	defer web.Close()
	forage.fetch(web.URL, "skip_tls_verification", true).is("fetch_method", "tls-impersonation").has("warning", "certificate").has("markdown", firstSentence)
	forage.fetch(web.URL).fails(502, "fetch_failed").is("stage", "tls")
}

func TestABatchHasAnOutcomeForEachURL(t *testing.T) {
	forage, web := start(t), newSite(t)
	url := web.page("/a", article)
	slow, _, _ := web.gate(t, "/slow")
	forage.post("/v1/fetch", object{"urls": []string{url, "ftp://user:hunter2@a.example", slow, url}, "timeout_ms": 3000, "max_chars": 9}).
		is("succeeded", 2, "failed", 2, "results.0.ok", true, "results.0.markdown", "# A field", "results.3.requested_url", url).
		is("results.1.ok", false, "results.1.error_reason", "unsupported_scheme", "results.2.error_reason", "route_timeout").
		lacks("results", "hunter2")
}

func TestConcurrentRequestsMakeOneFetchWhichOutlivesTheFirst(t *testing.T) {
	forage, web := start(t), newSite(t)
	url, arrived, release := web.gate(t, "/shared")
	var callers sync.WaitGroup
	for range 20 {
		callers.Go(func() { forage.fetch(url).has("markdown", firstSentence) })
	}
	<-arrived
	forage.fetch(url, "timeout_ms", 50).fails(504, "route_timeout")
	callers.Go(func() { forage.fetch(url, "headers", object{"Cookie": "mine"}).has("markdown", firstSentence) })
	select {
	case <-arrived:
	case <-time.After(time.Minute):
		t.Error("a request with its own headers joined the shared fetch")
	}
	release()
	callers.Wait()
	if web.count("/shared") != 2 {
		t.Errorf("the site saw %d requests, want one shared and one personal", web.count("/shared"))
	}
}

func TestTheProfileShapesTheRequestAndTheCacheKey(t *testing.T) {
	forage, web := start(t), newSite(t)
	url := web.route("/who", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.UserAgent()+" "+r.Header.Get("Accept-Language"))
	})
	forage.fetch(url).has("markdown", "Windows", "Chrome/", "en-US")
	forage.fetch(url, "browser", "chrome_145", "os", "windows").is("cached", true)
	forage.fetch(url, "browser", "firefox", "os", "linux", "locale", "pt_BR").has("markdown", "Linux", "Firefox/", "pt-BR,pt;q=0.9")
	forage.fetch(url, "mobile", true).has("markdown", "Android", "Mobile")
	forage.fetch(url, "browser", "safari", "os", "linux").fails(400, "invalid_input")
}

func TestExtract(t *testing.T) {
	forage, web := start(t), newSite(t)
	url := web.page("/a", article)
	extract := func(options ...any) reply { return forage.post("/v1/extract", with(url, options...)) }
	extract().is("mode", "metadata", "data.author", "Zoë Marsh", "source_url", url)
	extract("mode", "tables").is("data.0.rows.1.Animal", "Anemone")
	extract("css_selector", "article h2", "multiple", true).is("data", []string{"When to go", "What to look for"})
	extract("named_schema", "Article").has("data", firstSentence)
	extract("mode", "brand").is("data.name", "Shoreline")
	extract("mode", "guess").fails(400, "invalid_mode")
	extract("schema", object{"type": "object"}).fails(400, "invalid_schema")
	forage.post("/v1/extract", object{
		"html":   `<dl><dt>Price</dt><dd>$1,299.50</dd></dl>`,
		"schema": object{"properties": object{"price": object{"type": "number"}, "colour": object{"type": "string"}}},
	}).is("data.price", 1299.5, "data.colour", nil).has("warnings", "colour")
	forage.post("/v1/extract", object{"html": "<table><tr><th>n<th>m" + strings.Repeat("<tr><td>1<td>2", 500), "mode": "tables", "max_tokens_out": 100}).
		is("truncated", true, "data.0.rows.0.n", "1", "data.0.rows.50", nil)
	forage.post("/v1/extract", object{"html": "<p>none", "mode": "tables"}).fails(422, "no_tables_detected")
	forage.post("/v1/extract", with(web.answer("/gone", 404, "text/html", article))).fails(502, "http_404")
}
