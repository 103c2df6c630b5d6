package page

import (
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"forage/core/css"
	"forage/core/extract"
	"forage/core/fault"
	"forage/core/markdown"
	"forage/core/tokens"
)

func open(t *testing.T, path, contentType, body string) (*Page, error) {
	t.Helper()
	reader := &Reader{Select: extract.Main}
	return reader.Open(t.Context(), Source{URL: &url.URL{Scheme: "https", Host: "example.com", Path: path}, ContentType: contentType, Body: []byte(body)})
}

func render(t *testing.T, contentType, body string, view View) *Rendering {
	t.Helper()
	opened, err := open(t, "/docs/", contentType, body)
	if err != nil {
		t.Fatal(err)
	}
	rendering, err := opened.Render(view)
	if err != nil {
		t.Fatal(err)
	}
	return rendering
}

func TestTheBytesDecideTheKind(t *testing.T) {
	for _, c := range []struct {
		path, contentType, body string
		want                    Kind
	}{
		{"/", "application/octet-stream", "<!-- saved --><!DOCTYPE HTML><p>x", HTML},
		{"/", "text/plain", "\uFEFF<html><p>x", HTML},
		{"/", "", "<div>x</div>", HTML},
		{"/a.pdf", "application/pdf", "<html><p>Log in first", HTML},
		{"/", "application/xhtml+xml", `<?xml version="1.0"?><html><p>x</p></html>`, HTML},
		{"/", "text/html", "BMW sells cars" + strings.Repeat(", and bikes", 20) + "\x0b", HTML},
		{"/", "text/html", `{"a": "<b>"}`, Plain},
		{"/", "text/plain", "Use <div> for blocks", Plain},
		{"/", "application/xml", `<?xml version="1.0"?><urlset/>`, Plain},
		{"/README.MD", "text/plain", "<p align=center>logo</p>\n\n# Title", Markdown},
	} {
		if opened, err := open(t, c.path, c.contentType, c.body); err != nil || opened.Kind != c.want {
			t.Errorf("%+v: got %+v, %v", c, opened, err)
		}
	}
}

func TestBinariesAreRefusedByName(t *testing.T) {
	for name, body := range map[string]string{
		"PNG": "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "GZ": "\x1f\x8b\x08\x00\x00", "unknown": strings.Repeat("\x00\x01\x02\x03", 9),
	} {
		_, err := open(t, "/", "text/html", body)
		if !fault.Is(err, fault.UnsupportedContent) || !strings.Contains(err.Error(), name) || Screen([]byte(body), "text/html", nil) == nil {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestSections(t *testing.T) {
	sources := map[string]string{
		"text/html": `<h1>Guide</h1><div><h2>Install notes</h2><p>zero</p></div><section><div><h2>Install</h2></div><p>one</p>
			<h3>Linux</h3><p>two</p></section><h2>What’s next</h2><p>three</p>`,
		"text/markdown": "Guide\n=====\n\n## Install notes\n\nzero\n\n## Install\n\none\n\n### Linux\n\ntwo\n\n## What’s next\n\nthree\n",
	}
	for contentType, source := range sources {
		for _, c := range []struct {
			section string
			index   int
			want    string
		}{
			{"install", 0, "## Install\n\none\n\n### Linux\n\ntwo"},
			{"install", 1, "## Install notes\n\nzero"},
			{"## what's  next", 0, "## What’s next\n\nthree"},
			{"install", 2, ""},
		} {
			got := render(t, contentType, source, View{WholePage: true, Section: c.section, SectionIndex: c.index})
			if got.Content != c.want || got.SectionMissing != (c.want == "") {
				t.Errorf("%s, %+v: got %q", contentType, c, got.Content)
			}
		}
	}
}

func TestTagFilters(t *testing.T) {
	const source = `<nav><a href="up">Up</a></nav><main><p>Prose <span class=tag>a</span> <span class=tag>b</span></p><p class=ad>Buy</p></main>`
	for _, c := range []struct{ include, exclude, want string }{
		{"nav", "", "[Up](https://example.com/docs/up)"},
		{"main", ".ad, .tag", "Prose"},
		{".tag", "", "a b"},
		{"table", "", ""},
	} {
		include, _ := css.Parse("", c.include)
		exclude, _ := css.Parse("", c.exclude)
		got := render(t, "text/html", source, View{Include: include, Exclude: exclude})
		if got.Content != c.want || (len(got.Warnings) > 0) != (c.want == "") {
			t.Errorf("%+v: got %q, %v", c, got.Content, got.Warnings)
		}
	}
}

func TestTextPassesThroughAndStaysText(t *testing.T) {
	const source = "a_b *c*\n  <script>d</script>"
	if got := render(t, "text/plain", source, View{}).Content; got != source {
		t.Errorf("got %q", got)
	}
	if got := render(t, "text/plain", source, View{Format: markdown.HTML}).Content; !strings.Contains(got, "&lt;script&gt;") {
		t.Errorf("got %q", got)
	}
}

func TestRefresh(t *testing.T) {
	for markup, want := range map[string]string{
		`<meta http-equiv="Refresh" content="0; URL='next?a=1'">`:            "https://example.com/docs/next?a=1",
		`<base href="/b/"><meta http-equiv=refresh content="2,c">`:           "https://example.com/b/c",
		`<meta http-equiv=refresh content="300; url=/logout">`:               "",
		`<meta http-equiv=refresh content="5">`:                              "",
		`<meta http-equiv=refresh content="0; url=/docs/#top">`:              "",
		`<noscript><meta http-equiv=refresh content="0;url=/js"></noscript>`: "",
	} {
		if opened, _ := open(t, "/docs/", "text/html", markup); opened.Refresh("") != want {
			t.Errorf("%s: got %q", markup, opened.Refresh(""))
		}
	}
}

func TestWindowsKeepTheirCapsAndAddUpToTheWhole(t *testing.T) {
	parts := []string{"word ", "Grüße. ", "你好世界。", "😀", "\n", "\n\n", "\n\n## Heading\n\n", "\n```\ncode\n\nmore\n```\n", strings.Repeat("x", 90)}
	random := rand.New(rand.NewPCG(10, 11))
	for range 500 {
		rendering := &Rendering{}
		for range random.IntN(120) {
			rendering.Content += parts[random.IntN(len(parts))]
		}
		caps := []Caps{{HardChars: 1 + random.IntN(300)}, {Chars: 1 + random.IntN(300)}, {Tokens: 4 + random.IntN(100)}}[random.IntN(3)]
		var whole strings.Builder
		for {
			window, err := rendering.Window(caps)
			if err != nil {
				t.Fatal(err)
			}
			if limit := caps.HardChars + caps.Chars; (limit > 0 && utf8.RuneCountInString(window.Text) > limit) ||
				(caps.Tokens > 0 && tokens.Fit(window.Text, caps.Tokens) < len(window.Text)) || !utf8.ValidString(window.Text) {
				t.Fatalf("%+v gave %q", caps, window.Text)
			}
			whole.WriteString(strings.TrimSuffix(window.Text, TruncationMarker))
			if window.Next == 0 {
				break
			}
			caps.Offset = window.Next
		}
		if whole.String() != rendering.Content {
			t.Fatalf("%+v: the parts of %q add up to %q", caps, rendering.Content, whole.String())
		}
	}
}

func TestACutAvoidsCodeAndDoesNotStrandAHeading(t *testing.T) {
	prose := strings.TrimSpace(strings.Repeat("Some prose. ", 10))
	rendering := &Rendering{Content: prose + "\n\n## Usage\n\n```\none\n\n" + strings.Repeat("two\n", 50) + "```"}
	if window, _ := rendering.Window(Caps{Chars: 200}); window.Text != prose+TruncationMarker {
		t.Errorf("got %q", window.Text)
	}
}
