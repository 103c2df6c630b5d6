package extract

// Knobs is temporary.
var Knobs map[string]float32

// K is temporary.
func K(name string, v float32) float32 {
	if x, ok := Knobs[name]; ok {
		return x
	}
	return v
}
