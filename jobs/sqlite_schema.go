package jobs

// Migrations is the history of the SQLite file. Append to it; never edit what has been released.
var Migrations = []string{`
CREATE TABLE jobs (
	n           INTEGER PRIMARY KEY AUTOINCREMENT, -- what the other tables call job
	id          TEXT NOT NULL UNIQUE,
	owner       TEXT NOT NULL,
	status      TEXT NOT NULL,
	max_records INTEGER NOT NULL,
	max_tasks   INTEGER NOT NULL,
	concurrency INTEGER NOT NULL,
	done        INTEGER NOT NULL DEFAULT 0,
	failed      INTEGER NOT NULL DEFAULT 0,
	skipped     INTEGER NOT NULL DEFAULT 0,
	found       INTEGER NOT NULL DEFAULT 0,
	aside       INTEGER NOT NULL DEFAULT 0,
	open        INTEGER NOT NULL DEFAULT 0,
	bytes       INTEGER NOT NULL DEFAULT 0,
	served_at   INTEGER NOT NULL DEFAULT 0, -- Unix microseconds, as are all times
	created_at  INTEGER NOT NULL,
	ended_at    INTEGER,
	expires_at  INTEGER,
	notes       TEXT NOT NULL DEFAULT '{}',
	label       TEXT NOT NULL
) STRICT;
CREATE INDEX jobs_by_owner ON jobs (owner, created_at, id);
CREATE INDEX jobs_by_expiry ON jobs (expires_at);

CREATE TABLE usage (bytes INTEGER NOT NULL) STRICT;
INSERT INTO usage VALUES (0);

CREATE TABLE specs (job INTEGER PRIMARY KEY, spec BLOB NOT NULL) STRICT;

CREATE TABLE records (job INTEGER NOT NULL, outcome INTEGER NOT NULL, position INTEGER NOT NULL, data BLOB NOT NULL) STRICT;
CREATE UNIQUE INDEX records_in_order ON records (job, outcome, position);

-- The keys of tasks and the marks of records. priority and seq lead to a task while it waits.
CREATE TABLE seen (
	job INTEGER NOT NULL, key INTEGER NOT NULL, rank INTEGER NOT NULL, priority INTEGER NOT NULL, seq INTEGER NOT NULL,
	PRIMARY KEY (job, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE waiting (
	job INTEGER NOT NULL, lane TEXT NOT NULL, priority INTEGER NOT NULL, seq INTEGER NOT NULL,
	key INTEGER NOT NULL, repeat INTEGER NOT NULL, lapses INTEGER NOT NULL, payload BLOB NOT NULL,
	PRIMARY KEY (job, lane, priority, seq)
) STRICT, WITHOUT ROWID;

-- A task that waits out a delay is on lease to the worker ''.
CREATE TABLE leases (
	job INTEGER NOT NULL, lane TEXT NOT NULL, priority INTEGER NOT NULL, seq INTEGER NOT NULL,
	key INTEGER NOT NULL, repeat INTEGER NOT NULL, lapses INTEGER NOT NULL, payload BLOB NOT NULL,
	worker TEXT NOT NULL, until INTEGER NOT NULL,
	PRIMARY KEY (job, key)
) STRICT, WITHOUT ROWID;

-- A job's place in a lane. due is null while it has no task waiting there.
CREATE TABLE queues (
	job INTEGER NOT NULL, lane TEXT NOT NULL, due INTEGER, pace INTEGER NOT NULL DEFAULT 0,
	PRIMARY KEY (job, lane)
) STRICT, WITHOUT ROWID;
CREATE INDEX queues_in_turn ON queues (job, due) WHERE due IS NOT NULL;

-- When a lane opens to all jobs, and when to those that keep a pace.
CREATE TABLE gates (lane TEXT PRIMARY KEY, rest_until INTEGER NOT NULL, paced_until INTEGER NOT NULL) STRICT, WITHOUT ROWID;

CREATE TABLE errands (id TEXT PRIMARY KEY, due INTEGER NOT NULL, state BLOB NOT NULL) STRICT, WITHOUT ROWID;
`}
