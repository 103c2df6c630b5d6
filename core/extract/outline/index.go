package outline

import "math/rand/v2"

// Index numbers hashed keys in the order in which they first occur. It does the work of a map
// without allocating once it has grown. Call Reset before use.
type Index struct {
	slots []slot
	count int32
}

type slot struct {
	key uint64
	// next is the key's number plus one, so that zero is a free slot.
	next int32
}

// Reset forgets all keys.
func (x *Index) Reset() {
	const usualSize, largestKept = 1 << 10, 1 << 13
	if len(x.slots) == 0 || len(x.slots) > largestKept {
		x.slots = make([]slot, usualSize)
	}
	clear(x.slots)
	x.count = 0
}

// Len is the number of distinct keys.
func (x *Index) Len() int { return int(x.count) }

// Number is the number of key, and whether this is its first occurrence.
func (x *Index) Number(key uint64) (number int32, first bool) {
	s := x.find(key)
	if s.next != 0 {
		return s.next - 1, false
	}
	x.count++
	*s = slot{key, x.count}
	if int(x.count)*2 > len(x.slots) {
		old := x.slots
		x.slots = make([]slot, 2*len(old))
		for _, moved := range old {
			if moved.next != 0 {
				*x.find(moved.key) = moved
			}
		}
	}
	return x.count - 1, true
}

func (x *Index) find(key uint64) *slot {
	mask := uint64(len(x.slots) - 1)
	for i := Mix(key, salt) * spread >> 32; ; i++ {
		if s := &x.slots[i&mask]; s.next == 0 || s.key == key {
			return s
		}
	}
}

// salt keeps a page from choosing keys that pile up in one place. Numbers do not depend on it.
var salt = rand.Uint64()

// spread is 2^64 over the golden ratio, which scatters keys that are alike.
const spread = 0x9E3779B97F4A7C15

// Mix combines two hashes in an order that counts.
func Mix(a, b uint64) uint64 {
	a = (a ^ b) * spread
	return a ^ a>>29
}

// Pair is the token for two tokens in a row.
func Pair(a, b uint32) uint32 {
	return uint32(Mix(uint64(a)<<32, uint64(b)))
}
