package hurdle

import (
	"net/http"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"forage/bench/corpus"
	"forage/core/dom"
	"forage/core/textenc"
)

func parse(t *testing.T, page string) *html.Node {
	t.Helper()
	root, err := dom.Parse([]byte(page))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

var prose = strings.Repeat("<p>A paragraph of ordinary prose that goes on for a while, as they do.</p>", 30)

func TestShells(t *testing.T) {
	const script = `<script src="/app.js"></script>`
	for page, want := range map[string]Shell{
		`<noscript>You need to enable JavaScript to run this app.</noscript><div id=root></div>` + script: Empty,
		`<nav><a href=/>Home</a></nav><app-root>Loading…</app-root><footer>© Acme</footer>` + script:      Empty,
		`<p>Please enable JavaScript.</p>` + script:                                                       Empty,
		`<script>location = "/next"</script>`:                                                             Empty,
		`<h1>Our shop</h1><ul id=products></ul>` + script:                                                 Thin,
		`<h1>Hello</h1><p>A short page.</p>` + script:                                                     NoShell,
		`<img src=a.png>` + script:                                                                        NoShell,
		`<div id=root></div><script type="application/ld+json">{}</script>`:                               NoShell,
		`<div id=app></div>` + prose + script:                                                             NoShell,
	} {
		if got := IsShell(parse(t, page)); got != want {
			t.Errorf("%.90s: got %d, want %d", page, got, want)
		}
	}
}

func TestChallenges(t *testing.T) {
	for _, c := range []struct {
		status int
		page   string
		want   string
	}{
		{200, `<title>example.com</title><script>window._cf_chl_opt = {}</script>`, "Cloudflare"},
		{403, `<p>Please enable JS</p><script src="https://ct.captcha-delivery.com/c.js"></script>`, "DataDome"},
		{200, `<title>Just a moment...</title><h1>Checking your browser before accessing the site</h1>`, unnamed},
		{200, `<h1>Please verify you are human</h1><div class=g-recaptcha></div>`, unnamed},
		{403, `<title>Access Denied</title>You don't have permission. Reference #18.2d`, "Akamai"},
		{403, `<title>403 Forbidden</title><h1>Forbidden</h1>`, ""},
		{200, `<title>Contact</title><form>Your message <div class=g-recaptcha></div></form>`, ""},
		{200, `<h1>Hello</h1><script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>`, ""},
		{200, `<title>On bot checks</title><p>They say "verify you are human" and set <code>_cf_chl_opt</code>.</p>`, ""},
		{200, `<title>Just a moment...</title><p>Checking your browser, it says.</p>` + prose, ""},
	} {
		if got := Challenger(c.status, nil, parse(t, c.page)); got != c.want {
			t.Errorf("%.90s: got %q, want %q", c.page, got, c.want)
		}
	}
	if got := Challenger(403, http.Header{"Cf-Mitigated": {"challenge"}}, nil); got != "Cloudflare" {
		t.Errorf("by its header: got %q", got)
	}
}

// A page has its content in the HTML when half of the words of its true text are in its visible text.
func TestRealPagesRarelyEscalate(t *testing.T) {
	corpus.Require(t)
	pages, err := corpus.Load("pages")
	if err != nil {
		t.Fatal(err)
	}
	withContent, escalated := 0, []string{}
	for _, page := range pages {
		root := parse(t, string(textenc.Decode(page.HTML, "")))
		visible := map[string]bool{}
		for word := range strings.FieldsSeq(dom.Text(root)) {
			visible[word] = true
		}
		found, words := 0, strings.Fields(page.MainContent)
		for _, word := range words {
			if visible[word] {
				found++
			}
		}
		// One saved page is itself a bot check.
		if 2*found <= len(words) || strings.Contains(page.Title, "not a bot") {
			continue
		}
		withContent++
		if challenger := Challenger(200, nil, root); challenger != "" {
			t.Errorf("page %s is taken for a bot check by %s", page.ID, challenger)
		}
		if IsShell(root) != NoShell {
			escalated = append(escalated, page.ID)
		}
	}
	t.Logf("%d of %d pages escalate: %v", len(escalated), withContent, escalated)
	if 100*len(escalated) >= 3*withContent {
		t.Error("that is 3% or more")
	}
}
