package pdf

import "math"

// rect is in the page's own space, where y grows upwards.
type rect struct{ left, bottom, right, top float64 }

func newRect(x0, y0, x1, y1 float64) rect {
	return rect{min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)}
}

func (r rect) width() float64  { return r.right - r.left }
func (r rect) height() float64 { return r.top - r.bottom }

func (r rect) centre() (x, y float64) { return (r.left + r.right) / 2, (r.bottom + r.top) / 2 }

func (r rect) union(other rect) rect {
	return rect{min(r.left, other.left), min(r.bottom, other.bottom), max(r.right, other.right), max(r.top, other.top)}
}

func (r rect) touches(other rect) bool {
	return r.left <= other.right && other.left <= r.right && r.bottom <= other.top && other.bottom <= r.top
}

// frame is the page as seen by someone who has turned it to read text that runs at an angle.
type frame struct {
	degrees  int
	cos, sin float64
}

// frameOf rounds the direction (x, y) to a multiple of 15 degrees, so that a skewed scan is upright.
func frameOf(x, y float64) frame {
	if y == 0 && x >= 0 {
		return frame{0, 1, 0}
	}
	const step = 15
	degrees := (int(math.Round(math.Atan2(y, x)*180/math.Pi/step))*step + 360) % 360
	sin, cos := math.Sincos(float64(degrees) * math.Pi / 180)
	return frame{degrees, cos, sin}
}

// along is the distance in the direction of writing, and down the distance across the lines.
func (f frame) along(x, y float64) float64 { return x*f.cos + y*f.sin }
func (f frame) down(x, y float64) float64  { return x*f.sin - y*f.cos }

// span is where r begins and ends in the direction of writing.
func (f frame) span(r rect) (from, to float64) {
	middle, reach := f.along(r.centre()), (r.width()*math.Abs(f.cos)+r.height()*math.Abs(f.sin))/2
	return middle - reach, middle + reach
}

// depth is where r begins and ends across the lines.
func (f frame) depth(r rect) (from, to float64) {
	return frame{cos: f.sin, sin: -f.cos}.span(r)
}
