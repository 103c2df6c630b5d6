// Package grid turns the cells of a sheet, from CSV or a workbook, into a table.
package grid

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/document/internal/tree"
	"forage/core/fault"
)

// MaxCells bounds the table cells of one file, the empty ones between others included.
const MaxCells = 2_000_000

// Cell is a cell with text. Positions count from zero.
type Cell struct {
	Column     int
	Text, Link string
	// MoreColumns and MoreRows say how far a merged cell reaches beyond itself.
	MoreColumns, MoreRows int
}

// Row is a row with at least one cell. Its cells are in order.
type Row struct {
	Index int
	Cells []Cell
}

// TooManyCells is the refusal of a file past MaxCells.
func TooManyCells() error {
	return fault.New(fault.ContentTooComplex, "the file has more than %d table cells", MaxCells)
}

// Writer writes the sheets of one file, which share MaxCells.
type Writer struct{ written int }

// Write appends rows to parent: titles as paragraphs, then a table without empty rows and columns.
func (w *Writer) Write(parent *html.Node, rows []Row) error {
	titles := countTitles(rows)
	for _, row := range rows[:titles] {
		writeTitle(parent, row)
	}
	rows = rows[titles:]
	if len(rows) == 0 {
		return nil
	}
	columns := usedColumns(rows)
	if w.written += len(rows) * len(columns); w.written > MaxCells {
		return TooManyCells()
	}
	table := tree.Add(parent, atom.Table)
	layout := layout{rows: rows, columns: columns, freeFrom: make([]int, len(columns))}
	headers := layout.headerRows()
	section, tag := tree.Add(table, atom.Thead), atom.Th
	for i := range rows {
		if i == headers {
			section, tag = tree.Add(table, atom.Tbody), atom.Td
		}
		layout.writeRow(tree.Add(section, atom.Tr), i, tag)
	}
	return nil
}

func writeTitle(parent *html.Node, row Row) {
	paragraph := tree.Add(parent, atom.P)
	for i, cell := range row.Cells {
		if i > 0 {
			tree.AddText(paragraph, " ")
		}
		tree.AddLines(tree.AddLink(paragraph, cell.Link), cell.Text)
	}
}

func usedColumns(rows []Row) []int {
	var used []bool
	for _, row := range rows {
		if missing := row.Cells[len(row.Cells)-1].Column + 1 - len(used); missing > 0 {
			used = append(used, make([]bool, missing)...)
		}
		for _, cell := range row.Cells {
			used[cell.Column] = true
		}
	}
	var columns []int
	for column, isUsed := range used {
		if isUsed {
			columns = append(columns, column)
		}
	}
	return columns
}

// layout places cells on the rows and columns that are left once the empty ones are gone.
type layout struct {
	rows    []Row
	columns []int
	// freeFrom is, for each column, the first row that no merged cell above covers.
	freeFrom []int
}

// headerRows is one, or as many as the header's merged cells reach down: no span leaves the head.
func (l *layout) headerRows() int {
	depth := 1
	for row := 0; row < depth; row++ {
		for _, cell := range l.rows[row].Cells {
			depth = max(depth, row+l.rowSpan(row, cell))
		}
	}
	return depth
}

func (l *layout) rowSpan(row int, cell Cell) int {
	if cell.MoreRows == 0 {
		return 1
	}
	end, _ := slices.BinarySearchFunc(l.rows, l.rows[row].Index+cell.MoreRows+1, func(r Row, index int) int {
		return r.Index - index
	})
	return end - row
}

func (l *layout) writeRow(tr *html.Node, row int, tag atom.Atom) {
	cells := l.rows[row].Cells
	for at, column := range l.columns {
		for len(cells) > 0 && cells[0].Column < column {
			cells = cells[1:]
		}
		if l.freeFrom[at] > row {
			continue
		}
		node := tree.Add(tr, tag)
		if len(cells) == 0 || cells[0].Column != column {
			continue
		}
		cell := cells[0]
		tree.AddLines(tree.AddLink(node, cell.Link), cell.Text)
		down, end := l.rowSpan(row, cell), at
		for end < len(l.columns) && l.columns[end] <= column+cell.MoreColumns && l.freeFrom[end] <= row {
			l.freeFrom[end] = row + down
			end++
		}
		tree.SetSpan(node, "colspan", end-at)
		tree.SetSpan(node, "rowspan", down)
	}
}

// Add appends a cell to the row, unless text is blank.
func (r *Row) Add(column int, text string) {
	if text = strings.TrimSpace(text); text != "" {
		r.Cells = append(r.Cells, Cell{Column: column, Text: text})
	}
}
