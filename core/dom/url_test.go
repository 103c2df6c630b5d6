package dom_test

import (
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"forage/core/dom"
)

var pageURL = &url.URL{Scheme: "https", Host: "example.com", Path: "/a/b", RawQuery: "q=1"}

func TestResolveForgivesWhatBrowsersForgive(t *testing.T) {
	for ref, want := range map[string]string{
		" \tc d\n.html ":              "https://example.com/a/c%20d.html",
		"100%/é?x=50% y#%":            "https://example.com/a/100%25/%C3%A9?x=50%%20y#%25",
		`..\c\d?e\f`:                  `https://example.com/c/d?e\f`,
		`\\Other.example\x`:           "https://other.example/x",
		"HTTP://Other.example:8080/X": "http://other.example:8080/X",
		"http:/other.example":         "http://other.example",
		"https:c":                     "https://example.com/a/c",
		"///other.example/../..":      "https://other.example/",
		"1a:b":                        "https://example.com/a/1a:b",
		"MAILTO:a@example.com":        "mailto:a@example.com",
		"":                            "https://example.com/a/b?q=1",
		"http://":                     "",
		"http://a b/":                 "",
		"http://a:port/":              "",
	} {
		if got := dom.Resolve(pageURL, ref); got != want {
			t.Errorf("Resolve(%q) = %q, want %q", ref, got, want)
		}
	}
	if got := dom.Resolve(nil, " ../a "); got != "../a" {
		t.Errorf("without a base: %q", got)
	}
}

func TestResolveAgreesWithNetURL(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	path := func() string {
		segments := make([]string, random.IntN(5))
		for i := range segments {
			segments[i] = pick("a", "b.html", ".", "..", "...", "%2F", "x;y=1", "(z)", "~")
		}
		if len(segments) == 0 {
			return ""
		}
		return strings.Join(segments, "/") + pick("", "/")
	}
	for range 20_000 {
		base, err := url.Parse(pick("https://example.com", "http://u:p@example.com:81/"+path(), "https://[2001:db8::1]/"+path()) + pick("", "?base"))
		if err != nil {
			t.Fatal(err)
		}
		ref := pick("", "", "/", "//other.example/", "http://u@other.example:8/") + path() + pick("", "?", "?a=/../b") + pick("", "#f/../g")
		want, err := base.Parse(ref)
		if got := dom.Resolve(base, ref); err != nil || got != want.String() {
			t.Fatalf("%s + %s = %s, want %s (%v)", base, ref, got, want, err)
		}
	}
}

func TestResolveAllocatesOnlyANewAddress(t *testing.T) {
	for ref, want := range map[string]float64{"https://other.example/a?b=1#c": 0, "/c/d": 1, "../c": 1, "#top": 1} {
		if got := testing.AllocsPerRun(100, func() { dom.Resolve(pageURL, ref) }); got > want {
			t.Errorf("%s: %v allocations", ref, got)
		}
	}
}

func FuzzResolve(f *testing.F) {
	f.Add(`../a b\%zz?q#f`)
	f.Add("HTTP://u:p@[::1]:80/./")
	f.Fuzz(func(t *testing.T, ref string) {
		got := dom.Resolve(pageURL, ref)
		if !strings.HasPrefix(got, "http://") && !strings.HasPrefix(got, "https://") {
			return
		}
		if _, err := url.Parse(got); err != nil || dom.Resolve(pageURL, got) != got {
			t.Fatalf("%q gives %q, then %q (%v)", ref, got, dom.Resolve(pageURL, got), err)
		}
	})
}
