package engine

import (
	"context"
	"sync"
	"time"
)

// longestWait is what a request may wait for its turn. It is above arXiv's three seconds.
const longestWait = 4 * time.Second

// courtesy is our own limit at the sites that publish none and block bursts.
var courtesy = Pace{10, 10 * time.Second}

func (c *Client) pace() Pace {
	known := c.Key != "" || (c.identity.Contact != "" && (c.Engine == wikipedia || c.Engine == crossref))
	switch {
	case known && c.KnownPace.Requests > 0:
		return c.KnownPace
	case c.Browser && c.URL == nil:
		return courtesy
	}
	return c.Pace
}

// pacer counts requests in a sliding window. A token bucket would let twice the limit through in one span.
type pacer struct {
	Pace
	mu   sync.Mutex
	sent []time.Time
	held time.Time
}

// wait takes a turn. One that is given up is not used, so a dropped search costs the next one nothing.
func (p *pacer) wait(ctx context.Context) error {
	limit := time.Now().Add(longestWait)
	for {
		next := p.take(time.Now())
		if next.IsZero() {
			return nil
		}
		if deadline, ok := ctx.Deadline(); next.After(limit) || (ok && next.After(deadline)) {
			return Fail(Paced, "was not asked, to keep to its rate limit; its next turn is in %s", time.Until(next).Round(time.Second))
		}
		select {
		case <-time.After(time.Until(next)):
		case <-ctx.Done():
			return Fail(Paced, "was not asked, to keep to its rate limit")
		}
	}
}

// take returns the zero time if a request may go now, and otherwise when to try again.
func (p *pacer) take(now time.Time) time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case now.Before(p.held):
		return p.held
	case p.Requests == 0:
		return time.Time{}
	case len(p.sent) < p.Requests:
	case now.Sub(p.sent[0]) < p.Per:
		return p.sent[0].Add(p.Per)
	default:
		p.sent = p.sent[1:]
	}
	p.sent = append(p.sent, now)
	return time.Time{}
}

// hold obeys an engine that answers, but asks for a pause.
func (p *pacer) hold(pause time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if until := time.Now().Add(pause); until.After(p.held) {
		p.held = until
	}
}
