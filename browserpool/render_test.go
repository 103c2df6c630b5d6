package browserpool

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestResultDescribesTheLastDocument(t *testing.T) {
	t.Parallel()
	s := newSite(t, routes{
		"/":       redirect("/script"),
		"/script": `<script>alert(1); confirm(2); location = "http://b.test/meta"</script>`,
		"/meta":   `<meta http-equiv="Refresh" content="0; url=/end">` + filler,
		"/end": respond(http.StatusGone, "<meta charset=windows-1252><p>caf\xe9</p>"+filler,
			"Content-Type", "text/html", "X-Mark", "end", "Set-Cookie", "k=v; HttpOnly"),
	})
	result := s.render(t, shared, Request{})
	if result.URL != "http://b.test/end" || result.Status != http.StatusGone || result.Header.Get("X-Mark") != "end" || result.Warnings != nil {
		t.Errorf("got %+v", result)
	}
	expect(t, result.HTML, "<!DOCTYPE html>", `<meta charset="utf-8">`, "café", "!windows-1252")
	if c := result.Cookies; len(c) != 1 || c[0].Name != "k" || c[0].Domain != "b.test" || !c[0].HTTPOnly {
		t.Errorf("cookies: %+v", c)
	}
}

func TestResponsesWithoutAPageKeepTheirStatus(t *testing.T) {
	t.Parallel()
	s := newSite(t, routes{
		"/204": respond(http.StatusNoContent, ""),
		"/401": respond(http.StatusUnauthorized, "", "WWW-Authenticate", `Basic realm="x"`),
	})
	for path, status := range map[string]int{"/204": 204, "/401": 401, "/missing": 404} {
		for _, screenshot := range []*Screenshot{nil, {}} {
			if result := s.render(t, shared, Request{URL: path, Screenshot: screenshot}); result.Status != status || len(result.HTML) > 200 {
				t.Errorf("%s: got %d %s", path, result.Status, result.HTML)
			}
		}
	}
}

func TestFilesAreHandedBack(t *testing.T) {
	t.Parallel()
	s := newSite(t, routes{
		"/pdf":  respond(200, "%PDF-1.4", "Content-Type", "application/pdf", "Set-Cookie", "k=v"),
		"/zip":  respond(200, "PK", "Content-Type", "application/zip", "Set-Cookie", "k=v"),
		"/json": respond(200, "{}", "Content-Type", "application/json", "Set-Cookie", "k=v"),
		"/hop":  `<script>location = "/zip"</script>`,
		"/page": filler + `<script>location = "/zip"</script>`,
	})
	for path, want := range map[string]string{"/pdf": "pdf", "/zip": "zip", "/json": "json", "/hop": "zip"} {
		_, err := s.try(shared, Request{URL: path})
		download, ok := errors.AsType[*DownloadError](err)
		if !ok || download.ContentType != "application/"+want || download.URL != s.URL+"/"+want || len(download.Cookies) != 1 {
			t.Errorf("%s: got %#v", path, err)
		}
	}
	expect(t, strings.Join(s.render(t, shared, Request{URL: "/page"}).Warnings, " "), "download")
}

func TestDialErrorOfTheMainDocumentIsReturned(t *testing.T) {
	t.Parallel()
	s := newSite(t, routes{
		"/status": redirect("http://refused.example/"),
		"/script": `<script>location = "https://refused.example/"</script>`,
	})
	for _, url := range []string{"http://refused.example/100%", "/status", "/script"} {
		_, err := s.try(shared, Request{URL: url})
		if refused, ok := errors.AsType[*refusedError](err); !ok || !strings.HasPrefix(refused.address, "refused.example:") {
			t.Errorf("%s: got %v", url, err)
		}
	}
}

func TestCertificatesAreVerifiedUnlessAskedNot(t *testing.T) {
	t.Parallel()
	checkCertificates(t, shared)
}

func checkCertificates(t *testing.T, pool *Pool) {
	t.Helper()
	server := httptest.NewUnstartedServer(http.HandlerFunc(respond(200, filler)))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	s := &site{Server: server}
	expect(t, s.render(t, pool, Request{SkipTLSVerify: true}).HTML, "Ordinary text")
	_, err := s.try(pool, Request{})
	if failure, ok := errors.AsType[*NavigationError](err); !ok || !failure.Certificate {
		t.Errorf("got %v", err)
	}
}

func TestPendingPageIsAwaited(t *testing.T) {
	t.Parallel()
	s := newSite(t, routes{
		"/stuck": "Checking" + filler,
		"/": func(w http.ResponseWriter, r *http.Request) {
			if _, err := r.Cookie("cleared"); err == nil {
				respond(200, filler+"The article")(w, r)
				return
			}
			respond(403, filler+`Checking<script>setTimeout(() => { document.cookie = "cleared=1"; location.reload() }, 2100)</script>`)(w, r)
		},
	})
	pending := func(page *Result) bool { return strings.Contains(page.HTML, "Checking") }
	result := s.render(t, shared, Request{Pending: pending})
	if result.StillPending || result.Status != 200 || len(result.Cookies) != 1 {
		t.Errorf("got %+v", result)
	}
	if !s.render(t, shared, Request{URL: "/stuck", Pending: pending, PendingTimeout: 300 * time.Millisecond}).StillPending {
		t.Error("a page that never cleared is not reported")
	}
}

func TestBadRequestsAreRefusedBeforeAnyBrowserStarts(t *testing.T) {
	pool := New(Config{})
	defer pool.Close()
	for want, req := range map[string]Request{
		"only http":     {URL: "file:///etc/hostname"},
		"http and":      {URL: "view-source:http://a.test/"},
		"header":        {Headers: http.Header{"X": {"a\r\nb: c"}}},
		"Host":          {Headers: http.Header{"host": {"b.test"}}},
		"beos":          {Identity: Identity{OS: "beos"}},
		"language":      {Identity: Identity{Languages: []string{"en;q=1"}}},
		"viewport":      {Viewport: Viewport{100000, 1}},
		"quality":       {Screenshot: &Screenshot{Quality: 101}},
		"action 1 (fly": {Actions: []Action{{Type: ActionScrape}, {Type: "fly"}}},
		"no key":        {Actions: []Action{{Type: ActionPress, Key: "Control+Banana"}}},
		"B5":            {Actions: []Action{{Type: ActionPDF, PDF: PDF{Format: "B5"}}}},
	} {
		if req.URL == "" {
			req.URL = "http://a.test/"
		}
		req.Dial = func(context.Context, string, string) (net.Conn, error) { return nil, io.EOF }
		if _, err := pool.Render(t.Context(), req); !errors.Is(err, ErrInvalidRequest) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", want, err)
		}
	}
	if pool.Stats().Launches != 0 {
		t.Error("a browser was started")
	}
}
