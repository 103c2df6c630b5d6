// Package model gives each block of a page the probability that it is main content.
//
// Linear weights over hashed tokens come first, then a small network and boosted trees that see their
// scores and the shape of the page. Training reads its features from this package too.
package model

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

// magic changes with the layout of the file. train/modelfile.py writes it.
const magic = "forage-select-1\n"

// Model is a trained model. It is safe for concurrent use.
type Model struct {
	names, words lexicon[[heads]int8]
	types        lexicon[[typeLanes]int8]
	// network and trees are absent while the trainer gathers their inputs.
	network *network
	trees   forest
}

// Parse reads a model file.
func Parse(file []byte) (*Model, error) {
	body, ok := bytes.CutPrefix(file, []byte(magic))
	if !ok {
		return nil, errors.New("not a content selection model")
	}
	r := reader{rest: body}
	if width := r.uint32(); width != Width {
		return nil, fmt.Errorf("the model was trained on %d features, not %d: train it again", width, Width)
	}
	m := &Model{}
	m.names = readLexicon(&r, heads, readHeads)
	m.words = readLexicon(&r, heads, readHeads)
	m.types = readLexicon(&r, typeLanes, func(b []byte) (w [typeLanes]int8) {
		for i := range w {
			w[i] = int8(b[i])
		}
		return w
	})
	if len(r.rest) > 0 {
		m.network, m.trees = readNetwork(&r), readForest(&r)
	}
	if r.short || len(r.rest) > 0 {
		return nil, errors.New("the model file has the wrong length")
	}
	return m, nil
}

func readHeads(b []byte) [heads]int8 {
	return [heads]int8{int8(b[0]), int8(b[1]), int8(b[2]), int8(b[3])}
}

type reader struct {
	rest  []byte
	short bool
}

func (r *reader) take(size int) []byte {
	if size > len(r.rest) {
		r.rest, r.short = nil, true
		return nil
	}
	taken := r.rest[:size]
	r.rest = r.rest[size:]
	return taken
}

func (r *reader) uint32() uint32 {
	if b := r.take(4); b != nil {
		return binary.LittleEndian.Uint32(b)
	}
	return 0
}

// records reads a count and that many records of the given size.
func (r *reader) records(size int) []byte {
	return r.take(int(r.uint32()) * size)
}

// lexicon maps tokens to their weights. A token that it lacks weighs nothing.
type lexicon[W any] struct {
	entries []entry[W]
	// unit is what a stored weight of one stands for.
	unit float32
}

type entry[W any] struct {
	token   uint32
	weights W
}

func readLexicon[W any](r *reader, lanes int, decode func([]byte) W) lexicon[W] {
	l := lexicon[W]{unit: 1 / float32(max(1, r.uint32()))}
	size := 4 + lanes
	records := r.records(size)
	slots := 1
	for slots <= len(records)/size*2 {
		slots *= 2
	}
	l.entries = make([]entry[W], slots)
	for ; len(records) > 0; records = records[size:] {
		token := binary.LittleEndian.Uint32(records)
		*l.find(token) = entry[W]{token, decode(records[4:size])}
	}
	return l
}

// find is the token's entry, or an empty one.
func (l *lexicon[W]) find(token uint32) *entry[W] {
	mask := uint32(len(l.entries) - 1)
	for i := token ^ token>>15; ; i++ {
		if e := &l.entries[i&mask]; e.token == token || e.token == 0 {
			return e
		}
	}
}
