// Command browser measures rendering: `compare` against Crawl4AI, and `soak` for leaks.
// It reads /proc, so it runs on Linux. See docs/browser.md.
package main

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"time"

	"forage/bench/browser/apps"
)

type options struct {
	server, python, chromium, tempDir string
	pid, pages, concurrency, rounds   int
	idle                              time.Duration
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "browser:", err)
		os.Exit(1)
	}
}

func run() error {
	var o options
	flag.StringVar(&o.server, "server", "", "address of a forage server that may reach loopback (default: a pool in this process)")
	flag.IntVar(&o.pid, "pid", os.Getpid(), "process id of that server")
	flag.StringVar(&o.chromium, "chromium", "chromium", "the browser that forage uses")
	flag.IntVar(&o.pages, "pages", 0, "pages in a batch (default 48) or in the soak (default 1000)")
	flag.IntVar(&o.concurrency, "concurrency", 8, "pages at once")
	flag.StringVar(&o.python, "python", "python3", "compare: a Python that has crawl4ai")
	flag.IntVar(&o.rounds, "rounds", 3, "compare: rounds, in which the two take turns")
	flag.StringVar(&o.tempDir, "tmp", os.TempDir(), "soak: the server's temporary folder")
	flag.DurationVar(&o.idle, "idle", 3*time.Minute, "soak: how long to wait for the idle browser to stop")
	flag.Parse()
	command, ok := map[string]func(options, renderer, string) error{"compare": compare, "soak": soak}[flag.Arg(0)]
	if !ok || flag.NArg() != 1 || o.server != "" && o.pid == os.Getpid() {
		return fmt.Errorf("usage: %s [-server URL -pid PID] [flags] compare|soak", os.Args[0])
	}

	shop, err := apps.Handler()
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("/", shop)
	mux.HandleFunc("/hang/", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	site := httptest.NewServer(mux)
	defer site.Close()
	defer site.CloseClientConnections()

	if o.server != "" {
		return command(o, serverRenderer(o.server), site.URL)
	}
	render, stop := poolRenderer(o.chromium, site.Listener.Addr().String())
	defer stop()
	return command(o, render, site.URL)
}

var lastPage = time.Now().Unix() * 1e4

// newPages returns addresses that no cache has seen, React and Vue in turn.
func newPages(site string, count int) []string {
	urls := make([]string, count)
	for i := range urls {
		lastPage++
		urls[i] = fmt.Sprintf("%s/%s/%d", site, apps.Frameworks[i%len(apps.Frameworks)], lastPage)
	}
	return urls
}

// checkContent fails unless text has all that the page shows.
func checkContent(url, text string) error {
	for _, want := range apps.Content(url[strings.LastIndex(url, "/")+1:]) {
		if !strings.Contains(text, want) {
			return fmt.Errorf("%s lacks %q; it has %.200q", url, want, text)
		}
	}
	return nil
}

// inParallel calls work for each index below count, with so many at once.
func inParallel(count, atOnce int, work func(int)) {
	var all sync.WaitGroup
	slots := make(chan struct{}, atOnce)
	for i := range count {
		slots <- struct{}{}
		all.Go(func() {
			work(i)
			<-slots
		})
	}
	all.Wait()
}
