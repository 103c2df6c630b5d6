//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"forage/bench/corpus"
	"forage/bench/score"
	"forage/e2e/harness"
)

// bySize returns the real pages at the given percentiles of their true text's length.
func bySize(percentiles ...int) (chosen []corpus.Page, err error) {
	pages, err := corpus.Load("pages")
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(pages, func(a, b corpus.Page) int { return len(a.MainContent) - len(b.MainContent) })
	for _, percentile := range percentiles {
		chosen = append(chosen, pages[len(pages)*percentile/100])
	}
	return chosen, nil
}

// cached compares cache hits with a bare echo handler that returns the same bytes.
func cached(b *bench) error {
	pages, err := bySize(10, 50, 90, 99)
	if err != nil {
		return err
	}
	baseline, err := b.build("forage/bench/baseline")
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
	fmt.Printf("%-12s %8s %10s %10s %6s\n", "route", "bytes", "forage/s", "echo/s", "ratio")
	for _, route := range []string{"/v1/fetch", "/v2/scrape"} {
		for i := range pages {
			request := object{"url": web.url(i)}
			var reply json.RawMessage
			for range 2 {
				if _, err := harness.Post(server.URL+route, request, &reply); err != nil {
					return err
				}
			}
			ours, theirs, err := b.race(server.URL+route, baseline, request, reply)
			if err != nil {
				return err
			}
			fmt.Printf("%-12s %8d %10.0f %10.0f %6.2f\n", route, len(reply), ours, theirs, ours/theirs)
		}
	}
	return nil
}

func (b *bench) race(endpoint, baseline string, request object, reply []byte) (ours, theirs float64, err error) {
	body, _ := json.Marshal(request)
	script, answer := filepath.Join(b.dir, "post.lua"), filepath.Join(b.dir, "answer.json")
	if err := os.WriteFile(script, fmt.Appendf(nil, "wrk.method = 'POST'\nwrk.body = '%s'\n", body), 0o600); err != nil {
		return 0, 0, err
	}
	if err := os.WriteFile(answer, reply, 0o600); err != nil {
		return 0, 0, err
	}
	bare, err := startBaseline(baseline, "-bytes", answer)
	if err != nil {
		return 0, 0, err
	}
	defer bare.stop()
	var rates [2][]float64
	for range b.rounds {
		for i, url := range []string{endpoint, bare.url + "/bytes"} {
			output, err := exec.Command("wrk", "-t1", "-c32", "-d2s", "-s", script, url).Output()
			_, rest, found := strings.Cut(string(output), "Requests/sec:")
			if err != nil || !found || strings.Contains(string(output), "Non-2xx") {
				return 0, 0, fmt.Errorf("wrk: %s: %w", output, err)
			}
			rate, _ := strconv.ParseFloat(strings.Fields(rest)[0], 64)
			rates[i] = append(rates[i], rate)
		}
	}
	return score.Median(rates[0]), score.Median(rates[1]), nil
}
