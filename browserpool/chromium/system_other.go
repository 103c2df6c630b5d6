//go:build !linux

package chromium

// Memory is measured on Linux only.
func (*Process) Memory() int64 { return 0 }

// MemoryLimit is known on Linux only.
func MemoryLimit() int64 { return 0 }

func smallSharedMemory() bool { return false }

func reapOrphans() {}
