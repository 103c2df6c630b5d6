package lru

import (
	"slices"
	"testing"
)

func TestLeastRecentlyUsedLeavesFirst(t *testing.T) {
	var dropped []string
	m := New[string](10, func(value string) { dropped = append(dropped, value) })
	m.Put("a", "first", 4)
	m.Put("b", "second", 4)
	m.Get("a")
	m.Put("c", "third", 4)
	m.Put("a", "replaced", 4)
	if want := []string{"second", "first"}; !slices.Equal(dropped, want) {
		t.Fatalf("dropped %v, want %v", dropped, want)
	}
	if got, _ := m.Get("a"); got != "replaced" {
		t.Errorf("a = %q", got)
	}
	m.Put("d", "over budget", 11)
	if _, ok := m.Get("d"); ok {
		t.Error("kept an entry that is larger than the budget")
	}
}
