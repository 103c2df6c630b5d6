package index

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"forage/core/cache/query"
	"forage/core/cache/terms"
	"forage/core/store"
)

// ftsMigrations is the history of index.db. Append to it; never edit what has been released.
var ftsMigrations = []string{`
-- The rowid is the owner's range plus the page's id, so that a search never steps over others' pages.
CREATE VIRTUAL TABLE postings USING fts5(terms, content = '', contentless_delete = 1, tokenize = 'ascii');
INSERT INTO postings (postings, rank) VALUES ('automerge', 8), ('hashsize', 8388608);
CREATE TABLE documents (id INTEGER PRIMARY KEY, range INTEGER NOT NULL, profile BLOB NOT NULL) STRICT;
CREATE TABLE ranges (range INTEGER PRIMARY KEY, documents INTEGER NOT NULL) STRICT;
CREATE TABLE progress (source TEXT NOT NULL, mark INTEGER NOT NULL) STRICT;
INSERT INTO progress VALUES ('', 0);
`}

// exactCount is how many matches are counted before the rest is estimated.
const exactCount = 2000

// fts is a file of its own, so that a scrape never waits for a batch of indexing.
type fts struct {
	path string
	mu   sync.Mutex
	db   *store.DB
}

// NewFTS returns the index in the SQLite file at path, which is opened on first use.
func NewFTS(path string) Index { return &fts{path: path} }

func (f *fts) open(ctx context.Context) (db *store.DB, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.db == nil {
		f.db, err = store.Open(context.WithoutCancel(ctx), f.path, ftsMigrations)
	}
	return f.db, err
}

// read calls scan for each row until it returns store.ErrEnough.
func (f *fts) read(ctx context.Context, scan func(*sql.Rows) error, statement string, args ...any) error {
	db, err := f.open(ctx)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	return db.Each(scan, statement, args...)
}

const ifSource = `(SELECT source FROM progress) = ?`

func (f *fts) Shared() bool { return false }

func (f *fts) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.db == nil {
		return nil
	}
	return f.db.Close()
}

// rangeOf may be the same for two owners, which only costs their searches a little time.
func rangeOf(owner string) int64 { return int64(xxhash.Sum64String(owner)>>1) &^ MaxID }

func (f *fts) Mark(ctx context.Context, source string) (mark int64, err error) {
	err = f.read(ctx, func(rows *sql.Rows) error { return rows.Scan(&mark) }, `SELECT mark FROM progress WHERE source = ?`, source)
	return mark, err
}

func (f *fts) write(ctx context.Context, change func(*sql.Tx) error) error {
	db, err := f.open(ctx)
	if err != nil {
		return err
	}
	return db.Write(ctx, change)
}

func (f *fts) Prepare(ctx context.Context, source string) error {
	return f.write(ctx, func(tx *sql.Tx) error {
		changed, err := store.Affected(tx.Exec(`UPDATE progress SET source = ?1, mark = 0 WHERE source != ?1`, source))
		if changed > 0 {
			_, err = tx.Exec(`INSERT INTO postings (postings) VALUES ('delete-all'); DELETE FROM documents; DELETE FROM ranges`)
		}
		return err
	})
}

func (f *fts) Apply(ctx context.Context, source string, batch Batch) error {
	return f.write(ctx, func(tx *sql.Tx) error {
		changed, err := store.Affected(tx.Exec(`UPDATE progress SET mark = ? WHERE source = ?`, batch.Mark, source))
		if err == nil && changed == 0 {
			return errors.New("a process with another cache is using the index in this data folder")
		}
		if err == nil && len(batch.Remove) > 0 {
			_, err = tx.Exec(`
				DELETE FROM postings WHERE rowid IN (SELECT range + id FROM documents WHERE id IN (SELECT value FROM json_each(?1)));
				UPDATE ranges SET documents = documents - gone FROM (
					SELECT range, count(*) AS gone FROM documents WHERE id IN (SELECT value FROM json_each(?1)) GROUP BY range
				) AS counted WHERE ranges.range = counted.range;
				DELETE FROM documents WHERE id IN (SELECT value FROM json_each(?1))`, store.List(batch.Remove))
		}
		if err != nil {
			return err
		}
		return addDocuments(tx, batch.Add)
	})
}

// addDocuments writes the postings last and in order, since FTS5 begins a new segment at every
// rowid that is out of order and at every savepoint of another statement.
func addDocuments(tx *sql.Tx, documents []Document) error {
	addProfile, profileErr := tx.Prepare(`INSERT OR IGNORE INTO documents VALUES (?, ?, ?)`)
	addPostings, postingsErr := tx.Prepare(`INSERT INTO postings (rowid, terms) VALUES (?, ?)`)
	if err := errors.Join(profileErr, postingsErr); err != nil {
		return err
	}
	var fresh []Document
	counts := map[int64]int{}
	for _, document := range documents {
		added, err := store.Affected(addProfile.Exec(document.ID, rangeOf(document.Owner), []byte(document.Profile)))
		if err != nil {
			return err
		}
		if added > 0 {
			counts[rangeOf(document.Owner)]++
			document.ID += rangeOf(document.Owner)
			fresh = append(fresh, document)
		}
	}
	for start, count := range counts {
		if _, err := tx.Exec(`INSERT INTO ranges VALUES (?1, ?2) ON CONFLICT DO UPDATE SET documents = documents + ?2`, start, count); err != nil {
			return err
		}
	}
	slices.SortFunc(fresh, func(a, b Document) int { return cmp.Compare(a.ID, b.ID) })
	for _, document := range fresh {
		if _, err := addPostings.Exec(document.ID, document.Text); err != nil {
			return err
		}
	}
	return nil
}

func (f *fts) IDs(ctx context.Context, source string) (ids []int64, err error) {
	err = f.read(ctx, store.Collect(&ids), `SELECT id FROM documents WHERE `+ifSource, source)
	return ids, err
}

func (f *fts) Match(ctx context.Context, source string, probe Probe) (ids []int64, err error) {
	start := rangeOf(probe.Owner)
	err = f.read(ctx, func(rows *sql.Rows) error {
		var id int64
		if err := rows.Scan(&id); err != nil {
			return err
		}
		if probe.Keep == nil || probe.Keep(id-start) {
			ids = append(ids, id-start)
		}
		if len(ids) >= probe.Limit {
			return store.ErrEnough
		}
		return nil
	}, `SELECT rowid FROM postings WHERE postings MATCH ? AND rowid BETWEEN ? AND ? AND `+ifSource+` ORDER BY rowid DESC`,
		ftsSyntax(probe.Expr), start+probe.Lowest, start+cmp.Or(probe.Highest, MaxID), source)
	return ids, err
}

// ftsSyntax needs no escapes, as terms are only letters and digits.
func ftsSyntax(e *query.Expr) string {
	join := func(operands []*query.Expr, operator string) string {
		parts := make([]string, len(operands))
		for i, operand := range operands {
			parts[i] = ftsSyntax(operand)
		}
		return strings.Join(parts, operator)
	}
	switch e.Op {
	case query.Phrase:
		return `"` + strings.Join(e.Terms, " ") + `"`
	case query.Or:
		return "(" + join(e.Operands, " OR ") + ")"
	default:
		wanted, unwanted := e.Sides()
		if unwanted == nil {
			return "(" + join(wanted, " AND ") + ")"
		}
		return "(" + join(wanted, " AND ") + " NOT (" + join(unwanted, " OR ") + "))"
	}
}

func (f *fts) Count(ctx context.Context, source, owner string, phrases [][]string) (total int, each []int, err error) {
	start, each := rangeOf(owner), make([]int, len(phrases))
	var lowest, highest int64
	err = f.read(ctx, func(rows *sql.Rows) error { return rows.Scan(&total, &lowest, &highest) },
		`SELECT documents, (SELECT min(id) FROM documents), (SELECT max(id) FROM documents) FROM ranges WHERE range = ? AND documents > 0 AND `+ifSource, start, source)
	for i := 0; i < len(phrases) && total > 0 && err == nil; i++ {
		var last int64
		err = f.read(ctx, func(rows *sql.Rows) error { return rows.Scan(&each[i], &last) },
			`SELECT count(*), coalesce(max(id), 0) FROM (SELECT rowid AS id FROM postings WHERE postings MATCH ? AND rowid BETWEEN ? AND ? ORDER BY rowid LIMIT ?)`,
			ftsSyntax(query.Terms(phrases[i]...)), start, start+MaxID, exactCount)
		if each[i] == exactCount {
			each[i] = min(total, int(exactCount*float64(highest-lowest+1)/float64(max(1, last-start-lowest+1))))
		}
	}
	return total, each, err
}

func (f *fts) Profiles(ctx context.Context, source string, ids []int64) (map[int64]terms.Profile, error) {
	profiles := make(map[int64]terms.Profile, len(ids))
	return profiles, f.read(ctx, store.CollectByID(profiles),
		`SELECT id, profile FROM documents WHERE id IN (SELECT value FROM json_each(?)) AND `+ifSource, store.List(ids), source)
}
