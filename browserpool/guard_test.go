package browserpool

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

// forbiddenServer counts whatever reaches one loopback port, by TCP or UDP.
func forbiddenServer(t *testing.T) (address string, hits *atomic.Int32) {
	t.Helper()
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	udp, err := net.ListenPacket("udp", tcp.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = tcp.Close(), udp.Close() })
	hits = new(atomic.Int32)
	go func() {
		for conn, err := tcp.Accept(); err == nil; conn, err = tcp.Accept() {
			hits.Add(1)
			_ = conn.Close()
		}
	}()
	go func() {
		for {
			if _, _, err := udp.ReadFrom(make([]byte, 1500)); err != nil {
				return
			}
			hits.Add(1)
		}
	}()
	return tcp.Addr().String(), hits
}

const everyScriptLoad = `
	const attempt = (load) => { try { Promise.resolve(load()).catch(() => {}) } catch {} };
	for (const load of [
		() => fetch("http://TARGET/", {mode: "no-cors"}), () => fetch("http://TARGET/", {keepalive: true}), () => fetch("/redirect"),
		() => { const x = new XMLHttpRequest(); x.open("GET", "http://TARGET/"); x.send() },
		() => new WebSocket("ws://TARGET/"), () => new EventSource("http://TARGET/"), () => new WebTransport("https://TARGET/").ready,
		() => navigator.sendBeacon("http://TARGET/"), () => import("http://TARGET/m.js"), () => importScripts("http://TARGET/w.js"),
	]) attempt(load);
	const call = async (w) => {
		const peer = new w.RTCPeerConnection({iceServers: [{urls: "stun:TARGET"},
			{urls: ["turn:TARGET", "turn:TARGET?transport=tcp"], username: "u", credential: "c"}]});
		peer.createDataChannel("x");
		await peer.setLocalDescription();
	};
	attempt(() => call(self));
	attempt(() => call(document.body.appendChild(document.createElement("iframe")).contentWindow));
	fetch("/ran");`

const everyPageLoad = `<link rel=preconnect href="http://TARGET"><link rel=prefetch href="http://TARGET/p">
	<link rel=stylesheet href="http://TARGET/s"><link rel=icon href="http://TARGET/i"><link rel=manifest href="http://TARGET/m">
	<style>@font-face{font-family:f;src:url(http://TARGET/f)}p{font-family:f;background:url(http://TARGET/b)}</style>
	<script type=speculationrules>{"prefetch":[{"urls":["http://TARGET/n"]}],"prerender":[{"urls":["http://TARGET/r"]}]}</script>
	<img src="http://TARGET/i"><video src="http://TARGET/v" autoplay></video><object data="http://TARGET/o"></object>
	<iframe src="http://TARGET/f"></iframe><iframe src="http://other.test/frame"></iframe><iframe name=sink></iframe>
	<form id=f action="http://TARGET/" method=post target=sink></form><script src="http://TARGET/s"></script>
	<button onclick='attempt(() => call(document.open("", "", ""))); open("http://TARGET/")'>Open</button><script src=/loads.js></script>
	<iframe sandbox=allow-scripts srcdoc='<script>CALL</script>'></iframe><iframe src='data:text/html,<script>CALL</script>'></iframe>
	<iframe src='javascript:CALL'></iframe><iframe sandbox=allow-scripts src=/frame></iframe>
	<script>f.submit(); new Worker("/loads.js"); new SharedWorker("/loads.js"); navigator.serviceWorker.register("/loads.js");
	setTimeout(() => {}, 700)</script>`

// loopbackWebRTC makes a leak show on a machine whose only network is loopback, where WebRTC would not try.
const loopbackWebRTC = "--allow-loopback-in-peer-connection"

func TestNoLoadGetsPastTheDialer(t *testing.T) {
	t.Parallel()
	checkGuardBehind(t, "")
}

// This is how a browser runs outside Linux, or when it needs a setuid helper.
func TestNoLoadGetsPastTheDialerWithoutTheKernelsHelp(t *testing.T) {
	t.Parallel()
	checkGuardBehind(t, `grep -qs "NoNewPrivs:.1" /proc/self/status && mkdir "$0.refused" && exit 1`)
}

func checkGuardBehind(t *testing.T, firstLine string) {
	t.Helper()
	path, _ := shared.Path()
	wrapper := filepath.Join(t.TempDir(), "browser")
	if err := os.WriteFile(wrapper, fmt.Appendf(nil, "#!/bin/sh\n%s\nexec '%s' %s \"$@\"\n", firstLine, path, loopbackWebRTC), 0o700); err != nil {
		t.Fatal(err)
	}
	pool := New(Config{Path: wrapper})
	defer pool.Close()
	checkGuard(t, pool)
}

func checkGuard(t *testing.T, pool *Pool) {
	t.Helper()
	address, hits := forbiddenServer(t)
	call := `p = new RTCPeerConnection({iceServers: [{urls: "stun:` + address + `"}]}); p.createDataChannel(""); p.setLocalDescription()`
	aim := strings.NewReplacer("TARGET", address, "CALL", call).Replace
	for _, req := range []Request{{}, {Screenshot: &Screenshot{}, Actions: []Action{{Type: ActionClick, Selector: "button"}}}} {
		s := newSite(t, routes{
			"/": aim(everyPageLoad) + filler, "/loads.js": aim(everyScriptLoad), "/ran": "ok",
			"/frame": "<body><script src=/loads.js></script>", "/redirect": redirect("http://" + address),
		})
		s.render(t, pool, req)
		// The page, its cross-site frame and at least one worker.
		if ran := len(s.seen("/ran")); ran < 3 || !slices.Contains(s.addresses(), address) {
			t.Errorf("the loads were not all tried: %d scripts ran", ran)
		}
	}
	if hits.Load() > 0 {
		t.Errorf("the forbidden server was reached %d times", hits.Load())
	}
}

func TestOnlyWhatThePageNeedsIsLoaded(t *testing.T) {
	t.Parallel()
	s := newSite(t, routes{"/": filler + `<img src=/image><video src=/video autoplay></video><form><input name=email><input type=password></form>
		<style>@font-face{font-family:f;src:url(/font)}p{font-family:f}</style><script src="http://www.google-analytics.com/a.js"></script>
		<script src="/own.js?from=doubleclick.net"></script>`})
	s.render(t, shared, Request{BlockTrackers: true})
	if len(s.seen("/image"))+len(s.seen("/video"))+len(s.seen("/font")) > 0 || len(s.seen("/own.js")) != 1 {
		t.Error("the wrong resources were loaded")
	}
	s.render(t, shared, Request{BlockTrackers: true, Screenshot: &Screenshot{}})
	if len(s.seen("/image")) == 0 || len(s.seen("/font")) == 0 {
		t.Error("a screenshot lacked its image or font")
	}
	if dialled := slices.Compact(s.addresses()); len(dialled) != 1 {
		t.Errorf("dialled %v", dialled)
	}
}

func TestCredentialsReachOnlyTheirOwnSite(t *testing.T) {
	t.Parallel()
	checkCredentials(t, shared)
}

func checkCredentials(t *testing.T, pool *Pool) {
	t.Helper()
	const stored = `<body><script>document.write(location.host + " has " + localStorage.token)</script>`
	s := newSite(t, routes{
		"/":      filler + stored + `<iframe src="http://sub.a.test/frame"></iframe><script src=/away></script><script>fetch("/own", {method: "POST", body: "x"})</script>`,
		"/frame": stored, "/away": redirect("http://b.test/landed"),
	})
	result := s.render(t, pool, Request{
		URL: "http://A.test:80/", Headers: http.Header{"authorization": {"secret"}, "Referer": {"https://from.test/page"}, "Connection": {"close"}, "Cookie": {`given={"a":1}`}},
		Storage: StorageState{
			Cookies: []Cookie{{Name: "host", Value: "1", Domain: "a.test", Expires: -1, SameSite: "None"}, {Name: "wide", Value: "1", Domain: ".a.test"}, {Name: "bad;", Domain: "a.test"}},
			Origins: []OriginStorage{{"http://a.test", []StorageItem{{"token", "</script>'"}}}},
		},
	})
	expect(t, result.HTML, "a.test has ", "sub.a.test has undefined", "!>a.test has undefined")
	expect(t, strings.Join(result.Warnings, " "), "refused 1 of")
	for path, want := range map[string][]string{
		"/": {"secret", "from.test/page", "host=1", "wide=1", `given={"a":1}`}, "/own": {"secret", "host=1"},
		"/frame": {"!secret", "!host=1", "wide=1", "!given"}, "/landed": {"!secret", "!Cookie"},
	} {
		expect(t, fmt.Sprint(s.seen(path)[0].Header), want...)
	}
}

func TestNothingCarriesOverButABatchsOwnCache(t *testing.T) {
	t.Parallel()
	s := newSite(t, routes{"/cached.js": respond(200, "", "Cache-Control", "max-age=999"), "/": filler + `<script src=/cached.js></script><script>
		document.write("[" + [document.cookie, localStorage.k, sessionStorage.k, name] + "]");
		document.cookie = "k=v"; localStorage.k = sessionStorage.k = name = "v"</script>`})
	// With one place, each page waits until the tab before it is parked.
	pool := New(Config{MaxPages: 1})
	defer pool.Close()
	for _, batch := range []string{"", "", "ann", "ann", "ann", "bob"} {
		expect(t, s.render(t, pool, Request{Batch: batch}).HTML, "[,,,]")
	}
	if loads := len(s.seen("/cached.js")); loads != 4 {
		t.Errorf("the script was loaded %d times, want once for each request or batch", loads)
	}
}

func TestPagesCannotReachARemoteEndpoint(t *testing.T) {
	s := newSite(t, nil)
	_, port, _ := net.SplitHostPort(s.Listener.Addr().String())
	for endpoint, refused := range map[string]bool{"ws://127.0.0.1:" + port + "/x": true, "ws://127.0.0.1:1/x": false} {
		conn, err := shieldEndpoints(s.dial, []string{endpoint})(context.Background(), "tcp", "alias.test:"+port)
		if (err != nil) != refused {
			t.Errorf("%s: got %v", endpoint, err)
		}
		if err == nil {
			_ = conn.Close()
		}
	}
}
