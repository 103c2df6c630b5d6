package structured

import (
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"

	"forage/core/structured/internal/view"
)

// bytesPerItem is how much of a long text is kept for each item that a list keeps.
const bytesPerItem = 100

// Fit cuts Data until fits accepts its JSON, and marks the result as Truncated. Every list loses
// its last items and a long text its end; text within a list is cut only when one item is too much.
func (r Result) Fit(fits func(encoded string) bool) Result {
	accepts := func(data any) bool {
		encoded, err := view.AppendJSON(nil, data)
		return err == nil && fits(string(encoded))
	}
	if accepts(r.Data) {
		return r
	}
	stages := []func(n int) limits{
		func(n int) limits { return limits{n, n * bytesPerItem, view.MaxOutput} },
		func(n int) limits { return limits{1, n, n} },
		func(n int) limits { return limits{0, n, n} },
	}
	chosen, warning := limits{}, "max_tokens_out is too small even for the keys of the data"
	for _, stage := range stages {
		if n := largest(func(n int) bool { return accepts(stage(n).cut(r.Data)) }); n > 0 {
			chosen, warning = stage(n), "the data was cut to fit max_tokens_out; raise it to get the rest"
			break
		}
	}
	r.Data, r.Truncated, r.Warnings = chosen.cut(r.Data), true, append(slices.Clip(r.Warnings), warning)
	r.Sources = maps.Clone(r.Sources)
	maps.DeleteFunc(r.Sources, func(path, _ string) bool { return highestIndex(path) >= chosen.items })
	return r
}

// largest is the greatest n that ok accepts, or 0. It doubles first, so its cost follows the budget
// and not the size of the data.
func largest(ok func(n int) bool) int {
	low, high := 0, 1
	for high <= view.MaxOutput && ok(high) {
		low, high = high, 2*high
	}
	return low + sort.Search(high-low-1, func(i int) bool { return !ok(low + 1 + i) })
}

type limits struct {
	items, bytes, bytesInLists int
}

func (l limits) cut(value any) any {
	switch value := value.(type) {
	case view.Object:
		return view.Object{Keys: value.Keys, Values: l.cutEach(value.Values)}
	case []any:
		l.bytes = l.bytesInLists
		return l.cutEach(value[:min(len(value), l.items)])
	case string:
		if len(value) > l.bytes {
			return strings.ToValidUTF8(value[:l.bytes], "") + "…"
		}
	}
	return value
}

func (l limits) cutEach(values []any) []any {
	kept := make([]any, len(values))
	for i, value := range values {
		kept[i] = l.cut(value)
	}
	return kept
}

// highestIndex is the greatest index in a path such as "items[3].price", or -1.
func highestIndex(path string) int {
	highest := -1
	for _, step := range strings.Split(path, "[")[1:] {
		digits, _, _ := strings.Cut(step, "]")
		if index, err := strconv.Atoi(digits); err == nil {
			highest = max(highest, index)
		}
	}
	return highest
}
