package main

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

type process struct {
	pid, parent, group int
	name               string
	// cpu includes the children that it has waited for.
	cpu      time.Duration
	resident int
}

func allProcesses() []process {
	files, _ := filepath.Glob("/proc/[0-9]*/stat")
	var all []process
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
		all = append(all, process{pid, field(4), field(5), name, time.Duration(field(14)+field(15)+field(16)+field(17)) * clockTick, field(24) * os.Getpagesize()})
	}
	return all
}

// processTree returns a process and then its descendants, leaving out the branch at skip.
func processTree(root, skip int) []process {
	all := allProcesses()
	var tree []process
	for _, p := range all {
		if p.pid == root {
			tree = append(tree, p)
		}
	}
	for i := 0; i < len(tree); i++ {
		for _, p := range all {
			if p.parent == tree[i].pid && p.pid != skip {
				tree = append(tree, p)
			}
		}
	}
	return tree
}

func treeCPU(root, skip int) (total time.Duration) {
	for _, p := range processTree(root, skip) {
		total += p.cpu
	}
	return total
}
