package models

import "syscall"

const lowestPriority = 19

// lowerThreadPriority may be refused by a sandbox, which costs only fairness.
func lowerThreadPriority() {
	_ = syscall.Setpriority(syscall.PRIO_PROCESS, syscall.Gettid(), lowestPriority)
}
