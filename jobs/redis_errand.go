package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/hibiken/asynq"
)

const (
	errandQueue = "forage-errands"
	errandType  = "errand"
)

// DueErrands implements Store.
func (r *Redis) DueErrands(ctx context.Context, count int) (ids []string, anyLeft bool, err error) {
	reply, err := r.run(ctx, "manage", &call{Fields: map[string]any{"action": "due_errands", "count": count}})
	due, anyLeft := reply.([]any)
	for _, id := range due {
		ids = append(ids, id.(string))
	}
	return ids, anyLeft, err
}

// TakeErrand implements Store.
func (r *Redis) TakeErrand(ctx context.Context, id string) ([]byte, error) {
	reply, err := r.run(ctx, "manage", &call{Fields: map[string]any{"action": "take_errand", "id": id}})
	if state, ok := reply.(string); ok {
		return []byte(state), nil
	}
	return nil, err
}

// SaveErrand implements Store.
func (r *Redis) SaveErrand(ctx context.Context, id string, progress Progress) error {
	c := &call{}
	c.Fields = map[string]any{"action": "save_errand", "id": id, "state": c.blob(progress.State), "after": progress.After.Milliseconds(), "notes": orNone(progress.Notes)}
	_, err := r.run(ctx, "manage", c)
	return err
}

// Dispatcher implements Store. asynq gives each errand to a node with a free slot. It would take over
// a minute to notice that node's death, so an errand whose own lease ends is simply sent again.
func (r *Redis) Dispatcher(run func(string)) Dispatcher {
	d := &fleetDispatcher{client: asynq.NewClientFromRedisClient(r.client), unique: r.limits.Lease}
	d.server = asynq.NewServerFromRedisClient(r.client, asynq.Config{
		Concurrency: errandSlots, Queues: map[string]int{errandQueue: 1}, TaskCheckInterval: errandPoll,
		ShutdownTimeout: storeTimeout, Logger: asynqLog{r.log},
	})
	// It polls, so it starts only when there is a first errand.
	d.start = sync.OnceValue(func() error {
		return d.server.Start(asynq.HandlerFunc(func(_ context.Context, task *asynq.Task) error {
			run(string(task.Payload()))
			return nil
		}))
	})
	return d
}

type fleetDispatcher struct {
	client *asynq.Client
	server *asynq.Server
	start  func() error
	unique time.Duration
}

func (d *fleetDispatcher) Send(ctx context.Context, id string) error {
	if err := d.start(); err != nil {
		return err
	}
	_, err := d.client.EnqueueContext(ctx, asynq.NewTask(errandType, []byte(id)), asynq.Queue(errandQueue), asynq.Unique(max(d.unique, time.Second)), asynq.MaxRetry(1))
	if errors.Is(err, asynq.ErrDuplicateTask) {
		return nil
	}
	return err
}

func (d *fleetDispatcher) Stop() { d.server.Shutdown() }

// asynqLog takes the notes of asynq, which repeat for every attempt what the worker says once.
type asynqLog struct{ log *slog.Logger }

func (l asynqLog) Debug(args ...any) { l.log.Debug(fmt.Sprint(args...)) }
func (l asynqLog) Info(args ...any)  { l.Debug(args...) }
func (l asynqLog) Warn(args ...any)  { l.Debug(args...) }
func (l asynqLog) Error(args ...any) { l.Debug(args...) }
func (l asynqLog) Fatal(args ...any) { l.log.Error(fmt.Sprint(args...)) }
