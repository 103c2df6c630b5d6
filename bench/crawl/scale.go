//go:build linux

package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"time"

	"forage/bench/score"
	"forage/e2e/harness"
)

// workers compares fleets of one and three, on a site that takes 200 ms for each page.
func workers(b *bench) error {
	maze := harness.NewMaze(cmp.Or(b.pages, 1500), 200*time.Millisecond)
	var rates []float64
	for _, count := range []int{1, 3} {
		_, api, settings, err := b.fleet("FORAGE_HOST_CONCURRENCY=1000", "FORAGE_WORKERS="+strconv.Itoa(b.concurrency))
		for i := 0; i < count && err == nil; i++ {
			_, err = b.start(harness.Work, "", settings...)
		}
		if err != nil {
			return err
		}
		took, _, err := crawlAll(api, maze, nil)
		if b.stopAll(); err != nil {
			return err
		}
		rates = append(rates, float64(maze.Size)/took.Seconds())
		fmt.Printf("%d of %d slots: %.1f pages/s, %.2fx\n", count, b.concurrency, rates[len(rates)-1], rates[len(rates)-1]/rates[0])
	}
	return nil
}

// crawlAll times a crawl and checks its results. meanwhile sees the job as it runs.
func crawlAll(server *harness.Server, maze *harness.Maze, meanwhile func(harness.Job) bool) (took time.Duration, id string, err error) {
	began := time.Now()
	if id, err = server.Crawl(maze.URL); err == nil {
		_, err = server.Await(id, meanwhile)
	}
	if took = time.Since(began); err == nil {
		err = maze.Check(server, id)
	}
	return took, id, err
}

var peakMemory = regexp.MustCompile(`VmHWM:\s*(\d+)`)

// large crawls alone with the default settings, and polls and searches meanwhile.
func large(b *bench) error {
	maze := harness.NewMaze(cmp.Or(b.pages, 100000), 0)
	server, err := b.start(harness.Serve, "")
	if err != nil {
		return err
	}
	var failure error
	times := map[string][]float64{}
	measure := func(name string, call func() error) {
		began := time.Now()
		failure = cmp.Or(failure, call())
		times[name] = append(times[name], time.Since(began).Seconds()*1000)
	}
	probe := func(when string, job harness.Job) {
		measure("poll of 100 pages, "+when, func() error {
			return harness.Get(fmt.Sprintf("%s/v1/jobs/%s?cursor=%d.0.0", server.URL, job.ID, max(0, job.Counts.Completed-100)), &struct{}{})
		})
		measure("cache search, "+when, func() error {
			_, err := harness.Post(server.URL+"/v1/cache", map[string]any{"query": fmt.Sprintf("article %d", job.Counts.Completed/2)}, nil)
			return err
		})
	}
	var probed time.Time
	took, id, err := crawlAll(server, maze, func(job harness.Job) bool {
		if time.Since(probed) > time.Second {
			probe("during the crawl", job)
			probed = time.Now()
		}
		return false
	})
	if err != nil {
		return err
	}
	job, err := server.Await(id, nil)
	awaitIdle(server.Process.Pid)
	for range 20 {
		probe("after it", job)
	}
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.Process.Pid))
	kilobytes, _ := strconv.Atoi(string(peakMemory.FindSubmatch(status)[1]))
	fmt.Printf("%d pages in %s, %d requests, %d MB at most\n", maze.Size, took.Round(time.Second), maze.Requests.Load(), kilobytes>>10)
	for _, name := range slices.Sorted(maps.Keys(times)) {
		fmt.Printf("%-38s median %.1f ms, worst %.1f ms\n", name, score.Median(times[name]), slices.Max(times[name]))
	}
	return cmp.Or(err, failure)
}
