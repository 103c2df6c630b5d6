package cache

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

const (
	// gatherTime lets writes pile up, since indexing is cheaper in batches.
	gatherTime = 250 * time.Millisecond
	// upkeepInterval also picks up what other processes left to index.
	upkeepInterval = 30 * time.Second
)

func (c *Cache) maintain(ctx context.Context) {
	defer close(c.stopped)
	for {
		select {
		case <-time.After(gatherTime):
		case <-ctx.Done():
			return
		}
		if err := errors.Join(c.saveUses(ctx), c.trim(ctx), c.CatchUp(ctx)); err != nil && ctx.Err() == nil {
			c.log.Warn("cache upkeep failed and will be tried again", "error", err)
		}
		select {
		case <-c.changed:
		case <-time.After(upkeepInterval):
		case <-ctx.Done():
			return
		}
	}
}

// saveUses writes down the hits, which are noted in memory so that a hit never writes.
func (c *Cache) saveUses(ctx context.Context) error {
	c.usedMu.Lock()
	idle := len(c.used) == 0
	c.usedMu.Unlock()
	if idle {
		return nil
	}
	return c.db.Write(ctx, c.writeUses)
}

func (c *Cache) writeUses(tx *sql.Tx) error {
	c.usedMu.Lock()
	used := c.used
	c.used = map[int64]struct{}{}
	c.usedMu.Unlock()
	now := time.Now().UnixMilli()
	for id := range used {
		if _, err := tx.Exec(`UPDATE pages SET used_at = ? WHERE id = ?`, now, id); err != nil {
			return err
		}
	}
	return nil
}

// trim removes expired files, and whatever a lowered budget no longer has room for.
func (c *Cache) trim(ctx context.Context) error {
	now := time.Now().UnixMilli()
	var due bool
	err := c.db.Reader.QueryRow(`SELECT bytes > ? OR EXISTS (SELECT 1 FROM files WHERE expires_at < ?) FROM usage`, c.budget, now).Scan(&due)
	if err != nil || !due {
		return err
	}
	return c.write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.Exec(`DELETE FROM files WHERE expires_at < ?`, now); err != nil {
			return err
		}
		return c.makeRoom(tx, 0)
	})
}

// makeRoom evicts the least recently used pages, and only then the oldest files, until size more bytes fit.
func (c *Cache) makeRoom(tx *sql.Tx, size int64) error {
	evictions := []string{
		`DELETE FROM pages WHERE id = (SELECT id FROM pages ORDER BY used_at, id LIMIT 1)`,
		`DELETE FROM files WHERE id = (SELECT id FROM files ORDER BY expires_at LIMIT 1)`,
	}
	for len(evictions) > 0 {
		var usage int64
		if err := tx.Stmt(c.sql.usage).QueryRow().Scan(&usage); err != nil || usage+size <= c.budget {
			return err
		}
		if err := c.writeUses(tx); err != nil {
			return err
		}
		evicted, err := tx.Exec(evictions[0])
		if err != nil {
			return err
		}
		if count, _ := evicted.RowsAffected(); count == 0 {
			evictions = evictions[1:]
		}
	}
	return nil
}
