// Package devtools carries rod's protocol types to a browser.
//
// It stands in for rod's own client, which cannot send commands in order without waiting for each
// (a paused worker answers none until it is resumed) and panics on a malformed message.
package devtools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/go-rod/rod/lib/cdp"
)

// ErrGone reports that the browser, or the target of a session, is no longer there.
var ErrGone = errors.New("the connection to the browser is gone")

// Handler receives a session's events in order. It may Send, but must not wait.
type Handler func(method string, params json.RawMessage)

// Conn is a connection to one browser.
type Conn struct {
	transport Transport
	wake      chan struct{}
	done      chan struct{}
	closeOnce sync.Once

	mu       sync.Mutex
	lastID   int
	outbox   [][]byte
	pending  map[int]*Reply
	handlers map[string]Handler
}

type message struct {
	ID        int             `json:"id"`
	SessionID string          `json:"sessionId"`
	Method    string          `json:"method"`
	Params    json.RawMessage `json:"params"`
	Result    json.RawMessage `json:"result"`
	Error     *cdp.Error      `json:"error"`
}

// NewConn starts to serve a transport, and closes it in the end.
func NewConn(transport Transport) *Conn {
	c := &Conn{
		transport: transport,
		wake:      make(chan struct{}, 1),
		done:      make(chan struct{}),
		pending:   map[int]*Reply{},
		handlers:  map[string]Handler{},
	}
	go c.read()
	go c.write()
	return c
}

// Done is closed when the connection has ended.
func (c *Conn) Done() <-chan struct{} { return c.done }

// Close ends the connection and fails every waiting call with ErrGone.
func (c *Conn) Close() {
	c.closeOnce.Do(func() {
		close(c.done)
		_ = c.transport.Close()
	})
}

func (c *Conn) read() {
	defer c.Close()
	for {
		data, err := c.transport.Read()
		var msg message
		if err != nil || json.Unmarshal(data, &msg) != nil {
			return
		}
		c.mu.Lock()
		reply, handler := c.pending[msg.ID], c.handlers[msg.SessionID]
		delete(c.pending, msg.ID)
		c.mu.Unlock()
		switch {
		case reply != nil && msg.Error != nil && msg.Error.Code == cdp.ErrSessionNotFound.Code:
			reply.finish(nil, ErrGone)
		case reply != nil && msg.Error != nil:
			reply.finish(nil, fmt.Errorf("%s: %s", reply.method, msg.Error.Message))
		case reply != nil:
			reply.finish(msg.Result, nil)
		case msg.ID == 0 && handler != nil:
			handler(msg.Method, msg.Params)
		}
	}
}

// write drains the outbox, so that a frozen browser blocks no sender.
func (c *Conn) write() {
	defer c.Close()
	for {
		select {
		case <-c.done:
			return
		case <-c.wake:
		}
		c.mu.Lock()
		batch := c.outbox
		c.outbox = nil
		c.mu.Unlock()
		for _, data := range batch {
			if c.transport.Write(data) != nil {
				return
			}
		}
	}
}

// Reply is the answer to a command, once it has come.
type Reply struct {
	session Session
	method  string
	done    chan struct{}
	result  json.RawMessage
	err     error
}

func (r *Reply) finish(result json.RawMessage, err error) {
	r.result, r.err = result, err
	close(r.done)
}

// Wait decodes the answer into result, which may be nil.
func (r *Reply) Wait(ctx context.Context, result any) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-r.session.conn.done:
		return ErrGone
	case <-r.done:
	}
	if r.err != nil || result == nil {
		return r.err
	}
	return json.Unmarshal(r.result, result)
}
