package jobs_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"forage/e2e/harness"
	"forage/jobs"
)

var quiet = slog.New(slog.DiscardHandler)

// suite is one test on one kind of store.
type suite struct {
	*testing.T
	jobs.Store
}

func onBoth(t *testing.T, limits jobs.Limits, test func(suite)) {
	t.Parallel()
	for into, fallback := range map[*time.Duration]time.Duration{&limits.Retention: time.Hour, &limits.Lease: time.Minute} {
		if *into == 0 {
			*into = fallback
		}
	}
	if limits.Budget == 0 {
		limits.Budget = 1 << 30
	}
	if limits.LaneWidth == 0 {
		limits.LaneWidth = 100
	}
	t.Run("sqlite", func(t *testing.T) {
		store := jobs.NewSQLite(jobs.InMemory, limits)
		defer store.Close()
		test(suite{t, store})
	})
	t.Run("redis", func(t *testing.T) {
		client := redis.NewClient(&redis.Options{Addr: harness.Redis(t).Addr})
		defer client.Close()
		test(suite{t, jobs.NewRedis(client, limits, quiet)})
		for _, key := range client.Keys(t.Context(), "forage:*").Val() {
			if client.PTTL(t.Context(), key).Val() == -1 {
				t.Errorf("%s never expires", key)
			}
		}
	})
}

func (s suite) ok(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s suite) equal(what string, got, want any) {
	s.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		s.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func task(key int, lane string) jobs.Task {
	return jobs.Task{Key: uint64(key), Lane: lane, Payload: []byte(strconv.Itoa(key))}
}

func tasks(count int, lane string) (all []jobs.Task) {
	for i := range count {
		all = append(all, task(i, lane))
	}
	return all
}

func draft(id string, limit int, work ...jobs.Task) jobs.Draft {
	return jobs.Draft{Label: jobs.Label{ID: id, Limit: limit, MaxTasks: 10000}, Spec: []byte("secret"), Tasks: work}
}

func (s suite) create(d jobs.Draft) {
	s.Helper()
	created, err := s.Create(s.Context(), d)
	s.ok(err)
	s.equal("created", created, true)
}

func (s suite) get(id string) *jobs.Job {
	s.Helper()
	job, err := s.Get(s.Context(), id)
	s.ok(err)
	return job
}

func (s suite) exchange(offer jobs.Offer) jobs.Grant {
	s.Helper()
	grant, err := s.Exchange(s.Context(), offer)
	s.ok(err)
	return grant
}

func (s suite) take(free int, reports ...jobs.Report) []jobs.Claim {
	s.Helper()
	return s.exchange(jobs.Offer{Worker: "w", Free: free, Reports: reports}).Claims
}

// await takes tasks as soon as there are any.
func (s suite) await(free int) []jobs.Claim {
	s.Helper()
	for range 1000 {
		if claims := s.take(free); claims != nil {
			return claims
		}
		time.Sleep(10 * time.Millisecond)
	}
	s.Fatal("no task came")
	return nil
}

func names(claims []jobs.Claim) (all []string) {
	for _, claim := range claims {
		all = append(all, claim.Job+string(claim.Payload))
	}
	return all
}

func ended(claim jobs.Claim, outcome jobs.Outcome, more ...jobs.Task) jobs.Report {
	return jobs.Report{TaskID: claim.TaskID, Records: []jobs.Record{{Outcome: outcome, Data: claim.Payload}}, Tasks: more}
}

func TestTheLimitIsExactAndASkipGivesItsPlaceBack(t *testing.T) {
	onBoth(t, jobs.Limits{}, func(s suite) {
		s.create(draft("a", 2, tasks(9, "h")...))
		s.equal("status", s.get("a").Status, jobs.Queued)
		first := s.take(9)
		s.equal("claims", names(first), "[a0 a1]")
		s.equal("claims", names(s.take(9, ended(first[0], jobs.Failure))), "[]")
		last := s.take(9, ended(first[1], jobs.Skip))
		s.equal("claims", names(last), "[a2]")
		s.take(9, ended(last[0], jobs.Done))
		job := s.get("a")
		s.equal("job", []any{job.Status, job.Records, job.Pending(), job.Found}, "[completed [1 1 1] 0 9]")
		_, err := s.Spec(s.Context(), "a")
		s.equal("the spec", err, jobs.ErrEnded)
	})
}

func TestJobsShareLanesAndTheSmallOneGoesFirst(t *testing.T) {
	onBoth(t, jobs.Limits{LaneWidth: 3}, func(s suite) {
		s.create(draft("big", 99, tasks(50, "h")...))
		running := s.take(9)
		s.equal("claims", len(running), 3)
		s.create(draft("small", 99, task(0, "h")))
		s.equal("claims", names(s.take(9)), "[]")
		s.equal("claims", names(s.take(9, ended(running[0], jobs.Done))), "[small0]")
		capped := draft("capped", 99, tasks(9, "")...)
		capped.Concurrency = 4
		s.create(capped)
		s.equal("claims", len(s.take(9)), 4)
	})
}

func TestTasksRunOnceByPriorityAndAgainAtALowerRank(t *testing.T) {
	onBoth(t, jobs.Limits{}, func(s suite) {
		ranked := func(key, rank, priority int) jobs.Task {
			return jobs.Task{Key: uint64(key) << 60, Rank: rank, Priority: priority, Payload: fmt.Appendf(nil, "%d@%d", key, rank)}
		}
		s.create(draft("a", 99, ranked(1, 3, 5), ranked(9, 3, -2), ranked(3, 3, 5), ranked(1, 3, -9), ranked(3, 2, 0)))
		claims := s.take(9)
		s.equal("claims", names(claims), "[a9@3 a3@2 a1@3]")
		again := s.take(9, ended(claims[0], jobs.Done, ranked(9, 1, 0), ranked(9, 2, 0), ranked(3, 2, 0)))
		s.equal("claims", []any{names(again), again[0].Repeat, s.get("a").Found, s.get("a").Open}, "[[a9@1] true 3 3]")
	})
}

func TestALapsedLeaseMovesOnAndItsLateReportIsVoid(t *testing.T) {
	onBoth(t, jobs.Limits{Lease: 200 * time.Millisecond}, func(s suite) {
		s.create(draft("a", 9, task(0, "h"), task(1, "h")))
		dead := s.exchange(jobs.Offer{Worker: "dead", Free: 1}).Claims[0]
		s.take(0, ended(s.take(1)[0], jobs.Done))
		taken := s.await(1)[0]
		s.equal("lapses", taken.Lapses, 1)
		late := s.exchange(jobs.Offer{Worker: "dead", Renew: []jobs.TaskID{dead.TaskID}, Reports: []jobs.Report{ended(dead, jobs.Failure)}})
		s.equal("lost", late.Lost, []jobs.TaskID{dead.TaskID})
		if s.take(0, ended(taken, jobs.Done), ended(taken, jobs.Done)); !s.get("a").Status.Ended() {
			// On a slow machine the second lease may have lapsed too.
			s.take(0, ended(s.await(1)[0], jobs.Done))
		}
		s.equal("records", s.get("a").Records, "[2 0 0]")
	})
}

func TestDelaysRestsAndPacesAreKept(t *testing.T) {
	const gap = 150 * time.Millisecond
	onBoth(t, jobs.Limits{}, func(s suite) {
		for i, report := range []jobs.Report{{After: gap}, {Rest: gap}, {Pace: gap}} {
			id := strconv.Itoa(i)
			s.create(draft(id, 9, task(0, id)))
			report.TaskID, report.Again = s.take(1)[0].TaskID, []byte("again")
			began := time.Now()
			if wait := s.exchange(jobs.Offer{Worker: "w", Free: 1, Reports: []jobs.Report{report}}).Wait; wait <= 0 || wait > gap {
				s.Fatalf("told to wait %s", wait)
			}
			claim := s.await(1)[0]
			s.equal("claim", []any{string(claim.Payload), claim.Pace, claim.Lapses, time.Since(began) > gap-2*time.Millisecond}, []any{"again", report.Pace, 0, true})
		}
	})
}

func TestMarksCancelExtendAndFailure(t *testing.T) {
	onBoth(t, jobs.Limits{}, func(s suite) {
		s.create(draft("a", 9, task(0, "")))
		copied := jobs.Record{Data: []byte("page"), Unique: []uint64{1 << 63}, Duplicate: []byte("copy")}
		s.take(0, jobs.Report{TaskID: s.take(1)[0].TaskID, Records: []jobs.Record{copied, copied, {Data: []byte("x"), Unique: copied.Unique}}})
		skips, err := s.Records(s.Context(), "a", jobs.Skip, 0, 9)
		s.equal("results", []any{s.get("a").Records, fmt.Sprintf("%s", skips), err}, "[[1 0 1] [copy] <nil>]")

		s.ok(s.Extend(s.Context(), draft("a", 0, task(5, ""), task(6, ""))))
		running := s.take(1)[0]
		s.ok(s.Cancel(s.Context(), "a"))
		grant := s.exchange(jobs.Offer{Worker: "w", Free: 9, Renew: []jobs.TaskID{running.TaskID}, Known: []string{"a"}})
		s.equal("grant", []any{len(grant.Claims), len(grant.Lost), grant.Ended, s.get("a").Status, s.get("a").Pending()}, "[0 1 [a] cancelled 2]")
		s.equal("extending", s.Extend(s.Context(), draft("a", 0, task(7, ""))), jobs.ErrEnded)
		s.equal("cancelling", s.Cancel(s.Context(), "none"), jobs.ErrNotFound)

		s.create(draft("b", 9, task(0, "")))
		s.take(0, jobs.Report{TaskID: s.take(1)[0].TaskID, Notes: map[string]string{jobs.NoteFailure: "é \"why\""}})
		s.equal("job", []any{s.get("b").Status, s.get("b").Notes}, `[failed map[failure:é "why"]]`)
	})
}

func TestListsAreByOwnerAndJobsExpire(t *testing.T) {
	onBoth(t, jobs.Limits{Retention: 100 * time.Millisecond}, func(s suite) {
		for i, owner := range []string{"ann", "an", "ann", "ann"} {
			d := draft(strconv.Itoa(i), 1, task(0, ""))
			d.Owner = owner
			s.create(d)
		}
		created, err := s.Create(s.Context(), draft("0", 1))
		s.equal("a repeat", []any{created, err}, "[false <nil>]")
		first, _ := s.List(s.Context(), "ann", nil, 2)
		rest, _ := s.List(s.Context(), "ann", &jobs.Position{CreatedAt: first[1].CreatedAt, ID: first[1].ID}, 2)
		s.equal("list", []any{first[0].ID, first[1].ID, len(rest), rest[0].ID}, "[3 2 1 0]")
		s.ok(s.Cancel(s.Context(), "3"))
		time.Sleep(150 * time.Millisecond)
		_, err = s.Get(s.Context(), "3")
		left, _ := s.List(s.Context(), "ann", nil, 1)
		s.equal("after expiry", []any{err, left[0].ID}, []any{jobs.ErrNotFound, "2"})
		s.create(draft("3", 1, task(0, "")))
		s.ok(s.Sweep(s.Context()))
		s.equal("the new job", s.get("3").Status, jobs.Queued)
	})
}

func TestAFullBudgetRefusesAndRecovers(t *testing.T) {
	onBoth(t, jobs.Limits{Budget: 10}, func(s suite) {
		s.create(draft("a", 9, tasks(2, "")...))
		s.take(0, jobs.Report{TaskID: s.take(1)[0].TaskID, Records: []jobs.Record{{Data: make([]byte, 20)}}})
		s.equal("job", []any{s.get("a").Status, s.get("a").Records}, "[failed [1 0 0]]")
		_, err := s.Create(s.Context(), draft("b", 9, task(0, "")))
		s.equal("creating", err, jobs.ErrOverBudget)
		s.ok(s.Remove(s.Context(), "a"))
		s.create(draft("b", 9, task(0, "")))
	})
}

// Workers come and go at random while they walk a graph, and an errand counts beside them.
func TestEveryTaskCountsOnceWhileWorkersComeAndGo(t *testing.T) {
	const size = 400
	onBoth(t, jobs.Limits{LaneWidth: 5}, func(s suite) {
		manager := jobs.NewManager(s.Store, quiet)
		defer manager.Close()
		errandOver := make(chan string, 9)
		crew := jobs.Crew{Slots: 4, Open: func(*jobs.Job, []byte) jobs.Handler {
			return func(_ context.Context, claim jobs.Claim) jobs.Report {
				next, other := int(claim.Key+1)%size, int(claim.Key*7)%size
				return ended(claim, jobs.Done, task(next, strconv.Itoa(next%3)), task(other, strconv.Itoa(other%3)))
			}
		}, Errand: func(_ context.Context, job *jobs.Job, state []byte) jobs.Progress {
			if len(state) < 3 || !job.Status.Ended() {
				return jobs.Progress{State: append(state[:min(2, len(state))], '.'), After: time.Millisecond}
			}
			errandOver <- string(state)
			return jobs.Progress{}
		}}
		d := draft("a", size+1, task(0, "0"))
		d.Errand = []byte("e")
		s.create(d)
		ctx, stop := context.WithTimeout(s.Context(), time.Minute)
		var workers sync.WaitGroup
		defer workers.Wait()
		defer stop()
		workers.Go(func() { manager.Work(ctx, crew) })
		workers.Go(func() {
			for random := rand.New(rand.NewPCG(1, 2)); ctx.Err() == nil; {
				brief, cancel := context.WithTimeout(ctx, time.Duration(1+random.IntN(20))*time.Millisecond)
				manager.Work(brief, jobs.Crew{Slots: 4, Open: crew.Open})
				cancel()
			}
		})
		s.ok(manager.Follow(ctx, "a", func(*jobs.Job) error { return nil }))
		records, err := manager.Read(ctx, s.get("a"), jobs.Done, 0, 2*size, 1<<20)
		s.ok(err)
		slices.SortFunc(records, slices.Compare)
		s.equal("records", []int{len(records), len(slices.CompactFunc(records, slices.Equal))}, []int{size, size})
		select {
		case state := <-errandOver:
			s.equal("the errand's state", state, "e..")
		case <-ctx.Done():
			s.Fatal("the errand never ended")
		}
	})
}

func TestAFullRedisRefusesAndStillCancels(t *testing.T) {
	client := redis.NewClient(&redis.Options{Addr: harness.Redis(t).Addr})
	defer client.Close()
	s := suite{t, jobs.NewRedis(client, jobs.Limits{Retention: time.Hour, Budget: 1 << 30, LaneWidth: 1}, quiet)}
	s.create(draft("a", 9, task(0, "")))
	s.ok(client.ConfigSet(t.Context(), "maxmemory", "1").Err())
	_, creating := s.Create(t.Context(), draft("b", 9, task(0, "")))
	_, working := s.Exchange(t.Context(), jobs.Offer{Worker: "w", Free: 1})
	s.equal("refusals", []bool{errors.Is(creating, jobs.ErrFull), errors.Is(working, jobs.ErrFull)}, "[true true]")
	s.ok(s.Cancel(t.Context(), "a"))
	s.ok(s.Remove(t.Context(), "a"))
	s.ok(client.ConfigSet(t.Context(), "maxmemory", "0").Err())
	s.create(draft("b", 9, task(0, "")))
	s.equal("claims", names(s.take(9)), "[b0]")
}
