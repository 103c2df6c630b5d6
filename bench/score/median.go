package score

import (
	"cmp"
	"slices"
)

// Median is the middle of a benchmark's rounds, or the higher of the two in the middle.
func Median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }
