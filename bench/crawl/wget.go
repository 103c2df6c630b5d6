//go:build linux

package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"path"
	"slices"
	"strings"
	"sync"

	"forage/e2e/harness"
)

// againstWget compares the pages of a crawl with those that wget finds, by what the site served to each.
func againstWget(b *bench) error {
	site := folderSite(cmp.Or(b.site, "/usr/share/doc/python3/html"))
	var asked sync.Map
	files := site.Config.Handler
	site.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		files.ServeHTTP(w, r)
		if strings.HasPrefix(r.UserAgent(), "Wget") && strings.HasPrefix(w.Header().Get("Content-Type"), "text/html") {
			asked.Store(r.URL.Path, true)
		}
	})
	wget := exec.Command("wget", "--spider", "--recursive", "--level=inf", "--quiet", "--no-proxy", site.URL)
	wget.Dir = b.dir
	// It exits with 8 for a broken link.
	if err := wget.Run(); wget.ProcessState == nil {
		return err
	}
	server, err := b.start(harness.Serve, "")
	if err != nil {
		return err
	}
	id, err := server.Crawl(site.URL)
	if err != nil {
		return err
	}
	pages, failures, err := server.Results(id)
	var others, missed []string
	both := 0
	for address := range pages {
		route := withoutIndex(strings.TrimPrefix(address, site.URL))
		if _, found := asked.LoadAndDelete(route); found {
			both++
		} else {
			others = append(others, path.Base(route))
		}
	}
	for route := range asked.Range {
		missed = append(missed, route.(string))
	}
	fmt.Printf("%d HTML pages found by both; only by wget: %v; other files read by forage: %v; broken links: %v\n", both, missed, others, failures)
	if missed != nil {
		err = errors.Join(err, errors.New("pages were missed"))
	}
	if err != nil || b.site != "" {
		return err
	}
	return askCache(server)
}

// questions are about the Python documentation, each with the page that answers it.
var questions = [][2]string{
	{"how do I parse command-line arguments with subcommands", "library/argparse.html"},
	{"read and write CSV files", "library/csv.html"},
	{"create a temporary directory", "library/tempfile.html"},
	{"regular expression lookbehind assertion", "library/re.html"},
	{"heap queue priority queue algorithm", "library/heapq.html"},
	{"sqlite placeholders to bind values in queries", "library/sqlite3.html"},
	{"why is floating point arithmetic inexact", "tutorial/floatingpoint.html"},
	{"frozen dataclass with default factory", "library/dataclasses.html"},
	{"generate secure random tokens for passwords", "library/secrets.html"},
	{"IANA time zone support", "library/zoneinfo.html"},
}

func askCache(server *harness.Server) error {
	awaitIdle(server.Process.Pid)
	for _, question := range questions {
		var found struct{ Results []struct{ URL string } }
		if _, err := harness.Post(server.URL+"/v1/cache", map[string]any{"query": question[0]}, &found); err != nil {
			return err
		}
		place := slices.IndexFunc(found.Results, func(result struct{ URL string }) bool { return strings.HasSuffix(result.URL, question[1]) })
		fmt.Printf("place %d of %2d: %s\n", place+1, len(found.Results), question[0])
	}
	return nil
}
