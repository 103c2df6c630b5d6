package scrape

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
)

// flights lets concurrent requests share one fetch. A fetch outlives the request that began it for as
// long as another waits, and stops when none does.
type flights struct {
	mu     sync.Mutex
	active map[any]*flight
}

type flight struct {
	done    chan struct{}
	cancel  context.CancelFunc
	waiters int
	copy    *pageCopy
	err     error
}

// share runs work, or joins the run that has the same key.
func (f *flights) share(ctx context.Context, key any, work func(context.Context) (*pageCopy, error)) (*pageCopy, error) {
	for {
		current, leads := f.join(ctx, key, work)
		select {
		case <-current.done:
			// The deadline that ran out was another caller's.
			if !leads && errors.Is(current.err, context.DeadlineExceeded) && ctx.Err() == nil {
				continue
			}
			return current.copy, current.err
		case <-ctx.Done():
			f.leave(key, current)
			return nil, ctx.Err()
		}
	}
}

func (f *flights) join(ctx context.Context, key any, work func(context.Context) (*pageCopy, error)) (current *flight, leads bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if current = f.active[key]; current != nil {
		current.waiters++
		return current, false
	}
	deadline, _ := ctx.Deadline()
	ctx, cancel := context.WithDeadline(context.WithoutCancel(ctx), deadline)
	current = &flight{done: make(chan struct{}), cancel: cancel, waiters: 1}
	f.active[key] = current
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				current.err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
			f.mu.Lock()
			f.end(key, current)
			f.mu.Unlock()
			close(current.done)
		}()
		current.copy, current.err = work(ctx)
	}()
	return current, true
}

func (f *flights) leave(key any, current *flight) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if current.waiters--; current.waiters == 0 {
		f.end(key, current)
	}
}

func (f *flights) end(key any, current *flight) {
	current.cancel()
	if f.active[key] == current {
		delete(f.active, key)
	}
}
