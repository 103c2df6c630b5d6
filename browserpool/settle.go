package browserpool

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"forage/browserpool/devtools"
)

const (
	// settleLimit bounds the wait for a page, and actionSettleLimit the wait for what an action set off.
	settleLimit       = 15 * time.Second
	actionSettleLimit = 8 * time.Second
	// requestPatience is how long a silent request is waited for; thinPatience replaces it
	// while the page has next to nothing to show.
	requestPatience = 3 * time.Second
	thinPatience    = 8 * time.Second
	// stillLimit ends the wait for a busy page whose content has stopped growing.
	stillLimit = 5 * time.Second
	// A page must stay quiet while it is watched, for between these two times.
	minWatch, maxWatch = 25 * time.Millisecond, 200 * time.Millisecond
	// probeInterval is how often a page is looked at while its requests are in flight.
	probeInterval = time.Second
	// frameTimeout bounds each question to a subframe, and to a page that may be stuck.
	frameTimeout = 2 * time.Second
	maxFrames    = 30
)

// pageState is the answer of scripts/probe.js.
type pageState struct {
	// Busy reports growing content, a timer that is due soon, or work in progress.
	Busy bool
	// Thin reports a page with next to no text, or little beside a sign of loading.
	Thin bool
	// Parsed and Loaded follow DOMContentLoaded and load.
	Parsed, Loaded bool
	// StillMs is the time since the content last grew.
	StillMs float64
}

// settling is one wait for the page to come to rest.
type settling struct {
	*render
	started time.Time
	state   pageState
	// cut holds the addresses at which a request held up the parser.
	cut []string
}

// settle returns when no request, timer or task is likely to add content, or after limit with a warning.
func (r *render) settle(ctx context.Context, limit time.Duration) error {
	waiting, cancel := context.WithDeadline(ctx, r.within(limit))
	defer cancel()
	s := &settling{render: r, started: time.Now()}
	for waiting.Err() == nil {
		s.awaitRequests(waiting)
		if err := r.documentError(); err != nil || r.document().empty {
			return err
		}
		if s.atRest(waiting) {
			return nil
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	r.warn("the page had not settled in time; this is what it showed by then")
	return r.interrupt(ctx)
}

func (s *settling) patience() time.Duration {
	patience := requestPatience
	if s.state.Thin && s.state.Parsed {
		patience = thinPatience
	}
	// Under a short timeout, leave time for what a hanging script has held up.
	return min(patience, s.waitUntil.Sub(s.started)*2/3)
}

func (s *settling) inFlight() (wait time.Duration, stalled []request, activity int, navigating bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	wait, stalled = s.traffic.wait(s.patience())
	return wait, stalled, s.traffic.activity, s.traffic.next != nil
}

func (s *settling) awaitRequests(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, probeInterval)
	defer cancel()
	for ctx.Err() == nil {
		wait, _, _, _ := s.inFlight()
		if wait <= 0 {
			return
		}
		select {
		case <-s.changed:
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}

func (s *settling) atRest(ctx context.Context) bool {
	_, _, before, _ := s.inFlight()
	// A page that keeps us waiting is looked at less often.
	watch := min(max(minWatch, time.Since(s.started)/10), maxWatch)
	if s.document().forbidsScripts() {
		watch = 0 // Our timers would never fire either.
		_ = sleep(ctx, minWatch)
	}
	if err := s.mainFrame().call(ctx, probeScript, &s.state, s.token, true, watch.Milliseconds()); err != nil {
		if errors.Is(err, devtools.ErrGone) {
			s.abort(ErrCrashed)
		}
		// Most likely the document was replaced under the probe.
		_ = sleep(ctx, 10*time.Millisecond)
		return false
	}
	busy := s.state.Busy || s.framesBusy(ctx)
	wait, stalled, after, navigating := s.inFlight()
	if navigating || !s.state.Parsed && s.freeParser(stalled) {
		return false
	}
	quiet := !busy && wait <= 0 && before == after && (s.state.Loaded || len(stalled) > 0 || s.still() > time.Second)
	if !quiet && (s.state.Thin && (wait > 0 || s.still() < thinPatience) || s.still() < stillLimit) {
		return false
	}
	if len(stalled) > 0 || !s.state.Parsed {
		s.warn("part of the page never finished loading; this is what it showed without it")
	}
	return true
}

func (s *settling) still() time.Duration {
	return min(time.Duration(s.state.StillMs)*time.Millisecond, time.Since(s.started))
}

// freeParser fails the scripts and style sheets that hang, so that the text after them is parsed.
// Chromium retries on another connection, so an address once cut gets little patience.
func (s *settling) freeParser(stalled []request) (freed bool) {
	for _, q := range stalled {
		if !q.blocking {
			continue
		}
		address, silence := addressOf(q.url), s.patience()
		if slices.Contains(s.cut, address) {
			silence /= 10
		} else {
			s.cut = append(s.cut, address)
		}
		s.tab.gate.Cut(address, silence)
		s.warn("a script or style sheet never finished loading; the page was rendered without it")
		freed = true
	}
	return freed
}

func (s *settling) framesBusy(ctx context.Context) bool {
	var frames []frame
	s.mu.Lock()
	for id, session := range s.frames {
		frames = append(frames, frame{session, id})
	}
	s.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, frameTimeout)
	defer cancel()
	return slices.ContainsFunc(frames[:min(len(frames), maxFrames)], func(f frame) bool {
		var state pageState
		return f.call(ctx, probeScript, &state, s.token, false, 0) == nil && state.Busy
	})
}

// interrupt stops a navigation or a script that would keep the page from being captured.
func (r *render) interrupt(ctx context.Context) error {
	session := r.tab.session
	r.mu.Lock()
	if r.traffic.next != nil {
		session.Send(proto.PageStopLoading{})
	}
	r.mu.Unlock()
	answers := func() bool {
		deadline, _ := ctx.Deadline()
		ctx, cancel := context.WithTimeout(ctx, min(frameTimeout, time.Until(deadline)/2))
		defer cancel()
		return !errors.Is(session.Do(ctx, proto.RuntimeEvaluate{Expression: "0"}), context.DeadlineExceeded)
	}
	if answers() {
		return nil
	}
	r.warn("a script that did not end was stopped")
	session.Send(proto.EmulationSetScriptExecutionDisabled{Value: true})
	session.Send(proto.RuntimeTerminateExecution{})
	if !answers() {
		return ErrUnresponsive
	}
	return nil
}
