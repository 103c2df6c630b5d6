// Package index finds documents by their terms, with SQLite's FTS5 or with Meilisearch.
// An index only matches and counts. Ranking is done above it, so it is the same on both.
package index

import (
	"context"

	"forage/core/cache/query"
	"forage/core/cache/terms"
)

// MaxID is above every document's ID.
const MaxID = 1<<44 - 1

// Document is a page under its ID in the cache, which is above zero and never reused.
type Document struct {
	ID    int64
	Owner string
	terms.Document
}

// Batch is a step of indexing. Repeating one is harmless.
type Batch struct {
	Add    []Document
	Remove []int64
	// Mark is recorded once the rest has been done.
	Mark int64
}

// Probe asks for the newest of an owner's documents that satisfy Expr.
type Probe struct {
	Owner string
	Expr  *query.Expr
	Limit int
	// Lowest and Highest bound the IDs, and Keep, if set, chooses among them.
	Lowest, Highest int64
	Keep            func(id int64) bool
}

// Index holds the documents of one source, which names a cache and the way its text was analysed.
// What it held for another source counts as lost. It is safe for concurrent use, by several processes too.
type Index interface {
	// Mark is that of the last Batch, or 0 for an index that is new or was wiped.
	Mark(ctx context.Context, source string) (int64, error)
	// Prepare comes before Apply whenever the Mark is 0.
	Prepare(ctx context.Context, source string) error
	Apply(ctx context.Context, source string, batch Batch) error
	// IDs lists every document.
	IDs(ctx context.Context, source string) ([]int64, error)
	// Match returns IDs from the highest down. If the Expr has a long phrase, some may be false.
	Match(ctx context.Context, source string, probe Probe) ([]int64, error)
	// Count tells how many documents owner has, and about how many of them have each phrase.
	Count(ctx context.Context, source, owner string, phrases [][]string) (total int, each []int, err error)
	Profiles(ctx context.Context, source string, ids []int64) (map[int64]terms.Profile, error)
	// Shared reports that every node uses this same index, so that one of them can write for all.
	Shared() bool
	Close() error
}
