package shelf

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"forage/core/fault"
	"forage/e2e/harness"
)

const budget = 200 << 10

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func connect(t *testing.T, options ...string) *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: harness.Redis(t, options...).Addr})
	t.Cleanup(func() { client.Close() })
	return client
}

func working() error { return nil }

// onEach gives test a shelf, and the list of the pages that are in constant use.
func onEach(t *testing.T, test func(t *testing.T, s Shelf, used *[]int64)) {
	var used []int64
	limits := Limits{Budget: budget, Used: func() []int64 { return used }}
	t.Run("sqlite", func(t *testing.T) {
		s := must(OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "cache.db"), limits))
		defer s.Close()
		test(t, s, &used)
	})
	used = nil
	t.Run("redis", func(t *testing.T) {
		client := connect(t)
		test(t, NewRedis(client, working, limits, time.Hour), &used)
		for _, key := range client.Keys(t.Context(), "*").Val() {
			if client.PTTL(t.Context(), key).Val() == -1 {
				t.Errorf("%s never expires", key)
			}
		}
	})
}

func put(t *testing.T, s Shelf, head Head, size int) int64 {
	head.FetchedAt, head.Size = time.Now().UnixMilli(), int64(size)
	must(0, s.Put(t.Context(), head, []byte(head.URL), make([]byte, size+1)))
	return slices.Max(append(must(s.IDs(t.Context())), 0))
}

func TestPagesAreKeptReplacedAndLogged(t *testing.T) {
	onEach(t, func(t *testing.T, s Shelf, _ *[]int64) {
		ctx := t.Context()
		old := put(t, s, Head{URL: "a", Owner: "ann"}, 1)
		before, version := must(s.Position(ctx)), must(s.Version(ctx))
		own := put(t, s, Head{URL: "a", Owner: "ann", Shell: true, Facts: "{}"}, 1)
		shared := put(t, s, Head{URL: "a", Owner: "bob", Shared: true}, 1)
		put(t, s, Head{URL: "a", Owner: "eve"}, 1)
		put(t, s, Head{URL: "a", Owner: "ann", Variant: "mobile"}, 1)
		must(0, errors.Join(s.Confirm(ctx, own, 77), s.PutVectors(ctx, own, []byte("s"), []byte("v")), s.PutVectors(ctx, shared, []byte("s"), nil),
			s.Confirm(ctx, old, 1), s.PutVectors(ctx, old, []byte("s"), nil)))
		copies := must(s.Copies(ctx, "a", "", "ann"))
		if want := (Head{ID: own, URL: "a", Owner: "ann", Shell: true, FetchedAt: 77, Size: 1, Facts: "{}"}); len(copies) != 2 || !slices.Contains(copies, want) {
			t.Errorf("the copies are %+v", copies)
		}
		must(0, s.Remove(ctx, []int64{shared, old}))
		for part, want := range map[Part]string{Rendering: "a", Body: "\x00\x00", Signs: "s", Vectors: "v"} {
			if found := must(s.Read(ctx, part, []int64{old, own, shared})); len(found) != 1 || string(found[own]) != want {
				t.Errorf("%s is %v", part, found)
			}
		}
		changes, after := must(s.Changes(ctx, before.Seq, 100)), must(s.Position(ctx))
		for _, want := range []Change{{ID: old, Text: true}, {ID: own, Text: true}, {ID: own}, {ID: shared, Text: true}} {
			if !slices.ContainsFunc(changes, func(c Change) bool { return c.ID == want.ID && c.Text == want.Text }) {
				t.Errorf("%+v lacks %+v", changes, want)
			}
		}
		if changes[len(changes)-1].Seq != after.Seq || after.Shelf != before.Shelf || must(s.Version(ctx)) == version || must(s.Changes(ctx, after.Seq, 1)) != nil {
			t.Errorf("%+v, then %+v, then %+v", before, changes, after)
		}
		if _, err := s.Changes(ctx, after.Seq+1, 1); !errors.Is(err, ErrLost) {
			t.Errorf("a reader from the future got %v", err)
		}
	})
}

func TestTheBudgetHoldsAndWhatIsInUseStays(t *testing.T) {
	onEach(t, func(t *testing.T, s Shelf, used *[]int64) {
		ctx, random := t.Context(), rand.New(rand.NewPCG(5, 6))
		*used = []int64{put(t, s, Head{URL: "favourite"}, 1000)}
		must(0, s.PutBlob(ctx, "file", make([]byte, 20<<10), time.Hour))
		for i := range 100 {
			time.Sleep(time.Millisecond)
			id := put(t, s, Head{URL: fmt.Sprint(random.IntN(30))}, random.IntN(30<<10))
			must(0, s.PutVectors(ctx, id, []byte("s"), make([]byte, 4<<10)))
			ids := must(s.IDs(ctx))
			sum := len(must(s.Blob(ctx, "file")))
			for _, part := range []Part{Body, Vectors} {
				for _, data := range must(s.Read(ctx, part, ids)) {
					sum += len(data)
				}
			}
			if sum > budget || (i > 50 && sum < budget/2) || ids[0] != (*used)[0] || must(s.Blob(ctx, "file")) == nil {
				t.Fatalf("after %d pages: %d bytes in %v", i, sum, ids)
			}
		}
		if put(t, s, Head{URL: "favourite"}, budget+1); len(must(s.Heads(ctx, *used))) > 0 {
			t.Error("the old copy outlived one that was too large")
		}
		if err := s.PutBlob(ctx, "huge", make([]byte, budget+1), time.Hour); !fault.Is(err, fault.StoreFull) {
			t.Errorf("got %v", err)
		}
	})
}

func TestBlobsExpireAndGiveTheirRoomBack(t *testing.T) {
	onEach(t, func(t *testing.T, s Shelf, _ *[]int64) {
		ctx := t.Context()
		first := put(t, s, Head{URL: "first"}, budget/3)
		for range 3 {
			must(0, s.PutBlob(ctx, "key", make([]byte, budget/2), 5*time.Millisecond))
		}
		time.Sleep(20 * time.Millisecond)
		must(0, s.Tidy(ctx))
		if put(t, s, Head{URL: "second"}, budget/2); must(s.Blob(ctx, "key")) != nil || must(s.IDs(ctx))[0] != first {
			t.Error("the blob is there, or a page made room for it")
		}
	})
}

func TestRedisIsNeverFilledByPagesAndCanBeClearedWhenFull(t *testing.T) {
	ctx, client := t.Context(), connect(t, "--maxmemory", "8mb")
	s := NewRedis(client, working, Limits{Budget: 1 << 30, Used: func() []int64 { return nil }}, time.Hour)
	for i := range 100 {
		put(t, s, Head{URL: fmt.Sprint(i)}, 100<<10)
	}
	must(client.ConfigSet(ctx, "maxmemory", "1").Result())
	if err := s.Put(ctx, Head{URL: "more"}, nil, nil); !fault.Is(err, fault.StoreFull) {
		t.Errorf("got %v", err)
	}
	if err := s.Remove(ctx, must(s.IDs(ctx))); err != nil || client.HGet(ctx, stateKey, "bytes").Val() != "0" {
		t.Errorf("%v, and %v", err, client.HGetAll(ctx, stateKey))
	}
}

func TestRedisDropsIdlePagesAndGivesATaskToOneNode(t *testing.T) {
	ctx, client, limits := t.Context(), connect(t), Limits{Budget: budget, Used: func() []int64 { return nil }}
	one, two := NewRedis(client, working, limits, time.Hour), NewRedis(client, working, limits, 5*time.Millisecond)
	put(t, one, Head{URL: "a"}, 1)
	time.Sleep(20 * time.Millisecond)
	if err := two.Tidy(ctx); err != nil || len(client.Keys(ctx, prefix+"[pu]*").Val()) > 0 {
		t.Errorf("%v, and %v", err, client.Keys(ctx, "*"))
	}
	if !must(one.Claim(ctx, "task", time.Minute)) || must(two.Claim(ctx, "task", time.Minute)) || !must(one.Claim(ctx, "task", 0)) || !must(two.Claim(ctx, "task", time.Minute)) {
		t.Error("the claim did not pass from one to two")
	}
}
