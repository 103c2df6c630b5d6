package robots

import (
	"math/rand/v2"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"
)

func allows(file, path string) bool {
	target, _ := url.Parse("http://a.example" + path)
	return Parse([]byte(file), "forage").Allows(target)
}

func TestTheRulesOfRFC9309(t *testing.T) {
	const all = "User-agent: *\n"
	for _, c := range []struct{ file, allowed, refused string }{
		{all + "Disallow: /a\nAllow: /a", "/a", ""},
		{all + "Allow: /a\nDisallow: /a/b", "/a/c /A/b", "/a/b /a/bc"},
		{all + "Disallow: /*.gif$\nDisallow: /*?s=", "/a.gif?x /a.gifs", "/a/b.gif /x?s=1"},
		{all + "Disallow: /\nAllow: /$", "/ /robots.txt", "/a /?x"},
		{all + "Disallow: /%62az\nDisallow: /ツ\nDisallow: /a%2fb\nDisallow: /star%2A", "/a/b /stars", "/baz /%e3%83%84 /a%2Fb /star*"},
		{all + "Disallow: /\nUser-agent: FORAGE/1.0\nDisallow: /a\nUser-agent: forage\nDisallow: /b", "/c", "/a /b"},
		{"User-agent: foragers\nUser-agent: for\nDisallow: /", "/a", ""},
		{all + "Disallow: /\nUser-agent: forage\nDisallow:", "/a", ""},
		{"User-agent: forage\n\nSitemap: /s\nUser-agent: b\nDisallow: /a", "", "/a"},
		{"Disallow: /b\nnonsense\r" + all + "<br>\r\n DISALLOW : /a # why", "/b", "/a"},
		{"\ufeff" + all + "Disallow: /a", "", "/a"},
		{"\xff\xfe" + strings.Join(strings.Split(all+"Disallow: /a", ""), "\x00") + "\x00", "/b", "/a"},
	} {
		for want, paths := range map[bool]string{true: c.allowed, false: c.refused} {
			for path := range strings.FieldsSeq(paths) {
				if allows(c.file, path) != want {
					t.Errorf("%q: allowing %s should be %t", c.file, path, want)
				}
			}
		}
	}
	rules := Parse([]byte("Sitemap: https://a.example/s\nUser-agent: a\nCrawl-delay: 9\nUser-agent: b\nCrawl-delay: 0.5"), "b", "a")
	if rules.Delay != 500*time.Millisecond || rules.Sitemaps[0] != "https://a.example/s" {
		t.Errorf("got %+v", rules)
	}
}

func TestWildcardsMatchAsARegularExpressionDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	text := func(alphabet string) string {
		letters := []byte{'/'}
		for range random.IntN(7) {
			letters = append(letters, alphabet[random.IntN(len(alphabet))])
		}
		return string(letters)
	}
	for range 5000 {
		pattern, path := text("ab*")+strings.Repeat("$", random.IntN(2)), text("ab")
		if matches := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*")).MatchString(path); allows("User-agent: *\nDisallow: "+pattern, path) == matches {
			t.Fatalf("%s matching %s should be %t", pattern, path, matches)
		}
	}
}
