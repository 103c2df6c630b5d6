//go:build !linux

package chromium

import "errors"

// CanForbidUDP reports whether Options.ForbidUDP has a chance on this system.
const CanForbidUDP = false

func withoutUDP(func() error) error { return errors.ErrUnsupported }

// Memory is measured on Linux only.
func (*Process) Memory() int64 { return 0 }

// MemoryLimit is known on Linux only.
func MemoryLimit() int64 { return 0 }

func smallSharedMemory() bool { return false }

func reapOrphans() {}
