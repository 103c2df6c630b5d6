// Package fetchtest has an HTTP and a SOCKS5 proxy for tests. They connect to loopback only.
package fetchtest

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"sync/atomic"
	"testing"
)

// Proxy wants the user "user" with the password "secret".
type Proxy struct {
	// URL has the credentials.
	URL string
	// Connections counts those that the proxy passed on.
	Connections atomic.Int64
}

// NewProxy starts a proxy of the scheme "http" or "socks5".
func NewProxy(t *testing.T, scheme string) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	proxy := &Proxy{URL: scheme + "://user:secret@" + listener.Addr().String()}
	greet := greetHTTP
	if scheme == "socks5" {
		greet = greetSOCKS
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go proxy.relay(client, greet)
		}
	}()
	return proxy
}

func (p *Proxy) relay(client net.Conn, greet func(*bufio.Reader, io.Writer) (net.Conn, error)) {
	defer client.Close()
	reader := bufio.NewReader(client)
	target, err := greet(reader, client)
	if err != nil {
		return
	}
	p.Connections.Add(1)
	go func() {
		_, _ = io.Copy(target, reader)
		target.Close()
	}()
	_, _ = io.Copy(client, target)
}

var errRefused = errors.New("refused")

func dialLoopback(address string) (net.Conn, error) {
	if parsed, err := netip.ParseAddrPort(address); err != nil || !parsed.Addr().IsLoopback() {
		return nil, errRefused
	}
	return net.Dial("tcp", address)
}

func greetHTTP(reader *bufio.Reader, client io.Writer) (net.Conn, error) {
	request, err := http.ReadRequest(reader)
	if err != nil {
		return nil, err
	}
	if request.Header.Get("Proxy-Authorization") != "Basic dXNlcjpzZWNyZXQ=" {
		_, _ = io.WriteString(client, "HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n")
		return nil, errRefused
	}
	target, err := dialLoopback(request.Host)
	if err != nil {
		return nil, err
	}
	if request.Method == http.MethodConnect {
		_, err = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		return target, err
	}
	request.Header.Del("Proxy-Authorization")
	request.Close = true
	return target, request.Write(target)
}

func greetSOCKS(reader *bufio.Reader, client io.Writer) (net.Conn, error) {
	read := func(count int) []byte {
		data := make([]byte, count)
		_, _ = io.ReadFull(reader, data)
		return data
	}
	read(int(read(2)[1]))
	_, _ = client.Write([]byte{5, 2})
	if user, password := read(int(read(2)[1])), read(int(read(1)[0])); string(user) != "user" || string(password) != "secret" {
		_, _ = client.Write([]byte{1, 1})
		return nil, errRefused
	}
	_, _ = client.Write([]byte{1, 0})
	request := read(10)
	target, err := dialLoopback(netip.AddrPortFrom(netip.AddrFrom4([4]byte(request[4:8])), binary.BigEndian.Uint16(request[8:])).String())
	if err == nil {
		_, err = client.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
	}
	return target, err
}
