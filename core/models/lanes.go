package models

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

type backgroundKey struct{}

// Background marks work that nobody waits for. It takes one thread at most, and gives way to other calls.
func Background(ctx context.Context) context.Context {
	return context.WithValue(ctx, backgroundKey{}, true)
}

// lanes share out threads, a text at a time, so a long call holds up no other and stops soon when cancelled.
type lanes struct {
	busy chan struct{}
	// awaited counts the calls that are not in the background.
	awaited atomic.Int32
}

func newLanes(threads int) *lanes { return &lanes{busy: make(chan struct{}, threads)} }

func (l *lanes) each(ctx context.Context, count int, work func(i int) error) error {
	if ctx.Value(backgroundKey{}) != nil {
		return l.eachWhenIdle(ctx, count, work)
	}
	l.awaited.Add(1)
	defer l.awaited.Add(-1)
	var group errgroup.Group
	for i := 0; i < count && ctx.Err() == nil; i++ {
		select {
		case l.busy <- struct{}{}:
			group.Go(func() error {
				defer func() { <-l.busy }()
				return work(i)
			})
		case <-ctx.Done():
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

const idleCheck = 10 * time.Millisecond

func (l *lanes) eachWhenIdle(ctx context.Context, count int, work func(i int) error) error {
	done := make(chan error, 1)
	for i := range count {
		for l.awaited.Load() > 0 && ctx.Err() == nil {
			time.Sleep(idleCheck)
		}
		select {
		case backgroundThread() <- func() { done <- work(i) }:
		case <-ctx.Done():
			return ctx.Err()
		}
		select {
		case err := <-done:
			if err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// backgroundThread never ends: a child process that it once started, such as the browser, would end with it.
var backgroundThread = sync.OnceValue(func() chan<- func() {
	queue := make(chan func())
	go func() {
		runtime.LockOSThread()
		lowerThreadPriority()
		for work := range queue {
			work()
		}
	}()
	return queue
})
