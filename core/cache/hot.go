package cache

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"forage/core/cache/shelf"
	"forage/core/lru"
)

const (
	hotBudget = 64 << 20
	// watchInterval is how long another process's write can go unseen: less than it takes to exit.
	watchInterval = time.Millisecond
)

// hotEntries keeps decoded entries in memory. Each is trusted only until the shelf next changes.
type hotEntries struct {
	entries *lru.Map[hotKey, *hotEntry]
	epoch   atomic.Uint64

	watchMu   sync.Mutex
	shelf     shelf.Shelf
	version   int64
	watchedAt time.Time
}

type hotKey struct {
	Key
	origin Origin
}

type hotEntry struct {
	entry *Entry
	epoch uint64
}

func (h *hotEntries) invalidate() { h.epoch.Add(1) }

// get returns the remembered entry, or else what load finds; load is given the outdated entry, if any.
func (h *hotEntries) get(key hotKey, load func(known *Entry) (*Entry, error)) (*Entry, error) {
	var known *Entry
	if held, ok := h.entries.Get(key); ok {
		if h.watch(); held.epoch == h.epoch.Load() {
			return held.entry, nil
		}
		known = held.entry
	}
	epoch := h.epoch.Load()
	entry, err := load(known)
	if entry == nil {
		h.entries.Delete(key)
		return nil, err
	}
	// Links, the outline and the last cut about double the size of the content.
	h.entries.Put(key, &hotEntry{entry, epoch}, 2*len(entry.Rendering.Content)+64*len(entry.Rendering.Links)+8<<10)
	return entry, nil
}

// watch notices the writes of other processes.
func (h *hotEntries) watch() {
	h.watchMu.Lock()
	defer h.watchMu.Unlock()
	if time.Since(h.watchedAt) < watchInterval {
		return
	}
	h.watchedAt = time.Now()
	if version, err := h.shelf.Version(context.Background()); err != nil || version != h.version {
		h.version = version
		h.invalidate()
	}
}
