// Package proc reads what processes use from /proc, so it reports nothing outside Linux.
package proc

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// clockTick is the unit of the times in /proc.
const clockTick = 10 * time.Millisecond

// Process is one running process.
type Process struct {
	PID, Parent, Group int
	Name               string
	// CPU includes the children that it has waited for.
	CPU      time.Duration
	Resident int
}

// All lists every process.
func All() []Process {
	files, _ := filepath.Glob("/proc/[0-9]*/stat")
	var all []Process
	for _, file := range files {
		stat, _ := os.ReadFile(file)
		end := bytes.LastIndexByte(stat, ')')
		if end < 0 {
			continue
		}
		id, name, _ := strings.Cut(string(stat[:end]), " (")
		fields := strings.Fields(string(stat[end+1:]))
		// The numbering is that of proc_pid_stat(5).
		field := func(n int) int {
			value, _ := strconv.Atoi(fields[n-3])
			return value
		}
		pid, _ := strconv.Atoi(id)
		all = append(all, Process{pid, field(4), field(5), name, time.Duration(field(14)+field(15)+field(16)+field(17)) * clockTick, field(24) * os.Getpagesize()})
	}
	return all
}

// Tree returns a process and then its descendants, leaving out the branch at skip.
func Tree(root, skip int) []Process {
	all := All()
	var tree []Process
	for _, p := range all {
		if p.PID == root {
			tree = append(tree, p)
		}
	}
	for i := 0; i < len(tree); i++ {
		for _, p := range all {
			if p.Parent == tree[i].PID && p.PID != skip {
				tree = append(tree, p)
			}
		}
	}
	return tree
}

// TreeCPU is the CPU time of what Tree returns.
func TreeCPU(root, skip int) (total time.Duration) {
	for _, p := range Tree(root, skip) {
		total += p.CPU
	}
	return total
}
