package browserpool

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"forage/browserpool/chromium"
)

const reportIdentity = `(async () => {
	const n = navigator, hints = await n.userAgentData.getHighEntropyValues(["platformVersion", "fullVersionList"]);
	const brands = n.userAgentData.brands.map((b) => '"' + b.brand + '";v="' + b.version + '"').join(", ");
	const report = [n.userAgent, n.platform, n.languages, Intl.DateTimeFormat().resolvedOptions().locale, brands, JSON.stringify(hints), !!n.webdriver];
	await fetch("/report?" + new URLSearchParams({from: self.constructor.name, report: report.join("|")}));
})()`

func TestIdentityAgreesEverywhere(t *testing.T) {
	t.Parallel()
	for want, req := range map[string]Request{
		"Windows NT 10.0|Win32|en-US,en|en-US|\"Windows\"":   {},
		"Android 10|Linux armv81|de-DE,de|de-DE|\"Android\"": {Identity: Identity{Mobile: true, Languages: []string{"de-DE", "de"}}, Screenshot: &Screenshot{}},
		"Chrome/120|MacIntel|v=\"120\"|\"macOS\"":            {Headers: http.Header{"User-Agent": {"Mozilla/5.0 (Macintosh) Chrome/120.0.0.0"}}},
	} {
		// Names under localhost are secure contexts, which client hints and service workers need.
		req.URL = "http://a.localhost/"
		s := newSite(t, routes{"/report.js": reportIdentity, "/frame": "<script src=/report.js></script>", "/report": "ok",
			"/": filler + `<script src=/report.js></script><iframe src="http://b.localhost/frame"></iframe>
			<script>new Worker("/report.js"); new SharedWorker("/report.js"); navigator.serviceWorker.register("/report.js")</script>`})
		req.Pending = func(*Result) bool { return len(s.seen("/report")) < 5 }
		result := s.render(t, shared, req)
		reports := s.seen("/report")
		if len(reports) != 5 {
			t.Fatalf("%d of 5 reports came", len(reports))
		}
		first := reports[0].FormValue("report")
		expect(t, first, append(strings.Split(want, "|"), result.UserAgent, s.seen("/")[0].Header.Get("Sec-Ch-Ua"), "Google Chrome", "!Headless", "|false")...)
		for _, r := range reports {
			if report := r.FormValue("report"); report != first {
				t.Errorf("%s differs:\n%s\n%s", r.FormValue("from"), report, first)
			}
		}
		page := s.seen("/")[0].Header
		for _, r := range append(s.seen("/report.js"), reports...) {
			for _, name := range []string{"User-Agent", "Accept-Language", "Sec-Ch-Ua", "Sec-Ch-Ua-Platform"} {
				if got := r.Header.Get(name); got != "" && got != page.Get(name) {
					t.Errorf("%s %s%s has %s: %s", r.URL.Path, r.Header.Get("Sec-Fetch-Dest"), r.FormValue("from"), name, got)
				}
			}
		}
	}
}

func TestPageLooksLikeAnOrdinaryBrowser(t *testing.T) {
	t.Parallel()
	s := newSite(t, routes{"/": filler + `<script>document.write([outerWidth >= innerWidth, navigator.plugins.length > 0, !!chrome.app,
		document.visibilityState, document.hasFocus(), matchMedia("(hover: hover)").matches, "" + setTimeout].join("|"))</script>`})
	expect(t, s.render(t, shared, Request{}).HTML, "true|true|true|visible|true|true|function setTimeout() { [native code] }")
}

func TestShellEvasionsRestoreWhatTheShellLacks(t *testing.T) {
	t.Parallel()
	script := "window.chrome = {};" +
		shellEvasions() + "; return [typeof chrome.app, typeof chrome.csi, typeof chrome.loadTimes, navigator.languages].join()"
	result := newSite(t, routes{"/": filler}).render(t, shared, Request{
		Headers: http.Header{"Accept-Language": {"fr-CH, fr;q=0.9, *;q=0.5"}}, Actions: []Action{{Type: ActionScript, Script: script}},
	})
	expect(t, string(result.Actions[0].Value), "object,function,function,fr-CH,fr")
}

func TestBrandsAreThoseOfChrome(t *testing.T) {
	for major, want := range map[int]string{120: "Not_A Brand 8,Chromium 120,Google Chrome 120,", 133: "Not(A:Brand 99,Google Chrome 133,Chromium 133,"} {
		var got strings.Builder
		for _, b := range (Identity{}).persona(chromium.ParseVersion(fmt.Sprint(major, ".0.1.2"))).hints.Brands {
			got.WriteString(b.Brand + " " + b.Version + ",")
		}
		expect(t, got.String(), want)
	}
	if (Identity{UserAgent: "Firefox/140.0"}).persona(chromium.Version{Major: 150}).hints != nil {
		t.Error("another browser's agent got Chrome's hints")
	}
}
