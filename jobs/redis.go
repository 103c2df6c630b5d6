package jobs

import (
	"cmp"
	"context"
	"embed"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

// The layout of the keys is in scripts/common.lua.
const (
	keyPrefix   = "forage:jobs:"
	newsChannel = keyPrefix + "news"
)

//go:embed scripts/*.lua
var scriptFiles embed.FS

var scripts = sync.OnceValue(func() map[string]*redis.Script {
	// The files are built in.
	common, _ := scriptFiles.ReadFile("scripts/common.lua")
	all := map[string]*redis.Script{}
	for _, name := range []string{"manage", "exchange"} {
		body, _ := scriptFiles.ReadFile("scripts/" + name + ".lua")
		all[name] = redis.NewScript(string(common) + string(body))
	}
	return all
})

// Redis is the Store of a fleet. Its clock is the server's, so the nodes' need not agree.
type Redis struct {
	client *redis.Client
	limits Limits
	log    *slog.Logger
	// channel has the number of the database, since channels are shared by all.
	channel string
}

// NewRedis does not connect.
func NewRedis(client *redis.Client, limits Limits, log *slog.Logger) *Redis {
	limits.Lease = cmp.Or(limits.Lease, 6*time.Second)
	return &Redis{client, limits, log, newsChannel + strconv.Itoa(client.Options().DB)}
}

// Lease implements Store.
func (r *Redis) Lease() time.Duration { return r.limits.Lease }

// Listen implements Store.
func (r *Redis) Listen(ctx context.Context, hear func(string)) {
	go func() {
		// It connects again by itself.
		news := r.client.Subscribe(ctx, r.channel)
		context.AfterFunc(ctx, func() { _ = news.Close() })
		for message := range news.Channel() {
			hear(message.Payload)
		}
	}()
}

var refusals = map[string]error{"NOT_FOUND": ErrNotFound, "ENDED": ErrEnded, "TOO_MANY": ErrTooMany, "OVER_BUDGET": ErrOverBudget}

func redisError(err error) error {
	if err == nil || errors.Is(err, redis.Nil) {
		return nil
	}
	text := strings.TrimPrefix(err.Error(), "ERR ")
	switch code, _, _ := strings.Cut(text, " "); {
	case refusals[code] != nil:
		return refusals[code]
	// MISCONF is a server that cannot write to its disk.
	case strings.Contains(text, "OOM "), strings.Contains(text, "MISCONF "):
		return fmt.Errorf("%w: %w", ErrFull, err)
	case errors.Is(err, context.Canceled), strings.HasPrefix(text, "user_script"):
		return err
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

// call is the arguments of a script. Times are in milliseconds, and keys in hex, as Lua has only floats.
type call struct {
	Fields map[string]any
	blobs  []any
}

// blob returns the place of data among the arguments, or 0 for none.
func (c *call) blob(data []byte) int {
	if data == nil {
		return 0
	}
	c.blobs = append(c.blobs, data)
	return len(c.blobs) + 1
}

func (r *Redis) run(ctx context.Context, script string, c *call) (any, error) {
	c.Fields["limits"] = map[string]any{
		"retention": r.limits.Retention.Milliseconds(), "budget": r.limits.Budget, "width": r.limits.LaneWidth, "lease": r.limits.Lease.Milliseconds(),
		"unfinished": MaxUnfinished, "scanned": lanesScanned, "channel": r.channel,
	}
	fields, err := json.Marshal(c.Fields)
	if err != nil {
		return nil, err
	}
	reply, err := scripts()[script].Run(ctx, r.client, nil, append([]any{fields}, c.blobs...)...).Result()
	return reply, redisError(err)
}

func (r *Redis) manage(ctx context.Context, action, id string) error {
	_, err := r.run(ctx, "manage", &call{Fields: map[string]any{"action": action, "id": id}})
	return err
}

func hexKey(key uint64) string { return strconv.FormatUint(key, 16) }

// tasks are lists, of which Lua's decoder makes less garbage.
func (c *call) tasks(tasks []Task) [][]any {
	encoded := make([][]any, len(tasks))
	for i, task := range tasks {
		// The offset makes the order of the text that of the numbers.
		priority := fmt.Sprintf("%016x", uint64(task.Priority)+1<<63)
		encoded[i] = []any{hexKey(task.Key), task.Rank, task.Lane, priority, c.blob(append([]byte{}, task.Payload...)), task.Aside, hexKey(repeatKey(task))}
	}
	return encoded
}

func (r *Redis) submit(ctx context.Context, action string, draft Draft) (bool, error) {
	label, err := json.Marshal(draft.Label)
	if err != nil {
		return false, err
	}
	c := &call{}
	c.Fields = map[string]any{
		"action": action, "id": draft.ID, "owner": hex.EncodeToString([]byte(draft.Owner)), "label": c.blob(label),
		"limit": draft.Limit, "max_tasks": draft.MaxTasks, "concurrency": draft.Concurrency,
		"spec": c.blob(draft.Spec), "errand": c.blob(draft.Errand), "tasks": c.tasks(draft.Tasks),
	}
	reply, err := r.run(ctx, "manage", c)
	return reply == int64(1), err
}

// Create implements Store.
func (r *Redis) Create(ctx context.Context, draft Draft) (bool, error) {
	return r.submit(ctx, "create", draft)
}

// Extend implements Store.
func (r *Redis) Extend(ctx context.Context, draft Draft) error {
	_, err := r.submit(ctx, "extend", draft)
	return err
}

// Cancel implements Store.
func (r *Redis) Cancel(ctx context.Context, id string) error { return r.manage(ctx, "cancel", id) }

// Remove implements Store.
func (r *Redis) Remove(ctx context.Context, id string) error { return r.manage(ctx, "remove", id) }

// Sweep implements Store.
func (r *Redis) Sweep(ctx context.Context) error { return r.manage(ctx, "sweep", "") }

func jobOf(reply *redis.MapStringStringCmd) (*Job, error) {
	fields, err := reply.Result()
	if err != nil || fields["label"] == "" {
		return nil, cmp.Or(redisError(err), ErrNotFound)
	}
	number := func(name string) int64 {
		value, _ := strconv.ParseInt(fields[name], 10, 64)
		return value
	}
	job := &Job{
		Status: Status(fields["status"]), Records: Cursor{int(number("done")), int(number("failed")), int(number("skipped"))},
		Found: int(number("found") - number("aside")), Open: int(number("open")), Notes: map[string]string{}, CreatedAt: time.UnixMicro(number("created")),
	}
	if job.Status.Ended() {
		job.EndedAt, job.ExpiresAt = time.UnixMilli(number("ended")), time.UnixMilli(number("expires"))
	}
	for field, value := range fields {
		if name, ok := strings.CutPrefix(field, "note:"); ok {
			job.Notes[name] = value
		}
	}
	return job, json.Unmarshal([]byte(fields["label"]), &job.Label)
}

// Get implements Store.
func (r *Redis) Get(ctx context.Context, id string) (*Job, error) {
	return jobOf(r.client.HGetAll(ctx, keyPrefix+id+":job"))
}

// List implements Store.
func (r *Redis) List(ctx context.Context, owner string, after *Position, count int) (jobs []*Job, err error) {
	prefix := hex.EncodeToString([]byte(owner)) + ":"
	before := prefix + "~"
	if after != nil {
		before = fmt.Sprintf("%s%016d:%s", prefix, after.CreatedAt.UnixMicro(), after.ID)
	}
	for len(jobs) < count {
		entries, err := r.client.Do(ctx, "ZRANGE", keyPrefix+"all", "("+before, "["+prefix, "BYLEX", "REV", "LIMIT", 0, count-len(jobs)).StringSlice()
		if err != nil || len(entries) == 0 {
			return jobs, redisError(err)
		}
		pipe := r.client.Pipeline()
		for _, before = range entries {
			pipe.HGetAll(ctx, keyPrefix+before[strings.LastIndexByte(before, ':')+1:]+":job")
		}
		// Each reply has its own error.
		replies, _ := pipe.Exec(ctx)
		for _, reply := range replies {
			if job, err := jobOf(reply.(*redis.MapStringStringCmd)); err == nil {
				jobs = append(jobs, job)
			} else if !errors.Is(err, ErrNotFound) {
				return nil, err
			}
		}
	}
	return jobs, nil
}

// Spec implements Store.
func (r *Redis) Spec(ctx context.Context, id string) ([]byte, error) {
	spec, err := r.client.Get(ctx, keyPrefix+id+":spec").Bytes()
	if errors.Is(err, redis.Nil) {
		return nil, ErrEnded
	}
	return spec, redisError(err)
}

// Records implements Store.
func (r *Redis) Records(ctx context.Context, id string, outcome Outcome, from, count int) ([][]byte, error) {
	values, err := r.client.LRange(ctx, fmt.Sprintf("%s%s:records%d", keyPrefix, id, outcome), int64(from), int64(from+count-1)).Result()
	records := make([][]byte, len(values))
	for i, value := range values {
		records[i] = []byte(value)
	}
	return records, redisError(err)
}
