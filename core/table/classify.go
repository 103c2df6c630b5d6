package table

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
)

const (
	// sampledRows is enough to judge by, and keeps the cost flat on huge tables.
	sampledRows = 40
	// A cell with more text or blocks than this is a column of the page, not a value.
	maxValueBytes  = 1200
	maxValueBlocks = 12
)

// IsData reports whether the rows and columns of a table element or an ARIA table carry meaning,
// as opposed to placing parts of the page. It does not look inside nested tables.
func IsData(table *html.Node) bool {
	if role := dom.Attr(table, "role"); role == "presentation" || role == "none" || !Is(table) {
		return false
	}
	s := survey(table)
	switch {
	case s.columns == 0 || s.listings > 0 && s.headers == 0 && s.rows == 1 || s.gutters > 0:
		return false
	case s.headers > 0 && s.rows > 1 || s.caption && s.columns > 1:
		// Headings declare data, unless the cells are mostly whole parts of a page.
		return s.nested*2 < s.rows+1 && (s.columns > 1 || s.bulky+s.listings+s.nested == 0)
	case s.nested > 0 || s.columns < 2 || s.bulky*4 > s.rows || s.listings*2 > s.rows:
		return false
	case s.rows == 1:
		return s.headers > 1
	}
	return s.fullRows >= 2 && s.fullRows*3 >= s.rows
}

// shape is what the first rows of a table look like.
type shape struct {
	caption                          bool
	rows, columns                    int
	fullRows                         int // rows with text in two cells or more
	headers                          int
	nested, bulky, listings, gutters int // cells
}

func survey(table *html.Node) shape {
	var s shape
	for n := table.FirstChild; n != nil && s.rows < sampledRows; {
		switch {
		case n.DataAtom == atom.Caption:
			s.caption = true
		case isRow(n):
			s.addRow(n)
		case n.FirstChild != nil && !Is(n):
			n = n.FirstChild
			continue
		}
		n = dom.After(n, table)
	}
	return s
}

func (s *shape) addRow(row *html.Node) {
	cells, filled := 0, 0
	for cell := nextCell(row, nil); cell != nil; cell = nextCell(row, cell) {
		cells++
		if !s.addCell(cell) {
			continue
		}
		filled++
		if cell.DataAtom == atom.Th || row.Parent.DataAtom == atom.Thead || isHeaderCell(cell) {
			s.headers++
		}
	}
	if cells > 0 {
		s.rows++
	}
	if filled > 1 {
		s.fullRows++
	}
	s.columns = max(s.columns, cells)
}

// addCell reports whether the cell has text.
func (s *shape) addCell(cell *html.Node) bool {
	size, blocks := 0, 0
	nested, listing := false, false
	dom.Walk(cell, func(n *html.Node) bool {
		switch {
		case isVisibleText(n):
			size += len(n.Data)
		case n.Type != html.ElementNode || n == cell:
		case Is(n):
			nested = true
			return false
		case n.DataAtom == atom.Pre:
			listing = true
		case dom.HeadingLevel(n) > 0:
			blocks += maxValueBlocks / 2
		case n.DataAtom == atom.P || n.DataAtom == atom.Blockquote || n.DataAtom == atom.Form:
			blocks += 2
		case n.DataAtom == atom.Li || n.DataAtom == atom.Br:
			blocks++
		}
		return !dom.HoldsNoProse(n)
	})
	switch {
	case nested:
		s.nested++
	case size > maxValueBytes || blocks > maxValueBlocks:
		s.bulky++
	case listing:
		s.listings++
	}
	if dom.Attr(cell, "data-line-number") != "" {
		s.gutters++
	}
	return size > 0
}
