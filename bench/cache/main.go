// Command cache measures the cache: go run ./bench/cache [flags] docs|hybrid|scale|write...
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/pprof"
	"time"

	"forage/core/cache"
	"forage/core/cache/index"
	"forage/core/metadata"
	"forage/core/models"
	"forage/core/page"
	"forage/e2e/harness"
)

var (
	pageCount  = flag.Int("pages", 100000, "the size of the cache for scale")
	keptDir    = flag.String("keep", "", "a folder where scale keeps its cache between runs")
	pythonDocs = flag.String("docs", "/usr/share/doc/python3/html", "the Python documentation")
	modelsDir  = flag.String("models", os.Getenv("TEST_MODELS_DIR"), "the folder of the models, for hybrid and scale")
	useMeili   = flag.Bool("meili", false, "index with a Meilisearch that is started for the run")
	cpuProfile = flag.String("cpuprofile", "", "write a profile of the measured part to this file")

	ctx     = context.Background()
	scratch string
	meili   *harness.Service
)

func main() {
	flag.Parse()
	parts := map[string]func(){"docs": docs, "hybrid": hybrid, "scale": scale, "write": write}
	for _, name := range flag.Args() {
		if parts[name] == nil {
			log.Fatalf("%s is none of docs, hybrid, scale and write", name)
		}
	}
	scratch = must(os.MkdirTemp("", "forage-bench-cache"))
	defer os.RemoveAll(scratch)
	if *useMeili {
		meili = must(harness.StartMeilisearch(filepath.Join(scratch, "meili")))
		defer meili.Kill()
	}
	for _, name := range flag.Args() {
		fmt.Println("##", name)
		parts[name]()
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func profile() (stop func()) {
	if *cpuProfile != "" {
		must(0, pprof.StartCPUProfile(must(os.Create(*cpuProfile))))
	}
	return pprof.StopCPUProfile
}

func open(dir string, embedder func() (models.Embedder, string)) *cache.Cache {
	if dir == "" {
		dir = must(os.MkdirTemp(scratch, ""))
	}
	config := cache.Config{Dir: dir, Budget: 1 << 40, Log: slog.Default(), Embedder: embedder}
	if meili != nil {
		config.Index = must(index.NewMeili(meili.URL, harness.MeiliKey, slog.Default()))
	}
	return must(cache.Open(ctx, config))
}

func textOf(title, content string) *page.Rendering {
	return &page.Rendering{Content: content, Meta: &metadata.Metadata{Title: title}}
}

func put(c *cache.Cache, url string, rendering *page.Rendering, body []byte) {
	facts := cache.Facts{FinalURL: url, Status: 200, ContentType: "text/html", ContentHash: fmt.Sprintf("%064d", 0)}
	must(0, c.Put(ctx, &cache.Entry{Key: cache.Key{URL: url}, Facts: facts, FetchedAt: time.Now(), Rendering: rendering}, body))
}

// awaitVectors returns when a search has no more to say about missing vectors.
func awaitVectors(c *cache.Cache, model models.Embedder) {
	vector := must(model.Embed(ctx, []string{"anything"}))[0]
	for behind := true; behind; time.Sleep(time.Second) {
		behind = false
		must(c.Similar(ctx, vector, cache.Query{Warn: func(string) { behind = true }}))
	}
}

// tally is the quality of a ranking that has one right answer.
type tally struct{ asked, first, topThree, reciprocal float64 }

// add takes the place of the right answer from 0, or -1.
func (t *tally) add(place int) {
	if t.asked++; place < 0 {
		return
	}
	t.reciprocal += 1 / float64(place+1)
	if place == 0 {
		t.first++
	}
	if place < 3 {
		t.topThree++
	}
}

func (t tally) String() string {
	return fmt.Sprintf("first %.1f%%, in the top three %.1f%%, MRR %.3f, of %.0f", 100*t.first/t.asked, 100*t.topThree/t.asked, t.reciprocal/t.asked, t.asked)
}
