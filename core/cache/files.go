package cache

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"time"

	"forage/core/fault"
)

// FileLife is how long a link to a screenshot or a printed page works.
const FileLife = 24 * time.Hour

// PutFile stores data under an id that cannot be guessed.
func (c *Cache) PutFile(ctx context.Context, owner, contentType string, data []byte) (id string, err error) {
	id = rand.Text()
	return id, c.write(ctx, func(tx *sql.Tx) error {
		if err := c.makeRoom(tx, int64(len(data))); err != nil {
			return err
		}
		_, err := tx.Exec(`INSERT INTO files VALUES (?, ?, ?, ?, ?)`, id, owner, contentType, time.Now().Add(FileLife).UnixMilli(), data)
		return err
	})
}

// File returns what PutFile stored.
func (c *Cache) File(ctx context.Context, id string) (contentType string, data []byte, err error) {
	err = c.db.Reader.QueryRowContext(ctx, `SELECT content_type, data FROM files WHERE id = ? AND expires_at >= ?`, id, time.Now().UnixMilli()).
		Scan(&contentType, &data)
	if errors.Is(err, sql.ErrNoRows) {
		err = fault.New(fault.NotFound, "there is no such file, or its link has expired")
	}
	return contentType, data, err
}
