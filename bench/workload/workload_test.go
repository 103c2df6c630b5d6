// Package workload is the typical work of a server, in one process. Its CPU profile is default.pgo,
// which guides the compiler; docs/benchmarks.md has the command.
package workload

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"forage/app"
	"forage/app/server"
	"forage/app/settings"
	"forage/bench/corpus"
	"forage/e2e/harness"
)

func newServer(b *testing.B) (post func(path, body string)) {
	config, err := settings.Load(nil, []string{"FORAGE_OFFLINE=1", "FORAGE_DATA_DIR=" + b.TempDir()})
	if err != nil {
		b.Fatal(err)
	}
	services, err := app.Open(b.Context(), config, slog.New(slog.DiscardHandler))
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { services.Close() })
	api, err := server.New(config, &services.Services)
	if err != nil {
		b.Fatal(err)
	}
	return func(path, body string) {
		answer := httptest.NewRecorder()
		api.ServeHTTP(answer, httptest.NewRequest(http.MethodPost, "http://localhost"+path, strings.NewReader(body)))
		if answer.Code != http.StatusOK && answer.Code != http.StatusBadGateway {
			b.Fatal(answer.Body)
		}
	}
}

func BenchmarkFetch(b *testing.B) {
	corpus.Require(b)
	pages, err := corpus.Load("pages")
	if err != nil {
		b.Fatal(err)
	}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		index, _ := strconv.Atoi(r.URL.Path[1:])
		_, _ = w.Write(pages[index%len(pages)].HTML)
	}))
	defer site.Close()
	post := newServer(b)
	for i := 0; b.Loop(); i++ {
		post("/v1/fetch", fmt.Sprintf(`{"url": "%s/%d", "render_js": "never"}`, site.URL, i))
	}
}

func BenchmarkCrawl(b *testing.B) {
	post := newServer(b)
	for b.Loop() {
		site := harness.NewMaze(200, 0).Server
		post("/v1/crawl", `{"url": "`+site.URL+`", "max_pages": 200, "max_depth": 5}`)
		site.Close()
	}
}
