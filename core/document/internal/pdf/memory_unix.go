//go:build unix

package pdf

import (
	"sync"
	"syscall"

	"github.com/tetratelabs/wazero/experimental"
)

// memories gives each sandbox address space of its own, outside the Go heap. Growing it copies
// nothing, which would triple the peak, and the system gets it back as soon as the file is read.
type memories struct{ byStart sync.Map }

type linearMemory struct{ buffer []byte }

// Allocate is called by wazero. If the system refuses the space, the memory grows on the heap.
func (m *memories) Allocate(_, limit uint64) experimental.LinearMemory {
	space, err := syscall.Mmap(-1, 0, int(limit), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err == nil {
		m.byStart.Store(&space[0], space)
	}
	return &linearMemory{space}
}

// release frees the memory that begins at start. Nothing may use it afterwards.
func (m *memories) release(start *byte) {
	if space, ok := m.byStart.LoadAndDelete(start); ok {
		_ = syscall.Munmap(space.([]byte))
	}
}

func (l *linearMemory) Reallocate(size uint64) []byte {
	if missing := int(size) - len(l.buffer); missing > 0 {
		l.buffer = append(l.buffer, make([]byte, missing)...)
	}
	return l.buffer[:size]
}

// Free leaves the work to release: wazero calls it when a call is stopped, and we may still read.
func (*linearMemory) Free() {}

func (m *memories) allocator() experimental.MemoryAllocator { return m }
