package browserpool

import (
	"errors"
	"strings"
	"testing"
)

func TestShadowRootsAreFlattened(t *testing.T) {
	t.Parallel()
	s := newSite(t, routes{"/": filler + `
		<div id=a><b slot=title>Given</b><i slot=none>Unassigned</i></div><div id=b>Light</div>
		<div><template shadowrootmode=closed><u>Declared</u><slot></slot></template>Child</div><script src=/app.js></script>`,
		"/app.js": `a.attachShadow({mode: "open"}).innerHTML = "<style>p{color:red}</style><h1><slot name=title>Fallback</slot></h1><slot name=x>Default</slot>";
		const root = b.attachShadow({mode: "closed"}); root.innerHTML = "<span><slot></slot></span>";
		root.firstChild.attachShadow({mode: "closed"}).innerHTML = "Nested <em><slot></slot></em>"`,
	})
	expect(t, s.render(t, shared, Request{}).HTML, `<h1><b slot="title">Given</b></h1>Default`, "<span>Nested <em>Light</em></span>",
		"<u>Declared</u>Child", "!Fallback", "!Unassigned", "!color:red")
}

func TestFramesAreInlinedWithTheirLinks(t *testing.T) {
	t.Parallel()
	s := newSite(t, routes{
		"/": filler + `<iframe src="http://other.test/dir/outer"></iframe><iframe srcdoc="<p>Inline doc"></iframe>
			<iframe src="/unseen" hidden></iframe><iframe src="http://refused.example/"></iframe><p>After`,
		"/dir/outer": `<title>Frame title</title><a href="next">Outer</a><img srcset="a.png 1x,b.png 2x"><iframe src="http://third.test/inner"></iframe>`,
		"/inner":     `<body><script>setTimeout(() => document.body.append("Inner" + " late"), 200)</script>`,
		"/unseen":    "Unseen frame",
		"/set":       `<frameset><frame src="/inner"></frameset>`,
	})
	html := s.render(t, shared, Request{}).HTML
	expect(t, html, `<a href="http://other.test/dir/next">Outer`, `srcset="http://other.test/dir/a.png 1x,http://other.test/dir/b.png 2x"`,
		"Inner late", "<p>Inline doc</p>", "!Frame title", "!Unseen frame", "!ERR_")
	if strings.Index(html, "Inner late") > strings.Index(html, "After") {
		t.Error("the frame's content is out of place")
	}
	expect(t, s.render(t, shared, Request{URL: "/set"}).HTML, "Inner late", "!<frameset")
}

func TestCaptureShowsWhatStylesDo(t *testing.T) {
	t.Parallel()
	s := newSite(t, routes{"/": filler + `<style>.no{display:none}.ghost{visibility:hidden}.yes{display:block;visibility:visible}</style>
		<p class=no>A</p><p class=ghost>B</p><div class=ghost><p class=yes>C</p></div><p class=yes hidden>D</p>
		<form><input name=firstChild><input name=localName><input name=shadowRoot><input name=getAttribute>E &lt;b&gt;</form>
		<pre>

F</pre><script type="application/ld+json">{"a":"<b>"}</script><img src=/a.png onerror="this.src='/broken.png'">
		<script>Array.prototype.push = JSON.stringify = String.prototype.replace = null</script>`})
	expect(t, s.render(t, shared, Request{}).HTML, `<p class="no" style="display:none">A`, `<p class="ghost" style="display:none">B`,
		`<div class="ghost"><p class="yes">C`, `<p class="yes">D`, "E &lt;b&gt;</form>", "<pre>\n\nF", `{"a":"<b>"}`, `<img src="/a.png"`)
	if _, err := s.try(shared, Request{MaxBytes: 300}); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}
