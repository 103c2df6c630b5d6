package browserpool

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// shared serves the tests that leave a browser as they found it.
var shared = New(Config{})

func TestMain(m *testing.M) {
	code := m.Run()
	shared.Close()
	os.Exit(code)
}

// filler makes a page count as having content.
var filler = "<p>" + strings.Repeat("Ordinary text of the page. ", 5) + "</p>"

// site is a loopback server that answers for every name under .test, and remembers what it was asked.
type site struct {
	*httptest.Server
	mu       sync.Mutex
	dialled  []string
	requests []*http.Request
}

// routes maps a path to a body or an http.HandlerFunc. /hang never answers.
type routes map[string]any

func newSite(t *testing.T, pages routes) *site {
	t.Helper()
	s := &site{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r)
		s.mu.Unlock()
		switch page := pages[r.URL.Path].(type) {
		case func(http.ResponseWriter, *http.Request):
			page(w, r)
		case string:
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			if strings.HasSuffix(r.URL.Path, ".js") {
				w.Header().Set("Content-Type", "text/javascript")
			}
			_, _ = io.WriteString(w, page)
		default:
			if r.URL.Path == "/hang" {
				<-r.Context().Done()
			}
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

type refusedError struct{ address string }

func (e *refusedError) Error() string { return "refused: " + e.address }

func (s *site) dial(ctx context.Context, network, address string) (net.Conn, error) {
	s.mu.Lock()
	s.dialled = append(s.dialled, address)
	s.mu.Unlock()
	own := s.Listener.Addr().String()
	if host, _, _ := net.SplitHostPort(address); address != own && !strings.HasSuffix(host, ".test") && !strings.HasSuffix(host, ".localhost") {
		return nil, &refusedError{address}
	}
	return new(net.Dialer).DialContext(ctx, network, own)
}

// seen returns the requests for a path.
func (s *site) seen(path string) (requests []*http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.requests {
		if r.URL.Path == path {
			requests = append(requests, r)
		}
	}
	return requests
}

// try renders req, whose URL may be a path of the site.
func (s *site) try(pool *Pool, req Request) (*Result, error) {
	if req.URL == "" || req.URL[0] == '/' {
		req.URL = s.URL + req.URL
	}
	req.Dial = s.dial
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	return pool.Render(ctx, req)
}

func (s *site) render(t *testing.T, pool *Pool, req Request) *Result {
	t.Helper()
	result, err := s.try(pool, req)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// expect checks that text has each part, and lacks each that begins with "!".
func expect(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if wanted, absent := strings.CutPrefix(part, "!"); strings.Contains(text, wanted) == absent {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}

func delayed(d time.Duration, body string) func(http.ResponseWriter, *http.Request) {
	return func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(d)
		_, _ = fmt.Fprint(w, body)
	}
}

func redirect(to string) func(http.ResponseWriter, *http.Request) {
	return func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, to, http.StatusFound) }
}

func respond(status int, body string, header ...string) func(http.ResponseWriter, *http.Request) {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Add(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = fmt.Fprint(w, body)
	}
}

func concurrently[T any](items []T, run func(T)) {
	var all sync.WaitGroup
	for _, item := range items {
		all.Go(func() { run(item) })
	}
	all.Wait()
}

func (s *site) addresses() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.dialled)
}
