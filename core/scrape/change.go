package scrape

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"forage/core/cache"
)

// Change compares a page's main content with the copy that was cached before.
type Change struct {
	Changed      bool
	PreviousHash string
	// Summary is empty when nothing changed.
	Summary string
}

func contentHash(content string) string {
	sum := sha256.Sum256([]byte(content))
	return hex.EncodeToString(sum[:])
}

func compare(previous, current *cache.Entry) *Change {
	change := &Change{Changed: previous.ContentHash != current.ContentHash, PreviousHash: previous.ContentHash}
	if !change.Changed {
		return change
	}
	surplus := map[string]int{}
	for line := range strings.Lines(current.Rendering.Titled()) {
		surplus[strings.TrimSpace(line)]++
	}
	for line := range strings.Lines(previous.Rendering.Titled()) {
		surplus[strings.TrimSpace(line)]--
	}
	delete(surplus, "")
	added, removed := 0, 0
	for _, count := range surplus {
		added, removed = added+max(count, 0), removed+max(-count, 0)
	}
	change.Summary = fmt.Sprintf("lines added: %d, removed: %d", added, removed)
	if added+removed == 0 {
		change.Summary = "the same lines in another order or spacing"
	}
	return change
}
