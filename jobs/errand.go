package jobs

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	errandPoll = 100 * time.Millisecond
	// errandTurn is how long a busy errand keeps its slot before others get theirs.
	errandTurn = 5 * time.Second
)

func (m *Manager) runErrands(ctx context.Context, crew Crew) {
	work, stop := m.watch("")
	defer stop()
	dispatcher := m.Dispatcher(func(id string) {
		if err := m.runErrand(ctx, crew, id); err != nil && ctx.Err() == nil {
			m.log.Debug("an errand was interrupted, and will go on when its lease ends", "job", id, "error", err)
		}
	})
	defer dispatcher.Stop()
	for {
		due, anyLeft, err := m.DueErrands(ctx, errandSlots)
		for _, id := range due {
			err = errors.Join(err, dispatcher.Send(ctx, id))
		}
		if err != nil && ctx.Err() == nil {
			m.log.Debug("errands could not be sent out", "error", err)
		}
		if !sleep(ctx, errandPoll) {
			return
		}
		if !anyLeft {
			select {
			case <-work:
			case <-time.After(missedNews):
			case <-ctx.Done():
			}
		}
	}
}

func (m *Manager) runErrand(ctx context.Context, crew Crew, id string) error {
	state, err := m.TakeErrand(ctx, id)
	// A step that has been taken is saved even while the node stops, so that it is not taken twice.
	saving := context.WithoutCancel(ctx)
	for began := time.Now(); state != nil && err == nil; {
		var job *Job
		if job, err = m.Get(saving, id); errors.Is(err, ErrNotFound) {
			return m.SaveErrand(saving, id, Progress{})
		} else if err != nil {
			return err
		}
		progress := m.step(ctx, crew, job, state)
		if progress.State == nil || progress.After > 0 || ctx.Err() != nil || time.Since(began) > errandTurn {
			return m.SaveErrand(saving, id, progress)
		}
		state, progress.After = progress.State, m.Lease()
		err = m.SaveErrand(saving, id, progress)
	}
	return err
}

// step renews the errand's lease for as long as the step takes.
func (m *Manager) step(ctx context.Context, crew Crew, job *Job, state []byte) Progress {
	stepping, done := context.WithCancel(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for sleep(stepping, m.Lease()/3) {
			// At worst the lease ends, and the step is taken twice.
			_ = m.SaveErrand(ctx, job.ID, Progress{State: state, After: m.Lease()})
		}
	})
	defer renewing.Wait()
	defer done()
	return crew.Errand(ctx, job, state)
}
