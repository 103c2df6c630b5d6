package e2e

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"forage/e2e/harness"
)

func linking(path string, links ...string) string {
	markup := "<title>" + path + "</title><p>This is the page at " + path + ".</p>"
	for _, link := range links {
		markup += fmt.Sprintf(`<a href="%s">%[1]s</a> `, link)
	}
	return markup
}

// web serves pages given as "path link link".
func (s *site) web(pages ...string) *site {
	for _, page := range pages {
		fields := strings.Fields(page)
		pattern := fields[0]
		if strings.HasSuffix(pattern, "/") {
			pattern += "{$}"
		}
		s.page(pattern, linking(fields[0], fields[1:]...))
	}
	return s
}

func (s server) crawl(url string, options ...any) reply {
	s.t.Helper()
	return s.post("/v1/crawl", with(url, options...))
}

// lists checks the set of URLs in a list, each without its origin and followed by its reason, if any.
func (r reply) lists(path, field, want string) reply {
	r.t.Helper()
	items, _ := r.get(path).([]any)
	var got []string
	for i := range items {
		item := fmt.Sprintf("%s.%d", path, i)
		url := r.text(strings.TrimSuffix(item+"."+field, "."))
		if _, route, ok := strings.Cut(strings.TrimPrefix(url, "http://"), "/"); ok {
			url = "/" + route
		}
		if reason := r.get(item + ".reason"); reason != nil {
			url += fmt.Sprint(":", reason)
		}
		got = append(got, url)
	}
	if slices.Sort(got); strings.Join(got, " ") != want {
		r.t.Errorf("%s is %v, want %s, in %d %.900s", path, got, want, r.status, r.raw)
	}
	return r
}

func (r reply) crawled(want string) reply {
	r.t.Helper()
	return r.lists("pages", "url", want)
}

func TestACrawlKeepsToItsScope(t *testing.T) {
	forage, other := start(t), newSite(t).web("/ext /deeper", "/deeper")
	web := newSite(t).web("/ /docs/ /blog", "/blog", "/docs2", "/docs/b /docs/c", "/docs/c /docs/d", "/docs/d", "/docs/é",
		"/docs/ a#top a?utm_source=x a/ b é /docs2 /blog logo.png mailto:a@b.example "+other.URL+"/ext", "/docs/a")
	web.Handle("/old", http.RedirectHandler("/docs/", http.StatusFound))
	forage.crawl(web.URL+"/old").crawled("/docs/ /docs/%C3%A9 /docs/a /docs/b /docs/c").
		is("scope", web.URL+"/docs/", "crawled", 5, "pages.0.depth", 0, "pages.4.depth", 2, "errors", nil, "skipped", nil).
		has("pages.0.markdown", "This is the page at /docs/.")
	if web.count("/docs/a") != 1 || web.count("/docs/logo.png") != 0 {
		t.Errorf("the site saw %v", web.hits)
	}
	docs := web.URL + "/docs/"
	forage.crawl(docs, "max_depth", 0).crawled("/docs/")
	forage.crawl(docs, "max_pages", 1).crawled("/docs/")
	forage.crawl(docs, "max_depth", 1, "max_breadth", 1, "focus", "blog", "whole_site", true).crawled("/blog /docs/")
	forage.crawl(docs, "include_paths", []string{"é$", "/b$"}, "exclude_patterns", []string{"/b$"}).crawled("/docs/ /docs/%C3%A9")
	forage.crawl(docs, "allow_external", true, "exclude_paths", []string{"^/docs/."}).crawled("/docs/ /ext")
	forage.crawl(docs, "allow_external", true, "exclude_hosts", []string{`^127\.`}).crawled("/docs/")
	forage.crawl(web.URL, "max_path_segments", 1).crawled("/ /blog /docs/ /docs2")
	forage.crawl(docs, "strategy", "dfs", "max_depth", 5, "max_pages", 5).crawled("/docs/ /docs/a /docs/b /docs/c /docs/d")
	forage.crawl(web.URL+"/docs/b", "whole_site", true, "max_depth", 1, "extract_links", true, "include_full_markdown", false).
		is("links.0.from", web.URL+"/docs/b", "links.0.to", web.URL+"/docs/c", "pages.0.markdown", "").has("pages.0.excerpt", "This is")
	forage.crawl(docs, "max_total_chars", 40).is("crawled", 5, "dropped_over_budget", 4, "pages.0.truncated", true)

	forage.crawl(docs, "max_pages", 201).fails(400, "invalid_input").has("hint", "async")
	forage.crawl(docs, "include_patterns", []string{"*.html"}).fails(400, "invalid_input")
	forage.crawl(web.URL+"/none").fails(502, "http_404")
	forage.crawl("https://example.com").fails(400, "offline")
}

func TestAShorterWayToAPageExtendsItsReach(t *testing.T) {
	forage, web := start(t), newSite(t).web("/ /long /short", "/long /hub", "/hub /target", "/short /target", "/target /end", "/end")
	forage.crawl(web.URL, "strategy", "dfs", "max_depth", 3).crawled("/ /end /hub /long /short /target")
}

func TestEveryURLOfACrawlHasOneOutcome(t *testing.T) {
	forage, web := start(t), newSite(t)
	web.web("/ /a /copy /moved /away /private/x /sneak /gone /flaky /down /blob /x/x/x/x/x/y", "/a")
	web.file("/robots.txt", "text/plain", "User-agent: *\nDisallow: /private\n")
	web.page("/copy", linking("/a"))
	web.page("/blob", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR")
	web.answer("/down", 500, "text/html", "oops")
	for from, to := range map[string]string{"/moved": "/a", "/away": newSite(t).URL, "/sneak": "/private/y"} {
		web.Handle(from, http.RedirectHandler(to, http.StatusFound))
	}
	web.route("/flaky", func(w http.ResponseWriter, _ *http.Request) {
		if web.count("/flaky") == 1 {
			w.WriteHeader(http.StatusBadGateway)
		}
		_, _ = io.WriteString(w, linking("/flaky"))
	})
	forage.crawl(web.URL, "concurrency", 1).crawled("/ /a /flaky").lists("errors", "url", "/down:http_500 /gone:http_404").
		lists("skipped", "url", "/away:out_of_scope /blob:unsupported_content_type /copy:duplicate /moved:duplicate /private/x:robots /sneak:robots /x/x/x/x/x/y:trap")
	if web.count("/private/x")+web.count("/private/y") != 0 || web.count("/robots.txt") != 1 || web.count("/down") != 3 {
		t.Errorf("the site saw %v", web.hits)
	}
	forage.crawl(web.URL+"/private/x").has("error", "robots.txt").crawled("")
	forage.crawl(web.URL+"/private/x", "ignore_robots", true).fails(502, "http_404")
	forage.crawl(web.URL, "keep_duplicates", true, "include_paths", []string{"^/(a|copy)$"}).crawled("/ /a /copy")

	broken := newSite(t).web("/")
	broken.answer("/robots.txt", 503, "text/plain", "")
	forage.crawl(broken.URL).fails(502, "http_503").has("error", "robots.txt")
}

func TestSitemapsAndMaps(t *testing.T) {
	forage, web := start(t), newSite(t).web("/ /linked", "/linked /far", "/far", "/listed /unlisted", "/plain")
	forage.crawl(web.URL, "strategy", "sitemap").crawled("/ /far /linked").has("warning", "no sitemap")
	forage.crawl(web.URL, "strategy", "map").lists("urls", "", "/ /far /linked").is("sitemap_found", false, "total_found", 3)
	web.file("/robots.txt", "text/plain", "Sitemap: /index.xml\nSitemap: "+web.URL+"/list.txt")
	web.file("/index.xml", "text/xml", "<sitemapindex><sitemap><loc>/index.xml</loc></sitemap><sitemap><loc>/pages.xml</loc></sitemap></sitemapindex>")
	web.file("/pages.xml", "text/xml", "<urlset><url><loc>"+web.URL+"/listed</loc></url><url><loc>https://example.com/a</loc></url></urlset>")
	web.file("/list.txt", "text/plain", web.URL+"/plain\n")
	forage.crawl(web.URL, "strategy", "sitemap").crawled("/ /listed /plain").is("warning", nil, "total_found", 3)
	forage.crawl(web.URL, "strategy", "map", "max_depth", 1).lists("urls", "", "/ /linked /listed /plain /unlisted").is("sitemap_found", true)
	forage.post("/v2/map", with(web.URL, "search", "plain", "limit", 2)).is("links.0.url", web.URL+"/plain", "links.2", nil)
	forage.post("/compat/firecrawl/v1/map", with(web.URL, "sitemapOnly", true)).lists("links", "", "/ /listed /plain")
}

func TestARecrawlRevalidates(t *testing.T) {
	forage, web := start(t), newSite(t)
	var downloads atomic.Int32
	web.route("/{$}", func(w http.ResponseWriter, r *http.Request) {
		if w.Header().Set("ETag", `"1"`); r.Header.Get("If-None-Match") == `"1"` {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		downloads.Add(1)
		_, _ = io.WriteString(w, linking("/", "/a"))
	})
	web.web("/a")
	forage.crawl(web.URL).crawled("/ /a")
	if forage.crawl(web.URL).crawled("/ /a").is("pages.0.cached", true); downloads.Load() != 1 || web.count("/") != 2 {
		t.Errorf("%d downloads in %d requests", downloads.Load(), web.count("/"))
	}
}

func TestACallersHeadersStayWithTheStartsOrigin(t *testing.T) {
	forage, web, other := start(t), newSite(t), newSite(t)
	echo := func(links ...string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			_, password, _ := r.BasicAuth()
			_, _ = io.WriteString(w, linking(r.URL.Path+" with ("+r.Header.Get("X-Key")+password+")", links...))
		}
	}
	web.route("/{$}", echo("/own"))
	web.route("/own", echo(other.route("/theirs", echo())))
	crawled := forage.crawl(strings.Replace(web.URL, "//", "//ann:hunter2@", 1), "headers", object{"X-Key": "k"}, "allow_external", true)
	crawled.has("pages.1.markdown", "(khunter2)").has("pages.2.markdown", "with ()").is("landed_url", web.URL+"/")
	forage.send("GET", "/v1/jobs", "").lacks("jobs", "hunter2")
}

func TestAHostsPaceHoldsAcrossJobs(t *testing.T) {
	const delay = 200 * time.Millisecond
	onBothStores(t, func(t *testing.T, forage server) {
		web := newSite(t)
		web.file("/robots.txt", "text/plain", "User-agent: forage\nCrawl-delay: 0.2")
		var mu sync.Mutex
		var arrivals []time.Time
		web.route("/", func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			if arrivals = append(arrivals, time.Now()); len(arrivals) == 3 {
				w.Header().Set("Retry-After", "1")
				w.WriteHeader(http.StatusTooManyRequests)
			}
			_, _ = io.WriteString(w, linking(r.URL.Path, "a", "b"))
		})
		first := forage.crawl(web.URL+"/1/", "async", true)
		forage.crawl(web.URL+"/2/").crawled("/2/ /2/a /2/b").has("warning", "200ms between requests")
		forage.finished(first).crawled("/1/ /1/a /1/b")
		// A busy machine may send a request late, and so close to the next, but cannot shorten the whole.
		if span := arrivals[len(arrivals)-1].Sub(arrivals[0]); len(arrivals) != 7 || span < 4*delay+time.Second {
			t.Errorf("%d requests in %s", len(arrivals), span)
		}
	})
}

func TestACrawlThatRunsOutOfTimeKeepsItsPagesAndStops(t *testing.T) {
	forage, web := start(t, "FORAGE_JOB_TIMEOUT=3s"), newSite(t).web("/ /slow")
	web.gate(t, "/slow")
	forage.crawl(web.URL).crawled("/").has("warning", "ran out of time")
	forage.send("GET", "/v1/jobs", "").is("jobs.0.status", "cancelled", "jobs.0.counts.dropped", 1, "jobs.0.counts.total", 2)
}

func TestTheCrawlCommandLeavesAServersJobsAlone(t *testing.T) {
	dir, web, maze := t.TempDir(), newSite(t).web("/ /a", "/a"), harness.NewMaze(210, 0)
	defer maze.Close()
	id, _, _ := run(t, dir, nil, "crawl", web.URL, "--async")
	stdout, stderr, code := run(t, dir, nil, "crawl", maze.URL, "--max-pages", "205", "--max-depth", "9", "--max-tokens-out", "0")
	if pages := strings.Count(stdout, "Source: "); code != 0 || pages != 205 || maze.Requests.Load() != 205 || web.count("/") != 0 {
		t.Errorf("exit %d with %d pages after %d requests: %s", code, pages, maze.Requests.Load(), stderr)
	}
	forage := startIn(t, dir)
	forage.finishedJob(strings.TrimSpace(id)).crawled("/ /a")
	forage.send("GET", "/v1/jobs", "").is("jobs.1", nil)
}
