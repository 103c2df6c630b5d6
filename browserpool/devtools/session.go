package devtools

import (
	"context"
	"encoding/json"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"
)

// Session addresses one target of a connection.
type Session struct {
	conn *Conn
	ID   proto.TargetSessionID
}

// Session returns the session with this id. The empty id is the browser itself.
func (c *Conn) Session(id proto.TargetSessionID) Session { return Session{c, id} }

// Handle sets the receiver of the session's events.
func (s Session) Handle(handler Handler) {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	s.conn.handlers[string(s.ID)] = handler
}

// Forget drops the session's handler and fails its unanswered commands with ErrGone.
func (s Session) Forget() {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	delete(s.conn.handlers, string(s.ID))
	for id, reply := range s.conn.pending {
		if reply.session == s {
			delete(s.conn.pending, id)
			reply.finish(nil, ErrGone)
		}
	}
}

// Send queues a command and never blocks. Commands leave in the order of the calls.
func (s Session) Send(command proto.Request) *Reply {
	c := s.conn
	reply := &Reply{session: s, method: command.ProtoReq(), done: make(chan struct{})}
	params, err := json.Marshal(command)
	if err != nil {
		reply.finish(nil, err)
		return reply
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	data, _ := json.Marshal(cdp.Request{ID: c.lastID, SessionID: string(s.ID), Method: reply.method, Params: json.RawMessage(params)})
	c.pending[c.lastID] = reply
	c.outbox = append(c.outbox, data)
	select {
	case c.wake <- struct{}{}:
	default:
	}
	return reply
}

// Call sends a command and decodes its answer into result, which may be nil.
func (s Session) Call(ctx context.Context, command proto.Request, result any) error {
	return s.Send(command).Wait(ctx, result)
}

// Do sends the commands at once, waits for them all, and returns the first error.
func (s Session) Do(ctx context.Context, commands ...proto.Request) error {
	replies := make([]*Reply, len(commands))
	for i, command := range commands {
		replies[i] = s.Send(command)
	}
	for _, reply := range replies {
		if err := reply.Wait(ctx, nil); err != nil {
			return err
		}
	}
	return nil
}
