package fetch

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/proxy"

	"forage/core/fault"
	"forage/core/guard"
)

// Proxies is the operator's list of outbound proxies.
type Proxies []*url.URL

// UnmarshalText reads proxy URLs parted by commas.
func (p *Proxies) UnmarshalText(text []byte) error {
	*p = nil
	for item := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == ',' || r == ' ' }) {
		parsed, err := ParseProxy(item)
		if err != nil {
			return fmt.Errorf("entry %d: %w", len(*p)+1, err)
		}
		*p = append(*p, parsed)
	}
	return nil
}

// ParseProxy reads an http, https or socks5 proxy URL. Its error never repeats the text.
func ParseProxy(raw string) (*url.URL, error) {
	if raw = strings.TrimSpace(raw); !strings.Contains(raw, "://") {
		raw = "http://" + raw
	}
	parsed, err := url.Parse(raw)
	if err == nil && slices.Contains([]string{"http", "https", "socks5", "socks5h"}, parsed.Scheme) && Port(parsed) != 0 {
		if host, err := guard.CanonicalHost(parsed.Hostname()); err == nil {
			return &url.URL{Scheme: parsed.Scheme, User: parsed.User, Host: net.JoinHostPort(host, strconv.Itoa(int(Port(parsed))))}, nil
		}
	}
	return nil, fault.New(fault.InvalidInput, "proxy is not an http, https or socks5 URL").
		WithHint("Write it as scheme://user:password@host:port.")
}

// path is a way out to the network: direct, or through one proxy.
type path struct {
	guard      *guard.Guard
	timeout    time.Duration
	proxy      *url.URL
	trustProxy bool
	proxyScope guard.Scope
}

// dial returns a connection whose RemoteAddr is the target's, even through a proxy.
func (p path) dial(ctx context.Context, scope guard.Scope, host string, port uint16) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	if p.proxy == nil {
		conn, err := p.guard.Dial(ctx, scope, host, port)
		return conn, staged(fault.StageConnect, err)
	}
	addrs, refusal := p.guard.Resolve(ctx, scope, host, port)
	if len(addrs) == 0 {
		return nil, refusal
	}
	// The proxy gets the address that was judged, not a name to resolve again. Many lack IPv6.
	target := addrs[max(0, slices.IndexFunc(addrs, func(a netip.AddrPort) bool { return a.Addr().Is4() }))]
	conn, err := p.dialProxy(ctx)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	tunnel, err := p.tunnel(ctx, conn, target)
	if !stop() {
		err = ctx.Err()
	}
	if err != nil {
		conn.Close()
		return nil, staged(fault.StageProxy, err)
	}
	return tunnel, nil
}

func (p path) dialProxy(ctx context.Context) (conn net.Conn, err error) {
	if p.trustProxy {
		conn, err = new(net.Dialer).DialContext(ctx, "tcp", p.proxy.Host)
	} else {
		conn, err = p.guard.Dial(ctx, p.proxyScope, p.proxy.Hostname(), Port(p.proxy))
	}
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return nil, fault.New(known.Reason, "the proxy cannot be used: %v", known).WithStage(fault.StageProxy).WithHint("%s", known.Hint)
	}
	if err == nil && p.proxy.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: p.proxy.Hostname()})
	}
	return conn, staged(fault.StageProxy, err)
}

func (p path) speaksHTTP() bool { return p.proxy != nil && strings.HasPrefix(p.proxy.Scheme, "http") }

func (p path) tunnel(ctx context.Context, conn net.Conn, target netip.AddrPort) (net.Conn, error) {
	tunnel := &tunnelConn{Conn: conn, reader: conn, target: net.TCPAddrFromAddrPort(target)}
	if !p.speaksHTTP() {
		socks, err := proxy.FromURL(p.proxy, connected{conn})
		if err == nil {
			_, err = socks.(proxy.ContextDialer).DialContext(ctx, "tcp", target.String())
		}
		return tunnel, err
	}
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: target.String()}, Host: target.String(), Header: http.Header{}}
	if user := p.proxy.User; user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return nil, err
	}
	buffered := bufio.NewReader(io.LimitReader(conn, maxHeaderBytes))
	response, err := http.ReadResponse(buffered, request) //nolint:bodyclose // the body is the tunnel
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, proxyRefusal(response.StatusCode)
	}
	tunnel.reader = io.MultiReader(io.LimitReader(buffered, int64(buffered.Buffered())), conn)
	return tunnel, nil
}

func proxyRefusal(status int) error {
	return fmt.Errorf("it answered %d %s", status, http.StatusText(status))
}

// connected hands the SOCKS client the connection that is already made.
type connected struct{ conn net.Conn }

func (c connected) Dial(_, _ string) (net.Conn, error) { return c.conn, nil }

type tunnelConn struct {
	net.Conn
	reader io.Reader
	target net.Addr
}

func (t *tunnelConn) Read(b []byte) (int, error) { return t.reader.Read(b) }
func (t *tunnelConn) RemoteAddr() net.Addr       { return t.target }

func remoteAddr(conn net.Conn) netip.AddrPort {
	addr := conn.RemoteAddr().(*net.TCPAddr).AddrPort()
	return netip.AddrPortFrom(addr.Addr().Unmap(), addr.Port())
}

func staged(stage fault.Stage, err error) error {
	if err == nil {
		return nil
	}
	return &stagedError{stage, err}
}
