package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestDiscovery(t *testing.T) {
	forage := start(t, "FORAGE_FETCH_TIMEOUT=7s")
	forage.send("GET", "/health", "").is("status", "healthy", "cache", "active")
	forage.send("GET", "/v1/tools", "").is("0.name", "fetch", "0.endpoint", "/v1/fetch")
	for _, path := range []string{"/openapi.json", "/v1/openapi.json"} {
		forage.send("GET", path, "").is("openapi", "3.1.0", "components.schemas.FetchInput.properties.timeout_ms.maximum", 7000)
	}
	forage.fetch("http://localhost", "timeout_ms", 7001).fails(400, "invalid_input")
}

func TestBadRequestsAreNamed(t *testing.T) {
	forage := start(t, "FORAGE_MAX_BODY_SIZE=2KB")
	for body, reason := range map[string]string{
		``: "missing_required_field", `{"url": `: "invalid_json", "{\"url\": \"caf\xe9\"}": "invalid_json", `[]`: "invalid_input",
		`{"url": 5}`: "invalid_input", `{"url": "not a url"}`: "invalid_url", `{"url": "file:///etc/passwd"}`: "unsupported_scheme",
		`{"url": "localhost", "mode": "x"}`: "invalid_mode", `{"url": "localhost", "max_chars": -1}`: "invalid_input",
		`{"url": "localhost", "urls": ["localhost"]}`: "invalid_input", `{"url": "localhost", "URL": "localhost"}`: "invalid_input",
		`{"url": "localhost", "include_tags": ["a["]}`: "invalid_input", `{"url": "localhost", "offset": 1e30}`: "invalid_input",
		`{"url": "https://example.com"}`: "offline",
	} {
		forage.send("POST", "/v1/fetch", body).fails(400, reason)
	}
	forage.send("POST", "/v1/fetch", strings.Repeat(" ", 3000)).fails(413, "body_too_large").has("hint", "FORAGE_MAX_BODY_SIZE")
	forage.send("POST", "/v1/nothing", "").fails(404, "not_found")
	if wrong := forage.send("GET", "/v1/fetch", "").fails(405, "method_not_allowed"); !strings.Contains(wrong.header.Get("Allow"), "POST") {
		t.Errorf("Allow is %q", wrong.header.Get("Allow"))
	}
}

func TestBodiesAsPeopleSendThem(t *testing.T) {
	forage, web := start(t), newSite(t)
	url := web.page("/a", article)
	for _, body := range []string{
		`{"url": "` + url + `", "max_chars": 9.0, "section": null}`, "\uFEFF{\r\n\"URL\": \" " + url + " \", \"max_chars\": 9}\r\n",
	} {
		forage.send("POST", "/v1/fetch", body, "Content-Type", "application/x-www-form-urlencoded").is("markdown", "# A field", "warning", nil)
	}
}

func TestWithoutATokenNoWebPageMayCall(t *testing.T) {
	forage := start(t)
	forage.send("GET", "/v1/tools", "", "Host", "rebound.example").fails(403, "host_not_allowed")
	forage.send("GET", "/v1/tools", "", "Origin", "http://localhost:1").fails(403, "origin_not_allowed")
	forage.send("GET", "/v1/tools", "", "Sec-Fetch-Site", "cross-site").fails(403, "origin_not_allowed")
	forage.send("GET", "/v1/tools", "", "Origin", forage.URL, "Sec-Fetch-Site", "same-origin").hasStatus(200)
	forage.send("GET", "/health", "", "Host", "probe.example").hasStatus(200)
}

func TestATokenCoversEveryRouteButHealth(t *testing.T) {
	file, web := filepath.Join(t.TempDir(), "token"), newSite(t)
	if err := os.WriteFile(file, []byte("\uFEFFhunter2\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	forage := start(t, "FORAGE_API_TOKEN_FILE="+file, "FORAGE_ALLOW_TARGETS="+web.Listener.Addr().String())
	for _, route := range []string{"GET /v1/tools", "GET /openapi.json", "POST /v1/fetch", "POST /v2/scrape", "POST /compat/firecrawl/v1/scrape", "GET /unknown"} {
		method, path, _ := strings.Cut(route, " ")
		for _, authorization := range []string{"", "Bearer", "Bearer hunter", "Basic hunter2"} {
			forage.send(method, path, "", "Authorization", authorization).hasStatus(401)
		}
	}
	forage.send("GET", "/health", "").hasStatus(200)
	authorized := []string{"Authorization", "bearer hunter2", "Host", "forage.example", "Origin", "https://app.example"}
	forage.send("POST", "/v1/fetch", `{"url": "`+web.page("/a", article)+`"}`, authorized...).has("markdown", firstSentence)
	unlisted := newSite(t)
	away := web.route("/away", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, unlisted.URL, http.StatusFound) })
	forage.send("POST", "/v1/fetch", `{"url": "`+away+`"}`, authorized...).fails(400, "ssrf_private_target").has("hint", "FORAGE_ALLOW_TARGETS")
	if unlisted.count("/") != 0 || strings.Contains(forage.Log(), "hunter2") {
		t.Error("the unlisted server was reached, or the token was logged")
	}
}

func TestAnUnsafeOrMisspeltStartIsRefused(t *testing.T) {
	for setting, named := range map[string]string{
		"FORAGE_HOST=0.0.0.0": "FORAGE_API_TOKEN", "FORAGE_API_TOKEN_FILE=/no/such/file": "FORAGE_API_TOKEN_FILE", "FORAGE_API_TOKN=x": "FORAGE_API_TOKN",
	} {
		if _, stderr, code := run(t, t.TempDir(), []string{setting}, "serve", "--port", "0"); code != 2 || !strings.Contains(stderr, named) {
			t.Errorf("%s: exit %d: %s", setting, code, stderr)
		}
	}
}

func TestTheInFlightLimitAndGracefulShutdown(t *testing.T) {
	forage, web := start(t, "FORAGE_MAX_IN_FLIGHT=1"), newSite(t)
	url, arrived, release := web.gate(t, "/slow")
	var calls sync.WaitGroup
	calls.Go(func() {
		forage.send("POST", "/v1/fetch", `{"url": "`+url+`"}`, "X-Request-Id", "trace-1").has("markdown", firstSentence)
	})
	<-arrived
	if refused := forage.fetch(url).fails(429, "too_many_requests"); refused.header.Get("Retry-After") != "5" || refused.header.Get("X-Request-Id") == "" {
		t.Errorf("the headers are %v", refused.header)
	}
	forage.send("GET", "/v1/tools", "").hasStatus(200)
	calls.Go(func() { _ = forage.Stop() })
	for !strings.Contains(forage.Log(), "shutting down") {
		time.Sleep(5 * time.Millisecond)
	}
	release()
	calls.Wait()
	if !strings.Contains(forage.Log(), `"request_id":"trace-1"`) {
		t.Errorf("the log lacks the request's id: %s", forage.Log())
	}
}

func TestACallThatOutlastsTheShutdownStillGetsAnAnswer(t *testing.T) {
	forage, web := start(t, "FORAGE_SHUTDOWN_TIMEOUT=50ms"), newSite(t)
	url, arrived, _ := web.gate(t, "/slow")
	go func() {
		<-arrived
		_ = forage.Stop()
	}()
	forage.fetch(url).fails(503, "shutting_down")
}
