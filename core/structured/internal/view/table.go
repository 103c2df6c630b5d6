package view

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/table"
)

// Table is a data table with its merged cells expanded.
type Table struct {
	Node    *html.Node
	Caption string
	// Headers are distinct and never empty.
	Headers []string
	// Headed is false when all the Headers had to be made up.
	Headed bool
	Rows   []Row
}

// Row has one entry for each header.
type Row struct {
	Texts []string
	// Cells is nil at a place that no cell covers.
	Cells []*html.Node
}

// Tables are the data tables at and below root, in page order.
func (p *Page) Tables(root *html.Node) (tables []Table, err error) {
	p.Walk(root, func(n *html.Node) bool {
		if err != nil || !table.IsData(n) {
			return err == nil
		}
		var grid table.Grid
		if grid, err = table.Expand(n, p.Hidden); err == nil {
			if found := p.readGrid(n, grid); len(found.Rows) > 0 {
				tables = append(tables, found)
			}
		}
		return true
	})
	return tables, cmp.Or(err, p.Err())
}

func (p *Page) readGrid(n *html.Node, grid table.Grid) Table {
	t := Table{Node: n, Caption: dom.FoldSpace(dom.Attr(n, "aria-label"))}
	if grid.Caption != nil {
		t.Caption = p.Text(grid.Caption)
	}
	rows := p.readRows(grid)
	headerRows := grid.HeaderRows
	// A first row that is one cell across the table is its title.
	if len(rows) > 2 && grid.Columns() > 1 && t.Caption == "" && isOneCell(grid.Rows[0]) && !isOneCell(grid.Rows[1]) {
		t.Caption, rows, headerRows = rows[0].Texts[0], rows[1:], max(0, headerRows-1)
	}
	head, body := rows[:headerRows], slices.DeleteFunc(rows[headerRows:], isBlank)
	if len(head) == 0 && len(body) > 1 && looksLikeHeader(body) {
		head, body = body[:1], body[1:]
	}
	t.Headers, t.Headed = headersOf(head, grid.Columns()), len(head) > 0
	t.Rows = body
	for _, header := range t.Headers {
		p.Spend(len(header) * len(body))
	}
	return t
}

func (p *Page) readRows(grid table.Grid) []Row {
	rows := make([]Row, len(grid.Rows))
	columns := grid.Columns()
	texts := make([]string, len(rows)*columns)
	for i, cells := range grid.Rows {
		row := Row{texts[i*columns : (i+1)*columns], cells}
		for j, cell := range cells {
			switch {
			case cell == nil || p.Hidden[cell]:
			case j > 0 && cells[j-1] == cell:
				row.Texts[j] = row.Texts[j-1]
			case i > 0 && grid.Rows[i-1][j] == cell:
				row.Texts[j] = rows[i-1].Texts[j]
			default:
				if row.Texts[j] = p.Text(cell); row.Texts[j] == "" {
					row.Texts[j] = p.Caption(cell)
				}
				continue
			}
			p.Spend(len(row.Texts[j]))
		}
		rows[i] = row
	}
	return rows
}

func isOneCell(cells []*html.Node) bool {
	return !slices.ContainsFunc(cells, func(cell *html.Node) bool { return cell != cells[0] })
}

func isBlank(row Row) bool {
	return !slices.ContainsFunc(row.Texts, func(text string) bool { return text != "" })
}

// looksLikeHeader spots a header written with td: all in bold, or words above a column of numbers.
func looksLikeHeader(rows []Row) bool {
	first, bold := rows[0], true
	for i, cell := range first.Cells {
		if startsLikeNumber(first.Texts[i]) || (i > 0 && first.Texts[i] == "") {
			return false
		}
		bold = bold && (first.Texts[i] == "" || dom.Find(cell, isBold) != nil)
	}
	if bold {
		return true
	}
	// Two columns are as often labels and their values.
	const sample = 10
	below := rows[1:min(len(rows), sample)]
	for column := range first.Texts {
		if len(first.Texts) > 2 && !slices.ContainsFunc(below, func(row Row) bool { return !startsLikeNumber(row.Texts[column]) }) {
			return true
		}
	}
	return false
}

func isBold(n *html.Node) bool { return n.DataAtom == atom.B || n.DataAtom == atom.Strong }

func startsLikeNumber(text string) bool {
	text = strings.TrimLeft(text, "$€£¥+-−( ")
	return text != "" && '0' <= text[0] && text[0] <= '9'
}

func headersOf(head []Row, columns int) []string {
	headers := make([]string, columns)
	written := map[string]bool{}
	for column := range headers {
		var levels []string
		for _, row := range head {
			if text := row.Texts[column]; text != "" && (len(levels) == 0 || levels[len(levels)-1] != text) {
				levels = append(levels, text)
			}
		}
		headers[column] = strings.Join(levels, " / ")
		written[headers[column]] = true
	}
	uses := map[string]int{}
	for column, header := range headers {
		base := cmp.Or(header, "column_"+strconv.Itoa(column+1))
		name := base
		// A made-up name gives way to one that the page wrote.
		for uses[name] > 0 || (name != header && written[name]) {
			uses[base] = max(uses[base], 1) + 1
			name = base + "_" + strconv.Itoa(uses[base])
		}
		headers[column] = name
		uses[name]++
	}
	return headers
}
