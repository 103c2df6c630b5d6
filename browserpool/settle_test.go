package browserpool

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestLateContentIsAwaited(t *testing.T) {
	t.Parallel()
	const show = `const show = () => document.body.append("Late" + " content");`
	for name, script := range map[string]string{
		"fetches":  `fetch("/slow").then(r => r.text()).then(() => fetch("/slow")).then(r => r.text()).then(show)`,
		"timers":   `setTimeout(() => setTimeout(show, 300), 300)`,
		"interval": `let n = 0; const id = setInterval(() => { document.body.append("row"); if (++n == 5) { clearInterval(id); show() } }, 80)`,
		"frames":   `requestAnimationFrame(() => requestAnimationFrame(show))`,
		"observer": `new IntersectionObserver(show).observe(document.body)`,
		"slices":   `const c = new MessageChannel(), end = Date.now() + 400; c.port1.onmessage = () => Date.now() > end ? show() : c.port2.postMessage(0); c.port2.postMessage(0)`,
		"worker":   `new Worker("/worker.js").onmessage = show`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, routes{
				"/":          filler + "<script>" + show + script + "</script>",
				"/hop":       `<script>location = "http://other.test/"</script>`,
				"/slow":      delayed(300*time.Millisecond, "ok"),
				"/worker.js": `fetch("/slow").then(r => r.text()).then(postMessage)`,
			})
			result := s.render(t, shared, Request{URL: "/hop"})
			expect(t, result.HTML, "Late content")
			if result.Warnings != nil {
				t.Error(result.Warnings)
			}
		})
	}
}

func TestEndlessActivityIsNotAwaited(t *testing.T) {
	t.Parallel()
	s := newSite(t, routes{"/": filler + `<img src=/hang><b id=clock></b><script>
		setInterval(() => clock.textContent = Date.now(), 20); setTimeout(() => {}, 60000);
		(function poll() { setTimeout(poll, 50) })(); (function draw() { requestAnimationFrame(draw) })();
		navigator.sendBeacon("/hang"); setTimeout(() => document.body.append("Too" + " late"), 4500)</script>`})
	result := s.render(t, shared, Request{})
	expect(t, result.HTML+strings.Join(result.Warnings, " "), "Ordinary", "!Too late", "!settled", "!never finished")
}

func TestStrictPoliciesDoNotStopTheCapture(t *testing.T) {
	t.Parallel()
	for _, policy := range []string{"sandbox", "default-src 'none'; require-trusted-types-for 'script'"} {
		s := newSite(t, routes{"/": respond(200, filler, "Content-Security-Policy", policy)})
		if result := s.render(t, shared, Request{}); result.Warnings != nil || !strings.Contains(result.HTML, "Ordinary") {
			t.Errorf("%s: got %+v", policy, result)
		}
	}
}

func TestWhatHangsGivesTheTextWithAWarning(t *testing.T) {
	t.Parallel()
	s := newSite(t, routes{
		"/fetch":  filler + `<script>fetch("/hang")</script>`,
		"/script": `<script src="/hang"></script>` + filler,
		"/style":  `<link rel=stylesheet href="/hang">` + filler,
		"/stuck":  filler + `<script>for (;;);</script>`,
		"/leave":  filler + `<script>onload = () => location = "/hang"</script>`,
		"/body": func(w http.ResponseWriter, r *http.Request) {
			respond(200, filler, "Content-Type", "text/html; charset=utf-8")(w, r)
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		},
	})
	// These mostly wait, so they run all at once whatever -parallel says.
	pool := New(Config{MaxPages: 6})
	defer pool.Close()
	s.render(t, pool, Request{URL: "/missing"})
	concurrently([]string{"/fetch", "/script", "/style", "/stuck", "/leave", "/body"}, func(path string) {
		ctx, cancel := context.WithTimeout(t.Context(), 8*time.Second)
		defer cancel()
		result, err := pool.Render(ctx, Request{URL: s.URL + path, Dial: s.dial})
		if err != nil || len(result.Warnings) == 0 || !strings.Contains(result.HTML, "Ordinary text") {
			t.Errorf("%s: got %+v, %v", path, result, err)
		}
	})
}
