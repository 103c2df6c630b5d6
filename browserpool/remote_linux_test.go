package browserpool

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/go-rod/rod/lib/proto"

	"forage/browserpool/devtools"
)

// usersBrowser starts a Chromium with a debugging port and none of our protective flags.
// It can resolve no name, so its own background traffic goes nowhere.
func usersBrowser(t *testing.T) (found Attachable) {
	t.Helper()
	path, _ := shared.Path()
	profile := tempDir(t)
	cmd := exec.Command(path, "--headless", "--no-sandbox", "--disable-gpu", "--no-startup-window", "--remote-debugging-port=0", "--user-data-dir="+profile,
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", loopbackWebRTC,
		"--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess")
	cmd.Env = append(cmd.Environ(), "TMPDIR="+profile, "CHROME_CONFIG_HOME="+profile)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
	})
	eventually(t, "the browser is discovered", func() bool {
		for _, found = range Discover(t.Context(), []string{t.TempDir(), profile}, nil) {
			return true
		}
		return false
	})
	return found
}

func TestRemoteBrowser(t *testing.T) {
	t.Parallel()
	found := usersBrowser(t)
	notABrowser := newSite(t, nil)
	address := addressOf(found.Endpoint)
	pool := New(Config{RemoteURLs: []string{"http://" + address, notABrowser.URL}})
	defer pool.Close()

	t.Run("guard", func(t *testing.T) { checkGuard(t, pool) })
	t.Run("credentials", func(t *testing.T) { checkCredentials(t, pool) })
	t.Run("certificates", func(t *testing.T) { checkCertificates(t, pool) })
	t.Run("relay", func(t *testing.T) {
		s := newSite(t, routes{
			"/":     respond(302, "", "Location", "/page", "Set-Cookie", "a=1", "Set-Cookie", "b=2"),
			"/page": filler + `<script>fetch("/echo", {method: "POST", body: "sent"}).then(r => r.text()).then(t => document.body.append(t))</script>`,
			"/echo": func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				_, _ = fmt.Fprintf(w, "%s with %d cookies", body, len(r.Cookies()))
			},
		})
		expect(t, s.render(t, pool, Request{}).HTML, "sent with 2 cookies")
		_, err := s.try(pool, Request{URL: "http://refused.example/"})
		if _, ok := errors.AsType[*refusedError](err); !ok {
			t.Errorf("got %v", err)
		}
	})
	t.Run("attach", func(t *testing.T) {
		conn, err := devtools.Dial(t.Context(), found.Endpoint)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		login := Cookie{Name: "login", Value: "1", Domain: ".a.test", HTTPOnly: true}
		if err := conn.Session("").Do(t.Context(), proto.StorageSetCookies{Cookies: []*proto.NetworkCookieParam{login.param()}}); err != nil {
			t.Fatal(err)
		}
		byPort := Discover(t.Context(), nil, []string{address, address, notABrowser.Listener.Addr().String()})
		if len(byPort) != 1 || !strings.Contains(byPort[0].Product, "Chrome/") {
			t.Fatalf("discovered %+v", byPort)
		}
		cookies, err := AttachedCookies(t.Context(), byPort[0].Endpoint)
		if err != nil || len(cookies) != 1 || cookies[0].Domain != login.Domain || !cookies[0].HTTPOnly {
			t.Errorf("got %+v, %v", cookies, err)
		}
	})
}

func TestEndpointTokenStaysOutOfErrors(t *testing.T) {
	s := newSite(t, nil)
	s.Close()
	pool := New(Config{RemoteURLs: []string{s.URL + "?token=secret", "ws" + strings.TrimPrefix(s.URL, "http") + "/secret"}})
	defer pool.Close()
	for range 2 {
		_, err := s.try(pool, Request{})
		expect(t, fmt.Sprint(err), "did not start", "!secret")
	}
}
