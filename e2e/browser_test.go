package e2e

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"forage/bench/browser/apps"
	"forage/core/fetch/fetchtest"
	"forage/e2e/harness"
)

const shell = `<div id="root"></div><script>setTimeout(() => { root.innerHTML = "<h1>Built by a script</h1><p>" + document.cookie + localStorage.token }, 30)</script>`

func startWithBrowser(t *testing.T, settings ...string) server {
	t.Helper()
	_, err := exec.LookPath("chromium")
	need(t, err == nil, "Chromium")
	return start(t, settings...)
}

// challenge serves a bot check until its script has set cookie. Without a cookie it never clears.
func (s *site) challenge(path, cookie string) string {
	return s.route(path, func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie(cookie); err == nil {
			_, _ = io.WriteString(w, article)
			return
		}
		script := ""
		if cookie != "" {
			script = `setTimeout(() => { document.cookie = "` + cookie + `=1; path=/"; location.reload() }, 300)`
		}
		fmt.Fprintf(w, `<!doctype html><title>Just a moment...</title><h1>Checking your browser</h1><script>%s</script>`, script)
	})
}

func TestTheLadderClimbsOnlyOnEvidence(t *testing.T) {
	forage, web := startWithBrowser(t), newSite(t)
	shops, err := apps.Handler()
	need(t, err == nil, "the build of bench/browser/apps")
	web.Handle("/", shops)
	for _, framework := range apps.Frameworks {
		url := web.URL + "/" + framework + "/7"
		forage.fetch(url, "render_js", "never").is("fetch_method", "http", "js_required", true).has("warning", "render_js")
		forage.fetch(url, "only_main_content", false).is("fetch_method", "browser", "js_required", true).has("markdown", apps.Content("7")...)
		forage.fetch(url, "format", "text").is("cached", true).has("markdown", apps.Content("7")[:40]...)
	}
	plain := web.page("/plain", article)
	forage.fetch(plain).is("fetch_method", "http")
	forage.fetch(plain, "mode", "stealth").is("fetch_method", "browser").has("markdown", firstSentence, "crêpe")
	forage.fetch(web.file("/a.csv", "text/csv", "a,b\n1,2\n"), "render_js", "always").has("markdown", "| 1 | 2 |")
	deeper := web.page("/deeper/page", article)
	forage.fetch(web.page("/leave", `<script>location.replace("/deeper/page")</script>`)).
		is("url", deeper, "links.0", web.URL+"/deeper/tables.html")
}

func TestChallenges(t *testing.T) {
	forage := startWithBrowser(t)
	// A clearance cookie serves later pages over HTTP. Any other cookie dies with its request.
	for cookie, laterMethod := range map[string]string{"cf_clearance": "http", "session": "browser"} {
		web := newSite(t)
		url := web.challenge("/a", cookie)
		forage.fetch(url, "render_js", "never").fails(502, "blocked_by_challenge")
		forage.fetch(url).is("fetch_method", "browser").has("markdown", firstSentence)
		forage.fetch(url+"?next").is("fetch_method", laterMethod).has("markdown", firstSentence)
	}
	stubborn := newSite(t).challenge("/a", "")
	forage.fetch(stubborn).fails(502, "blocked_by_challenge")
	forage.fetch(stubborn, "mode", "cache").fails(404, "cache_miss")
	forage.post("/v2/scrape", with(stubborn, "fastMode", true)).hasStatus(500).is("success", false).has("error", "bot check")
}

func TestWithoutChromiumPlainPagesWorkAndTheRestSayWhatToInstall(t *testing.T) {
	forage, web := start(t, "FORAGE_BROWSER_PATH=/no/such/chromium"), newSite(t)
	forage.send("GET", "/health", "").is("status", "healthy", "browsers", "not_initialized")
	forage.fetch(web.page("/plain", article)).has("markdown", firstSentence)
	forage.fetch(web.page("/shell", shell)).fails(503, "browser_engine_unavailable").has("hint", "Install Chromium")
	forage.fetch(web.page("/thin", "<h1>Our shop</h1>"+shell)).is("markdown", "# Our shop", "js_required", true).has("warning", "Install Chromium")
	forage.fetch(web.challenge("/check", "any")).fails(502, "blocked_by_challenge").has("hint", "Install Chromium")
}

func pictureSize(t *testing.T, data []byte) string {
	t.Helper()
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("%s %dx%d", format, config.Width, config.Height)
}

const form = `<!doctype html><body style="margin:0;height:2000px"><form onsubmit="out.textContent = 'You asked for ' + q.value; return false"><input id=q></form><p id=out></p>`

func TestActionsAndScreenshots(t *testing.T) {
	forage, web := startWithBrowser(t), newSite(t)
	url := web.page("/form", form)
	native := forage.fetch(url, "locale", "de-DE", "screenshot_options", object{"width": 400, "height": 300, "quality": 50}, "actions", []object{
		{"type": "type", "selector": "#q", "text": "crabs"}, {"type": "press", "key": "Enter"},
		{"type": "javascript", "script": "navigator.language"}, {"type": "click", "selector": "#absent", "timeout": 50},
	}).has("markdown", "You asked for crabs").has("warning", "Action 3").
		is("action_results.0.success", true, "action_results.2.value", "de-DE", "action_results.3.success", false)
	if picture, _ := base64.StdEncoding.DecodeString(native.text("screenshot")); pictureSize(t, picture) != "jpeg 400x300" {
		t.Errorf("the screenshot is a %s", pictureSize(t, picture))
	}
	forage.fetch(url, "mode", "cache").fails(404, "cache_miss")
	forage.fetch(url, "screenshot", true, "render_js", "never").fails(400, "invalid_input")
	forage.fetch(url, "actions", []object{{"type": "click"}}).fails(400, "invalid_input")

	scraped := forage.post("/compat/firecrawl/v2/scrape", with(url,
		"formats", []any{"markdown", object{"type": "screenshot", "fullPage": true, "viewport": object{"width": 500, "height": 400}}},
		"actions", []object{
			{"type": "wait", "selector": "#q"}, {"type": "click", "selector": "#q"}, {"type": "write", "text": "eels"}, {"type": "press", "key": "Enter"},
			{"type": "scroll"}, {"type": "scrape"}, {"type": "executeJavascript", "script": "6 * 7"}, {"type": "pdf"},
		})).
		has("data.markdown", "You asked for eels").has("data.actions.scrapes.0.html", "eels").
		is("data.actions.javascriptReturns.0.type", "number", "data.actions.javascriptReturns.0.value", 42, "data.actions.screenshots", "[]")
	download := func(link string) []byte {
		response, err := harness.Client.Get(link)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		data, _ := io.ReadAll(response.Body)
		return data
	}
	if size := pictureSize(t, download(scraped.text("data.screenshot"))); size != "png 500x2000" {
		t.Errorf("the screenshot is a %s", size)
	}
	if !bytes.HasPrefix(download(scraped.text("data.actions.pdfs.0")), []byte("%PDF")) {
		t.Error("the link to the PDF does not give one")
	}
	forage.post("/v2/scrape", with(url, "fastMode", true, "waitFor", 1)).has("data.warning", "fastMode")
	forage.post("/v2/scrape", with(url, "actions", []object{{"type": "executeJavascript", "script": "throw 1"}})).is("code", "SCRAPE_ACTION_ERROR")
}

func TestAStoredLoginReachesOnlyItsOwnSite(t *testing.T) {
	web, file := newSite(t), filepath.Join(t.TempDir(), "state.json")
	state := `{"cookies": [{"name": "session", "value": "hunter2", "domain": "127.0.0.1", "path": "/", "expires": -1}], "origins": [%s]}`
	save := func(origins string) {
		if err := os.WriteFile(file, fmt.Appendf(nil, state, origins), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	save("")
	forage := startWithBrowser(t, "FORAGE_AUTH_STATE_FILE="+file)
	url := web.route("/me", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "cookies: ", r.Header.Get("Cookie")) })
	forage.fetch(url, "use_auth", true).is("markdown", "cookies: session=hunter2", "fetch_method", "http")
	forage.fetch(url).lacks("markdown", "hunter2")
	forage.fetch(strings.Replace(url, "127.0.0.1", "localhost", 1), "use_auth", true).lacks("markdown", "hunter2")

	save(`{"origin": "` + web.URL + `", "localStorage": [{"name": "token", "value": "opensesame"}]}`)
	app := web.page("/app", shell)
	forage.fetch(app, "use_auth", true).has("markdown", "hunter2", "opensesame")
	forage.fetch(app).has("markdown", "Built by a script").lacks("markdown", "hunter2", "opensesame")

	stdout, _, code := run(t, t.TempDir(), []string{"FORAGE_AUTH_STATE_FILE=" + file}, "auth", "status")
	if code != 0 || !strings.Contains(stdout, "127.0.0.1") || strings.Contains(stdout, "hunter2") {
		t.Errorf("auth status: exit %d: %s", code, stdout)
	}
	start(t).fetch(url, "use_auth", true).fails(400, "invalid_input").has("hint", "FORAGE_AUTH_STATE_FILE")
}

// userBrowser starts a Chromium with remote debugging, as a user would, and returns its address.
func userBrowser(t *testing.T, url string) string {
	t.Helper()
	path, err := exec.LookPath("chromium")
	need(t, err == nil, "Chromium")
	profile, err := os.MkdirTemp("", "user-browser")
	if err != nil {
		t.Fatal(err)
	}
	args := []string{"--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking", "--remote-debugging-port=0", "--user-data-dir=" + profile, url}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	browser := exec.Command(path, args...)
	stderr, err := browser.StderrPipe()
	if err == nil {
		err = browser.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = browser.Process.Signal(os.Interrupt)
		_, _ = io.Copy(io.Discard, stderr)
		_ = browser.Wait()
		os.RemoveAll(profile)
	})
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if _, rest, found := strings.Cut(lines.Text(), "ws://"); found {
			address, _, _ := strings.Cut(rest, "/")
			return address
		}
	}
	t.Fatal("the browser named no address")
	return ""
}

func TestAnAttachedBrowserGivesItsLoginAndARemoteOneRenders(t *testing.T) {
	web := newSite(t)
	me, loggedIn, release := web.gate(t, "/ping")
	release()
	address := userBrowser(t, web.route("/login", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "hunter2"})
		http.Redirect(w, r, me, http.StatusFound)
	}))
	<-loggedIn
	home := t.TempDir()
	stdout, stderr, _ := run(t, home, []string{"HOME=" + home, "XDG_CONFIG_HOME=" + home}, "auth", "discover", address)
	setting, _, _ := strings.Cut(stdout, " ")
	if !strings.HasPrefix(setting, "FORAGE_AUTH_BROWSER_URL=") {
		t.Fatalf("auth discover printed %s%s", stdout, stderr)
	}
	forage, app := start(t, setting, "FORAGE_BROWSER_URLS=http://"+address, "FORAGE_BROWSER_PATH=/no/such/chromium"), web.page("/app", shell)
	forage.fetch(app, "use_auth", true).has("markdown", "Built by a script", "hunter2")
	forage.fetch(app).has("markdown", "Built by a script").lacks("markdown", "hunter2")
}

func TestTheBrowserStaysBehindTheGuardAndTheProxy(t *testing.T) {
	web, outside, proxy := newSite(t), newSite(t), fetchtest.NewProxy(t, "socks5")
	forage := startWithBrowser(t, "FORAGE_ALLOW_TARGETS="+web.Listener.Addr().String(), "FORAGE_PROXY="+proxy.URL)
	prying := web.page("/prying", strings.ReplaceAll(`<p>Here I am.</p><script src=OUT></script><iframe src=OUT></iframe><link rel=stylesheet href=OUT>
		<script>fetch("OUT"); navigator.sendBeacon("OUT"); new WebSocket("OUT".replace("http", "ws"))</script>`, "OUT", outside.URL+"/"))
	forage.fetch(prying, "render_js", "always").has("markdown", "Here I am.")
	forage.fetch(outside.URL, "render_js", "always").fails(400, "ssrf_private_target")
	forage.fetch(web.page("/leave", `<script>location = "`+outside.URL+`"</script>`)).fails(400, "ssrf_private_target")
	if outside.count("/") != 0 || proxy.Connections.Load() == 0 {
		t.Errorf("the outside server saw %d requests, and the proxy %d", outside.count("/"), proxy.Connections.Load())
	}
	outside.Close()
	before := web.count("/prying")
	startWithBrowser(t, "FORAGE_PROXY="+outside.URL).fetch(prying, "render_js", "always").fails(502, "fetch_failed").is("stage", "proxy")
	if web.count("/prying") != before {
		t.Error("a dead proxy led to a direct connection")
	}
}
