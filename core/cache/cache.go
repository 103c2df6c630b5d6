// Package cache keeps responses in SQLite, within a size budget, and indexes their text.
package cache

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/goccy/go-json"

	"forage/core/store"
)

// ErrEvicted reports that an entry was removed after it had been looked up.
var ErrEvicted = errors.New("the entry is no longer in the cache")

// Cache is safe for concurrent use, and several processes may open the same folder.
type Cache struct {
	db     *store.DB
	budget int64
	log    *slog.Logger
	sql    statements
	hot    *hotEntries
	index  func() (*store.DB, error)

	usedMu sync.Mutex
	used   map[int64]struct{}

	failing atomic.Bool
	changed chan struct{}
	stop    context.CancelFunc
	stopped chan struct{}
	// closeIndex is set once the index has been opened.
	closeIndex func() error
}

type statements struct {
	find, rendering, body, remove, addPage, addContents, usage *sql.Stmt
}

// Open opens the cache in dir, which holds about budget bytes at most.
func Open(ctx context.Context, dir string, budget int64, log *slog.Logger) (*Cache, error) {
	db, err := store.Open(ctx, filepath.Join(dir, "cache.db"), pageMigrations)
	if err != nil {
		return nil, err
	}
	c := &Cache{db: db, budget: budget, log: log, used: map[int64]struct{}{}, changed: make(chan struct{}, 1), stopped: make(chan struct{})}
	if err = c.prepare(ctx); err == nil {
		c.hot, err = newHotEntries(ctx, db)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	c.index = sync.OnceValues(func() (*store.DB, error) {
		index, err := store.Open(context.Background(), filepath.Join(dir, "index.db"), indexMigrations)
		if err == nil {
			c.closeIndex = index.Close
		}
		return index, err
	})
	ctx, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	go c.maintain(ctx)
	return c, nil
}

func (c *Cache) prepare(ctx context.Context) (err error) {
	prepare := func(db *sql.DB, query string) *sql.Stmt {
		statement, failure := db.PrepareContext(ctx, query)
		err = errors.Join(err, failure)
		return statement
	}
	c.sql = statements{
		find: prepare(c.db.Reader, `SELECT id, owner, rendered, shared, shell, fetched_at, facts FROM pages
			WHERE url = ?1 AND variant = ?2 AND (owner = ?3 OR shared)
				AND CASE ?4 WHEN 0 THEN NOT shell WHEN 1 THEN NOT rendered ELSE rendered END
			ORDER BY fetched_at DESC, id DESC LIMIT 1`),
		rendering: prepare(c.db.Reader, `SELECT rendering FROM contents WHERE id = ?`),
		body:      prepare(c.db.Reader, `SELECT body FROM contents WHERE id = ?`),
		remove:    prepare(c.db.Writer, `DELETE FROM pages WHERE url = ? AND variant = ? AND rendered = ? AND owner = ?`),
		addPage: prepare(c.db.Writer, `INSERT INTO pages (url, variant, rendered, owner, shared, shell, fetched_at, used_at, size, facts)
			VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?7, ?8, ?9)`),
		addContents: prepare(c.db.Writer, `INSERT INTO contents (id, rendering, body) VALUES (?, ?, ?)`),
		usage:       prepare(c.db.Writer, `SELECT bytes FROM usage`),
	}
	return err
}

// Close stops the upkeep. What is not indexed yet stays listed for the next process.
func (c *Cache) Close() error {
	c.stop()
	<-c.stopped
	err := errors.Join(c.saveUses(context.Background()), c.hot.close(), c.db.Close())
	if c.closeIndex != nil {
		err = errors.Join(err, c.closeIndex())
	}
	return err
}

// Get returns the newest copy of a page that key's owner may see, however old, or nil.
func (c *Cache) Get(key Key, origin Origin) (*Entry, error) {
	entry, err := c.hot.get(hotKey{key, origin}, func(known *Entry) (*Entry, error) { return c.load(key, origin, known) })
	if entry != nil {
		c.usedMu.Lock()
		c.used[entry.id] = struct{}{}
		c.usedMu.Unlock()
	}
	return entry, err
}

// load reads an entry, taking the rendering from known if that is the same copy.
func (c *Cache) load(key Key, origin Origin, known *Entry) (*Entry, error) {
	entry := &Entry{Key: key}
	var fetchedAt int64
	var facts, packed []byte
	err := c.sql.find.QueryRow(key.URL, key.Variant, key.Owner, origin).
		Scan(&entry.id, &entry.Owner, &entry.Rendered, &entry.Shared, &entry.Shell, &fetchedAt, &facts)
	if err == nil {
		entry.FetchedAt = time.UnixMilli(fetchedAt)
		err = json.Unmarshal(facts, &entry.Facts)
	}
	if err == nil && known != nil && known.id == entry.id {
		entry.Rendering = known.Rendering
		return entry, nil
	}
	if err == nil {
		err = c.sql.rendering.QueryRow(entry.id).Scan(&packed)
	}
	if err == nil {
		entry.Rendering, err = unpackRendering(packed)
	}
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return entry, nil
}

// Body returns the response that entry was made from.
func (c *Cache) Body(entry *Entry) ([]byte, error) {
	var packed []byte
	if err := c.sql.body.QueryRow(entry.id).Scan(&packed); errors.Is(err, sql.ErrNoRows) {
		return nil, ErrEvicted
	} else if err != nil {
		return nil, err
	}
	return decompress(packed)
}

// Put replaces the owner's copy of a page. A page too large for the budget only removes the old copy.
func (c *Cache) Put(ctx context.Context, entry *Entry, body []byte) error {
	facts, err := json.Marshal(entry.Facts)
	if err != nil {
		return err
	}
	encoded, err := json.MarshalWithOption(entry.Rendering, json.DisableHTMLEscape())
	if err != nil {
		return err
	}
	rendering, packed := compress(encoded), compress(body)
	// The index of a text takes about half its size.
	size := int64(len(rendering) + len(packed) + len(facts) + 2*len(entry.URL) + min(len(entry.Rendering.Content), maxIndexedBytes)/2)
	return c.write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.Stmt(c.sql.remove).Exec(entry.URL, entry.Variant, entry.Rendered, entry.Owner); err != nil || size > c.budget {
			return err
		}
		if err := c.makeRoom(tx, size); err != nil {
			return err
		}
		added, err := tx.Stmt(c.sql.addPage).Exec(entry.URL, entry.Variant, entry.Rendered, entry.Owner, entry.Shared, entry.Shell,
			entry.FetchedAt.UnixMilli(), size, string(facts))
		if err != nil {
			return err
		}
		id, err := added.LastInsertId()
		if err == nil {
			_, err = tx.Stmt(c.sql.addContents).Exec(id, rendering, packed)
		}
		return err
	})
}

// Confirm records that the site vouched for a stored entry at the given time, and returns it so dated.
func (c *Cache) Confirm(ctx context.Context, entry *Entry, at time.Time) (*Entry, error) {
	confirmed := *entry
	confirmed.FetchedAt = at
	return &confirmed, c.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE pages SET fetched_at = ?1, used_at = ?1 WHERE id = ?2`, at.UnixMilli(), entry.id)
		return err
	})
}

// Forget removes the owner's copies of a page that the site says is gone.
func (c *Cache) Forget(ctx context.Context, key Key) error {
	return c.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.Exec(`DELETE FROM pages WHERE url = ? AND variant = ? AND owner = ?`, key.URL, key.Variant, key.Owner)
		return err
	})
}

// Working reports whether the last write succeeded.
func (c *Cache) Working() bool { return !c.failing.Load() }

func (c *Cache) write(ctx context.Context, change func(*sql.Tx) error) error {
	err := c.db.Write(ctx, change)
	c.failing.Store(err != nil)
	c.hot.invalidate()
	select {
	case c.changed <- struct{}{}:
	default:
	}
	return err
}
