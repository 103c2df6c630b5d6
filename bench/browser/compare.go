package main

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"forage/bench/proc"
	"forage/bench/score"
)

//go:embed crawl4ai_peer.py
var peerScript string

const (
	singlesPerRound = 8
	// breather lets a contender finish closing pages before the next measurement.
	breather = 500 * time.Millisecond
)

type contender struct {
	name string
	// batch returns the text of each page.
	batch func(urls []string) ([]string, error)
	cpu   func() time.Duration

	singles, batches, batchCPU []time.Duration
}

func compare(o options, render renderer, site string) error {
	if o.server == "" {
		return errors.New("compare needs -server")
	}
	peer, peerPID, stop, err := startCrawl4AI(o)
	if err != nil {
		return err
	}
	defer stop()
	forage := &contender{name: "forage", cpu: func() time.Duration { return proc.TreeCPU(o.pid, peerPID) }}
	forage.batch = func(urls []string) ([]string, error) {
		texts, errs := make([]string, len(urls)), make([]error, len(urls))
		inParallel(len(urls), o.concurrency, func(i int) { texts[i], errs[i] = render(context.Background(), urls[i], time.Minute) })
		return texts, errors.Join(errs...)
	}
	batched := &contender{name: "as urls", cpu: forage.cpu, batch: func(urls []string) ([]string, error) { return fetchBatch(o, urls) }}
	all, pages := []*contender{forage, batched, peer}, cmp.Or(o.pages, 48)
	for range o.rounds {
		for _, c := range all {
			if err := c.round(site, pages); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
		}
	}
	fmt.Printf("%d rounds of %d pages, %d at once; medians; all content checked\n", o.rounds, pages, o.concurrency)
	for _, c := range all {
		fmt.Printf("%-9s batch %5.2f pages/s  %4d ms CPU/page   single %4d ms\n", c.name,
			float64(pages)/score.Median(c.batches).Seconds(), score.Median(c.batchCPU).Milliseconds()/int64(pages), score.Median(c.singles).Milliseconds())
	}
	ratio := func(theirs, ours []time.Duration) float64 {
		return score.Median(theirs).Seconds() / score.Median(ours).Seconds()
	}
	fmt.Printf("forage is %.2fx as fast on a batch sent as urls, %.2fx on as many separate requests, and %.2fx on single pages\n",
		ratio(peer.batches, batched.batches), ratio(peer.batches, forage.batches), ratio(peer.singles, forage.singles))
	return nil
}

func (c *contender) round(site string, pages int) error {
	if _, err := c.measure(newPages(site, 2)); err != nil {
		return err
	}
	for _, url := range newPages(site, singlesPerRound) {
		took, err := c.measure([]string{url})
		if err != nil {
			return err
		}
		c.singles = append(c.singles, took)
	}
	time.Sleep(breather)
	before := c.cpu()
	took, err := c.measure(newPages(site, pages))
	time.Sleep(breather)
	c.batches, c.batchCPU = append(c.batches, took), append(c.batchCPU, c.cpu()-before)
	return err
}

func (c *contender) measure(urls []string) (time.Duration, error) {
	start := time.Now()
	texts, err := c.batch(urls)
	took := time.Since(start)
	for i := 0; i < len(urls) && err == nil; i++ {
		err = checkContent(urls[i], texts[i])
	}
	return took, err
}

func startCrawl4AI(o options) (peer *contender, pid int, stop func(), err error) {
	chromium, err := exec.LookPath(o.chromium)
	if err != nil {
		return nil, 0, nil, err
	}
	home, err := os.MkdirTemp("", "crawl4ai-")
	if err != nil {
		return nil, 0, nil, err
	}
	cmd := exec.Command(o.python, "-c", peerScript, chromium, fmt.Sprint(o.concurrency))
	cmd.Env = append(os.Environ(), "CRAWL4_AI_BASE_DIRECTORY="+home, "CRAWL4AI_NO_CLOUD_NOTICE=1", "LITELLM_LOCAL_MODEL_COST_MAP=True", "DO_NOT_TRACK=1")
	cmd.Stderr = os.Stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return nil, 0, nil, errors.Join(err, os.RemoveAll(home))
	}
	answers := json.NewDecoder(out)
	peer = &contender{name: "Crawl4AI", cpu: func() time.Duration { return proc.TreeCPU(cmd.Process.Pid, 0) }}
	peer.batch = func(urls []string) (texts []string, err error) {
		if err := json.NewEncoder(in).Encode(urls); err != nil {
			return nil, err
		}
		err = answers.Decode(&texts)
		return texts, err
	}
	return peer, cmd.Process.Pid, func() { _, _, _ = in.Close(), cmd.Wait(), os.RemoveAll(home) }, nil
}
