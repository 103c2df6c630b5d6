package emit

// Alignment is how a column is aligned.
type Alignment uint8

// The alignments.
const (
	Left Alignment = iota
	Centre
	Right
)

// Row writes a table row from cells that a cell writer made. Call Block before the first row.
func (w *Writer) Row(cells [][]byte) {
	if w.plain {
		for len(cells) > 0 && len(cells[len(cells)-1]) == 0 {
			cells = cells[:len(cells)-1]
		}
		if len(cells) == 0 {
			return
		}
		w.Line(cells[0])
		for _, cell := range cells[1:] {
			w.buf = append(append(w.buf, '\t'), cell...)
		}
		return
	}
	w.Line([]byte("|"))
	for _, cell := range cells {
		w.buf = append(append(append(w.buf, ' '), cell...), " |"...)
	}
}

// HeaderRule writes the line below a table's first row.
func (w *Writer) HeaderRule(columns []Alignment) {
	w.Line([]byte("|"))
	for _, alignment := range columns {
		w.buf = append(w.buf, [...]string{Left: " --- |", Centre: " :-: |", Right: " --: |"}[alignment]...)
	}
}
