package cache

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"forage/core/fault"
)

const (
	// gatherTime lets writes pile up, since indexing is cheaper in batches.
	gatherTime = 250 * time.Millisecond
	// upkeepInterval also picks up what other processes left to do.
	upkeepInterval = 30 * time.Second
	retryInterval  = time.Second
	// trialWrite is about the size of a page.
	trialWrite = 64 << 10
)

// errLater has a chore tried again soon, though nothing is wrong.
var errLater = errors.New("another node is at this task")

// upkeep is the work behind the requests. Each chore goes at its own pace, so a slow index holds up no other.
type upkeep struct {
	tidying, indexing, embedding chore
	// lastWrite is in Unix nanoseconds.
	lastWrite  atomic.Int64
	stopUpkeep func()
}

type chore struct {
	// due asks for a run, and urgent for one without the gathering.
	due, urgent chan struct{}
	failure     atomic.Pointer[error]
	begun       atomic.Bool
}

func (c *Cache) startUpkeep(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	start := func(task *chore, name string, gather time.Duration, work func(context.Context) error) {
		task.due, task.urgent = make(chan struct{}, 1), make(chan struct{}, 1)
		running.Go(func() { task.repeat(ctx, c.log.With("task", name), gather, work) })
	}
	start(&c.tidying, "tidying", retryInterval, c.tidy)
	start(&c.indexing, "indexing", gatherTime, c.CatchUp)
	start(&c.embedding, "embedding", embedGatherTime, c.embedBacklog)
	c.stopUpkeep = func() {
		cancel()
		running.Wait()
	}
}

func (c *Cache) wakeUpkeep() {
	c.lastWrite.Store(time.Now().UnixNano())
	signal(c.tidying.due)
	signal(c.indexing.due)
	signal(c.embedding.due)
}

func signal(channel chan struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}

func (task *chore) hurry() {
	signal(task.due)
	signal(task.urgent)
}

func (task *chore) err() error {
	if failure := task.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

func (task *chore) repeat(ctx context.Context, log *slog.Logger, gather time.Duration, work func(context.Context) error) {
	for sleep(ctx, gather, task.urgent) {
		task.begun.Store(true)
		err := work(ctx)
		wait, wake := upkeepInterval, task.due
		if err != nil {
			wait, wake = retryInterval, nil
		}
		if errors.Is(err, errLater) || ctx.Err() != nil {
			err = nil
		}
		if err != nil && task.err() == nil {
			log.Warn("cache upkeep failed and will be tried again", "error", errors.Join(err, causeOf(err)))
		}
		task.failure.Store(&err)
		sleep(ctx, wait, wake)
	}
}

func causeOf(err error) error {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known.Unwrap()
	}
	return nil
}

// sleep reports whether ctx is still alive.
func sleep(ctx context.Context, duration time.Duration, wake <-chan struct{}) bool {
	select {
	case <-time.After(duration):
	case <-wake:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func (c *Cache) tidy(ctx context.Context) error {
	if err := c.shelf.Tidy(ctx); err != nil || c.Working() {
		return err
	}
	err := c.shelf.PutBlob(ctx, "trial", make([]byte, min(trialWrite, c.budget/2)), time.Millisecond)
	c.failing.Store(err != nil)
	return err
}
