//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"time"

	"forage/bench/score"
	"forage/e2e/harness"
)

const latencyRuns = 21

// latency times the start of a server, and one call through each interface.
func latency(b *bench) error {
	var starts []float64
	for range latencyRuns {
		started := time.Now()
		server, err := b.serve()
		if err != nil {
			return err
		}
		response, err := harness.Client.Get(server.URL + "/health")
		if err != nil {
			return err
		}
		starts = append(starts, since(started))
		response.Body.Close()
		_ = server.Stop()
	}
	fmt.Printf("start on an empty folder to the first answer: %.0f ms\n", score.Median(starts))

	pages, err := bySize(50, 99)
	if err != nil {
		return err
	}
	web := newSite(pages)
	defer web.Close()
	server, err := b.serve()
	if err != nil {
		return err
	}
	defer server.Stop() //nolint:errcheck // the figures are in by then
	post := func(route string) func(string) error {
		return func(url string) error {
			_, err := harness.Post(server.URL+route, object{"url": url}, nil)
			return err
		}
	}
	fmt.Printf("%-14s %8s %12s %10s\n", "", "page KB", "uncached ms", "cached ms")
	for _, way := range []struct {
		name string
		call func(url string) error
	}{
		{"/v1/fetch", post("/v1/fetch")},
		{"/v2/scrape", post("/v2/scrape")},
		{"/v1/extract", post("/v1/extract")},
		{"forage fetch", func(url string) error {
			return harness.Command(b.forage, filepath.Join(b.dir, "cli"), nil, "fetch", url).Run()
		}},
	} {
		for i, page := range pages {
			var times [2][]float64
			for run := range 2 * latencyRuns {
				started := time.Now()
				if err := way.call(fmt.Sprintf("%s?%d-%x", web.url(i), run/2, way.name)); err != nil {
					return err
				}
				times[run%2] = append(times[run%2], since(started))
			}
			fmt.Printf("%-14s %8d %12.1f %10.1f\n", way.name, len(page.HTML)>>10, score.Median(times[0]), score.Median(times[1]))
		}
	}
	return nil
}
