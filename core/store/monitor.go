package store

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"
)

const (
	checkInterval = 500 * time.Millisecond
	checkTimeout  = 2 * time.Second
	// firstCheckWait keeps a node that has only just started from being reported as failing.
	firstCheckWait = 150 * time.Millisecond
)

// ErrUnchecked is the state of a service until its first check has ended.
var ErrUnchecked = errors.New("it has not answered yet")

// Monitor checks a service in the background, so that nobody waits to learn that it is down.
type Monitor struct {
	failure atomic.Pointer[error]
	checked chan struct{}
	stop    context.CancelFunc
}

// NewMonitor runs check until Close, and logs each change of state.
func NewMonitor(service string, log *slog.Logger, check func(context.Context) error) *Monitor {
	ctx, stop := context.WithCancel(context.Background())
	m := &Monitor{checked: make(chan struct{}), stop: stop}
	go func() {
		for reported := false; ctx.Err() == nil; {
			limited, cancel := context.WithTimeout(ctx, checkTimeout)
			err := check(limited)
			cancel()
			before := m.failure.Swap(&err)
			if before == nil {
				close(m.checked)
			}
			switch {
			case ctx.Err() != nil, before == nil: // a service may well start a moment after its user
			case err != nil && !reported:
				log.Warn("a service is unavailable", "service", service, "error", err)
				reported = true
			case err == nil && reported:
				log.Info("a service is available again", "service", service)
				reported = false
			}
			select {
			case <-time.After(checkInterval):
			case <-ctx.Done():
			}
		}
	}()
	return m
}

// Failure is the error of the last check. It is nil before the first has ended.
func (m *Monitor) Failure() error {
	if failure := m.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// Probe is nil only if a check has shown that the service works.
func (m *Monitor) Probe() error {
	if failure := m.failure.Load(); failure != nil {
		return *failure
	}
	select {
	case <-m.checked:
		return m.Failure()
	case <-time.After(firstCheckWait):
		return ErrUnchecked
	}
}

// Close ends the checks.
func (m *Monitor) Close() { m.stop() }
