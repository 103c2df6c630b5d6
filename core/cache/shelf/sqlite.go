package shelf

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"forage/core/fault"
	"forage/core/store"
)

// sqliteShelf ignores contexts when it reads: each read is short, and the driver would start a goroutine to watch one.
type sqliteShelf struct {
	Limits
	db *store.DB
	// The data version is comparable only on one connection.
	watcher *sql.Conn

	version, copies, remove, addPage, addContents, usage *sql.Stmt
}

const headColumns = `id, url, variant, owner, rendered, shared, shell, fetched_at, size, facts`

// OpenSQLite opens the shelf in the file at path.
func OpenSQLite(ctx context.Context, path string, limits Limits) (Shelf, error) {
	db, err := store.Open(ctx, path, Migrations)
	if err != nil {
		return nil, err
	}
	s := &sqliteShelf{Limits: limits, db: db}
	if s.watcher, err = db.Reader.Conn(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	keep := func(statement *sql.Stmt, failure error) *sql.Stmt {
		err = errors.Join(err, failure)
		return statement
	}
	s.version = keep(s.watcher.PrepareContext(ctx, `PRAGMA data_version`))
	s.copies = keep(db.Reader.Prepare(`SELECT ` + headColumns + ` FROM pages WHERE url = ? AND variant = ? AND (owner = ? OR shared)`))
	s.remove = keep(db.Writer.Prepare(`DELETE FROM pages WHERE url = ? AND variant = ? AND rendered = ? AND owner = ?`))
	s.addPage = keep(db.Writer.Prepare(`INSERT INTO pages (id, url, variant, rendered, owner, shared, shell, fetched_at, used_at, size, facts)
		VALUES (coalesce((SELECT max(seq) FROM changes), 0) + 1, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?7, ?8, ?9)`))
	s.addContents = keep(db.Writer.Prepare(`INSERT INTO contents VALUES (last_insert_rowid(), ?, ?)`))
	s.usage = keep(db.Writer.Prepare(`SELECT bytes FROM state`))
	if err != nil {
		return nil, errors.Join(err, s.watcher.Close(), db.Close())
	}
	return s, nil
}

func (s *sqliteShelf) Close() error {
	return errors.Join(s.version.Close(), s.watcher.Close(), s.db.Close())
}

func (s *sqliteShelf) write(ctx context.Context, change func(*sql.Tx) error) error {
	err := s.db.Write(ctx, change)
	if store.IsFull(err) {
		return fault.New(fault.StoreFull, "the disk of the cache is full").WithHint("Free some space, or lower FORAGE_CACHE_SIZE.").WithCause(err)
	}
	return err
}

func (s *sqliteShelf) exec(ctx context.Context, statement string, args ...any) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.Exec(statement, args...)
		return err
	})
}

func (s *sqliteShelf) Put(ctx context.Context, head Head, rendering, body []byte) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.Stmt(s.remove).Exec(head.URL, head.Variant, head.Rendered, head.Owner)
		if err != nil || head.Size > s.Budget {
			return err
		}
		if err = s.makeRoom(tx, head.Size); err == nil {
			_, err = tx.Stmt(s.addPage).Exec(head.URL, head.Variant, head.Rendered, head.Owner, head.Shared, head.Shell, head.FetchedAt, head.Size, head.Facts)
		}
		if err == nil {
			_, err = tx.Stmt(s.addContents).Exec(rendering, body)
		}
		return err
	})
}

func (s *sqliteShelf) PutVectors(ctx context.Context, id int64, signs, vectors []byte) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.Exec(`DELETE FROM vectors WHERE id = ?1;
			INSERT INTO signs SELECT id, ?2 FROM pages WHERE id = ?1;
			INSERT INTO vectors SELECT id, coalesce(?3, x'') FROM pages WHERE id = ?1`, id, signs, vectors)
		if err != nil {
			return err
		}
		return s.makeRoom(tx, 0)
	})
}

func (s *sqliteShelf) Confirm(ctx context.Context, id, fetchedAt int64) error {
	return s.exec(ctx, `UPDATE pages SET fetched_at = ?1, used_at = ?1 WHERE id = ?2`, fetchedAt, id)
}

func (s *sqliteShelf) Remove(ctx context.Context, ids []int64) error {
	return s.exec(ctx, `DELETE FROM pages WHERE id IN (SELECT value FROM json_each(?))`, store.List(ids))
}

func collectHeads(heads *[]Head) func(*sql.Rows) error {
	return func(rows *sql.Rows) error {
		var h Head
		err := rows.Scan(&h.ID, &h.URL, &h.Variant, &h.Owner, &h.Rendered, &h.Shared, &h.Shell, &h.FetchedAt, &h.Size, &h.Facts)
		*heads = append(*heads, h)
		return err
	}
}

func (s *sqliteShelf) Copies(_ context.Context, url, variant, owner string) (heads []Head, err error) {
	rows, err := s.copies.Query(url, variant, owner)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for collect := collectHeads(&heads); err == nil && rows.Next(); {
		err = collect(rows)
	}
	return heads, errors.Join(err, rows.Err())
}

func (s *sqliteShelf) Heads(_ context.Context, ids []int64) ([]Head, error) {
	heads := make([]Head, 0, len(ids))
	err := s.db.Each(collectHeads(&heads), `SELECT `+headColumns+` FROM pages WHERE id IN (SELECT value FROM json_each(?))`, store.List(ids))
	return heads, err
}

var tables = map[Part]string{Rendering: "contents", Body: "contents", Signs: "signs", Vectors: "vectors"}

func (s *sqliteShelf) Read(_ context.Context, part Part, ids []int64) (map[int64][]byte, error) {
	found, statement := make(map[int64][]byte, len(ids)), `SELECT id, `+string(part)+` FROM `+tables[part]
	if len(ids) == 1 {
		return found, s.db.Each(store.CollectByID(found), statement+` WHERE id = ?`, ids[0])
	}
	return found, s.db.Each(store.CollectByID(found), statement+` WHERE id IN (SELECT value FROM json_each(?))`, store.List(ids))
}

func (s *sqliteShelf) IDs(context.Context) (ids []int64, err error) {
	err = s.db.Each(store.Collect(&ids), `SELECT id FROM pages ORDER BY id`)
	return ids, err
}

func tooLarge() error {
	return fault.New(fault.StoreFull, "the file is larger than the whole cache").WithHint("Raise FORAGE_CACHE_SIZE.")
}

func (s *sqliteShelf) PutBlob(ctx context.Context, key string, data []byte, life time.Duration) error {
	if int64(len(data)) > s.Budget {
		return tooLarge()
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.Exec(`DELETE FROM blobs WHERE key = ? OR expires_at <= ?`, key, time.Now().UnixMilli())
		if err == nil {
			err = s.makeRoom(tx, int64(len(data)))
		}
		if err == nil {
			_, err = tx.Exec(`INSERT INTO blobs VALUES (?, ?, ?)`, key, time.Now().Add(life).UnixMilli(), data)
		}
		return err
	})
}

func (s *sqliteShelf) Blob(_ context.Context, key string) (data []byte, err error) {
	err = s.db.Each(func(rows *sql.Rows) error { return rows.Scan(&data) },
		`SELECT data FROM blobs WHERE key = ? AND expires_at > ?`, key, time.Now().UnixMilli())
	return data, err
}

func (s *sqliteShelf) Version(context.Context) (version int64, err error) {
	err = s.version.QueryRow().Scan(&version)
	return version, err
}

func (s *sqliteShelf) Position(context.Context) (at Position, err error) {
	err = s.db.Reader.QueryRow(`SELECT name, coalesce((SELECT max(seq) FROM changes), 0) FROM state`).Scan(&at.Shelf, &at.Seq)
	return at, err
}

func (s *sqliteShelf) Changes(ctx context.Context, seq int64, limit int) (changes []Change, err error) {
	err = s.db.Each(func(rows *sql.Rows) error {
		changes = append(changes, Change{})
		change := &changes[len(changes)-1]
		return rows.Scan(&change.Seq, &change.ID, &change.Text)
	}, `SELECT seq, page_id, text FROM changes WHERE seq > ? ORDER BY seq LIMIT ?`, seq, limit)
	if err != nil {
		return nil, err
	}
	at, err := s.Position(ctx)
	if err == nil && (seq > at.Seq || (changes != nil && changes[0].Seq != seq+1)) {
		return nil, ErrLost
	}
	return changes, err
}

func (s *sqliteShelf) Indexed(ctx context.Context, seq int64) error {
	var known int64
	if err := s.db.Reader.QueryRow(`SELECT indexed FROM state`).Scan(&known); err != nil || known == seq {
		return err
	}
	return s.exec(ctx, `UPDATE state SET indexed = ?`, seq)
}

// Claim always succeeds: beside a server, the processes that share a file are commands that soon end.
func (s *sqliteShelf) Claim(context.Context, string, time.Duration) (bool, error) { return true, nil }

func (s *sqliteShelf) Tidy(ctx context.Context) error {
	now, used := time.Now().UnixMilli(), s.Used()
	var due bool
	err := s.db.Reader.QueryRow(`SELECT bytes > ? OR EXISTS (SELECT 1 FROM blobs WHERE expires_at <= ?)
		OR coalesce((SELECT max(seq) FROM changes) - (SELECT min(seq) FROM changes), 0) > ? FROM state`, s.Budget, now, keptChanges+keptChanges/8).Scan(&due)
	if err != nil || (!due && len(used) == 0) {
		return err
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.Exec(`DELETE FROM blobs WHERE expires_at <= ?1;
			DELETE FROM changes WHERE seq <= (SELECT max(seq) FROM changes) - ?2`, now, keptChanges)
		if err = errors.Join(err, noteUses(tx, used)); err != nil {
			return err
		}
		return s.makeRoom(tx, 0)
	})
}

func noteUses(tx *sql.Tx, ids []int64) (err error) {
	if len(ids) > 0 {
		_, err = tx.Exec(`UPDATE pages SET used_at = ? WHERE id IN (SELECT value FROM json_each(?))`, time.Now().UnixMilli(), store.List(ids))
	}
	return err
}

// makeRoom evicts until size more bytes fit.
func (s *sqliteShelf) makeRoom(tx *sql.Tx, size int64) error {
	evictions := []string{
		`DELETE FROM pages WHERE id = (SELECT id FROM pages ORDER BY used_at, id LIMIT 1)`,
		`DELETE FROM blobs WHERE key = (SELECT key FROM blobs ORDER BY expires_at LIMIT 1)`,
	}
	for len(evictions) > 0 {
		var usage int64
		if err := tx.Stmt(s.usage).QueryRow().Scan(&usage); err != nil || usage+size <= s.Budget {
			return err
		}
		if err := noteUses(tx, s.Used()); err != nil {
			return err
		}
		if evicted, err := store.Affected(tx.Exec(evictions[0])); err != nil {
			return err
		} else if evicted == 0 {
			evictions = evictions[1:]
		}
	}
	return nil
}
