package main

import (
	"encoding/binary"
	"encoding/json"
	"io"
	"maps"
	"math"
	"slices"

	"forage/core/extract/model"
	"forage/core/extract/outline"
)

// arrays are little-endian numbers under names that end in their NumPy type.
type arrays map[string][]byte

func (a arrays) ints(name string, values ...int32) {
	key := name + ":i4"
	data := a[key]
	for _, value := range values {
		data = binary.LittleEndian.AppendUint32(data, uint32(value))
	}
	a[key] = data
}

func (a arrays) floats(name string, values []float32) {
	key := name + ":f4"
	data := a[key]
	for _, value := range values {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(value))
	}
	a[key] = data
}

func (a arrays) tokens(name string, tokens []uint32) {
	key := name + ":u4"
	data := a[key]
	for _, token := range tokens {
		data = binary.LittleEndian.AppendUint32(data, token)
	}
	a[key] = data
}

// write sends a line with the size of each array, then the arrays in the order of their names.
func (a arrays) write(out io.Writer) error {
	sizes := map[string]int{}
	for name, data := range a {
		sizes[name] = len(data)
	}
	if err := json.NewEncoder(out).Encode(sizes); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if _, err := out.Write(a[name]); err != nil {
			return err
		}
	}
	return nil
}

// addTokens adds what the linear models are fitted to, with the labels.
func (a arrays) addTokens(s *sample, scorer *model.Scorer) {
	p := &s.page
	a.ints("counts", int32(len(p.Styles)), int32(len(p.Elements)), int32(len(p.Blocks)), int32(len(scorer.PageTokens)))
	a.tokens("page_tokens", scorer.PageTokens)
	a.tokens("names", p.Names)
	for _, style := range p.Styles {
		a.ints("name_counts", style.Tokens.Len())
	}
	for _, e := range p.Elements {
		a.ints("elements", e.Parent, e.Style, e.Blocks.Start, e.Blocks.End)
	}
	a.tokens("words", p.Words)
	for _, b := range p.Blocks {
		a.ints("blocks", b.Owner, b.Words, b.Cues.Len(), int32(p.Elements[b.Owner].Within&outline.InHeading))
	}
	a.floats("labels", s.labels)
	a.floats("trust", s.trust)
}

// addRows adds the features of the blocks that are still open.
func (a arrays) addRows(s *sample, scorer *model.Scorer) {
	rows, open := a["rows:u1"], make([]int32, len(s.page.Blocks))
	for block, row := range scorer.Rows() {
		rows = append(rows, row[:model.Width]...)
		open[block] = 1
	}
	a["rows:u1"] = rows
	a.ints("open", open...)
	a.floats("probabilities", scorer.Probabilities)
}
