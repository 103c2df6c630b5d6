//go:build !unix

package pdf

import "github.com/tetratelabs/wazero/experimental"

// memories leaves the sandboxes' memory to wazero, which keeps it on the Go heap.
type memories struct{}

func (*memories) allocator() experimental.MemoryAllocator { return nil }

func (*memories) release(*byte) {}
