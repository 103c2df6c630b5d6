package jobs

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"math"
	"sync"
	"sync/atomic"
	"time"
)

// SQLite is the Store of a node that runs alone. Several processes may share its file.
type SQLite struct {
	database
	limits Limits
	// erased is set when a spec or an errand has been deleted that the write-ahead log still holds.
	erased    atomic.Bool
	listeners sync.Map
}

// NewSQLite opens nothing until it is used.
func NewSQLite(open OpenSQL, limits Limits) *SQLite {
	// A crash holds up the job that follows it for this long.
	limits.Lease = cmp.Or(limits.Lease, 2*time.Second)
	return &SQLite{database: database{open: open, statements: map[string]*sql.Stmt{}}, limits: limits}
}

// Lease implements Store.
func (s *SQLite) Lease() time.Duration { return s.limits.Lease }

// Listen implements Store. It hears only of this process.
func (s *SQLite) Listen(ctx context.Context, hear func(string)) {
	s.listeners.Store(&hear, hear)
	context.AfterFunc(ctx, func() { s.listeners.Delete(&hear) })
}

// change runs a transaction, saves the jobs that it touched, and tells the listeners.
func (s *SQLite) change(apply func(*ledger)) error {
	l := &ledger{SQLite: s, jobs: map[string]*tally{}}
	err := s.write(func(tx *transaction) {
		l.transaction = tx
		apply(l)
		l.save()
	})
	if err != nil {
		return err
	}
	for _, hear := range s.listeners.Range {
		for _, id := range l.news {
			hear.(func(string))(id)
		}
	}
	return nil
}

// Create implements Store.
func (s *SQLite) Create(_ context.Context, draft Draft) (created bool, err error) {
	label, err := json.Marshal(draft.Label)
	if err != nil {
		return false, err
	}
	err = s.change(func(l *ledger) {
		if l.removeExpired(); l.job(draft.ID) != nil {
			return
		}
		var unfinished int
		if l.one([]any{&unfinished}, `SELECT count(*) FROM specs`); unfinished >= MaxUnfinished {
			l.fail(ErrTooMany)
		}
		created = l.exec(`INSERT INTO jobs (id, owner, status, max_records, max_tasks, concurrency, created_at, label) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
			draft.ID, draft.Owner, string(Queued), draft.Limit, draft.MaxTasks, draft.Concurrency, l.now, string(label))
		if job := l.job(draft.ID); job != nil {
			l.fill(job, draft)
		}
	})
	return created, err
}

// Extend implements Store.
func (s *SQLite) Extend(_ context.Context, draft Draft) error {
	return s.changeJob(draft.ID, func(l *ledger, job *tally) {
		if job.status == Completed {
			job.status = Running
			l.exec(`UPDATE jobs SET ended_at = NULL, expires_at = NULL WHERE n = ?`, job.n)
		} else if job.status.Ended() {
			l.fail(ErrEnded)
		}
		l.fill(job, draft)
	})
}

func (s *SQLite) changeJob(id string, apply func(*ledger, *tally)) error {
	return s.change(func(l *ledger) {
		if job := l.job(id); job != nil {
			apply(l, job)
		} else {
			l.fail(ErrNotFound)
		}
	})
}

// Cancel implements Store.
func (s *SQLite) Cancel(_ context.Context, id string) error {
	return s.changeJob(id, func(l *ledger, job *tally) {
		if !job.status.Ended() {
			l.end(job, Cancelled)
			l.news = append(l.news, "")
		}
	})
}

// Remove implements Store.
func (s *SQLite) Remove(_ context.Context, id string) error {
	return s.change(func(l *ledger) {
		l.exec(`UPDATE jobs SET expires_at = 0 WHERE id = ? AND ended_at IS NOT NULL`, id)
		l.removeExpired()
	})
}

// Sweep implements Store.
func (s *SQLite) Sweep(context.Context) error {
	err := s.change(func(l *ledger) {
		l.removeExpired()
		l.exec(`DELETE FROM gates WHERE max(rest_until, paced_until) < ?`, l.now)
	})
	if err == nil && s.erased.Swap(false) {
		s.writing.Lock()
		defer s.writing.Unlock()
		_, err = s.opened.Load().writer.Exec(`PRAGMA wal_checkpoint(TRUNCATE)`)
	}
	return sqliteError(err)
}

const selectJobs = `SELECT label, status, done, failed, skipped, found - aside, open, notes, created_at, ended_at, expires_at
	FROM jobs WHERE (expires_at IS NULL OR expires_at > ?) AND `

func (s *SQLite) jobsWhere(ctx context.Context, condition string, args ...any) (jobs []*Job, err error) {
	err = s.read(ctx, func(rows *sql.Rows) error {
		job := &Job{}
		var label, notes []byte
		var created int64
		var ended, expires sql.NullInt64
		err := rows.Scan(&label, &job.Status, &job.Records[Done], &job.Records[Failure], &job.Records[Skip], &job.Found, &job.Open,
			&notes, &created, &ended, &expires)
		if job.CreatedAt = time.UnixMicro(created); ended.Valid {
			job.EndedAt, job.ExpiresAt = time.UnixMicro(ended.Int64), time.UnixMicro(expires.Int64)
		}
		jobs = append(jobs, job)
		return cmp.Or(err, json.Unmarshal(label, &job.Label), json.Unmarshal(notes, &job.Notes))
	}, selectJobs+condition, append([]any{time.Now().UnixMicro()}, args...)...)
	return jobs, err
}

// Get implements Store.
func (s *SQLite) Get(ctx context.Context, id string) (*Job, error) {
	jobs, err := s.jobsWhere(ctx, `id = ?`, id)
	if err != nil || jobs == nil {
		return nil, cmp.Or(err, ErrNotFound)
	}
	return jobs[0], nil
}

// List implements Store.
func (s *SQLite) List(ctx context.Context, owner string, after *Position, count int) ([]*Job, error) {
	created, id := int64(math.MaxInt64), ""
	if after != nil {
		created, id = after.CreatedAt.UnixMicro(), after.ID
	}
	return s.jobsWhere(ctx, `owner = ? AND (created_at, id) < (?, ?) ORDER BY created_at DESC, id DESC LIMIT ?`, owner, created, id, count)
}

// Spec implements Store.
func (s *SQLite) Spec(ctx context.Context, id string) (spec []byte, err error) {
	err = s.read(ctx, func(rows *sql.Rows) error { return rows.Scan(&spec) }, `SELECT spec FROM specs JOIN jobs ON n = job WHERE id = ?`, id)
	if err == nil && spec == nil {
		err = ErrEnded
	}
	return spec, err
}

// Records implements Store.
func (s *SQLite) Records(ctx context.Context, id string, outcome Outcome, from, count int) (records [][]byte, err error) {
	err = s.read(ctx, func(rows *sql.Rows) error {
		records = append(records, nil)
		return rows.Scan(&records[len(records)-1])
	}, `SELECT data FROM records WHERE job = (SELECT n FROM jobs WHERE id = ?) AND outcome = ? AND position >= ? ORDER BY position LIMIT ?`,
		id, int(outcome), from, count)
	return records, err
}
