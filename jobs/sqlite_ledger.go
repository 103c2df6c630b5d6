package jobs

import (
	"database/sql"
	"encoding/json"
)

// ledger is a transaction, with the counts of the jobs in it, which are written once at its end.
type ledger struct {
	*SQLite
	*transaction
	jobs map[string]*tally
	news []string
}

// tally is the numbers of a job.
type tally struct {
	n                            int64
	id                           string
	status                       Status
	limit, maxTasks, concurrency int
	records                      Cursor
	found, open                  int
	servedAt                     int64

	addedBytes, addedAside int
	running                int
	changed                bool
}

func (t *tally) places() int { return t.limit - t.records[Done] - t.records[Failure] }

const selectTallies = `SELECT n, id, status, max_records, max_tasks, concurrency, done, failed, skipped, found, open, served_at FROM `

func (l *ledger) load(query string, args ...any) {
	l.each(func(rows *sql.Rows) error {
		t := &tally{}
		err := rows.Scan(&t.n, &t.id, &t.status, &t.limit, &t.maxTasks, &t.concurrency,
			&t.records[Done], &t.records[Failure], &t.records[Skip], &t.found, &t.open, &t.servedAt)
		l.jobs[t.id] = t
		return err
	}, query, args...)
}

func (l *ledger) job(id string) *tally {
	l.load(selectTallies+`jobs WHERE id = ? AND (expires_at IS NULL OR expires_at > ?)`, id, l.now)
	return l.jobs[id]
}

func (l *ledger) overBudget(adding int) bool {
	var used int64
	l.one([]any{&used}, `SELECT bytes FROM usage`)
	return used+int64(adding) >= l.limits.Budget
}

// fill gives a job its draft's work.
func (l *ledger) fill(job *tally, draft Draft) {
	if l.overBudget(0) {
		l.fail(ErrOverBudget)
	}
	l.exec(`INSERT OR IGNORE INTO specs VALUES (?, ?)`, job.n, draft.Spec)
	if draft.Errand != nil {
		l.exec(`INSERT OR IGNORE INTO errands VALUES (?, ?, ?)`, job.id, l.now, draft.Errand)
	}
	l.add(job, draft.Tasks)
	l.settle(job)
	job.changed, l.news = true, append(l.news, "")
}

func (l *ledger) add(job *tally, tasks []Task) {
	lanes := map[string]bool{}
	for _, task := range tasks {
		if job.found >= job.maxTasks {
			break
		}
		key, seq, repeat := task.Key, job.found, false
		if l.exec(`INSERT OR IGNORE INTO seen VALUES (?, ?, ?, ?, ?)`, job.n, int64(key), task.Rank, task.Priority, seq) {
			if job.found++; task.Aside {
				job.addedAside++
			}
		} else {
			var priority int
			if !l.one([]any{&priority, &seq}, `SELECT priority, seq FROM seen WHERE job = ? AND key = ? AND rank > ?`, job.n, int64(key), task.Rank) {
				continue
			}
			if l.exec(`DELETE FROM waiting WHERE job = ? AND lane = ? AND priority = ? AND seq = ? AND NOT repeat`, job.n, task.Lane, priority, seq) {
				job.open--
			} else {
				key, repeat = repeatKey(task), true
			}
			l.exec(`UPDATE seen SET rank = ?, priority = ? WHERE job = ? AND key = ?`, task.Rank, task.Priority, job.n, int64(task.Key))
		}
		if repeat {
			// Apart from every first run, which seq orders.
			seq = -seq<<16 - task.Rank - 1
		}
		l.exec(`INSERT INTO waiting VALUES (?, ?, ?, ?, ?, ?, 0, ?)`, job.n, task.Lane, task.Priority, seq, int64(key), repeat, task.Payload)
		job.open++
		lanes[task.Lane] = true
	}
	for lane := range lanes {
		l.queue(job.n, lane)
	}
}

func (l *ledger) queue(job int64, lane string) {
	l.exec(`INSERT INTO queues (job, lane, due) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET due = ?3 WHERE due IS NULL`, job, lane, l.now)
}

func (l *ledger) record(job *tally, record Record) {
	if record.Outcome != Skip && job.places() <= 0 {
		return
	}
	for _, mark := range record.Unique {
		if !l.exec(`INSERT OR IGNORE INTO seen VALUES (?, ?, 0, 0, 0)`, job.n, int64(mark)) {
			record.Outcome, record.Data = Skip, record.Duplicate
		}
	}
	if record.Data != nil {
		l.exec(`INSERT INTO records VALUES (?, ?, ?, ?)`, job.n, int(record.Outcome), job.records[record.Outcome], record.Data)
		job.records[record.Outcome]++
		job.addedBytes += len(record.Data)
	}
}

func (l *ledger) note(id string, notes map[string]string) {
	if len(notes) > 0 {
		// Strings always encode.
		patch, _ := json.Marshal(notes)
		l.exec(`UPDATE jobs SET notes = json_patch(notes, ?) WHERE id = ?`, string(patch), id)
	}
}

// settle ends a job that has no more to do, or no room to do it in.
func (l *ledger) settle(job *tally) {
	switch {
	case job.open == 0 || job.places() <= 0:
		status := Completed
		if job.records[Done] == 0 && l.one([]any{new(int)}, `SELECT 1 FROM jobs WHERE n = ? AND notes ->> ? IS NOT NULL`, job.n, NoteFailure) {
			status = Failed
		}
		l.end(job, status)
	case job.addedBytes > 0 && l.overBudget(job.addedBytes):
		l.note(job.id, map[string]string{NoteOverBudget: "true"})
		l.end(job, Failed)
	}
}

func (l *ledger) end(job *tally, status Status) {
	job.status, job.changed = status, true
	l.exec(`UPDATE jobs SET ended_at = ?1, expires_at = ?1 + ?2 WHERE n = ?3`, l.now, l.limits.Retention.Microseconds(), job.n)
	for _, table := range []string{"specs", "seen", "waiting", "leases", "queues"} {
		l.exec(`DELETE FROM `+table+` WHERE job = ?`, job.n)
	}
	l.erased.Store(true)
}

func (l *ledger) removeExpired() {
	if !l.one([]any{new(int)}, `SELECT 1 FROM jobs WHERE expires_at <= ? LIMIT 1`, l.now) {
		return
	}
	l.exec(`UPDATE usage SET bytes = bytes - (SELECT sum(bytes) FROM jobs WHERE expires_at <= ?)`, l.now)
	// Overwriting the records would take as much free disk as they fill.
	l.pragma(`secure_delete = FAST`)
	l.exec(`DELETE FROM records WHERE job IN (SELECT n FROM jobs WHERE expires_at <= ?)`, l.now)
	l.pragma(`secure_delete = ON`)
	l.exec(`DELETE FROM errands WHERE id IN (SELECT id FROM jobs WHERE expires_at <= ?)`, l.now)
	l.exec(`DELETE FROM jobs WHERE expires_at <= ?`, l.now)
}

func (l *ledger) save() {
	for _, job := range l.jobs {
		if !job.changed {
			continue
		}
		l.exec(`UPDATE jobs SET status = ?, done = ?, failed = ?, skipped = ?, found = ?, open = ?, served_at = ?,
			bytes = bytes + ?, aside = aside + ? WHERE n = ?`,
			string(job.status), job.records[Done], job.records[Failure], job.records[Skip], job.found, job.open, job.servedAt,
			job.addedBytes, job.addedAside, job.n)
		if job.addedBytes > 0 {
			l.exec(`UPDATE usage SET bytes = bytes + ?`, job.addedBytes)
		}
		l.news = append(l.news, job.id)
	}
}
