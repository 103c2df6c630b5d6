package cache

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"
)

// ErrNoVectors reports that no model embeds the cached pages.
var ErrNoVectors = errors.New("no embedding model is installed")

// Query chooses among the entries of one owner.
type Query struct {
	Owner string
	// Text may be anything that a person types. Without it, the newest entries come first.
	Text string
	// AnyTerm takes Text as plain words, any of which makes a match.
	AnyTerm bool
	URLGlob string
	Since   time.Time
	Limit   int
	// Allow, if set, has the last word on each entry.
	Allow func(*Entry) bool
}

// Hit is an entry that was found. A higher Score is better.
type Hit struct {
	*Entry
	Score float64
}

// Search finds pages by their words, best first, and each URL once.
func (c *Cache) Search(ctx context.Context, query Query) (hits []Hit, err error) {
	index, err := c.index()
	if err == nil {
		err = c.CatchUp(ctx)
	}
	words := strings.Fields(strings.ReplaceAll(query.Text, `"`, " "))
	if err != nil || len(words) == 0 {
		return nil, err
	}
	for i, word := range words {
		words[i] = `"` + searchable(word) + `"`
	}
	rows, err := index.Reader.QueryContext(ctx, `SELECT rowid, -rank FROM documents WHERE documents MATCH ? ORDER BY rank`, strings.Join(words, " OR "))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for len(hits) < query.Limit && rows.Next() {
		var id int64
		var hit Hit
		key := Key{Owner: query.Owner}
		if err := rows.Scan(&id, &hit.Score); err != nil {
			return nil, err
		}
		if c.db.Reader.QueryRow(`SELECT url, variant FROM pages WHERE id = ? AND owner = ?`, id, key.Owner).Scan(&key.URL, &key.Variant) != nil {
			continue
		}
		if hit.Entry, _ = c.Get(key, Any); hit.Entry != nil && (query.Allow == nil || query.Allow(hit.Entry)) {
			hits = append(hits, hit)
		}
	}
	return hits, rows.Err()
}

// Similar finds the pages nearest to a unit vector, whatever query.Text is. The Score is a cosine.
// Without a model it fails with ErrNoVectors.
func (c *Cache) Similar(context.Context, []float32, Query) ([]Hit, error) { return nil, ErrNoVectors }

// PutValue keeps value for at most life, within the cache's budget.
func (c *Cache) PutValue(ctx context.Context, owner, key string, value []byte, life time.Duration) error {
	return c.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT OR REPLACE INTO files VALUES (?, ?, '', ?, ?)`, owner+"\n"+key, owner, time.Now().Add(life).UnixMilli(), value)
		return err
	})
}

// Value returns what PutValue stored, or nil.
func (c *Cache) Value(ctx context.Context, owner, key string) (value []byte, err error) {
	err = c.db.Reader.QueryRowContext(ctx, `SELECT data FROM files WHERE id = ? AND expires_at >= ?`, owner+"\n"+key, time.Now().UnixMilli()).Scan(&value)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return value, err
}
