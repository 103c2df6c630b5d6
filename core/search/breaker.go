package search

import (
	"cmp"
	"sync"
	"time"

	"forage/core/search/engine"
)

const (
	// failuresToOpen is for failures that may be chance. A block or a rate limit opens the breaker at once.
	failuresToOpen = 3
	firstRest      = 30 * time.Second
	throttledRest  = 3 * time.Minute
	// longestBackoff ends the doubling, and longestRest is the most that an engine's own word is taken for.
	longestBackoff = 15 * time.Minute
	longestRest    = 24 * time.Hour
)

// breaker rests an engine that fails. After the rest, one search tries it while the others still skip it.
type breaker struct {
	mu       sync.Mutex
	failures int
	last     *engine.Failure
	// rest is zero while the breaker is closed.
	rest    time.Duration
	until   time.Time
	probing bool
}

// admit returns the reason not to ask the engine now, or nil. Every nil must be followed by record.
func (b *breaker) admit(now time.Time) (probe bool, refusal *engine.Failure) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.rest == 0:
		return false, nil
	case now.Before(b.until) || b.probing:
		left := max(time.Second, b.until.Sub(now).Round(time.Second))
		return false, engine.Fail(engine.Resting, "is resting for %s, as it %s (%s)", left, b.last.Message, b.last.Problem)
	}
	b.probing = true
	return true, nil
}

func (b *breaker) record(now time.Time, probe bool, failure *engine.Failure) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if probe {
		b.probing = false
	}
	if failure == nil {
		// An answer that was under way does not lift a block that came meanwhile.
		if probe || b.rest == 0 {
			b.failures, b.last, b.rest = 0, nil, 0
		}
		return
	}
	rest := failure.Rest
	switch failure.Problem {
	case engine.Refused, engine.Paced, engine.Offline:
		return
	case engine.Blocked, engine.RateLimited, engine.Unauthorized:
		rest = cmp.Or(rest, throttledRest)
	}
	b.failures++
	if probe && failure.Rest == 0 {
		rest = max(rest, firstRest, min(2*b.rest, longestBackoff))
	} else if b.failures >= failuresToOpen && b.rest == 0 {
		rest = cmp.Or(rest, firstRest)
	}
	if rest = min(rest, longestRest); rest > 0 && now.Add(rest).After(b.until) {
		b.rest, b.until, b.last = rest, now.Add(rest), failure
	} else if b.rest == 0 {
		b.last = failure
	}
}

// Breaker is the state of one engine's circuit breaker.
type Breaker struct {
	Engine      string `json:"engine"`
	State       string `json:"state" enum:"closed,open,half_open"`
	Failures    int    `json:"failures" doc:"In a row."`
	RestLeftMs  int64  `json:"cooldown_remaining_ms"`
	LastFailure string `json:"last_error,omitempty"`
}

func (b *breaker) state(name string, now time.Time) Breaker {
	b.mu.Lock()
	defer b.mu.Unlock()
	state := Breaker{Engine: name, State: "closed", Failures: b.failures}
	if b.last != nil {
		state.LastFailure = b.last.Message
	}
	if b.rest > 0 && now.Before(b.until) {
		state.State, state.RestLeftMs = "open", b.until.Sub(now).Milliseconds()
	} else if b.rest > 0 {
		state.State = "half_open"
	}
	return state
}

func (b *breaker) reset() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.failures, b.last, b.rest, b.until = 0, nil, 0, time.Time{}
}
