package chromium

import (
	"bytes"
	"io/fs"
	"os"
	"os/signal"
	"path"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

type processStatus struct {
	pid, parent, group int
	zombie             bool
}

func processes() []processStatus {
	entries, _ := os.ReadDir("/proc")
	var all []processStatus
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		// The name before the last bracket may hold anything.
		if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > 2 {
			parent, _ := strconv.Atoi(fields[1])
			group, _ := strconv.Atoi(fields[2])
			all = append(all, processStatus{pid, parent, group, fields[0] == "Z"})
		}
	}
	return all
}

// Memory returns the bytes that the browser's processes hold, without the files that they map.
func (p *Process) Memory() int64 {
	var pages int64
	for _, process := range processes() {
		if process.group != p.PID() {
			continue
		}
		statm, _ := os.ReadFile("/proc/" + strconv.Itoa(process.pid) + "/statm")
		if fields := strings.Fields(string(statm)); len(fields) > 2 {
			resident, _ := strconv.ParseInt(fields[1], 10, 64)
			shared, _ := strconv.ParseInt(fields[2], 10, 64)
			pages += resident - shared
		}
	}
	return pages * int64(os.Getpagesize())
}

// MemoryLimit returns the bytes that the machine and our control groups allow, or zero if unknown.
func MemoryLimit() int64 {
	var info syscall.Sysinfo_t
	if syscall.Sysinfo(&info) != nil {
		return 0
	}
	return cgroupLimit(os.DirFS("/"), int64(info.Totalram)*int64(info.Unit))
}

// cgroupLimit lowers limit to the tightest one of our group and its ancestors, in either cgroup version.
func cgroupLimit(root fs.FS, limit int64) int64 {
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 || fields[1] != "" && fields[1] != "memory" {
			continue
		}
		file := "memory.max"
		if fields[1] == "memory" {
			file = "memory.limit_in_bytes"
		}
		for group := path.Clean("/" + fields[2]); ; group = path.Dir(group) {
			text, _ := fs.ReadFile(root, path.Join("sys/fs/cgroup", fields[1], group, file))
			if value, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
				limit = min(limit, value)
			}
			if group == "/" {
				break
			}
		}
	}
	return limit
}

// smallSharedMemory is true in a default container, whose 64 MB would crash renderers.
func smallSharedMemory() bool {
	var stat syscall.Statfs_t
	return syscall.Statfs("/dev/shm", &stat) != nil || stat.Bavail*uint64(stat.Bsize) < 1<<30
}

// reapOrphans makes us the heir of a dead browser's children and waits for them, since the first
// process of a container, be it forage or another, has no init to do so.
var reapOrphans = sync.OnceFunc(func() {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	exited := make(chan os.Signal, 1)
	signal.Notify(exited, syscall.SIGCHLD)
	go func() {
		for range exited {
			children.Lock()
			for _, process := range processes() {
				if process.zombie && process.parent == os.Getpid() && isOrphan(process) {
					_, _ = syscall.Wait4(process.pid, nil, syscall.WNOHANG, nil)
				}
			}
			children.Unlock()
		}
	}()
})

// isOrphan tells an inherited child from one that os/exec, here or in another package, will wait for.
// Those are in our own process group, or lead a new one.
func isOrphan(process processStatus) bool {
	leader := process.group == process.pid
	return !children.pids[process.pid] && process.group != syscall.Getpgrp() && (!leader || os.Getpid() == 1)
}
