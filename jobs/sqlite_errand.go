package jobs

import (
	"context"
	"database/sql"
	"time"

	"golang.org/x/sync/errgroup"
)

// DueErrands implements Store.
func (s *SQLite) DueErrands(ctx context.Context, count int) (ids []string, anyLeft bool, err error) {
	err = s.read(ctx, func(rows *sql.Rows) error {
		var id string
		var due bool
		err := rows.Scan(&id, &due)
		if anyLeft = true; due {
			ids = append(ids, id)
		}
		return err
	}, `SELECT id, due <= ? FROM errands ORDER BY due LIMIT ?`, time.Now().UnixMicro(), count)
	return ids, anyLeft, err
}

// TakeErrand implements Store.
func (s *SQLite) TakeErrand(_ context.Context, id string) (state []byte, err error) {
	err = s.write(func(tx *transaction) {
		tx.one([]any{&state}, `UPDATE errands SET due = ?1 + ?2 WHERE id = ?3 AND due <= ?1 RETURNING state`, tx.now, s.limits.Lease.Microseconds(), id)
	})
	return state, err
}

// SaveErrand implements Store.
func (s *SQLite) SaveErrand(_ context.Context, id string, progress Progress) error {
	return s.change(func(l *ledger) {
		if progress.State == nil {
			l.exec(`DELETE FROM errands WHERE id = ?`, id)
			s.erased.Store(true)
		} else {
			l.exec(`UPDATE errands SET state = ?, due = ? WHERE id = ?`, progress.State, l.now+progress.After.Microseconds(), id)
		}
		l.note(id, progress.Notes)
	})
}

// Dispatcher implements Store.
func (s *SQLite) Dispatcher(run func(string)) Dispatcher {
	local := &localDispatcher{run: run}
	local.slots.SetLimit(errandSlots)
	return local
}

type localDispatcher struct {
	run   func(string)
	slots errgroup.Group
}

func (d *localDispatcher) Send(_ context.Context, id string) error {
	d.slots.Go(func() error {
		d.run(id)
		return nil
	})
	return nil
}

func (d *localDispatcher) Stop() { _ = d.slots.Wait() }
