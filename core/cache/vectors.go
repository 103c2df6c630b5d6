package cache

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// A page has a vector for each passage, stored twice. Its signs, a bit for each dimension after the
// modelTag, are kept in memory to find the likely pages. Its bytes, one for each dimension after
// a scale, are read to score those.

// modelTag names a model and the way that we cut pages for it.
type modelTag uint64

func tagOf(modelID string) modelTag { return modelTag(xxhash.Sum64String("1/"+modelID) | 1) }

func signsOf(vector []float32) []uint64 {
	signs := make([]uint64, (len(vector)+63)/64)
	for i, value := range vector {
		if value > 0 {
			signs[i/64] |= 1 << (i % 64)
		}
	}
	return signs
}

func encodeVectors(vectors [][]float32, model modelTag) (signs, quantized []byte) {
	signs = binary.LittleEndian.AppendUint64(nil, uint64(model))
	for _, vector := range vectors {
		for _, word := range signsOf(vector) {
			signs = binary.LittleEndian.AppendUint64(signs, word)
		}
		scale := max(slices.Max(vector), -slices.Min(vector), 1e-9) / math.MaxInt8
		quantized = binary.LittleEndian.AppendUint32(quantized, math.Float32bits(scale))
		for _, value := range vector {
			quantized = append(quantized, byte(int8(math.Round(float64(value/scale)))))
		}
	}
	return signs, quantized
}

// decodeSigns is nil for what another model made.
func decodeSigns(stored []byte, model modelTag) []uint64 {
	if len(stored) < 8 || modelTag(binary.LittleEndian.Uint64(stored)) != model {
		return nil
	}
	signs := make([]uint64, len(stored)/8-1)
	for i := range signs {
		signs[i] = binary.LittleEndian.Uint64(stored[8+8*i:])
	}
	return signs
}

// fewestDifferences is the Hamming distance from wanted to a page's nearest passage.
func fewestDifferences(signs, wanted []uint64) int {
	fewest := 64 * len(wanted)
	for ; len(signs) >= len(wanted); signs = signs[len(wanted):] {
		differences, passage := 0, signs[:len(wanted)]
		for i, word := range wanted {
			differences += bits.OnesCount64(word ^ passage[i])
		}
		fewest = min(fewest, differences)
	}
	return fewest
}

// bestCosine is that of a page's nearest passage.
func bestCosine(quantized []byte, wanted []float32) float64 {
	best := float32(-1)
	for ; len(quantized) >= 4+len(wanted); quantized = quantized[4+len(wanted):] {
		var sum float32
		for i, value := range quantized[4:][:len(wanted)] {
			sum += float32(int8(value)) * wanted[i]
		}
		best = max(best, sum*math.Float32frombits(binary.LittleEndian.Uint32(quantized)))
	}
	return float64(min(best, 1))
}
