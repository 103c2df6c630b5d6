package cache

import (
	"bytes"
	"context"
	"crypto/rand"
	"slices"
	"strconv"
	"time"

	"forage/core/fault"
)

// FileLife is how long a link to a screenshot or a printed page works.
const FileLife = 24 * time.Hour

// PutFile stores data under an id that cannot be guessed.
func (c *Cache) PutFile(ctx context.Context, owner, contentType string, data []byte) (id string, err error) {
	id = rand.Text()
	return id, c.shelf.PutBlob(ctx, "file/"+id, slices.Concat([]byte(strconv.Quote(owner)+"\n"+contentType+"\n"), data), FileLife)
}

// File returns what PutFile stored.
func (c *Cache) File(ctx context.Context, id string) (contentType string, data []byte, err error) {
	stored, err := c.shelf.Blob(ctx, "file/"+id)
	if err != nil {
		return "", nil, err
	}
	parts := bytes.SplitN(stored, []byte("\n"), 3)
	if len(parts) < 3 {
		return "", nil, fault.New(fault.NotFound, "there is no such file, or its link has expired")
	}
	return string(parts[1]), parts[2], nil
}

func valueKey(owner, key string) string { return "value/" + strconv.Quote(owner) + key }

// PutValue keeps value for at most life, within the cache's budget.
func (c *Cache) PutValue(ctx context.Context, owner, key string, value []byte, life time.Duration) error {
	return c.shelf.PutBlob(ctx, valueKey(owner, key), compress(value), life)
}

// Value returns what PutValue stored, or nil.
func (c *Cache) Value(ctx context.Context, owner, key string) ([]byte, error) {
	packed, err := c.shelf.Blob(ctx, valueKey(owner, key))
	if packed == nil {
		return nil, err
	}
	return decompress(packed)
}
