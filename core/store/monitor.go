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

var errUnchecked = errors.New("it has not answered yet")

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
		for ctx.Err() == nil {
			limited, cancel := context.WithTimeout(ctx, checkTimeout)
			err := check(limited)
			cancel()
			before := m.failure.Swap(&err)
			if before == nil {
				close(m.checked)
			}
			switch wasFailing := before != nil && *before != nil; {
			case ctx.Err() != nil:
			case err != nil && !wasFailing:
				log.Warn("a service is unavailable", "service", service, "error", err)
			case err == nil && wasFailing:
				log.Info("a service is available again", "service", service)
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
		return errUnchecked
	}
}

// Close ends the checks.
func (m *Monitor) Close() { m.stop() }
