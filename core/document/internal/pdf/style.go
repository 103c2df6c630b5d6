package pdf

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"forage/core/document/internal/layout"
	"forage/core/document/internal/tree"
)

// style is what all the characters of one text object share.
type style struct {
	font           *layout.Font
	size, baseline float64
	frame          frame
}

// unstyled is for characters that PDFium added itself.
var unstyled = &style{font: &layout.Font{}, frame: frameOf(1, 0)}

func (s *style) matches(other *style) bool {
	return s == other || s.font == other.font && s.frame == other.frame &&
		math.Abs(s.size-other.size) < 0.1 && math.Abs(s.baseline-other.baseline) < 0.1*s.size
}

func (p *page) styleAt(index int) *style {
	object := p.call("FPDFText_GetTextObject", p.text, handle(index))
	if object == 0 {
		return unstyled
	}
	if known := p.styles[object]; known != nil {
		return known
	}
	size := math.Float64frombits(p.call64("FPDFText_GetFontSize", p.text, handle(index)))
	p.call("FPDFText_GetMatrix", p.text, handle(index), p.scratch)
	a, b, c, d := p.float(0), p.float(1), p.float(2), p.float(3)
	s := &style{frame: frameOf(a*size, b*size), size: math.Abs(size*(a*d-b*c)) / math.Hypot(a, b)}
	if !(s.size > 0 && s.size < 1e6) {
		s.size = 1
	}
	s.baseline = s.frame.down(p.float(4), p.float(5))
	s.font = p.face(p.call("FPDFTextObj_GetFont", object))
	p.styles[object] = s
	return s
}

func (p *page) face(font handle) *layout.Font {
	known := p.faces[font]
	if known == nil {
		known = &layout.Font{}
		if name := p.narrowString("FPDFFont_GetBaseFontName", font); name != "" {
			known = p.namedFont(name, p.callInt("FPDFFont_GetFlags", font), p.callInt("FPDFFont_GetWeight", font))
		}
		p.faces[font] = known
	}
	return known
}

var (
	boldNames   = []string{"bold", "black", "heavy", "demi", "-medi", "cmbx", "cmb10", "cmssbx", "sfbx", "sfsx", "-bd", "-w6", "libertinetb", "biolinumtb"}
	italicNames = []string{"ital", "obli", "-it", "boldit", "cmti", "cmsl", "cmbxti", "sfti", "sfsl"}
)

// namedFont goes by the name first: many producers set the flags and the weight at random.
func (f *file) namedFont(name string, flags, weight int) *layout.Font {
	if known := f.fonts[name]; known != nil {
		return known
	}
	const italicFlag, boldFlag = 1 << 6, 1 << 18
	subset, plain, _ := strings.Cut(strings.ToLower(name), "+")
	if plain == "" {
		plain = subset
	}
	has := func(part string) bool { return strings.Contains(plain, part) }
	flags = max(flags, 0)
	font := &layout.Font{
		Named: true,
		Bold: slices.ContainsFunc(boldNames, has) && !has("-medium") || strings.HasSuffix(plain, ".b") ||
			flags&boldFlag != 0 || subset == "cidfont" && weight >= 600,
		Italic:    slices.ContainsFunc(italicNames, has) && !has("digital") && !has("capital") || flags&italicFlag != 0 && !has("cmmi") && !has("cmsy"),
		Monospace: tree.IsMonospace(plain) || has("cmsltt") || has("cmitt"),
	}
	if has("symbol") || has("wingdings") {
		font.Symbols = plain
	}
	shared, _ := f.sharedFonts.LoadOrStore(name, font)
	f.fonts[name] = shared.(*layout.Font)
	return f.fonts[name]
}

// repairSizes estimates the size of bitmap fonts from their widths, as the stated one is in units of their own.
func (p *page) repairSizes() {
	type tally struct{ width, ems float64 }
	tallies := map[*layout.Font]tally{}
	for _, word := range p.words {
		if !word.Font.Named {
			sum := tallies[word.Font]
			tallies[word.Font] = tally{sum.width + word.X1 - word.X0, sum.ems + word.Size*float64(utf8.RuneCountInString(word.Text))}
		}
	}
	if len(tallies) == 0 {
		return
	}
	for i, word := range p.words {
		if sum := tallies[word.Font]; sum.width > 0 && (sum.width < 0.15*sum.ems || sum.width > 1.6*sum.ems) {
			p.words[i].Size = math.Round(word.Size * 2 * sum.width / sum.ems)
		}
	}
}
