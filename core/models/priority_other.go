//go:build !linux

package models

// Elsewhere a priority is the whole process's.
func lowerThreadPriority() {}
