package jobs

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"time"
)

// Exchange implements Store. scripts/exchange.lua is its twin.
func (s *SQLite) Exchange(_ context.Context, offer Offer) (grant Grant, err error) {
	err = s.change(func(l *ledger) {
		x := &exchange{ledger: l, offer: offer, inLane: map[string]int{}, queues: map[*tally][]*queue{}}
		// Only a job that has not ended has a spec.
		l.load(selectTallies + `specs CROSS JOIN jobs ON n = job`)
		for _, report := range offer.Reports {
			x.accept(report)
		}
		for _, job := range l.jobs {
			if job.changed {
				l.settle(job)
			}
		}
		if x.renew(); len(l.jobs) > 0 {
			x.reviewLeases()
			x.claim()
		}
		grant = x.grant
	})
	return grant, err
}

type exchange struct {
	*ledger
	offer  Offer
	grant  Grant
	inLane map[string]int
	// queues are those that each job may still take from, in turn.
	queues map[*tally][]*queue
}

type queue struct {
	lane string
	pace int64
}

func (x *exchange) unfinished(id string) *tally {
	if job := x.jobs[id]; job != nil && !job.status.Ended() {
		return job
	}
	return nil
}

func (x *exchange) accept(report Report) {
	job := x.unfinished(report.Job)
	if job == nil {
		return
	}
	var lane string
	release, args := `DELETE FROM leases`, []any{job.n, int64(report.Key), x.offer.Worker}
	if report.Again != nil {
		release, args = `UPDATE leases SET worker = '', until = ?4, payload = ?5`, append(args, x.now+report.After.Microseconds(), report.Again)
	}
	if !x.one([]any{&lane}, release+` WHERE job = ?1 AND key = ?2 AND worker = ?3 RETURNING lane`, args...) {
		return
	}
	if job.changed = true; report.Again == nil {
		job.open--
	}
	if report.Rest > 0 {
		x.closeGate(lane, x.now+report.Rest.Microseconds(), 0)
	}
	if pace := report.Pace.Microseconds(); pace > 0 {
		x.exec(`UPDATE queues SET pace = ? WHERE job = ? AND lane = ?`, pace, job.n, lane)
		x.closeGate(lane, 0, x.now+pace)
	}
	for _, record := range report.Records {
		x.record(job, record)
	}
	x.add(job, report.Tasks)
	x.note(job.id, report.Notes)
}

func (x *exchange) closeGate(lane string, restUntil, pacedUntil int64) {
	x.exec(`INSERT INTO gates VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET rest_until = max(rest_until, ?2), paced_until = max(paced_until, ?3)`,
		lane, restUntil, pacedUntil)
}

func (x *exchange) renew() {
	for _, id := range x.offer.Renew {
		job := x.unfinished(id.Job)
		if job == nil || !x.exec(`UPDATE leases SET until = ? WHERE job = ? AND key = ? AND worker = ?`,
			x.now+x.limits.Lease.Microseconds(), job.n, int64(id.Key), x.offer.Worker) {
			x.grant.Lost = append(x.grant.Lost, id)
		}
	}
	for _, id := range x.offer.Known {
		if x.unfinished(id) == nil {
			x.grant.Ended = append(x.grant.Ended, id)
		}
	}
}

// reviewLeases counts those that hold, and puts the tasks of the others back. The caller's own hold even
// if it was kept waiting, since no grant is lost on its way within a process.
func (x *exchange) reviewLeases() {
	type place struct {
		job  int64
		lane string
	}
	var lapsed []place
	running := map[int64]int{}
	x.each(func(rows *sql.Rows) error {
		var lease place
		var until int64
		var own bool
		err := rows.Scan(&lease.job, &lease.lane, &until, &own)
		if until <= x.now && !own {
			lapsed = append(lapsed, lease)
		} else {
			running[lease.job]++
			x.inLane[lease.lane]++
			x.wakeAt(until)
		}
		return err
	}, `SELECT job, lane, until, worker = ? FROM leases`, x.offer.Worker)
	for _, job := range x.jobs {
		job.running = running[job.n]
	}
	if lapsed != nil {
		x.exec(`INSERT INTO waiting SELECT job, lane, priority, seq, key, repeat, lapses + (worker != ''), payload
			FROM leases WHERE until <= ? AND worker != ?`, x.now, x.offer.Worker)
		x.exec(`DELETE FROM leases WHERE until <= ? AND worker != ?`, x.now, x.offer.Worker)
	}
	for _, lease := range lapsed {
		x.queue(lease.job, lease.lane)
	}
}

func (x *exchange) wakeAt(at int64) {
	if wait := time.Duration(at-x.now) * time.Microsecond; wait > 0 && (x.grant.Wait == 0 || wait < x.grant.Wait) {
		x.grant.Wait = wait
	}
}

func (x *exchange) claim() {
	var hopeful []*tally
	for _, job := range x.jobs {
		if !job.status.Ended() {
			hopeful = append(hopeful, job)
		}
	}
	inTurn := func(a, b *tally) int {
		return cmp.Or(a.running-b.running, cmp.Compare(a.servedAt, b.servedAt), cmp.Compare(a.n, b.n))
	}
	slices.SortFunc(hopeful, inTurn)
	for len(hopeful) > 0 && len(x.grant.Claims) < x.offer.Free {
		job := hopeful[0]
		hopeful = hopeful[1:]
		if job.running < min(job.places(), cmp.Or(job.concurrency, job.limit)) && x.claimFrom(job) {
			job.running++
			job.status, job.servedAt, job.changed = Running, x.now, true
			at, _ := slices.BinarySearchFunc(hopeful, job, inTurn)
			hopeful = slices.Insert(hopeful, at, job)
		}
	}
}

func (x *exchange) dueQueues(job *tally) (due []*queue) {
	x.each(func(rows *sql.Rows) error {
		var q queue
		var at int64
		err := rows.Scan(&q.lane, &q.pace, &at)
		if at <= x.now {
			due = append(due, &q)
		} else {
			x.wakeAt(at)
		}
		return err
	}, `SELECT lane, pace, due FROM queues INDEXED BY queues_in_turn WHERE job = ? AND due IS NOT NULL ORDER BY due LIMIT ?`, job.n, lanesScanned)
	if len(due) == lanesScanned {
		x.wakeAt(x.now + time.Millisecond.Microseconds())
	}
	return due
}

func (x *exchange) claimFrom(job *tally) bool {
	turn, loaded := x.queues[job]
	if !loaded {
		turn = x.dueQueues(job)
	}
	for i, q := range turn {
		if (q.lane == "" || x.inLane[q.lane] < x.limits.LaneWidth) && x.isOpen(job, q) && x.take(job, q) {
			// Its turn comes again after the others'.
			if len(turn) > 1 {
				x.setDue(job, q, x.now)
			}
			x.queues[job] = append(turn[i+1:], q)
			return true
		}
	}
	return false
}

func (x *exchange) setDue(job *tally, q *queue, due any) {
	x.exec(`UPDATE queues SET due = ? WHERE job = ? AND lane = ?`, due, job.n, q.lane)
}

func (x *exchange) isOpen(job *tally, q *queue) bool {
	var opens int64
	x.one([]any{&opens}, `SELECT max(rest_until, paced_until * ?) FROM gates WHERE lane = ?`, q.pace > 0, q.lane)
	if opens > x.now {
		x.setDue(job, q, opens)
		x.wakeAt(opens)
	}
	return opens <= x.now
}

func (x *exchange) take(job *tally, q *queue) bool {
	claim := Claim{Pace: time.Duration(q.pace) * time.Microsecond}
	var priority, seq, key int64
	if !x.one([]any{&priority, &seq, &key, &claim.Repeat, &claim.Lapses, &claim.Payload},
		`SELECT priority, seq, key, repeat, lapses, payload FROM waiting WHERE job = ? AND lane = ? ORDER BY priority, seq LIMIT 1`, job.n, q.lane) {
		x.setDue(job, q, nil)
		return false
	}
	x.exec(`DELETE FROM waiting WHERE job = ? AND lane = ? AND priority = ? AND seq = ?`, job.n, q.lane, priority, seq)
	x.exec(`INSERT INTO leases VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		job.n, q.lane, priority, seq, key, claim.Repeat, claim.Lapses, claim.Payload, x.offer.Worker, x.now+x.limits.Lease.Microseconds())
	if q.pace > 0 {
		x.closeGate(q.lane, 0, x.now+q.pace)
	}
	x.inLane[q.lane]++
	claim.TaskID = TaskID{job.id, uint64(key)}
	x.grant.Claims = append(x.grant.Claims, claim)
	return true
}
