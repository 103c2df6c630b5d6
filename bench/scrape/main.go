//go:build linux

// Command scrape measures the built binary against peers and baselines. See docs/benchmarks.md.
package main

import (
	"flag"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"forage/bench/corpus"
	"forage/e2e/harness"
)

// bench is one run's options and scratch folder.
type bench struct {
	dir, forage                  string
	python, crw, chromium, folds string
	rounds, concurrency, maxKB   int
}

var commands = map[string]func(*bench) error{
	"quality": quality, "cost": cost, "extraction": extraction, "cached": cached,
	"scale": scale, "latency": latency, "fingerprint": fingerprint,
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "scrape:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	var b bench
	flag.StringVar(&b.forage, "forage", "", "the binary to measure (default: build one)")
	flag.StringVar(&b.python, "python", "", "quality, extraction: a Python that has rs-trafilatura")
	flag.StringVar(&b.crw, "crw", "", "cost: fastCRW's crw-server")
	flag.StringVar(&b.chromium, "chromium", "chromium", "fingerprint: the browser to compare with")
	flag.StringVar(&b.folds, "folds", "", "quality: the trainer's cross-validation models")
	flag.IntVar(&b.rounds, "rounds", 3, "rounds in which the contestants take turns; the median counts")
	flag.IntVar(&b.concurrency, "concurrency", 8, "requests at once")
	flag.IntVar(&b.maxKB, "max-kb", 1<<20, "cost: leave out larger pages")
	flag.Parse()
	command := commands[flag.Arg(0)]
	if command == nil || flag.NArg() != 1 {
		return fmt.Errorf("usage: scrape [flags] %s", strings.Join(slices.Sorted(maps.Keys(commands)), "|"))
	}
	if b.dir, err = os.MkdirTemp("", "forage-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if b.forage == "" {
		if b.forage, err = b.build("forage"); err != nil {
			return err
		}
	}
	return command(&b)
}

func (b *bench) build(pkg string) (string, error) {
	binary := filepath.Join(b.dir, filepath.Base(pkg))
	os.Setenv("CGO_ENABLED", "0")
	return binary, harness.Build(pkg, binary)
}

// serve starts forage on an empty data folder.
func (b *bench) serve(settings ...string) (*harness.Server, error) {
	dataDir, err := os.MkdirTemp(b.dir, "data")
	if err != nil {
		return nil, err
	}
	return harness.Serve(b.forage, dataDir, settings...)
}

// site serves pages by their index.
type site struct{ *httptest.Server }

func newSite(pages []corpus.Page) site {
	return site{httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		index, err := strconv.Atoi(r.URL.Path[1:])
		if err != nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/html")
		w.Header().Set("Content-Length", strconv.Itoa(len(pages[index].HTML)))
		_, _ = w.Write(pages[index].HTML)
	}))}
}

func (s site) url(index int) string { return s.URL + "/" + strconv.Itoa(index) }

// each calls work for 0 to count-1, several at once.
func (b *bench) each(count int, work func(int) error) error {
	var next atomic.Int64
	var workers errgroup.Group
	for range b.concurrency {
		workers.Go(func() (err error) {
			for i := int(next.Add(1)) - 1; i < count && err == nil; i = int(next.Add(1)) - 1 {
				err = work(i)
			}
			return err
		})
	}
	return workers.Wait()
}

type object = map[string]any
