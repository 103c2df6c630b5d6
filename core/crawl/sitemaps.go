package crawl

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"forage/core/dom"
	"forage/core/fault"
	"forage/core/fetch"
	"forage/core/sitemap"
	"forage/jobs"
)

const (
	// maxSitemapNesting is beyond the protocol's one level of index, which sites do exceed.
	maxSitemapNesting = 4
	// sitemapPriority reads a sitemap after the pages of the one before it, so a small crawl of a huge
	// site reads few.
	sitemapPriority = 1
)

// seekSitemaps queues the search, if the job wants sitemaps.
func (s *step) seekSitemaps(landed *url.URL, local bool) {
	if s.Sources == Links {
		return
	}
	if s.reader.Request.CacheOnly {
		s.warn("sitemap", "No sitemap was read, since the site may not be asked.")
		return
	}
	search := entry{URL: landed.String(), Role: asSitemapSearch, Local: local, Root: s.Root}
	s.report.Tasks = append(s.report.Tasks, jobs.Task{Key: sitemapSalt, Lane: landed.Host, Payload: search.encode(), Aside: true})
}

// searchSitemaps looks in one place for each run of its task, so that it keeps the host's pace.
func (s *step) searchSitemaps(ctx context.Context) error {
	if s.Places == nil {
		s.Places, s.Listed = s.sitemapPlaces(ctx)
	}
	place, err := fetch.ParseURL(s.Places[0], s.target.Scheme)
	if err == nil {
		err = s.readSitemap(ctx, place)
	}
	if err == nil {
		s.queueSitemaps(s.Places[1:max(1, s.Listed)], s.target, s.Local)
		return nil
	}
	if s.retry(err) == nil {
		return nil
	}
	if s.Listed > 0 {
		s.warn("sitemap", "The sitemap %s could not be read: %v.", fetch.Redact(s.Places[0]), err)
	}
	if s.Places, s.Listed, s.Tries = s.Places[1:], s.Listed-1, 0; len(s.Places) > 0 {
		s.report.Again = s.encode()
		return nil
	}
	switch s.Sources {
	case SitemapOnly:
		s.warn("no-sitemap", "The site has no sitemap.")
	case SitemapElseLinks:
		s.warn("no-sitemap", "The site has no sitemap, so links were followed.")
		fallthrough
	case SitemapAndStart:
		again := entry{URL: s.URL, Role: asLinks, Local: s.Local, Root: s.Root, NoSitemap: true}
		s.report.Tasks = append(s.report.Tasks, jobs.Task{Key: linksSalt, Lane: s.target.Host, Payload: again.encode(), Aside: true})
	}
	return nil
}

// sitemapPlaces returns those that are all to be read, followed by guesses for when none of them can be.
func (s *step) sitemapPlaces(ctx context.Context) (places []string, listed int) {
	add := func(reference string) {
		if place := dom.Resolve(s.target, reference); !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	if rules, err := s.robotsOf(ctx, s.host); err == nil {
		for _, reference := range rules.Sitemaps[:min(len(rules.Sitemaps), maxListedSitemaps)] {
			add(dom.Resolve(s.host.origin, reference))
		}
		s.Local = s.Local && rules.local
	}
	listed = len(places)
	for _, guess := range []string{s.bounds().folder + "/sitemap.xml", "/sitemap.xml", "/sitemap_index.xml", "/sitemap.xml.gz", "/sitemap.txt"} {
		add(guess)
	}
	if domain, err := publicsuffix.EffectiveTLDPlusOne(s.target.Hostname()); err == nil && !isAddress(s.target) && domain != strings.TrimPrefix(s.target.Host, "www.") {
		add("//" + domain + "/sitemap.xml")
	}
	return places, listed
}

const maxListedSitemaps = 1000

var errNoPages = errors.New("it lists no page within the crawl's scope")

func (s *step) readSitemap(ctx context.Context, place *url.URL) error {
	body, from, local, err := s.getFile(ctx, place, s.Local)
	if err != nil {
		return err
	}
	found, err := sitemap.Parse(body)
	if err != nil {
		return fault.New(fault.BrokenDocument, "%v", err)
	}
	links := make([]Link, len(found.Pages))
	for i, reference := range found.Pages {
		links[i].URL, _, _ = strings.Cut(dom.Resolve(from, reference), "#")
	}
	// A search goes on past a sitemap for another part of the site, or for its address in production.
	if s.Role == asSitemapSearch && found.Sitemaps == nil && s.Listed <= 1 && !slices.ContainsFunc(links, s.bounds().reaches) {
		return fault.New(fault.BrokenDocument, "%v", errNoPages)
	}
	if found.Cut {
		s.warn("sitemap", "The sitemap %s is broken or too large, and was read in part.", fetch.WithoutCredentials(place))
	}
	s.note(NoteSitemap, "true")
	s.offer(links, s.target, 0, local)
	if s.Depth < maxSitemapNesting {
		s.queueSitemaps(found.Sitemaps, from, local)
	}
	return nil
}

func (s *step) queueSitemaps(references []string, base *url.URL, local bool) {
	// Half of the spare tasks stay for pages.
	for _, reference := range references[:min(len(references), spareTasks/2)] {
		if place, err := fetch.ParseURL(dom.Resolve(base, reference), base.Scheme); err == nil {
			next := entry{URL: fetch.WithoutCredentials(place).String(), Role: asSitemap, Depth: s.Depth + 1, Local: local, Root: s.Root}
			s.report.Tasks = append(s.report.Tasks,
				jobs.Task{Key: hashOf(next.URL) ^ sitemapSalt, Lane: place.Host, Priority: sitemapPriority, Payload: next.encode(), Aside: true})
		}
	}
}
