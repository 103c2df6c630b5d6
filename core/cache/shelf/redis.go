package shelf

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/goccy/go-json"
	"github.com/redis/go-redis/v9"

	"forage/core/fault"
	"forage/core/store"
)

const (
	// replyTime bounds the wait for a Redis that has just stopped answering, until the probe notices.
	replyTime = time.Second
	// slowestLink, in bytes per second, gives large pages more time.
	slowestLink = 5 << 20
	// bookkeeping is about what Redis spends on the keys and entries of a page or a blob.
	bookkeeping = 600
	// idsAtOnce keeps each command short, as Redis serves one at a time.
	idsAtOnce = 500
)

type redisShelf struct {
	Limits
	client *redis.Client
	probe  func() error
	idle   time.Duration
	node   string
	// share is the budget that Redis has room for, or 0 before it has been asked.
	share atomic.Int64
}

// NewRedis returns the shelf in a Redis, where pages expire once they have gone unused for idle.
// While probe says that the server cannot be reached, every call fails at once.
func NewRedis(client *redis.Client, probe func() error, limits Limits, idle time.Duration) Shelf {
	return &redisShelf{Limits: limits, client: client, probe: probe, idle: idle, node: rand.Text()}
}

func (r *redisShelf) Close() error { return nil }

// do runs work that moves about size bytes, and names its failure.
func (r *redisShelf) do(ctx context.Context, size int, work func(context.Context) error) error {
	// A server that refuses the probe's write is still there to read and to remove from.
	err := r.probe()
	if _, answered := errors.AsType[redis.Error](err); err == nil || answered || errors.Is(err, store.ErrUnchecked) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), replyTime+time.Second*time.Duration(size)/slowestLink)
		defer cancel()
		err = work(ctx)
	}
	switch {
	case err == nil || errors.Is(err, redis.Nil):
		return nil
	case strings.Contains(err.Error(), "OOM "):
		return fault.New(fault.StoreFull, "Redis is full").WithHint("Raise its maxmemory, or lower FORAGE_CACHE_SIZE.")
	}
	// The cause stays out of the chain, where its deadline would be taken for the caller's.
	return fault.New(fault.StoreUnavailable, "Redis is unavailable").WithHint("Try again shortly; /health shows its state.").WithCause(errors.New(err.Error()))
}

// fitBudget leaves half of a limited Redis to the jobs, which unlike pages cannot be dropped.
func (r *redisShelf) fitBudget(ctx context.Context) (int64, error) {
	info, err := r.client.InfoMap(ctx, "memory").Result()
	if _, refused := errors.AsType[redis.Error](err); err != nil && !refused {
		return 0, err
	}
	budget := r.Budget
	if most, _ := strconv.ParseInt(info["Memory"]["maxmemory"], 10, 64); most > 0 {
		budget = min(budget, most/2)
	}
	r.share.Store(budget)
	return budget, nil
}

// write runs a script that begins with the prelude.
func (r *redisShelf) write(ctx context.Context, script *redis.Script, size int, args ...any) (result int64, err error) {
	err = r.do(ctx, size, func(ctx context.Context) (err error) {
		budget := r.share.Load()
		if budget == 0 {
			if budget, err = r.fitBudget(ctx); err != nil {
				return err
			}
		}
		common := []any{time.Now().UnixMilli(), budget, r.idle.Milliseconds(), strings.ToLower(rand.Text()[:16]), joinIDs(r.Used())}
		result, err = script.Run(ctx, r.client, []string{stateKey}, append(common, args...)...).Int64()
		return err
	})
	return result, err
}

func joinIDs(ids []int64) string {
	var list []byte
	for _, id := range ids {
		list = append(strconv.AppendInt(list, id, 10), ' ')
	}
	return string(list)
}

func pageKey(id int64) string { return prefix + "page:" + strconv.FormatInt(id, 10) }

// digest keeps addresses and queries out of the names of keys.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:18])
}

func urlKey(url, variant string) string { return prefix + "url:" + digest(variant+"\n"+url) }

func (r *redisShelf) Put(ctx context.Context, head Head, rendering, body []byte) error {
	encoded, err := json.Marshal(head)
	if err == nil {
		_, err = r.write(ctx, putPage, len(rendering)+len(body), urlKey(head.URL, head.Variant), digest(strconv.FormatBool(head.Rendered)+head.Owner),
			head.Size+bookkeeping, encoded, head.FetchedAt, rendering, body)
	}
	return err
}

func (r *redisShelf) PutVectors(ctx context.Context, id int64, signs, vectors []byte) error {
	_, err := r.write(ctx, putVectors, 0, id, signs, vectors)
	return err
}

func (r *redisShelf) Confirm(ctx context.Context, id, fetchedAt int64) error {
	_, err := r.write(ctx, confirmPage, 0, id, fetchedAt)
	return err
}

func (r *redisShelf) Remove(ctx context.Context, ids []int64) error {
	for some := range slices.Chunk(ids, idsAtOnce) {
		if _, err := r.write(ctx, removePages, 0, joinIDs(some)); err != nil {
			return err
		}
	}
	return nil
}

func (r *redisShelf) Copies(ctx context.Context, url, variant, owner string) ([]Head, error) {
	var ids []int64
	if err := r.do(ctx, 0, func(ctx context.Context) error { return r.client.HVals(ctx, urlKey(url, variant)).ScanSlice(&ids) }); err != nil {
		return nil, err
	}
	heads, err := r.Heads(ctx, ids)
	return slices.DeleteFunc(heads, func(head Head) bool { return head.Owner != owner && !head.Shared }), err
}

// fields calls found for each page that has the first of the named fields.
func (r *redisShelf) fields(ctx context.Context, ids []int64, size int, found func(id int64, values []any) error, names ...string) error {
	for some := range slices.Chunk(ids, idsAtOnce) {
		pipe := r.client.Pipeline()
		replies := make([]*redis.SliceCmd, len(some))
		for i, id := range some {
			replies[i] = pipe.HMGet(ctx, pageKey(id), names...)
		}
		err := r.do(ctx, size, func(ctx context.Context) error {
			_, err := pipe.Exec(ctx)
			return err
		})
		for i := 0; i < len(some) && err == nil; i++ {
			if values := replies[i].Val(); values[0] != nil {
				err = found(some[i], values)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func text(value any) string {
	held, _ := value.(string)
	return held
}

func number(value any) int64 {
	parsed, _ := strconv.ParseInt(text(value), 10, 64)
	return parsed
}

func (r *redisShelf) Heads(ctx context.Context, ids []int64) (heads []Head, err error) {
	err = r.fields(ctx, ids, 0, func(id int64, values []any) error {
		heads = append(heads, Head{ID: id, FetchedAt: number(values[1])})
		return json.Unmarshal([]byte(text(values[0])), &heads[len(heads)-1])
	}, "head", "fetched")
	return heads, err
}

func (r *redisShelf) Read(ctx context.Context, part Part, ids []int64) (map[int64][]byte, error) {
	found := make(map[int64][]byte, len(ids))
	return found, r.fields(ctx, ids, 2*slowestLink, func(id int64, values []any) error {
		found[id] = []byte(text(values[0]))
		return nil
	}, string(part))
}

func (r *redisShelf) IDs(ctx context.Context) (ids []int64, err error) {
	err = r.do(ctx, 2*slowestLink, func(ctx context.Context) error { return r.client.ZRange(ctx, usesKey, 0, -1).ScanSlice(&ids) })
	slices.Sort(ids)
	return ids, err
}

func (r *redisShelf) PutBlob(ctx context.Context, key string, data []byte, life time.Duration) error {
	stored, err := r.write(ctx, putBlob, len(data), prefix+"blob:"+digest(key), data, len(data)+bookkeeping, max(1, min(life, r.idle).Milliseconds()))
	if err == nil && stored == 0 {
		return tooLarge()
	}
	return err
}

func (r *redisShelf) Blob(ctx context.Context, key string) (data []byte, err error) {
	err = r.do(ctx, 2*slowestLink, func(ctx context.Context) error {
		found, err := r.client.Get(ctx, prefix+"blob:"+digest(key)).Bytes()
		if err == nil {
			data = found
		}
		return err
	})
	return data, err
}

func (r *redisShelf) Version(ctx context.Context) (int64, error) {
	at, err := r.Position(ctx)
	return at.Seq, err
}

func (r *redisShelf) Position(ctx context.Context) (at Position, err error) {
	err = r.do(ctx, 0, func(ctx context.Context) error {
		values, err := r.client.HMGet(ctx, stateKey, "name", "clock").Result()
		if err == nil {
			at = Position{text(values[0]), number(values[1])}
		}
		return err
	})
	return at, err
}

func (r *redisShelf) Changes(ctx context.Context, seq int64, limit int) (changes []Change, err error) {
	pipe := r.client.TxPipeline()
	state := pipe.HMGet(ctx, stateKey, "floor", "clock")
	log := pipe.ZRangeArgsWithScores(ctx, redis.ZRangeArgs{Key: changesKey, ByScore: true, Start: seq + 1, Stop: "+inf", Count: int64(limit)})
	if err := r.do(ctx, 0, func(ctx context.Context) error {
		_, err := pipe.Exec(ctx)
		return err
	}); err != nil {
		return nil, err
	}
	if seq < number(state.Val()[0]) || seq > number(state.Val()[1]) {
		return nil, ErrLost
	}
	for _, entry := range log.Val() {
		id, isText := strings.CutPrefix(text(entry.Member), "t")
		changes = append(changes, Change{Seq: int64(entry.Score), ID: number(id), Text: isText})
	}
	return changes, nil
}

// Indexed has nothing to record, as each node may have an index of its own.
func (r *redisShelf) Indexed(context.Context, int64) error { return nil }

func (r *redisShelf) Claim(ctx context.Context, task string, life time.Duration) (granted bool, err error) {
	err = r.do(ctx, 0, func(ctx context.Context) (err error) {
		granted, err = claimTask.Run(ctx, r.client, []string{prefix + "claim:" + task}, r.node, life.Milliseconds()).Bool()
		return err
	})
	// A full Redis cannot record a claim, but can still be indexed.
	if fault.Is(err, fault.StoreFull) {
		return true, nil
	}
	return granted, err
}

func (r *redisShelf) Tidy(ctx context.Context) (err error) {
	r.share.Store(0)
	for more := int64(1); more > 0 && err == nil; err = cmp.Or(err, ctx.Err()) {
		more, err = r.write(ctx, tidy, 0)
	}
	return err
}
