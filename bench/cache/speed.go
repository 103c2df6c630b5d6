package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/zstd"

	"forage/bench/corpus"
	"forage/bench/proc"
	"forage/core/cache"
	"forage/core/models"
	"forage/core/page"
)

func cpuTime() time.Duration { return proc.TreeCPU(os.Getpid(), 0) }

// write times what the cache adds to a scrape, beside the compression that any cache would need.
func write() {
	pages := must(corpus.Load("pages"))
	renderings := make([]*page.Rendering, len(pages))
	for i, p := range pages {
		renderings[i] = render(p.URL, p.HTML)
	}
	c, encoder := open("", nil), must(zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest)))
	defer c.Close()
	defer profile()()
	perPage := func(work func(i int)) time.Duration {
		before := cpuTime()
		for i := range pages {
			work(i)
		}
		must(0, c.CatchUp(ctx))
		return (cpuTime() - before) / time.Duration(len(pages))
	}
	baseline := perPage(func(i int) { encoder.EncodeAll(pages[i].HTML, nil) })
	stored := perPage(func(i int) { put(c, pages[i].URL, renderings[i], pages[i].HTML) })
	const hits = 1000
	hit := perPage(func(i int) {
		for range hits {
			must(c.Get(cache.Key{URL: pages[i].URL}, cache.Any))
		}
	})
	fmt.Printf("CPU to store and index a page: %s, %.1f times its compression alone; a hit: %s\n", stored, float64(stored)/float64(baseline), hit/hits)
}

// noise stands in for the model while a large cache is filled, which would take it hours.
// Scanning and scoring its vectors costs the same.
type noise struct{ queries models.Embedder }

func (noise) ID() string { return "noise" }

func (n noise) Embed(ctx context.Context, texts []string) (vectors [][]float32, err error) {
	if n.queries != nil && len(texts) == 1 && !strings.Contains(texts[0], "\n") {
		return n.queries.Embed(ctx, texts)
	}
	for _, text := range texts {
		vector, random := make([]float32, 384), rand.New(rand.NewPCG(xxhash.Sum64String(text), 1))
		for i := range vector {
			vector[i] = float32(random.NormFloat64() / math.Sqrt(384))
		}
		vectors = append(vectors, vector)
	}
	return vectors, nil
}

// fill makes pages of about 4 KB from paragraphs of the Python documentation. They share one subject,
// so the words of the questions are as frequent as they can be.
func fill(c *cache.Cache) {
	var sources []*page.Rendering
	var paragraphs [][]string
	eachPythonPage(func(_ string, rendering *page.Rendering) {
		sources, paragraphs = append(sources, rendering), append(paragraphs, strings.Split(rendering.Content, "\n\n"))
	})
	random := rand.New(rand.NewPCG(1, 2))
	for i := range *pageCount {
		var content strings.Builder
		source := random.IntN(len(sources))
		for content.Len() < 4000 {
			paragraph := paragraphs[source][random.IntN(len(paragraphs[source]))]
			content.WriteString(paragraph[:min(len(paragraph), 2000)] + "\n\n")
		}
		put(c, fmt.Sprintf("https://site%d.test/section%d/page%d", i/5000, i%50, i), textOf(sources[source].Meta.Title, content.String()), nil)
	}
}

func scale() {
	model := noise{}
	if *modelsDir != "" {
		model.queries = realModel()
	}
	dir := cmp.Or(*keptDir, filepath.Join(scratch, "scale"))
	c := open(dir, func() (models.Embedder, string) { return model, "" })
	if must(c.Stats(ctx, cache.Query{})).URLs == 0 {
		fill(c)
	}
	must(0, c.CatchUp(ctx))
	awaitVectors(c, model)
	c.Close()

	c = open(dir, func() (models.Embedder, string) { return model, "" })
	defer c.Close()
	defer profile()()
	var questions []string
	for line := range strings.Lines(pythonQuestions) {
		questions = append(questions, line[:strings.IndexByte(line, '\t')])
	}
	operators := []string{`python AND function`, `file OR module OR class`, `object NOT string`, `"return value"`, `"of the object"`, `(socket OR thread) AND NOT "file name"`, `NOT python`, `the`}
	search := func(q cache.Query) func(string) {
		return func(text string) {
			q.Text = text
			must(c.Search(ctx, q))
		}
	}
	measure("questions", questions, search(cache.Query{}))
	measure("operators on frequent words", operators, search(cache.Query{}))
	measure("questions in one site", questions, search(cache.Query{URLGlob: "site3.test/*"}))
	measure("questions in */section7/*", questions, search(cache.Query{URLGlob: "*/section7/*"}))
	measure("the newest", make([]string, 9), search(cache.Query{}))
	measure("stats", make([]string, 9), func(string) { must(c.Stats(ctx, cache.Query{})) })
	measure("hybrid", questions, func(text string) {
		hits, _, err := c.Hybrid(ctx, cache.Query{Text: text})
		must(hits, err)
	})
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	fmt.Printf("%d pages; %d MB of heap in use\n", must(c.Stats(ctx, cache.Query{})).URLs, memory.HeapAlloc>>20)
}

func measure(name string, texts []string, call func(text string)) {
	var times []time.Duration
	var before time.Duration
	for i, text := range slices.Concat(texts[:1], texts) {
		if i == 1 {
			before = cpuTime()
		}
		started := time.Now()
		call(text)
		times = append(times, time.Since(started).Round(100*time.Microsecond))
	}
	cpu := ((cpuTime() - before) / time.Duration(len(texts))).Round(100 * time.Microsecond)
	slices.Sort(times[1:])
	fmt.Printf("%-28s first call %s; then median %s, slowest %s, mean CPU %s\n", name, times[0], times[len(times)/2], times[len(times)-1], cpu)
}
