package crawl

import (
	"net/url"
	"strings"
	"testing"

	"forage/core/fetch"
)

func parsed(t *testing.T, address string) *url.URL {
	t.Helper()
	target, err := fetch.ParseURL(address, "https")
	if err != nil {
		t.Fatal(err)
	}
	return target
}

func TestSpellingsOfAnAddressAreOnePage(t *testing.T) {
	owners := map[string]int{}
	for group, spellings := range []string{
		"a.example/é/ http://WWW.a.example:80/%c3%a9 a.example/x/../é/index.html a.example/é?utm_medium=m&PHPSESSID=1#top a.example/é;jsessionid=1",
		"a.example/?b=1&a=x+y a.example/index.php?a=x%20y&b=%31&",
		"a.example/?a=1&a=2", "a.example/?a=2&a=1", "a.example/a/b", "a.example/a%2Fb", "a.example/A/b", "a.example:8443/a/b",
	} {
		for spelling := range strings.FieldsSeq(spellings) {
			owners[identity(parsed(t, spelling), false, false)] = group
		}
		if len(owners) != group+1 {
			t.Fatalf("after %s the pages are %v", spellings, owners)
		}
	}
}

func TestTheScopeFollowsTheLanding(t *testing.T) {
	for _, c := range [][3]string{
		{"/docs", "/docs", "/docs/"}, {"/docs/intro.html", "/docs/intro.html", "/docs/"}, {"/v1.2", "/v1.2/", "/v1.2/"},
		{"/", "/wiki/Main_Page", "/wiki/"}, {"/", "/en/", "/en/"}, {"/old", "/docs", "/docs/"}, {"/", "/home", "/"},
	} {
		if got := rootOf(parsed(t, "a.example"+c[0]), parsed(t, "b.example"+c[1])).String(); got != "https://b.example"+c[2] {
			t.Errorf("%s landing on %s gave %s", c[0], c[1], got)
		}
	}
}

func TestSubdomainsEndAtThePublicSuffix(t *testing.T) {
	s := &step{run: &run{Spec: Spec{Scope: Scope{Subdomains: true}}, start: parsed(t, "docs.ann.github.io/guide"), filters: &filters{}}}
	for address, want := range map[string]bool{
		"ann.github.io/any": true, "www.docs.ann.github.io/guide/a": true, "docs.ann.github.io/guide2": false,
		"bob.github.io/guide": false, "joann.github.io/guide": false,
	} {
		if s.bounds().contains(parsed(t, address)) != want {
			t.Errorf("containing %s should be %t", address, want)
		}
	}
}

func TestTrapsAreToldFromDeepAddresses(t *testing.T) {
	for route, want := range map[string]bool{
		strings.Repeat("/a/b", 5): true, "/?" + strings.Repeat("f=1&", 5): true, "/" + strings.Repeat("a", 3000): true,
		"/2020/01/01/01/01/01": false, "/docs/api/docs/api": false, "/?f=1&f=2&f=3&f=4&f=5": false,
	} {
		if isTrap(parsed(t, "a.example"+route)) != want {
			t.Errorf("%.40s being a trap should be %t", route, want)
		}
	}
}
