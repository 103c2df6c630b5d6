package guard

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"time"
)

// headStart is how long one address is tried alone before the next joins in (RFC 8305).
const headStart = 250 * time.Millisecond

// Dial connects to an address of host that scope may reach. host is canonical.
func (g *Guard) Dial(ctx context.Context, scope Scope, host string, port uint16) (net.Conn, error) {
	addrs, refusal := g.Resolve(ctx, scope, host, port)
	switch len(addrs) {
	case 0:
		return nil, refusal
	case 1:
		return g.network().Dial(ctx, addrs[0])
	}
	return race(ctx, g.network(), addrs)
}

// race returns the first connection made, so that one dead address or family costs little.
func race(ctx context.Context, network Network, addrs []netip.AddrPort) (net.Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	won, failed := make(chan net.Conn), make(chan error, len(addrs))
	attempt := func(addr netip.AddrPort) {
		conn, err := network.Dial(ctx, addr)
		if err != nil {
			failed <- err
			return
		}
		select {
		case won <- conn:
		case <-ctx.Done():
			conn.Close()
		}
	}
	var firstErr error
	for started, ended := 0, 0; ended < len(addrs); {
		var next <-chan time.Time
		if started < len(addrs) {
			go attempt(addrs[started])
			started++
			next = time.After(headStart)
		}
		select {
		case conn := <-won:
			return conn, nil
		case err := <-failed:
			firstErr = cmp.Or(firstErr, err)
			ended++
		case <-next:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return nil, firstErr
}

func (g *Guard) network() Network {
	if g.Network != nil {
		return g.Network
	}
	return systemNetwork{}
}

type systemNetwork struct{}

func (systemNetwork) Lookup(ctx context.Context, name string) ([]netip.Addr, error) {
	return net.DefaultResolver.LookupNetIP(ctx, "ip", name)
}

func (systemNetwork) Dial(ctx context.Context, addr netip.AddrPort) (net.Conn, error) {
	var dialer net.Dialer
	return dialer.DialContext(ctx, "tcp", addr.String())
}
