// Package guardtest is a pretend internet for tests. It connects to loopback servers only.
package guardtest

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"
)

// Network is a guard.Network in which names and addresses mean what the test says.
type Network struct {
	mu      sync.Mutex
	names   map[string][]netip.Addr
	servers map[netip.Addr]string
	looked  []string
	dialled []netip.Addr
}

// Host makes name resolve to addr too, and has the loopback server at listener answer for addr. With an
// empty listener, connections to addr fail.
func (n *Network) Host(name, addr, listener string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.names == nil {
		n.names, n.servers = map[string][]netip.Addr{}, map[netip.Addr]string{}
	}
	parsed := netip.MustParseAddr(addr)
	n.names[name] = append(n.names[name], parsed)
	n.servers[parsed] = listener
}

// Lookup implements guard.Network.
func (n *Network) Lookup(_ context.Context, name string) ([]netip.Addr, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.looked = append(n.looked, name)
	if addrs := n.names[name]; addrs != nil {
		return addrs, nil
	}
	return nil, errors.New("no such host")
}

// Dial implements guard.Network.
func (n *Network) Dial(ctx context.Context, addr netip.AddrPort) (net.Conn, error) {
	n.mu.Lock()
	n.dialled = append(n.dialled, addr.Addr())
	listener, err := netip.ParseAddrPort(n.servers[addr.Addr()])
	n.mu.Unlock()
	if err != nil || !listener.Addr().IsLoopback() {
		return nil, errors.New("no route to host")
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", listener.String())
	if err != nil {
		return nil, err
	}
	return disguised{conn, net.TCPAddrFromAddrPort(addr)}, nil
}

// Looked lists the names that were looked up.
func (n *Network) Looked() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.looked)
}

// Dialled reports whether a connection to addr was attempted.
func (n *Network) Dialled(addr string) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Contains(n.dialled, netip.MustParseAddr(addr))
}

type disguised struct {
	net.Conn
	remote net.Addr
}

func (d disguised) RemoteAddr() net.Addr { return d.remote }
