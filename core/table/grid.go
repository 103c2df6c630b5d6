// Package table tells data tables from layout tables and expands a table to a full grid.
package table

import (
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/fault"
)

// MaxAddedCells is how many cells spans and padding may add to a table, beyond addedPerCell for
// each cell that it has.
const MaxAddedCells = 1_000_000

const addedPerCell = 8

// Grid is a table with its merged cells expanded.
type Grid struct {
	// Caption is nil if the table has none.
	Caption *html.Node
	// Rows are equally long. A merged cell stands in every place that it covers; nil is a place
	// that no cell covers.
	Rows [][]*html.Node
	// HeaderRows is how many of the first rows head the columns.
	HeaderRows int
	// Added is how many places spans and padding took to lay out, for callers that bound a whole page.
	Added int
}

// Columns is the length of every row.
func (g Grid) Columns() int {
	if len(g.Rows) == 0 {
		return 0
	}
	return len(g.Rows[0])
}

// Continues reports whether a place repeats the merged cell to its left or above it.
func (g Grid) Continues(row, column int) bool {
	cell := g.Rows[row][column]
	return cell != nil && (column > 0 && g.Rows[row][column-1] == cell || row > 0 && g.Rows[row-1][column] == cell)
}

// Heading lists the distinct header cells of a column, from the top.
func (g Grid) Heading(column int) []*html.Node {
	var cells []*html.Node
	for _, row := range g.Rows[:g.HeaderRows] {
		if cell := row[column]; cell != nil && (len(cells) == 0 || cells[len(cells)-1] != cell) {
			cells = append(cells, cell)
		}
	}
	return cells
}

// Expand builds the grid of a table element or an ARIA table. It leaves out the rows in omit, which
// may be nil. A cell in omit keeps its place, so that its neighbours stay under their headings.
// The error is a fault.ContentTooComplex for a table that would grow past MaxAddedCells.
func Expand(table *html.Node, omit dom.Omitted) (Grid, error) {
	found := findParts(table, omit)
	if len(found.rows) == 0 {
		return Grid{Caption: found.caption}, nil
	}
	placed := layout{budget: MaxAddedCells, places: make([]*html.Node, 0, 2*len(found.rows))}
	ends := make([]int, len(found.rows))
	for i, row := range found.rows {
		if i > 0 && row.group != found.rows[i-1].group {
			clear(placed.spans)
		}
		if !placed.addRow(row.node) {
			return Grid{}, tooLarge()
		}
		ends[i] = len(placed.places)
	}
	// Columns in which no cell starts come from spans such as colspan=100, meant as "all the rest".
	columns := placed.columns
	if columns == 0 {
		return Grid{Caption: found.caption}, nil
	}
	if columns*len(ends)-len(placed.places) > placed.budget {
		return Grid{}, tooLarge()
	}
	grid := Grid{Caption: found.caption, Rows: make([][]*html.Node, 0, len(ends))}
	start, inHead := 0, 0
	for i, end := range ends {
		places := placed.places[start:end:end]
		start = end
		if len(places) == 0 {
			continue
		}
		if len(places) < columns {
			places = append(places, make([]*html.Node, columns-len(places))...)
		}
		if i < found.headRows {
			inHead++
		}
		grid.Rows = append(grid.Rows, places[:columns:columns])
	}
	grid.Added = max(len(placed.places), columns*len(grid.Rows)) - placed.cells
	grid.HeaderRows = countHeaderRows(grid.Rows, inHead)
	return grid, nil
}

func tooLarge() error {
	return fault.New(fault.ContentTooComplex, "merged or missing cells would add more than %d cells to a table", MaxAddedCells)
}

// span is a cell that reaches down into later rows.
type span struct {
	cell *html.Node
	rows int
}

type layout struct {
	places  []*html.Node
	spans   []span // by column
	columns int
	cells   int
	budget  int
}

func (l *layout) addRow(row *html.Node) bool {
	start := len(l.places)
	for cell := nextCell(row, nil); cell != nil; cell = nextCell(row, cell) {
		for column := len(l.places) - start; column < len(l.spans) && l.spans[column].rows > 0; column++ {
			l.carry(column)
		}
		column := len(l.places) - start
		l.columns = max(l.columns, column+1)
		l.cells++
		across, down := spansOf(cell)
		if l.budget += addedPerCell + 1 - across; l.budget < 0 {
			return false
		}
		if down > 1 && len(l.spans) < column+across {
			l.spans = append(l.spans, make([]span, column+across-len(l.spans))...)
		}
		for i := column; i < column+across; i++ {
			l.places = append(l.places, cell)
			if i < len(l.spans) {
				l.spans[i] = span{cell, down - 1}
			}
		}
	}
	for len(l.spans) > len(l.places)-start && l.spans[len(l.spans)-1].rows == 0 {
		l.spans = l.spans[:len(l.spans)-1]
	}
	for column := len(l.places) - start; column < len(l.spans); column++ {
		l.carry(column)
	}
	return l.budget >= 0
}

func (l *layout) carry(column int) {
	var cell *html.Node
	if above := &l.spans[column]; above.rows > 0 {
		above.rows--
		cell = above.cell
	}
	l.places = append(l.places, cell)
	l.budget--
}

// The largest spans that browsers honour.
const (
	maxColspan = 1000
	maxRowspan = 65534
)

func spansOf(cell *html.Node) (across, down int) {
	across, down = 1, 1
	for _, attr := range cell.Attr {
		switch attr.Key {
		case "colspan", "aria-colspan":
			across = max(1, leadingNumber(attr.Val, maxColspan))
		case "rowspan", "aria-rowspan":
			if down = leadingNumber(attr.Val, maxRowspan); down == 0 {
				down = maxRowspan
			}
		}
	}
	return across, down
}

// leadingNumber reads a span as browsers do: "2px" is 2, and no digits mean 1.
func leadingNumber(s string, limit int) int {
	for s != "" && (s[0] <= ' ' || s[0] == '+') {
		s = s[1:]
	}
	number, digits := 0, 0
	for ; digits < len(s) && '0' <= s[digits] && s[digits] <= '9' && number < limit; digits++ {
		number = number*10 + int(s[digits]-'0')
	}
	if digits == 0 {
		return 1
	}
	return min(number, limit)
}

func isHeaderCell(cell *html.Node) bool {
	return cell.DataAtom == atom.Th && dom.Attr(cell, "scope") != "row" || dom.Attr(cell, "role") == "columnheader"
}

const maxHeaderRows = 4

func countHeaderRows(rows [][]*html.Node, inHead int) int {
	if inHead > 0 && inHead <= maxHeaderRows && (inHead < len(rows) || inHead == 1) {
		return inHead
	}
	count := 0
	for count < len(rows) && count <= maxHeaderRows && headsColumns(rows[count]) {
		// A band across the table below the headings opens a section of the body.
		if row := rows[count]; count > 0 && row[0] == row[len(row)-1] {
			break
		}
		count++
	}
	switch {
	case count > maxHeaderRows || count > 0 && count == len(rows):
		return 1
	case count == 0 && (inHead > 0 || len(rows) > 1 && isBoldRow(rows[0]) && !isBoldRow(rows[1])):
		return 1
	}
	return count
}

func headsColumns(row []*html.Node) bool {
	headers := 0
	for i, cell := range row {
		switch {
		case cell == nil || i > 0 && cell == row[i-1]:
		case isHeaderCell(cell):
			headers++
		case !isBlank(cell):
			return false
		case i == 1 && headers == 1:
			return false // a row's own heading, with no value beside it
		}
	}
	return headers > 0
}

// isBoldRow spots the headings of tables from editors that have no th.
func isBoldRow(row []*html.Node) bool {
	filled := slices.DeleteFunc(slices.Compact(slices.Clone(row)), func(cell *html.Node) bool { return cell == nil || isBlank(cell) })
	return len(filled) > 0 && len(filled)*2 >= len(row) && (len(filled) > 1 || row[0] != filled[0]) &&
		!slices.ContainsFunc(filled, hasPlainText)
}
