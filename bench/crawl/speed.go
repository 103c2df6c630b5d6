//go:build linux

package main

import (
	"cmp"
	_ "embed"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"strconv"
	"strings"
	"time"

	"forage/bench/proc"
	"forage/bench/score"
	"forage/e2e/harness"
)

//go:embed crawl4ai_peer.py
var crawl4aiPeer string

// lap is one crawl, from its request to its end, without the program's start.
type lap struct {
	pages     int
	took, cpu time.Duration
}

type contestant struct {
	name  string
	crawl func(url string) (lap, error)
}

func speed(b *bench) error {
	b.pages = cmp.Or(b.pages, 1000)
	site := harness.NewMaze(b.pages, 0).Server
	if b.site != "" {
		site = folderSite(b.site)
	}
	contestants := []contestant{{"forage", b.crawlForage}}
	if b.crw != "" {
		contestants = append(contestants, contestant{"fastCRW", b.crawlCRW})
	}
	if b.python != "" {
		contestants = append(contestants, contestant{"Crawl4AI", b.crawlCrawl4AI})
	}
	rates, costs, pages := map[string][]float64{}, map[string][]float64{}, map[string]int{}
	for range b.rounds {
		for _, c := range contestants {
			result, err := c.crawl(site.URL + "/")
			if b.stopAll(); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			rates[c.name], pages[c.name] = append(rates[c.name], float64(result.pages)/result.took.Seconds()), result.pages
			costs[c.name] = append(costs[c.name], result.cpu.Seconds()*1000/float64(result.pages))
		}
	}
	for _, c := range contestants {
		fmt.Printf("%-9s %5d pages  %7.1f pages/s  %6.2f ms of CPU a page  forage is %.2fx\n",
			c.name, pages[c.name], score.Median(rates[c.name]), score.Median(costs[c.name]), score.Median(rates["forage"])/score.Median(rates[c.name]))
	}
	return nil
}

// folderSite does not redirect index.html, as http.FileServer would.
func folderSite(folder string) *httptest.Server {
	files := http.FileServer(http.Dir(folder))
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.URL.Path = withoutIndex(r.URL.Path)
		files.ServeHTTP(w, r)
	}))
}

func withoutIndex(route string) string {
	if folder, file := path.Split(route); file == "index.html" {
		return folder
	}
	return route
}

func timed(pid int, crawl func() (int, error)) (result lap, err error) {
	began, before := time.Now(), proc.TreeCPU(pid, 0)
	result.pages, err = crawl()
	result.took, result.cpu = time.Since(began), proc.TreeCPU(pid, 0)-before
	return result, err
}

// crawlForage leaves the cache and its index on, which the peers do not have.
func (b *bench) crawlForage(url string) (lap, error) {
	server, err := b.start(harness.Serve, "", "FORAGE_HOST_CONCURRENCY="+strconv.Itoa(b.concurrency), "FORAGE_WORKERS="+strconv.Itoa(b.concurrency))
	if err != nil {
		return lap{}, err
	}
	return timed(server.Process.Pid, func() (int, error) {
		var job harness.Job
		_, err := harness.Post(server.URL+"/v1/crawl", map[string]any{"url": url, "async": true, "max_pages": b.pages, "max_depth": 10}, &job)
		if err == nil {
			job, err = server.Await(job.ID, nil)
		}
		return job.Counts.Completed, err
	})
}

// crawlCRW lifts fastCRW's rate limits and turns its browser off. Its status has every page, so it is
// asked only once it has gone idle, and that wait is not counted.
func (b *bench) crawlCRW(url string) (lap, error) {
	reserved := httptest.NewServer(nil)
	base, limit := reserved.URL, strconv.Itoa(b.concurrency)
	reserved.Close()
	command := exec.Command(b.crw)
	command.Dir = b.dir
	command.Env = append(os.Environ(), "CRW_SERVER__HOST=127.0.0.1", "CRW_SERVER__PORT="+base[strings.LastIndexByte(base, ':')+1:],
		"CRW_ALLOW_LOOPBACK_FOR_TESTS=1", "CRW_SERVER__RATE_LIMIT_RPS=0", "CRW_CRAWLER__REQUESTS_PER_SECOND=100000",
		"CRW_CRAWLER__PER_HOST_MAX_CONCURRENT="+limit, "CRW_CRAWLER__MAX_CONCURRENCY="+limit, "CRW_RENDERER__MODE=none", "RUST_LOG=error")
	if err := command.Start(); err != nil {
		return lap{}, err
	}
	b.stops = append(b.stops, func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	for tries := 0; harness.Get(base+"/health", new(any)) != nil && tries < 500; tries++ {
		time.Sleep(20 * time.Millisecond)
	}
	var status struct {
		ID, Status, Error string
		Completed         int
	}
	result, err := timed(command.Process.Pid, func() (int, error) {
		_, err := harness.Post(base+"/v1/crawl", map[string]any{"url": url, "maxPages": b.pages, "maxDepth": 10, "formats": []string{"markdown"}}, &status)
		awaitIdle(command.Process.Pid)
		return 0, err
	})
	if err == nil {
		err = harness.Get(base+"/v1/crawl/"+status.ID, &status)
	}
	if result.pages, result.took = status.Completed, result.took-idleSpan; err == nil && status.Status != "completed" {
		err = fmt.Errorf("it went idle at %+v", status)
	}
	return result, err
}

const idleSpan = 500 * time.Millisecond

// awaitIdle returns when a process has used no CPU for idleSpan.
func awaitIdle(pid int) {
	for used, since := proc.TreeCPU(pid, 0), time.Now(); time.Since(since) < idleSpan; time.Sleep(50 * time.Millisecond) {
		if now := proc.TreeCPU(pid, 0); now != used {
			used, since = now, time.Now()
		}
	}
}

func (b *bench) crawlCrawl4AI(url string) (lap, error) {
	command := exec.Command(b.python, "-c", crawl4aiPeer, url, strconv.Itoa(b.pages), strconv.Itoa(b.concurrency))
	command.Env, command.Stderr = append(os.Environ(), "CRAWL4_AI_BASE_DIRECTORY="+b.dir, "DO_NOT_TRACK=1", "CRAWL4AI_NO_CLOUD_NOTICE=1", "LITELLM_LOCAL_MODEL_COST_MAP=True"), os.Stderr
	output, err := command.Output()
	var result lap
	if err == nil {
		_, err = fmt.Sscan(string(output), &result.pages, &result.took, &result.cpu)
	}
	return result, err
}
