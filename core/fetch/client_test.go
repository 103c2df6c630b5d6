package fetch

import (
	"bytes"
	"cmp"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"forage/core/fault"
	"forage/core/fetch/fetchtest"
	"forage/core/guard"
	"forage/core/guard/guardtest"
)

var local = Options{Scope: guard.Scope{Local: true}}

func testClient(t *testing.T, config Config) *Client {
	config.Guard = cmp.Or(config.Guard, &guard.Guard{Offline: true})
	config.MaxBytes, config.MaxRedirects, config.Retries = 1<<20, 5, 2
	config.MaxRetryWait, config.ConnectTimeout = 5*time.Second, 20*time.Second
	client := NewClient(config)
	t.Cleanup(client.Close)
	return client
}

func get(t *testing.T, client *Client, raw string, options Options) (*Response, error) {
	t.Helper()
	target, err := ParseURL(raw, "https")
	if err != nil {
		t.Fatal(err)
	}
	return client.Visit(target, options).Get(t.Context(), Validators{})
}

func body(t *testing.T, client *Client, raw string, options Options) string {
	t.Helper()
	response, err := get(t, client, raw, options)
	if err != nil {
		t.Fatalf("%s: %v", raw, err)
	}
	return string(response.Body)
}

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

// serveTLS answers with the protocol of each request, and counts its connections.
func serveTLS(t *testing.T, http2 bool) (*httptest.Server, *x509.CertPool, *atomic.Int64) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Proto) }))
	connections := new(atomic.Int64)
	server.EnableHTTP2, server.Config.ErrorLog = http2, log.New(io.Discard, "", 0)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.StartTLS()
	t.Cleanup(server.Close)
	roots := x509.NewCertPool()
	roots.AddCert(server.Certificate())
	return server, roots, connections
}

func TestEachBrowserKeepsOneConnectionOnEitherProtocol(t *testing.T) {
	for protocol, http2 := range map[string]bool{"HTTP/1.1": false, "HTTP/2.0": true} {
		for _, browser := range []Browser{Chrome, Edge, Firefox, Safari} {
			server, roots, connections := serveTLS(t, http2)
			client, options := testClient(t, Config{Roots: roots}), local
			options.Profile.Browser = browser
			for range 3 {
				if got := body(t, client, server.URL, options); got != protocol {
					t.Errorf("%s spoke %s, want %s", browser, got, protocol)
				}
			}
			if connections.Load() != 1 {
				t.Errorf("%s over %s made %d connections", browser, protocol, connections.Load())
			}
		}
	}
}

func TestAnUnverifiedConnectionServesOnlyThoseWhoAllowedIt(t *testing.T) {
	server, _, _ := serveTLS(t, true)
	client, lenient := testClient(t, Config{}), local
	lenient.AllowBadCertificate = true
	if got := body(t, client, server.URL, lenient); got != "HTTP/2.0" {
		t.Errorf("got %q", got)
	}
	if _, err := get(t, client, server.URL, local); !errors.Is(err, ErrCertificate) {
		t.Errorf("got %v", err)
	}
}

func TestAPooledLoopbackConnectionIsNotLentToOthers(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "secret") })
	client := testClient(t, Config{})
	body(t, client, server.URL, local)
	if _, err := get(t, client, server.URL, Options{}); !fault.Is(err, fault.PrivateTarget) {
		t.Errorf("got %v", err)
	}
}

func compressed(encoding string, plain []byte) []byte {
	var packed bytes.Buffer
	var writer io.WriteCloser
	switch encoding {
	case "gzip":
		writer = gzip.NewWriter(&packed)
	case "br":
		writer = brotli.NewWriterLevel(&packed, 1)
	case "zstd":
		writer, _ = zstd.NewWriter(&packed)
	case "deflate":
		writer = zlib.NewWriter(&packed)
	default:
		writer, _ = flate.NewWriter(&packed, 1)
	}
	_, _ = writer.Write(plain)
	writer.Close()
	return packed.Bytes()
}

func TestBodiesAreDecompressedWithinTheLimit(t *testing.T) {
	for _, encoding := range []string{"gzip", "br", "zstd", "deflate", "DEFLATE"} {
		page := strings.Repeat("Grüße. ", 5000)
		whole := compressed(encoding, []byte(page))
		bodies := map[string][]byte{"/": whole, "/cut": whole[:len(whole)/2], "/bomb": compressed(encoding, make([]byte, 8<<20))}
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Encoding", encoding)
			_, _ = w.Write(bodies[r.URL.Path])
		})
		client := testClient(t, Config{})
		client.config.Retries = 0
		if got := body(t, client, server.URL, local); got != page {
			t.Errorf("%s: got %d bytes", encoding, len(got))
		}
		if _, err := get(t, client, server.URL+"/cut", local); !fault.Is(err, fault.FetchFailed) {
			t.Errorf("%s, cut short: got %v", encoding, err)
		}
		if _, err := get(t, client, server.URL+"/bomb", local); !fault.Is(err, fault.ResponseTooLarge) {
			t.Errorf("%s bomb: got %v", encoding, err)
		}
	}
}

func TestRetriesAreBoundedAndHonourRetryAfter(t *testing.T) {
	var times []time.Time
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if times = append(times, time.Now()); r.URL.Path == "/recovers" && len(times) > 1 {
			return
		}
		w.Header().Set("Retry-After", r.URL.RawQuery)
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	client := testClient(t, Config{})
	for _, c := range []struct {
		path             string
		status, requests int
	}{{"/down", 503, 3}, {"/down?3600", 503, 1}, {"/recovers?1", 200, 2}} {
		times = nil
		if response, err := get(t, client, server.URL+c.path, local); err != nil || response.Status != c.status || len(times) != c.requests {
			t.Fatalf("%s: %v, %+v after %d requests", c.path, err, response, len(times))
		}
	}
	if waited := times[1].Sub(times[0]); waited < time.Second {
		t.Errorf("asked again after %s", waited)
	}
}

func TestRedirectsKeepCookiesAndLeaveCredentialsBehind(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "%s|%s|%s|%s", r.Header.Get("Authorization"), r.Header.Get("X-Key"), r.Header.Get("Cookie"), r.Header.Get("Accept-Language"))
	}
	other := strings.Replace(serve(t, echo).URL, "127.0.0.1", "localhost", 1)
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/echo" {
			echo(w, r)
			return
		}
		http.SetCookie(w, &http.Cookie{Name: "seen", Value: "1"})
		http.Redirect(w, r, cmp.Or(r.URL.RawQuery, "/"), http.StatusFound)
	})
	client, options := testClient(t, Config{}), local
	options.Header = http.Header{"X-Key": {"k"}, "Accept-Language": {"de"}}
	start := strings.Replace(server.URL, "//", "//u:p@", 1)
	if got := body(t, client, start+"?/echo", options); got != "Basic dTpw|k|seen=1|de" {
		t.Errorf("the same origin got %q", got)
	}
	if got := body(t, client, start+"?"+other, options); got != "|||de" {
		t.Errorf("another origin got %q", got)
	}
	for query, want := range map[string]fault.Reason{"": fault.TooManyRedirects, "file:///etc/hosts": fault.BadRedirectScheme} {
		if _, err := get(t, client, server.URL+"?"+query, local); !fault.Is(err, want) {
			t.Errorf("%q: got %v", query, err)
		}
	}
}

func TestAPublicPageCannotRedirectInwards(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.URL.RawQuery, http.StatusFound) })
	network := &guardtest.Network{}
	network.Host("public.example", "8.8.8.8", server.Listener.Addr().String())
	network.Host("inside.example", "10.0.0.1", "")
	client := testClient(t, Config{Guard: &guard.Guard{Network: network}})
	for target, want := range map[string]fault.Reason{
		"http://localhost/": fault.PrivateTarget, "http://0x7f.1/": fault.PrivateTarget,
		"http://inside.example/": fault.PrivateTarget, "http://169.254.169.254/": fault.MetadataTarget,
	} {
		if _, err := get(t, client, "http://public.example/?"+target, local); !fault.Is(err, want) {
			t.Errorf("%s: got %v", target, err)
		}
	}
	if network.Dialled("127.0.0.1") || network.Dialled("10.0.0.1") || network.Dialled("169.254.169.254") {
		t.Error("a refused address was dialled")
	}
}

func TestProxies(t *testing.T) {
	var reached atomic.Int64
	plain := serve(t, func(w http.ResponseWriter, r *http.Request) { reached.Add(1); fmt.Fprint(w, r.Proto) })
	secure, roots, _ := serveTLS(t, true)
	for _, scheme := range []string{"http", "socks5"} {
		proxy := fetchtest.NewProxy(t, scheme)
		client := testClient(t, Config{Roots: roots})
		through := func(proxyURL string) Options {
			options := local
			options.Proxy, _ = ParseProxy(proxyURL)
			return options
		}
		got := body(t, client, plain.URL, through(proxy.URL)) + " " + body(t, client, secure.URL, through(proxy.URL))
		if got != "HTTP/1.1 HTTP/2.0" || proxy.Connections.Load() != 2 {
			t.Errorf("%s: got %q over %d connections", scheme, got, proxy.Connections.Load())
		}
		dead := serve(t, nil)
		dead.Close()
		before := reached.Load()
		for _, bad := range []string{strings.Replace(proxy.URL, "secret", "hunter2", 1), scheme + "://" + dead.Listener.Addr().String()} {
			_, err := get(t, client, plain.URL, through(bad))
			if err == nil || fault.From(err).Stage != fault.StageProxy || strings.Contains(err.Error(), "hunter2") || reached.Load() != before {
				t.Errorf("%s: got %v", bad, err)
			}
		}
	}
}

func TestTheOperatorsProxiesRotateAndTheGuardStillJudgesTheTarget(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Connection", "close") })
	first, second := fetchtest.NewProxy(t, "http"), fetchtest.NewProxy(t, "socks5")
	var proxies Proxies
	if err := proxies.UnmarshalText([]byte(first.URL + ", " + second.URL)); err != nil {
		t.Fatal(err)
	}
	client := testClient(t, Config{Proxies: proxies})
	for range 2 {
		if _, err := get(t, client, server.URL, Options{}); !fault.Is(err, fault.PrivateTarget) {
			t.Errorf("got %v", err)
		}
	}
	for range 4 {
		body(t, client, server.URL, local)
	}
	if first.Connections.Load() != 2 || second.Connections.Load() != 2 {
		t.Errorf("the proxies carried %d and %d", first.Connections.Load(), second.Connections.Load())
	}
}

func TestACallersProxyIsJudgedToo(t *testing.T) {
	network := &guardtest.Network{}
	network.Host("public.example", "8.8.8.8", "")
	options := Options{}
	options.Proxy, _ = ParseProxy("10.0.0.1:3128")
	for _, target := range []string{"http://public.example/", "https://public.example/"} {
		_, err := get(t, testClient(t, Config{Guard: &guard.Guard{Network: network}}), target, options)
		if !fault.Is(err, fault.PrivateTarget) || network.Dialled("10.0.0.1") || network.Dialled("8.8.8.8") {
			t.Errorf("%s: got %v", target, err)
		}
	}
}
