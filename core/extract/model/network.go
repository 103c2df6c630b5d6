package model

import (
	"encoding/binary"
	"math"
)

// A network's hidden units are packed three to a word, so that one multiplication serves them all.
const (
	lanes     = 3
	laneBits  = 21
	laneWords = 6
	// laneUnit is what a sum of one stands for. A lane holds sums from -64 to 64.
	laneUnit = 1.0 / (1 << 14)
	laneZero = 1 << (laneBits - 1)
)

// network is a perceptron with one layer of rectified units. Its errors differ from those of the trees.
type network struct {
	weights [Width][laneWords]uint64
	biases  [laneWords]uint64
	outputs [laneWords][lanes]float32
	offset  float32
}

func readNetwork(r *reader) *network {
	n := &network{}
	for i := range n.weights {
		n.weights[i] = readLanes(r, 0)
	}
	n.biases = readLanes(r, laneZero)
	for i := range n.outputs {
		for j := range lanes {
			n.outputs[i][j] = r.float32() * laneUnit
		}
	}
	n.offset = r.float32()
	return n
}

func readLanes(r *reader, zero int64) (words [laneWords]uint64) {
	for i := range words {
		for j := range lanes {
			words[i] += uint64(int64(int32(r.uint32()))+zero) << (j * laneBits)
		}
	}
	return words
}

func (r *reader) float32() float32 {
	if b := r.take(4); b != nil {
		return math.Float32frombits(binary.LittleEndian.Uint32(b))
	}
	return 0
}

func (n *network) logOdds(row *Row) float32 {
	a, b, c, d, e, f := n.biases[0], n.biases[1], n.biases[2], n.biases[3], n.biases[4], n.biases[5]
	for i := range n.weights {
		x, w := uint64(row[i]), &n.weights[i]
		a, b, c, d, e, f = a+x*w[0], b+x*w[1], c+x*w[2], d+x*w[3], e+x*w[4], f+x*w[5]
	}
	sum := n.offset
	for i, word := range [...]uint64{a, b, c, d, e, f} {
		for j := range lanes {
			unit := int32(word>>(j*laneBits)&(1<<laneBits-1)) - laneZero
			sum += float32(max(unit, 0)) * n.outputs[i][j]
		}
	}
	return sum
}
