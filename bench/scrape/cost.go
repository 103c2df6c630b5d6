//go:build linux

package main

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"forage/bench/corpus"
	"forage/bench/score"
	"forage/e2e/harness"
)

// contestant is a started server, and how to have it scrape.
type contestant struct {
	endpoint string
	options  object
	process  *os.Process
	// finish waits for work that goes on behind the requests.
	finish func() error
	stop   func()
}

func (b *bench) forageAt(path string, options object) func() (*contestant, error) {
	return func() (*contestant, error) {
		server, err := b.serve()
		if err != nil {
			return nil, err
		}
		return &contestant{server.URL + path, options, server.Process, func() error { return awaitIndex(server) }, func() { _ = server.Stop() }}, nil
	}
}

func peerAt(path string, options object, start func() (*peer, error)) func() (*contestant, error) {
	return func() (*contestant, error) {
		server, err := start()
		if err != nil {
			return nil, err
		}
		return &contestant{server.url + path, options, server.command.Process, func() error { return nil }, server.stop}, nil
	}
}

// cost has each server, freshly started, scrape every real page once.
func cost(b *bench) error {
	pages, err := corpus.Load("pages")
	if err != nil {
		return err
	}
	pages = slices.DeleteFunc(pages, func(page corpus.Page) bool { return len(page.HTML) > b.maxKB<<10 })
	baseline, err := b.build("forage/bench/baseline")
	if err != nil {
		return err
	}
	web := newSite(pages)
	defer web.Close()
	type entry struct {
		name       string
		start      func() (*contestant, error)
		cpu, rates []float64
		failed     int64
	}
	entries := []*entry{
		{name: "forage /v1/fetch", start: b.forageAt("/v1/fetch", object{"render_js": "never"})},
		{name: "forage /v2/scrape", start: b.forageAt("/v2/scrape", object{"fastMode": true})},
		{name: "readability + html-to-markdown", start: peerAt("/scrape", nil, func() (*peer, error) { return startBaseline(baseline) })},
	}
	if b.crw != "" {
		entries = append(entries, &entry{name: "fastCRW", start: peerAt("/v1/scrape", object{"formats": []string{"markdown"}, "renderJs": false}, b.startCRW)})
	}
	for range b.rounds {
		for _, e := range entries {
			server, err := e.start()
			if err != nil {
				return err
			}
			started := time.Now()
			e.failed, err = b.scrapeAll(server, web, len(pages))
			e.rates = append(e.rates, float64(len(pages))/time.Since(started).Seconds())
			e.cpu = append(e.cpu, cpuTime(server.process).Seconds()*1000/float64(len(pages)))
			if server.stop(); err != nil {
				return err
			}
		}
	}
	fmt.Printf("%-32s %12s %10s %10s %10s %7s\n", "", "CPU ms/page", "forage/it", "pages/s", "forage/it", "failed")
	for _, e := range entries {
		fmt.Printf("%-32s %12.2f %10.2f %10.1f %10.2f %7d\n", e.name,
			score.Median(e.cpu), score.Median(entries[0].cpu)/score.Median(e.cpu), score.Median(e.rates), score.Median(entries[0].rates)/score.Median(e.rates), e.failed)
	}
	return nil
}

func (b *bench) scrapeAll(server *contestant, web site, count int) (int64, error) {
	var failed atomic.Int64
	err := b.each(count, func(i int) error {
		request := object{"url": web.url(i)}
		maps.Copy(request, server.options)
		status, err := harness.Post(server.endpoint, request, nil)
		if status != http.StatusOK {
			failed.Add(1)
		}
		return err
	})
	if err == nil {
		err = server.finish()
	}
	return failed.Load(), err
}
