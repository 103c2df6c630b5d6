package e2e

import (
	_ "embed"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

//go:embed testdata/article.html
var article string

const (
	firstSentence = "Tide pools form where the sea leaves water behind"
	navigation    = "Shop all gear"
	comment       = "I saw a nudibranch"
)

// site is a loopback web server that counts its requests.
type site struct {
	*httptest.Server
	*http.ServeMux

	mu   sync.Mutex
	hits map[string]int
}

func newSite(t *testing.T) *site {
	s := &site{ServeMux: http.NewServeMux(), hits: map[string]int{}}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.hits[r.URL.Path]++
		s.mu.Unlock()
		s.ServeHTTP(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *site) count(path string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.hits[path]
}

// route serves path with handler, and returns its URL.
func (s *site) route(path string, handler http.HandlerFunc) string {
	s.HandleFunc(path, handler)
	return s.URL + path
}

func (s *site) file(path, contentType, body string) string {
	return s.answer(path, http.StatusOK, contentType, body)
}

func (s *site) page(path, markup string) string { return s.file(path, "text/html", markup) }

func (s *site) answer(path string, status int, contentType, body string) string {
	return s.route(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

// gate serves the article only once release has been called. arrived gets a value for each request.
func (s *site) gate(t *testing.T, path string) (url string, arrived <-chan struct{}, release func()) {
	arrivals, opened := make(chan struct{}, 100), make(chan struct{})
	release = sync.OnceFunc(func() { close(opened) })
	t.Cleanup(release)
	return s.route(path, func(w http.ResponseWriter, r *http.Request) {
		arrivals <- struct{}{}
		select {
		case <-opened:
			_, _ = io.WriteString(w, article)
		case <-r.Context().Done():
		}
	}), arrivals, release
}
