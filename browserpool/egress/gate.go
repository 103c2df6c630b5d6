// Package egress is the only way from a browser context to the network.
package egress

import (
	"context"
	"errors"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// maxConnections is above what Chromium opens for a page, so it only stops abuse.
const maxConnections = 512

var (
	errNotOpen = errors.New("no page is being rendered")
	errTooMany = errors.New("the page opened too many connections")
)

// DialFunc opens a connection to an unresolved "host:port".
type DialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// Gate makes the connections of one page, remembers why any failed, and ends them all with the page.
// The zero value refuses everything.
type Gate struct {
	mu       sync.Mutex
	ctx      context.Context
	dial     DialFunc
	conns    map[*conn]struct{}
	failures map[string]error

	stalledPort string
	stalledEnd  <-chan struct{}
}

// Stall makes connections to a port hang until end, without ever being dialled.
func (g *Gate) Stall(port string, end <-chan struct{}) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.stalledPort, g.stalledEnd = port, end
}

// Open lets connections through dial until ctx ends. Dial sees the values of ctx.
func (g *Gate) Open(ctx context.Context, dial DialFunc) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.ctx, g.dial = ctx, dial
	g.conns, g.failures = map[*conn]struct{}{}, map[string]error{}
}

// Dial connects to address for the page.
func (g *Gate) Dial(address string) (net.Conn, error) {
	c := &conn{gate: g, address: address}
	c.touch()
	g.mu.Lock()
	if end := g.stalledEnd; end != nil && strings.HasSuffix(address, ":"+g.stalledPort) {
		g.mu.Unlock()
		<-end
		return nil, errNotOpen
	}
	dial, refusal := g.dial, error(nil)
	switch {
	case dial == nil || g.ctx.Err() != nil:
		refusal = errNotOpen
	case len(g.conns) >= maxConnections:
		refusal = errTooMany
	default:
		c.ctx, c.cancel = context.WithCancel(g.ctx)
		g.conns[c] = struct{}{}
	}
	g.mu.Unlock()
	if refusal != nil {
		return nil, refusal
	}

	upstream, err := dial(c.ctx, "tcp", address)
	g.Record(address, err)
	if err != nil {
		c.release()
		return nil, err
	}
	c.Conn = upstream
	context.AfterFunc(c.ctx, func() { _ = c.Close() })
	return c, nil
}

// Record notes the latest outcome for an address.
func (g *Gate) Record(address string, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.failures[address] = err
}

// Failure returns why the last connection to address failed, or nil.
func (g *Gate) Failure(address string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.failures[address]
}

// Cut ends the connections to address, made or being made, that have been silent for so long.
func (g *Gate) Cut(address string, silence time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for c := range g.conns {
		if c.address == address && time.Since(time.Unix(0, c.lastRead.Load())) >= silence {
			c.cancel()
		}
	}
}

type conn struct {
	net.Conn
	gate     *Gate
	address  string
	ctx      context.Context
	cancel   context.CancelFunc
	lastRead atomic.Int64
}

func (c *conn) touch() { c.lastRead.Store(time.Now().UnixNano()) }

func (c *conn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.touch()
	return n, err
}

func (c *conn) Close() error {
	c.release()
	return c.Conn.Close()
}

func (c *conn) release() {
	c.cancel()
	c.gate.mu.Lock()
	defer c.gate.mu.Unlock()
	delete(c.gate.conns, c)
}
