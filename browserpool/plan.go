package browserpool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/net/idna"
)

const maxViewportSide = 8192

// plan is a checked Request with its defaults filled in.
type plan struct {
	Request
	// origin is spelt as Chromium spells it.
	origin string
	// headerCookies come from a Cookie header, which Chromium would overwrite.
	headerCookies []*http.Cookie
	forceWindow   bool
}

func newPlan(req Request, endpoints []string) (*plan, error) {
	p := &plan{Request: req}
	if err := p.check(); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalidRequest, err)
	}
	p.MaxBytes = cmp.Or(p.MaxBytes, 32<<20)
	p.PendingTimeout = cmp.Or(p.PendingTimeout, 10*time.Second)
	if p.Screenshot != nil {
		p.Viewport = cmp.Or(p.Viewport, p.Screenshot.Viewport)
	}
	if len(endpoints) > 0 {
		p.Dial = shieldEndpoints(req.Dial, endpoints)
	}
	return p, nil
}

func (p *plan) check() (err error) {
	if p.Dial == nil {
		return errors.New("no dialer")
	}
	if p.origin = originOf(p.URL); p.origin == "" {
		return errors.New("only http and https addresses can be rendered")
	}
	if err := errors.Join(p.checkHeaders(), p.Identity.check(), p.Viewport.check()); err != nil {
		return err
	}
	if p.Screenshot != nil {
		if err := p.Screenshot.check(); err != nil {
			return err
		}
	}
	for i, action := range p.Actions {
		if err := action.check(); err != nil {
			return &ActionError{i, action.Type, err}
		}
	}
	return nil
}

func (p *plan) checkHeaders() error {
	given := p.Headers
	p.Headers = http.Header{}
	for name, values := range given {
		for _, value := range values {
			if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
				return fmt.Errorf("the header %q is malformed", name)
			}
			if err := p.addHeader(http.CanonicalHeaderKey(name), value); err != nil {
				return err
			}
		}
	}
	return nil
}

// connectionHeaders come along when headers are copied from a browser. Ours sets its own.
var connectionHeaders = []string{"Accept-Encoding", "Connection", "Content-Length", "Keep-Alive", "Te", "Trailer", "Transfer-Encoding", "Upgrade"}

func (p *plan) addHeader(name, value string) error {
	switch {
	case name == "Host" && !strings.HasSuffix(p.origin, "://"+strings.ToLower(value)),
		name == "Cookie2", name == "Set-Cookie", strings.HasPrefix(name, "Proxy-"):
		return fmt.Errorf("a browser cannot be given the header %s", name)
	case name == "Host" || slices.Contains(connectionHeaders, name):
	case name == "User-Agent":
		p.Identity.UserAgent = cmp.Or(p.Identity.UserAgent, value)
	case name == "Cookie":
		p.headerCookies = append(p.headerCookies, splitCookies(value)...)
	default:
		p.Headers.Add(name, value)
	}
	if name == "Accept-Language" && len(p.Identity.Languages) == 0 {
		p.Identity.Languages = acceptedLanguages(value)
	}
	return nil
}

func (v Viewport) check() error {
	if v != (Viewport{}) && (min(v.Width, v.Height) < 1 || max(v.Width, v.Height) > maxViewportSide) {
		return fmt.Errorf("a viewport's width and height must be from 1 to %d", maxViewportSide)
	}
	return nil
}

// needsWindow reports whether the page must take input or be drawn.
func (p *plan) needsWindow() bool { return p.Screenshot != nil || len(p.Actions) > 0 }

// needsPixels reports whether images, fonts and media must really load.
func (p *plan) needsPixels() bool {
	return p.Screenshot != nil || slices.ContainsFunc(p.Actions, func(a Action) bool {
		return a.Type == ActionScreenshot || a.Type == ActionPDF
	})
}

// originOf returns the origin of an http or https URL, and nothing for any other.
func originOf(rawURL string) string {
	u, address := parseAddress(rawURL)
	switch {
	case u == nil:
		return ""
	case u.Scheme == "http":
		return "http://" + strings.TrimSuffix(address, ":80")
	case u.Scheme == "https":
		return "https://" + strings.TrimSuffix(address, ":443")
	}
	return ""
}

// addressOf returns the "host:port" that is dialled for a URL.
func addressOf(rawURL string) string {
	_, address := parseAddress(rawURL)
	return address
}

// parseAddress reads only up to the host, since browsers allow paths that net/url refuses.
func parseAddress(rawURL string) (*url.URL, string) {
	scheme, rest, _ := strings.Cut(rawURL, "://")
	if end := strings.IndexAny(rest, `/\?#`); end >= 0 {
		rest = rest[:end]
	}
	u, err := url.Parse(scheme + "://" + rest)
	if err != nil || u.Hostname() == "" {
		return nil, ""
	}
	host, port := strings.ToLower(u.Hostname()), "80"
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	if u.Scheme == "https" || u.Scheme == "wss" {
		port = "443"
	}
	return u, net.JoinHostPort(host, cmp.Or(u.Port(), port))
}

var errOwnEndpoint = errors.New("a page may not connect to the browser's own endpoint")

// shieldEndpoints keeps pages from the debugging ports, under any name, even where dial would allow them.
func shieldEndpoints(dial DialFunc, endpoints []string) DialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		if slices.ContainsFunc(endpoints, func(e string) bool { return addressOf(e) == address }) {
			return nil, errOwnEndpoint
		}
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		if peer, ok := conn.RemoteAddr().(*net.TCPAddr); ok && slices.ContainsFunc(endpoints, func(e string) bool { return servedAt(ctx, e, peer) }) {
			return nil, errors.Join(errOwnEndpoint, conn.Close())
		}
		return conn, nil
	}
}

func servedAt(ctx context.Context, endpoint string, peer *net.TCPAddr) bool {
	host, port, _ := net.SplitHostPort(addressOf(endpoint))
	if port != fmt.Sprint(peer.Port) {
		return false
	}
	ips, _ := net.DefaultResolver.LookupIP(ctx, "ip", host)
	return slices.ContainsFunc(ips, func(ip net.IP) bool { return ip.Equal(peer.IP) || ip.IsLoopback() && peer.IP.IsLoopback() })
}
