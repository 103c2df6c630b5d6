package e2e

import (
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	_ "modernc.org/sqlite"
)

func TestFreshnessRevalidationAndChange(t *testing.T) {
	forage := start(t)
	for _, validator := range []string{"ETag", "Last-Modified"} {
		web := newSite(t)
		var version, bodiesSent atomic.Int64
		url := web.route("/a", func(w http.ResponseWriter, r *http.Request) {
			stamp := time.Unix(1e9+version.Load(), 0).UTC().Format(http.TimeFormat)
			w.Header().Set(validator, stamp)
			if r.Header.Get("If-None-Match") == stamp || r.Header.Get("If-Modified-Since") == stamp {
				w.WriteHeader(http.StatusNotModified)
				return
			}
			bodiesSent.Add(1)
			_, _ = io.WriteString(w, strings.Replace(article, "an hour", fmt.Sprint(version.Load(), " hours"), 1))
		})
		forage.fetch(url, "mode", "cache").fails(404, "cache_miss")
		hash := forage.fetch(url).is("cached", false, "changed", nil).text("content_hash")
		forage.fetch(url+"#part", "max_age", 3600).is("cached", true, "fetch_method", "cache", "content_hash", hash).has("cached_at", "T")
		forage.fetch(url, "mode", "cache", "max_age", 0).is("stale", true)
		forage.fetch(url, "max_age", 0, "format", "text").is("revalidated", true, "changed", false).has("markdown", "0 hours")
		if web.count("/a") != 2 || bodiesSent.Load() != 1 {
			t.Errorf("%s: %d requests and %d bodies", validator, web.count("/a"), bodiesSent.Load())
		}
		forage.fetch(url, "force_refresh", true).is("cached", false, "changed", false)
		version.Add(1)
		forage.fetch(url, "max_age", 0).is("changed", true, "previous_hash", hash, "diff_summary", "lines added: 1, removed: 1")
		forage.fetch(url).is("cached", true).has("markdown", "1 hours")
	}
}

func TestAnOutageKeepsTheCopyAndA404RemovesIt(t *testing.T) {
	forage, web := start(t, "FORAGE_RETRIES=0", "FORAGE_CACHE_LIFE=0s"), newSite(t)
	var status atomic.Int64
	url := web.route("/a", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(int(status.Load()))
		_, _ = io.WriteString(w, article)
	})
	status.Store(200)
	forage.fetch(url).hasStatus(200)
	status.Store(503)
	forage.fetch(url).fails(502, "http_503")
	forage.fetch(url, "mode", "cache").is("http_status", 200, "stale", true)
	status.Store(404)
	forage.fetch(url).is("http_status", 404)
	forage.fetch(url, "mode", "cache").fails(404, "cache_miss")
}

func TestWhatCredentialsFetchIsNeitherCachedNorLogged(t *testing.T) {
	forage, web := start(t), newSite(t)
	url := web.route("/me", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "hello %s%s", r.Header.Get("Cookie"), r.Header.Get("Authorization"))
	})
	forage.fetch(url, "headers", object{"cookie": "hunter2"}).is("markdown", "hello hunter2")
	forage.fetch(strings.Replace(url, "//", "//u:hunter2@", 1)).has("markdown", "Basic").is("url", url)
	forage.fetch(url, "mode", "cache").fails(404, "cache_miss")
	forage.fetch(url).is("markdown", "hello ")
	forage.fetch(url, "headers", object{"cookie": "other"}).is("markdown", "hello other")
	forage.fetch(url, "headers", object{"cookie": "hunter2\r\nX: y"}).fails(400, "invalid_input").lacks("error", "hunter2")
	if strings.Contains(forage.Log(), "hunter2") {
		t.Errorf("the log has a secret: %s", forage.Log())
	}
}

func TestCommandsAndAServerShareAFolder(t *testing.T) {
	dir, web := t.TempDir(), newSite(t)
	var version atomic.Int64
	url := web.route("/a", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "version ", version.Load()) })
	var commands sync.WaitGroup
	for i := range 6 {
		commands.Go(func() {
			if stdout, stderr, code := run(t, dir, nil, "fetch", fmt.Sprint(url, "?", i)); code != 0 || stdout != "version 0\n" || stderr != "" {
				t.Errorf("exit %d: %s%s", code, stdout, stderr)
			}
		})
	}
	forage := startIn(t, dir)
	commands.Wait()
	forage.fetch(url+"?1").is("cached", true)
	version.Add(1)
	run(t, dir, nil, "fetch", url+"?1", "--force-refresh")
	forage.fetch(url+"?1").is("cached", true, "markdown", "version 1")

	// What a local user fetched from loopback stays out of reach of callers who could not fetch it.
	remote := startIn(t, dir, "FORAGE_API_TOKEN=token")
	for _, mode := range []string{"default", "cache"} {
		remote.send("POST", "/v1/fetch", `{"url": "`+url+`?1", "mode": "`+mode+`"}`, "Authorization", "Bearer token").fails(400, "ssrf_private_target")
	}
}

func TestTheCacheKeepsToItsSize(t *testing.T) {
	forage, web := start(t, "FORAGE_CACHE_SIZE=20KB"), newSite(t)
	url := web.page("/a", article)
	for i := range 20 {
		forage.fetch(fmt.Sprint(url, "?", i)).hasStatus(200)
	}
	forage.fetch(url+"?0", "mode", "cache").fails(404, "cache_miss")
	forage.fetch(url+"?19", "mode", "cache").is("cached", true)
}

func TestARenderingByAnEarlierReleaseIsRedoneWithoutAFetch(t *testing.T) {
	forage, web := start(t), newSite(t)
	url := web.page("/a", article)
	hash := forage.fetch(url).text("content_hash")
	db, err := sql.Open("sqlite", filepath.Join(forage.DataDir, "cache.db")+"?_pragma=busy_timeout(10000)")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec(`UPDATE pages SET facts = json_set(facts, '$.renderer', 'old', '$.content_hash', 'old')`); err != nil {
		t.Fatal(err)
	}
	forage.fetch(url, "mode", "cache").is("content_hash", hash)
}
