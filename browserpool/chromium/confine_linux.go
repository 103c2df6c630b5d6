package chromium

import (
	"errors"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// CanForbidUDP reports whether Options.ForbidUDP has a chance on this system.
const CanForbidUDP = runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64"

// withoutUDP runs start on a thread of its own whose children can open no internet socket but TCP.
func withoutUDP(start func() error) error {
	done := make(chan error)
	go func() {
		// The thread is never unlocked, so that it ends here together with its filter.
		runtime.LockOSThread()
		filter := tcpOnlyFilter()
		program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
		err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
		if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program))); errno != 0 {
			done <- errors.Join(err, errno)
			return
		}
		done <- start()
	}()
	return <-done
}

// tcpOnlyFilter restrains what pages can make the browser do; it is no sandbox for hostile native code.
func tcpOnlyFilter() []unix.SockFilter {
	const (
		load    = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		ifEqual = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		mask    = unix.BPF_ALU | unix.BPF_AND | unix.BPF_K
		answer  = unix.BPF_RET | unix.BPF_K
		// Offsets in struct seccomp_data.
		call, family, kind = 0, 16, 24
		kindWithoutFlags   = 0xf
	)
	// Jt and Jf count the instructions to skip.
	return []unix.SockFilter{
		{Code: load, K: call},
		{Code: ifEqual, K: unix.SYS_SOCKET, Jf: 7},
		{Code: load, K: family},
		{Code: ifEqual, K: unix.AF_INET, Jt: 1},
		{Code: ifEqual, K: unix.AF_INET6, Jf: 4},
		{Code: load, K: kind},
		{Code: mask, K: kindWithoutFlags},
		{Code: ifEqual, K: unix.SOCK_STREAM, Jt: 1},
		{Code: answer, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES)},
		{Code: answer, K: unix.SECCOMP_RET_ALLOW},
	}
}
