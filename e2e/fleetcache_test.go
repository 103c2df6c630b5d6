//go:build unix

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"forage/e2e/harness"
)

// awaitReply repeats a call until path has the wanted value.
func awaitReply(call func() reply, path string, want any) {
	deadline := time.Now().Add(30 * time.Second)
	for call().text(path) != fmt.Sprint(want) && time.Now().Before(deadline) {
		time.Sleep(50 * time.Millisecond)
	}
	call().is(path, want)
}

func (s server) awaitHealth(path, want string) {
	awaitReply(func() reply { return s.send("GET", "/health", "") }, path, want)
}

func (s server) awaitCached(query, url string) {
	awaitReply(func() reply { return s.cache("query", query) }, "results.0.url", url)
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestNodesShareTheCacheThroughRedisAndRideOutItsFailures(t *testing.T) {
	store, web := harness.Redis(t), newSite(t)
	url := web.page("/a", article)
	store.Stop()
	settings := store.Settings
	one, two := start(t, settings...), start(t, settings...)
	unavailable := func(suffix string) {
		one.awaitHealth("services.redis", "unavailable")
		one.fetch(url+suffix).has("markdown", firstSentence).has("warning", "could not be cached")
	}
	recovered := func() {
		one.awaitHealth("status", "healthy")
		two.awaitHealth("status", "healthy")
	}
	unavailable("")
	one.cache("query", "tide").fails(503, "store_unavailable")

	succeed(t, store.Restart())
	recovered()
	one.fetch(url).is("cached", false, "warning", nil)
	two.fetch(url).is("cached", true)
	two.cache("query", "tide").is("results.0.url", url)

	succeed(t, store.Process.Signal(syscall.SIGSTOP))
	unavailable("?frozen")
	succeed(t, store.Restart())
	recovered()
	one.fetch(url, "mode", "cache").is("cached", true)

	client := redis.NewClient(&redis.Options{Addr: store.Addr})
	defer client.Close()
	succeed(t, client.Set(t.Context(), "ballast", make([]byte, 8<<20), 0).Err())
	succeed(t, client.ConfigSet(t.Context(), "maxmemory", "6mb").Err())
	unavailable("?full")
	one.fetch(url).is("cached", true)
	succeed(t, client.Del(t.Context(), "ballast").Err())
	recovered()

	two.cache("clear", true, "query", "tide").is("cleared", 1)
	awaitReply(func() reply { return one.fetch(url, "mode", "cache") }, "error_reason", "cache_miss")
	one.fetch(url)
	succeed(t, store.Wipe())
	recovered()
	awaitReply(func() reply { return one.fetch(url + "?new") }, "cached", true)
	two.awaitCached("tide", url+"?new")
	two.cache("query", "tide").is("results.1", nil)
}

func TestMeilisearchCatchesUpWhenNewRestartedOrWiped(t *testing.T) {
	for _, withRedis := range []bool{false, true} {
		t.Run(fmt.Sprint("redis=", withRedis), func(t *testing.T) {
			search, web, dir := harness.Meilisearch(t), newSite(t), t.TempDir()
			var settings []string
			if withRedis {
				settings = harness.Redis(t).Settings
			}
			// More than a search reads for itself, so that only the index can find the first.
			url := web.file("/a", "text/plain", "filler")
			earlier, during := web.file("/earlier", "text/plain", "walrus"), web.file("/during", "text/plain", "narwhal")
			run(t, dir, settings, "fetch", earlier)
			search.Stop()
			forage := startIn(t, dir, slices.Concat(settings, search.Settings)...)
			forage.awaitHealth("services.meilisearch", "unavailable")
			forage.fetch(during).hasStatus(200)
			for i := range 70 {
				forage.fetch(fmt.Sprint(url, "?", i)).is("warning", nil)
			}
			forage.cache("query", "walrus").fails(503, "search_backend_unavailable")
			forage.cache("stats", true).is("stats.total_urls", 72)
			for _, comeBack := range []func() error{search.Restart, search.Wipe} {
				succeed(t, comeBack())
				forage.awaitCached("walrus", earlier)
				forage.awaitCached("narwhal", during)
				forage.awaitHealth("status", "healthy")
			}
			start(t, search.Settings[0], "FORAGE_MEILI_KEY=wrong").awaitHealth("services.meilisearch", "unavailable")
		})
	}
}

func TestABadServiceAddressIsNamedWithoutItsSecret(t *testing.T) {
	for _, setting := range []string{"FORAGE_REDIS_URL=redis://:hunter2/x@127.0.0.1:1", "FORAGE_MEILI_URL=ftp://u:hunter2@127.0.0.1:1"} {
		name, _, _ := strings.Cut(setting, "=")
		if _, stderr, code := run(t, t.TempDir(), []string{setting}, "cache"); code != 2 || !strings.Contains(stderr, name) || strings.Contains(stderr, "hunter2") {
			t.Errorf("exit %d: %s", code, stderr)
		}
	}
}
