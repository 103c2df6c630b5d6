package rank

import (
	"net/url"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/publicsuffix"
)

// Tier is how far a site is trusted, from 1 to 4.
type Tier int

// The tiers.
const (
	Official Tier = 1 + iota
	Authoritative
	Reference
	Other
)

func (t Tier) String() string {
	return [...]string{Official: "official", Authoritative: "authoritative", Reference: "reference", Other: "other"}[t]
}

// quality has the proportions of 40, 25, 15 and 5 points.
func (t Tier) quality() float64 {
	return [...]float64{Official: 1, Authoritative: 0.625, Reference: 0.375, Other: 0.125}[t]
}

// tiers has the tier of each listed domain. The longest match counts.
var tiers = sync.OnceValue(func() map[string]Tier {
	byDomain := map[string]Tier{}
	for tier, list := range map[Tier]string{
		Official: `gov mil edu int europa.eu gc.ca admin.ch bund.de nhs.uk un.org github.com gitlab.com
			w3.org whatwg.org ietf.org rfc-editor.org iso.org unicode.org ecma-international.org kernel.org gnu.org apache.org
			developer.mozilla.org learn.microsoft.com docs.microsoft.com developer.apple.com developer.android.com developer.chrome.com
			developers.google.com cloud.google.com docs.aws.amazon.com docs.oracle.com developers.cloudflare.com web.dev
			python.org go.dev golang.org rust-lang.org docs.rs nodejs.org typescriptlang.org php.net ruby-lang.org kotlinlang.org swift.org
			openjdk.org isocpp.org postgresql.org sqlite.org dev.mysql.com redis.io kubernetes.io docs.docker.com git-scm.com debian.org
			react.dev vuejs.org angular.dev svelte.dev nextjs.org djangoproject.com pytorch.org tensorflow.org numpy.org nginx.org`,
		Authoritative: `wikipedia.org britannica.com stackoverflow.com stackexchange.com serverfault.com superuser.com askubuntu.com
			arxiv.org doi.org nature.com science.org cell.com nejm.org thelancet.com bmj.com jamanetwork.com pnas.org plos.org ieee.org acm.org
			springer.com sciencedirect.com wiley.com jstor.org oup.com cambridge.org semanticscholar.org openalex.org openreview.net neurips.cc
			aclanthology.org mayoclinic.org worldbank.org oecd.org imf.org readthedocs.io cppreference.com npmjs.com crates.io wiki.archlinux.org`,
		Reference: `reuters.com apnews.com bbc.com bbc.co.uk nytimes.com theguardian.com washingtonpost.com wsj.com ft.com economist.com
			bloomberg.com npr.org aljazeera.com dw.com spiegel.de lemonde.fr elpais.com nhk.or.jp arstechnica.com wired.com theverge.com
			techcrunch.com lwn.net infoq.com medium.com dev.to substack.com news.ycombinator.com freecodecamp.org css-tricks.com
			realpython.com digitalocean.com baeldung.com w3schools.com investopedia.com gist.github.com`,
	} {
		for domain := range strings.FieldsSeq(list) {
			byDomain[domain] = tier
		}
	}
	return byDomain
})

var publicBodies = []string{"gov", "gouv", "gob", "go", "govt", "gv", "mil", "edu", "ac"}

// TierOf judges a page by its site.
func TierOf(address *url.URL) Tier {
	host := hostOf(address)
	for domain := host; domain != ""; _, domain, _ = strings.Cut(domain, ".") {
		if tier, listed := tiers()[domain]; listed {
			return tier
		}
	}
	// Only a registry's own suffix counts, as in gov.uk: anyone can name a subdomain gov or docs.
	suffix, icann := publicsuffix.PublicSuffix(host)
	label, _, _ := strings.Cut(suffix, ".")
	switch {
	case icann && label != suffix && slices.Contains(publicBodies, label):
		return Official
	case icann && strings.Count(host, ".") > strings.Count(suffix, ".")+1 && host != "docs.google.com" &&
		(strings.HasPrefix(host, "docs.") || strings.HasPrefix(host, "developer.")):
		return Authoritative
	}
	return Other
}
