package fetch

import (
	"context"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"forage/core/fault"
	"forage/core/guard"
	"forage/core/lru"
)

const (
	maxHeaderBytes = 256 << 10
	// handoverLife is how long a connection waits for the transport that speaks its protocol.
	handoverLife = 5 * time.Second
	hostsKept    = 4096
)

type routeKey struct {
	scope, proxyScope guard.Scope
	proxy             string
	trustProxy        bool
	browser           Browser
	unverified        bool
}

// route is the connection pools of one way out.
//
// net/http negotiates HTTP/2 only on crypto/tls connections, and ours are utls. So there is a
// transport for each protocol, and a dial that meets the other protocol hands its connection over.
type route struct {
	key          routeKey
	path         path
	roots        *x509.CertPool
	http1, http2 *http.Transport
	http1Hosts   *lru.Map[string, bool]
}

func newRoute(key routeKey, way path, roots *x509.CertPool) *route {
	r := &route{key: key, path: way, roots: roots, http1Hosts: lru.New[string, bool](hostsKept, nil)}
	r.http1, r.http2 = r.transport(false), r.transport(true)
	r.http1.Protocols.SetHTTP1(true)
	r.http2.Protocols.SetUnencryptedHTTP2(true)
	r.http1.DialContext = func(ctx context.Context, _, hostPort string) (net.Conn, error) { return r.dial(ctx, hostPort) }
	if way.speaksHTTP() {
		// Proxies commonly refuse a tunnel to port 80, so plain requests are forwarded instead.
		// dialProxy does the TLS of an https proxy.
		forwarder := &url.URL{Scheme: "http", Host: way.proxy.Host, User: way.proxy.User}
		r.http1.Proxy = func(request *http.Request) (via *url.URL, _ error) {
			if request.URL.Scheme == "http" {
				via = forwarder
			}
			return via, nil
		}
		r.http1.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
			ctx, cancel := context.WithTimeout(ctx, way.timeout)
			defer cancel()
			return way.dialProxy(ctx)
		}
	}
	return r
}

func (r *route) transport(wantHTTP2 bool) *http.Transport {
	return &http.Transport{
		Protocols:              new(http.Protocols),
		DisableCompression:     true,
		MaxIdleConns:           1024,
		MaxIdleConnsPerHost:    256,
		IdleConnTimeout:        time.Minute,
		MaxResponseHeaderBytes: maxHeaderBytes,
		HTTP2: &http.HTTP2Config{
			// The sizes are Chrome's. The ping finds connections that died silently.
			MaxDecoderHeaderTableSize:     64 << 10,
			MaxReceiveBufferPerStream:     6 << 20,
			MaxReceiveBufferPerConnection: 15663105,
			SendPingTimeout:               15 * time.Second,
		},
		DialTLSContext: func(ctx context.Context, _, hostPort string) (net.Conn, error) {
			return r.dialTLS(ctx, hostPort, wantHTTP2)
		},
	}
}

func (r *route) closeIdle() {
	r.http1.CloseIdleConnections()
	r.http2.CloseIdleConnections()
}

// send makes one request, and tells which address answered it.
func (r *route) send(ctx context.Context, request *http.Request) (*http.Response, guard.Hop, error) {
	hop := guard.Hop{Host: request.URL.Hostname()}
	if request.URL.Scheme == "http" && r.path.speaksHTTP() {
		return r.forward(ctx, request, hop)
	}
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(info httptrace.GotConnInfo) { hop.Addr = remoteAddr(info.Conn) },
	})
	useHTTP1 := request.URL.Scheme == "http"
	if !useHTTP1 {
		useHTTP1, _ = r.http1Hosts.Get(request.URL.Host)
	}
	response, err := r.pick(useHTTP1).RoundTrip(attempt(ctx, request))
	if other, ok := errors.AsType[*handover](err); ok {
		r.http1Hosts.Put(request.URL.Host, !useHTTP1, 1)
		response, err = r.pick(!useHTTP1).RoundTrip(attempt(context.WithValue(ctx, handoverKey{}, other), request))
	}
	return response, hop, err
}

// attempt is request with a body of its own, since a transport closes the one that it is given.
func attempt(ctx context.Context, request *http.Request) *http.Request {
	request = request.WithContext(ctx)
	if request.GetBody != nil {
		request.Body, _ = request.GetBody()
	}
	return request
}

func (r *route) pick(useHTTP1 bool) *http.Transport {
	if useHTTP1 {
		return r.http1
	}
	return r.http2
}

// forward has the proxy resolve the name, so every address of that name must be allowed.
func (r *route) forward(ctx context.Context, request *http.Request, hop guard.Hop) (*http.Response, guard.Hop, error) {
	addrs, refusal := r.path.guard.Resolve(ctx, r.key.scope, hop.Host, Port(request.URL))
	if refusal != nil && (len(addrs) == 0 || hop.Host != "localhost") {
		return nil, hop, refusal
	}
	hop.Addr = addrs[0]
	request = attempt(ctx, request)
	// net/http would write a caller's Host header as the address to forward to.
	request.Host = ""
	response, err := r.http1.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusProxyAuthRequired {
		response.Body.Close()
		return nil, hop, staged(fault.StageProxy, proxyRefusal(response.StatusCode))
	}
	return response, hop, err
}

func (r *route) dial(ctx context.Context, hostPort string) (net.Conn, error) {
	host, port, err := splitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	return r.path.dial(ctx, r.key.scope, host, port)
}

func (r *route) dialTLS(ctx context.Context, hostPort string, wantHTTP2 bool) (net.Conn, error) {
	if waiting, ok := ctx.Value(handoverKey{}).(*handover); ok && waiting.claim() {
		return waiting.conn, nil
	}
	plain, err := r.dial(ctx, hostPort)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, r.path.timeout)
	defer cancel()
	host, _, _ := net.SplitHostPort(hostPort)
	conn, isHTTP2, err := handshake(ctx, plain, host, r.key.browser, r.roots, r.key.unverified)
	if err != nil {
		plain.Close()
		return nil, staged(fault.StageTLS, err)
	}
	if isHTTP2 == wantHTTP2 {
		return conn, nil
	}
	waiting := &handover{conn: conn}
	time.AfterFunc(handoverLife, func() {
		if waiting.claim() {
			conn.Close()
		}
	})
	return nil, waiting
}

// handover carries a connection, as an error, from the transport that dialled it to the other.
type handover struct {
	conn    net.Conn
	claimed atomic.Bool
}

type handoverKey struct{}

func (h *handover) Error() string { return "the server keeps changing its HTTP version" }
func (h *handover) claim() bool   { return h.claimed.CompareAndSwap(false, true) }
