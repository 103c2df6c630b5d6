package pdf

import (
	"encoding/binary"
	"math"

	"forage/core/document/internal/layout"
	"forage/core/document/internal/tree"
	"forage/core/fault"
)

const (
	maxPageCharacters = 1_000_000
	mostLinks         = 2000
	mostDrawings      = 20_000
)

type pageState int

const (
	readable pageState = iota
	scanned
	garbled
	unopened
)

type link struct {
	area   rect
	target string
}

// page is an open page.
type page struct {
	*file
	page, text handle
	bounds     rect
	links      []link
	characters []rune
	words      []layout.Word
	// styles and faces are by the handles of text objects and fonts, which last as long as the page.
	styles map[handle]*style
	faces  map[handle]*layout.Font
}

func (f *file) readPage(index int) (layout.Page, pageState) {
	p := page{file: f, styles: map[handle]*style{}, faces: map[handle]*layout.Font{}}
	if p.page = f.call("FPDF_LoadPage", f.document, handle(index)); p.page == 0 {
		return layout.Page{}, unopened
	}
	defer p.close(len(f.fonts))
	if p.text = f.call("FPDFText_LoadPage", p.page); p.text == 0 {
		return layout.Page{}, unopened
	}
	defer f.call("FPDFText_ClosePage", p.text)
	p.bounds = f.rect("FPDF_GetPageBoundingBox", p.page)
	if p.readCharacters(); isGarbled(p.characters) {
		return layout.Page{}, garbled
	}
	p.readLinks()
	p.readWords()
	p.readFormValues()
	p.repairSizes()
	result := layout.Page{Words: p.words, Width: p.bounds.width(), Height: p.bounds.height()}
	dots, largestPicture, drawn := p.readDrawings()
	result.Dots = dots
	// A scan may bear a stamp or a page number as text.
	const fewWords = 12
	if len(p.words) == 0 && drawn || len(p.words) <= fewWords && largestPicture > 0.8*result.Width*result.Height {
		return result, scanned
	}
	return result, readable
}

// close leaves the first pages that bring a new font open until the sandbox goes. PDFium frees a
// font with the last page that uses it, and loading it again costs more than the page does.
func (p *page) close(fontsBefore int) {
	const mostKept = 24
	if len(p.fonts) > fontsBefore && p.keptPages < mostKept && p.memory.Size() < maxMemory/4 {
		p.keptPages++
		return
	}
	p.call("FPDF_ClosePage", p.page)
}

func (p *page) readCharacters() {
	count := p.callInt("FPDFText_CountChars", p.text)
	if count > maxPageCharacters {
		p.fail(fault.New(fault.ContentTooComplex, "a page of the PDF has more than %d characters", maxPageCharacters))
	}
	buffer := p.allocate(4 * (max(count, 0) + 1))
	if p.err != nil || count <= 0 {
		return
	}
	defer p.call("free", buffer)
	p.characters = make([]rune, count)
	if p.callInt("FPDFText_GetText", p.text, 0, handle(count), buffer) == count+1 {
		units := p.bytes(buffer, 2*count)
		for i := range p.characters {
			p.characters[i] = rune(binary.LittleEndian.Uint16(units[2*i:]))
		}
		return
	}
	// The text in bulk left characters out, so its positions are not those of the boxes.
	for i := range p.characters {
		p.characters[i] = rune(p.call("FPDFText_GetUnicode", p.text, handle(i)))
	}
}

func (p *page) readLinks() {
	const uriAction = 3
	position := p.allocate(8)
	if p.err != nil {
		return
	}
	defer p.call("free", position)
	clear(p.bytes(position, 8))
	for len(p.links) < mostLinks && p.call("FPDFLink_Enumerate", p.page, position, position+4) != 0 {
		annotation := handle(binary.LittleEndian.Uint32(p.bytes(position+4, 4)))
		action := p.call("FPDFLink_GetAction", annotation)
		if action == 0 || p.call("FPDFAction_GetType", action) != uriAction {
			continue
		}
		if target := tree.Target(p.base, p.narrowString("FPDFAction_GetURIPath", p.document, action)); target != "" {
			p.links = append(p.links, link{p.rect("FPDFLink_GetAnnotRect", annotation), target})
		}
	}
}

// readDrawings finds the dots that browsers draw for bullets, and the area of the largest picture.
func (p *page) readDrawings() (dots []layout.Dot, largestPicture float64, drawn bool) {
	const text, path, image = 1, 2, 3
	const smallestDot, largestDot, fewPaths = 1.5, 9, 20
	upright, paths := frameOf(1, 0), 0
	for i := range min(p.callInt("FPDFPage_CountObjects", p.page), mostDrawings) {
		object := p.call("FPDFPage_GetObject", p.page, handle(i))
		if p.styles[object] != nil {
			continue
		}
		kind := p.call("FPDFPageObj_GetType", object)
		if kind == text || p.call("FPDFPageObj_GetBounds", object, p.scratch, p.scratch+4, p.scratch+8, p.scratch+12) == 0 {
			continue
		}
		box := newRect(p.float(0), p.float(1), p.float(2), p.float(3))
		if kind == image {
			largestPicture = max(largestPicture, box.width()*box.height())
		}
		if kind == path {
			paths++
		}
		drawn = drawn || kind != path || paths > fewPaths
		if kind == path && box.width() > smallestDot && box.width() < largestDot && math.Abs(box.width()-box.height()) < 0.25*box.width() {
			x, y := box.centre()
			dots = append(dots, layout.Dot{X: x, Y: p.fromTop(upright, upright.down(x, y))})
		}
	}
	return dots, largestPicture, drawn
}

func (p *page) fromTop(f frame, down float64) float64 {
	top, _ := f.depth(p.bounds)
	return down - top
}
