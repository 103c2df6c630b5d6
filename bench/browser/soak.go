package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"forage/bench/proc"
)

const (
	// answerGrace is how long after its timeout a request may still be answered.
	answerGrace = 10 * time.Second
	// memorySlack is what the server's heap and caches may keep after a soak.
	memorySlack = 128 << 20
)

// footprint is what the service holds.
type footprint struct{ processes, profiles, descriptors, resident int }

func (f footprint) String() string {
	return fmt.Sprintf("%d processes, %d temporary folders, %d open files, %d MB", f.processes, f.profiles, f.descriptors, f.resident>>20)
}

func measureFootprint(o options) (f footprint) {
	for _, p := range proc.Tree(o.pid, 0) {
		f.processes++
		f.resident += p.Resident
	}
	profiles, _ := filepath.Glob(filepath.Join(o.tempDir, "*chromium*"))
	descriptors, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", o.pid))
	f.profiles, f.descriptors = len(profiles), len(descriptors)
	return f
}

// soak renders pages while a tenth of them time out or are abandoned and the browser is killed twice.
func soak(o options, render renderer, site string) error {
	baseline := measureFootprint(o)
	if baseline.processes != 1 {
		return fmt.Errorf("start from a server with no browser running; it has %s", baseline)
	}
	urls, start := newPages(site, cmp.Or(o.pages, 1000)), time.Now()
	var mu sync.Mutex
	var errs []error
	var peak footprint
	outcomes, browsers := map[string]int{}, map[int]bool{}
	inParallel(len(urls), o.concurrency, func(i int) {
		kill := i == len(urls)/3 || i == len(urls)*2/3
		killed := kill && killBrowser(o.pid)
		outcome, err := soakOne(render, urls[i], i)
		mu.Lock()
		defer mu.Unlock()
		outcomes[outcome]++
		if killed {
			outcomes["browser killed"]++
		}
		errs = append(errs, err)
		if i%10 == 0 {
			if now := measureFootprint(o); now.resident > peak.resident {
				peak = now
			}
			for _, p := range proc.Tree(o.pid, 0) {
				browsers[p.PID] = true
			}
		}
	})
	fmt.Printf("%d requests in %s: %v\nbefore: %s\npeak:   %s\n", len(urls), time.Since(start).Round(time.Second), outcomes, baseline, peak)

	after := measureFootprint(o)
	settled := func() bool {
		return after.processes == 1 && after.profiles <= baseline.profiles && after.resident <= baseline.resident+memorySlack
	}
	for deadline := time.Now().Add(o.idle); !settled() && time.Now().Before(deadline); after = measureFootprint(o) {
		time.Sleep(time.Second)
	}
	fmt.Printf("after:  %s\n", after)
	if !settled() || outcomes["browser killed"] != 2 {
		errs = append(errs, errors.New("the service is not back at its baseline, or the browser was not killed twice"))
	}
	for _, p := range proc.All() {
		if browsers[p.PID] && p.PID != o.pid && isBrowser(p) {
			errs = append(errs, fmt.Errorf("process %d (%s) was orphaned", p.PID, p.Name))
		}
	}
	return errors.Join(errs...)
}

func soakOne(render renderer, url string, i int) (outcome string, err error) {
	timeout, patience := time.Minute, time.Minute+answerGrace
	switch i % 20 {
	case 7:
		url, timeout, patience = strings.Replace(url, "/vue/", "/hang/", 1), 1500*time.Millisecond, answerGrace
	case 17:
		patience = time.Duration(50+i%13*40) * time.Millisecond
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	text, err := render(ctx, url, timeout)
	switch {
	case i%20 == 17:
		return "abandoned", nil
	case ctx.Err() != nil || errors.Is(err, errNoAnswer):
		return "unanswered", fmt.Errorf("%s got no answer: %w", url, err)
	case i%20 == 7 && err != nil:
		return "timed out", nil
	case err == nil:
		err = checkContent(url, text)
	}
	if err != nil {
		return "failed", err
	}
	return "rendered", nil
}

func isBrowser(p proc.Process) bool { return strings.Contains(p.Name, "chrom") }

// killBrowser kills the main process of the server's browser, as the kernel does when memory runs out.
func killBrowser(server int) bool {
	for _, p := range proc.Tree(server, 0) {
		if p.Parent == server && p.Group == p.PID && isBrowser(p) {
			process, err := os.FindProcess(p.PID)
			return err == nil && process.Kill() == nil
		}
	}
	return false
}
