package cache

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	indexBatch = 256
	// maxIndexedBytes is the searchable part of a page: about a 300-page book.
	maxIndexedBytes = 1 << 20
)

// CatchUp brings the full-text index up to date with the cache. Upkeep calls it after every write.
func (c *Cache) CatchUp(ctx context.Context) error {
	for ctx.Err() == nil {
		var behind bool
		if err := c.db.Reader.QueryRow(`SELECT EXISTS (SELECT 1 FROM unindexed)`).Scan(&behind); err != nil || !behind {
			return err
		}
		index, err := c.index()
		if err != nil {
			return err
		}
		// The list is read under the index's lock, so that two processes take turns. It is shortened
		// only after the commit: a crash in between repeats the batch, which is harmless.
		var done int64
		if err = index.Write(ctx, func(tx *sql.Tx) (err error) { done, err = c.indexBatch(ctx, tx); return err }); err == nil {
			_, err = c.db.Writer.Exec(`DELETE FROM unindexed WHERE seq <= ?`, done)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// indexBatch applies the oldest changes, and returns the sequence number of the last.
func (c *Cache) indexBatch(ctx context.Context, index *sql.Tx) (done int64, err error) {
	add, err := index.Prepare(`INSERT OR REPLACE INTO documents (rowid, title, body) VALUES (?, ?, ?)`)
	if err != nil {
		return 0, err
	}
	changes, err := c.db.Reader.Query(`SELECT seq, page_id, rendering FROM unindexed LEFT JOIN contents ON id = page_id ORDER BY seq LIMIT ?`, indexBatch)
	if err != nil {
		return 0, err
	}
	defer changes.Close()
	for ctx.Err() == nil && changes.Next() {
		var id int64
		var packed sql.RawBytes
		if err := changes.Scan(&done, &id, &packed); err != nil {
			return 0, err
		}
		// A page that is gone has no rendering. One that is damaged must not hold up the others.
		if rendering, unreadable := unpackRendering(packed); unreadable != nil {
			_, err = index.Exec(`DELETE FROM documents WHERE rowid = ?`, id)
		} else {
			_, err = add.Exec(id, searchable(rendering.Meta.Title), searchable(rendering.Content))
		}
		if err != nil {
			return 0, err
		}
	}
	return done, errors.Join(changes.Err(), add.Close())
}

// searchable drops the targets of links, and parts the characters of scripts that have no spaces, so
// that a word in them can be found as a phrase.
func searchable(markdown string) string {
	markdown = markdown[:min(len(markdown), maxIndexedBytes)]
	var text strings.Builder
	text.Grow(len(markdown))
	copied := 0
	for i := 0; i < len(markdown); i++ {
		switch c := markdown[i]; {
		case c == ']' && strings.HasPrefix(markdown[i:], "](http"):
			text.WriteString(markdown[copied : i+1])
			for i < len(markdown) && markdown[i] != ')' && markdown[i] > ' ' {
				i++
			}
			copied = i
		case c >= 0xe0:
			r, size := utf8.DecodeRuneInString(markdown[i:])
			if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
				text.WriteString(markdown[copied:i])
				text.WriteByte(' ')
				text.WriteRune(r)
				text.WriteByte(' ')
				copied = i + size
			}
		}
	}
	text.WriteString(markdown[copied:])
	return text.String()
}
