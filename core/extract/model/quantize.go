package model

import "math"

// Every feature is a byte from 0 to top, so training and serving compare exactly the same values.
const top = 63

// magnitude is a logarithm of a count, in four steps to each doubling.
func magnitude[N int | int32 | float32](count N) uint8 {
	const one = 127 << 2
	return uint8(min(math.Float32bits(float32(max(count, 0))+1)>>21-one, top))
}

// signed is magnitude, at half the resolution, for a count that may be below zero.
func signed(count int32) uint8 {
	if count < 0 {
		return top/2 - (magnitude(-count)+1)/2 + 1
	}
	return min(top/2+1+(magnitude(count)+1)/2, top)
}

// share is part over whole. Only nothing at all gives zero.
func share[N int32 | float32](part, whole N) uint8 {
	if part <= 0 || whole <= 0 {
		return 0
	}
	return uint8(min(1+float32(part)/float32(whole)*(top-1), top))
}

// odds scales log odds from -8 to 8.
func odds(logOdds float32) uint8 {
	return uint8(max(0, min(int32(logOdds*4+32), top)))
}

func flag(set bool) uint8 {
	if set {
		return 1
	}
	return 0
}

var sigmoids = func() (table [512]float32) {
	for i := range table {
		table[i] = float32(1 / (1 + math.Exp(-(float64(i)-255.5)/32)))
	}
	return table
}()

func sigmoid(logOdds float32) float32 {
	return sigmoids[max(0, min(int(logOdds*32+256), len(sigmoids)-1))]
}

// resize returns count zeroed items, in the storage of items if it is large enough.
func resize[T any](items []T, count int) []T {
	if count > cap(items) {
		return make([]T, count, count+count/4)
	}
	items = items[:count]
	clear(items)
	return items
}
