package pdf

import (
	"unicode/utf8"

	"forage/core/document/internal/layout"
)

// readFormValues adds what was typed into the page's form fields, which is not part of its text.
func (p *page) readFormValues() {
	const widget, hiddenFlags, stringValue, size = 20, 2 | 32, 3, 10
	if p.call("FPDF_GetFormType", p.document) == 0 {
		return
	}
	key := p.allocate(2)
	if p.err != nil {
		return
	}
	defer p.call("free", key)
	copy(p.bytes(key, 2), "V\x00")
	upright := frameOf(1, 0)
	for i := range min(p.callInt("FPDFPage_GetAnnotCount", p.page), mostLinks) {
		field := p.call("FPDFPage_GetAnnot", p.page, handle(i))
		if p.call("FPDFAnnot_GetSubtype", field) == widget && p.call("FPDFAnnot_GetFlags", field)&hiddenFlags == 0 &&
			p.call("FPDFAnnot_GetValueType", field, key) == stringValue {
			if value := p.wideString("FPDFAnnot_GetStringValue", field, key); value != "" {
				box := p.rect("FPDFAnnot_GetRect", field)
				baseline := box.top - min(box.height(), 2*size)/2 - size*0.3
				p.words = append(p.words, layout.Word{
					Text: value, Font: p.namedFont("Helvetica", 0, 0), Size: size, SpaceBefore: true, Y: p.fromTop(upright, -baseline),
					X0: box.left, X1: min(box.right, box.left+size/2*float64(utf8.RuneCountInString(value))),
				})
			}
		}
		p.call("FPDFPage_CloseAnnot", field)
	}
}
