package fetch

import (
	"math/rand/v2"
	"strings"
	"testing"

	"forage/core/fault"
)

func TestURLsAsPeopleTypeThem(t *testing.T) {
	for raw, want := range map[string]string{
		" HTTPS://Example.COM:443/a/../b#top\n": "https://example.com/b",
		"example.com":                           "https://example.com/",
		"example.com/?next=http://b.com":        "https://example.com/?next=http://b.com",
		"//example.com/x":                       "https://example.com/x",
		"localhost:3000/docs":                   "http://localhost:3000/docs",
		"127.0.0.1":                             "http://127.0.0.1/",
		"http://[::1]:80":                       "http://[::1]/",
		"http://bücher.example/süß?q=a b&r=ü":   "http://xn--bcher-kva.example/s%C3%BC%C3%9F?q=a%20b&r=%C3%BC",
		"http://example.com/100%":               "http://example.com/100%25",
		"http://example.com/a%2Fb/":             "http://example.com/a%2Fb/",
		"http://my_host.example/":               "http://my_host.example/",
	} {
		if got, err := ParseURL(raw, "https"); err != nil || got.String() != want {
			t.Errorf("%q gave %v, %v; want %s", raw, got, err, want)
		}
	}
}

func TestBadURLsAreNamedAndNotRepeated(t *testing.T) {
	for raw, want := range map[string]fault.Reason{
		"": fault.InvalidURL, "not a url": fault.InvalidURL, "http://": fault.InvalidURL, "word": fault.InvalidURL,
		"http://u:hunter2@exa mple.com": fault.InvalidURL, "http://example.com:99999": fault.InvalidURL,
		"ftp://example.com": fault.UnsupportedScheme, "file:///etc/passwd": fault.UnsupportedScheme, "javascript:alert(1)": fault.UnsupportedScheme,
	} {
		if _, err := ParseURL(raw, "https"); !fault.Is(err, want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %v, want %s", raw, err, want)
		}
	}
}

func TestACanonicalURLStaysAsItIs(t *testing.T) {
	parts := []string{"/", "/.", "/..", "a", "É", " ", "%20", "%2F", "%", "?", "&", "=", "#", ":", "@", "'", "+", ".html"}
	random := rand.New(rand.NewPCG(7, 8))
	for range 3000 {
		raw := "http://Example.com/"
		for range random.IntN(8) {
			raw += parts[random.IntN(len(parts))]
		}
		first, err := ParseURL(raw, "https")
		if err != nil {
			t.Fatalf("%q: %v", raw, err)
		}
		if second, err := ParseURL(first.String(), "https"); err != nil || second.String() != first.String() {
			t.Fatalf("%q gave %s and then %v, %v", raw, first, second, err)
		}
	}
}
