// Package lru is a map that forgets its least recently used entries to stay within a budget.
package lru

import (
	"container/list"
	"sync"
)

// Map is safe for concurrent use.
type Map[K comparable, V any] struct {
	mu      sync.Mutex
	spare   int
	byKey   map[K]*list.Element
	byUse   list.List
	dropped func(V)
}

type entry[K comparable, V any] struct {
	key   K
	value V
	cost  int
}

// New makes a Map whose entries cost at most budget in all. dropped, which may be nil, gets each
// value that leaves the Map and must not call it.
func New[K comparable, V any](budget int, dropped func(V)) *Map[K, V] {
	return &Map[K, V]{spare: budget, byKey: map[K]*list.Element{}, dropped: dropped}
}

// Get returns the value of key and counts that as a use.
func (m *Map[K, V]) Get(key K) (value V, ok bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	element, ok := m.byKey[key]
	if !ok {
		return value, false
	}
	m.byUse.MoveToFront(element)
	return element.Value.(entry[K, V]).value, true
}

// Put sets the value of key.
func (m *Map[K, V]) Put(key K, value V, cost int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if element, ok := m.byKey[key]; ok {
		m.drop(element)
	}
	m.byKey[key] = m.byUse.PushFront(entry[K, V]{key, value, cost})
	m.spare -= cost
	for m.spare < 0 {
		m.drop(m.byUse.Back())
	}
}

// Delete forgets key.
func (m *Map[K, V]) Delete(key K) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if element, ok := m.byKey[key]; ok {
		m.drop(element)
	}
}

// Clear forgets everything.
func (m *Map[K, V]) Clear() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for m.byUse.Len() > 0 {
		m.drop(m.byUse.Back())
	}
}

func (m *Map[K, V]) drop(element *list.Element) {
	old := m.byUse.Remove(element).(entry[K, V])
	delete(m.byKey, old.key)
	m.spare += old.cost
	if m.dropped != nil {
		m.dropped(old.value)
	}
}
