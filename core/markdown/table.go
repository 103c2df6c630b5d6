package markdown

import (
	"bytes"
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/markdown/internal/emit"
	"forage/core/markdown/internal/tree"
	"forage/core/table"
)

// bytesPerPlace is the memory of a place in a grid and in a sheet.
const bytesPerPlace = 16

// longestRepeatedAcross is the size past which a cell merged across columns is a note, not a value,
// and is written once.
const longestRepeatedAcross = 300

func (r *renderer) table(n *html.Node) {
	switch {
	case r.out.Layout() != emit.Flow:
		r.flattenedTable(n)
	case r.holdsNotes(n) || tree.ContainsAny(dom.Attr(n, "class"), "ltx_eqn_table", "disp-formula") || !table.IsData(n):
		r.children(n)
	default:
		grid, err := table.Expand(n, r.Omit)
		if err != nil {
			r.err = err
			return
		}
		r.repeat(grid.Added * bytesPerPlace)
		r.grid(grid)
	}
}

func (r *renderer) holdsNotes(n *html.Node) bool {
	return len(r.notes.Notes) > 0 && tree.Near(n, 8, func(row *html.Node) bool { return row.DataAtom == atom.Tr && r.notes.Owner(row) != nil }) != nil
}

// layoutRow keeps a row of short phrases, such as a label and its value, on one line.
func (r *renderer) layoutRow(row *html.Node) {
	const longest = 200
	_, short := tree.ShortText(row, longest)
	if short && tree.Near(row, 40, func(n *html.Node) bool {
		return n != row && n.Parent != row && (dom.IsBlock(n) || n.DataAtom == atom.Br)
	}) == nil {
		r.flattenedTable(row)
	} else {
		r.children(row)
	}
}

// flattenedTable writes a table inside a cell, a row to a line.
func (r *renderer) flattenedTable(n *html.Node) {
	for child := n.FirstChild; child != nil; child = r.after(child) {
		switch {
		case r.Omit[child] || r.belongsToNote(child):
		case child.DataAtom == atom.Td || child.DataAtom == atom.Th:
			r.children(child)
			r.out.Space()
		case child.DataAtom == atom.Tr || child.DataAtom == atom.Tbody || child.DataAtom == atom.Thead || child.DataAtom == atom.Tfoot:
			r.flattenedTable(child)
			r.out.Block()
		default:
			r.node(child)
		}
	}
}

// sheet is a grid's rendered cells, row by row, as ranges of one buffer.
type sheet struct {
	text    []byte
	ranges  [][2]int32
	columns []int // that have content
	width   int
}

func (s *sheet) cell(row, column int) []byte {
	at := s.ranges[row*s.width+column]
	return s.text[at[0]:at[1]]
}

// row reuses cells. It is empty if none of them has content.
func (s *sheet) row(cells [][]byte, row int) [][]byte {
	cells, filled := cells[:0], false
	for _, column := range s.columns {
		cell := s.cell(row, column)
		cells, filled = append(cells, cell), filled || len(cell) > 0
	}
	if !filled {
		return cells[:0]
	}
	return cells
}

func (r *renderer) grid(grid table.Grid) {
	if grid.Caption != nil {
		r.node(grid.Caption)
	}
	s := r.renderCells(grid)
	if r.err != nil || len(s.columns) == 0 {
		return
	}
	r.out.Block()
	body := 0
	if r.Format == Markdown {
		r.header(grid, &s)
		body = grid.HeaderRows
	}
	var cells [][]byte
	for row := body; row < len(grid.Rows); row++ {
		if cells = s.row(cells, row); len(cells) > 0 {
			r.out.Row(cells)
		}
	}
	r.out.Block()
}

func (r *renderer) renderCells(grid table.Grid) sheet {
	s := sheet{width: grid.Columns(), ranges: make([][2]int32, 0, len(grid.Rows)*grid.Columns())}
	filled := make([]bool, s.width)
	r.out = &r.cells
	r.out.Reset(r.Format != Markdown)
	for y, row := range grid.Rows {
		for x, cell := range row {
			var at [2]int32
			switch {
			case cell == nil || r.err != nil:
			case !grid.Continues(y, x):
				at = r.renderCell(cell)
				filled[x] = filled[x] || at[1] > at[0]
			case r.Format != Markdown: // repeating a value would add words
			case x > 0 && row[x-1] == cell:
				if left := s.ranges[len(s.ranges)-1]; left[1]-left[0] <= longestRepeatedAcross {
					at = left
				}
				r.repeat(int(at[1] - at[0]))
			default:
				at = s.ranges[len(s.ranges)-s.width]
				r.repeat(int(at[1] - at[0]))
			}
			s.ranges = append(s.ranges, at)
		}
	}
	for column, hasContent := range filled {
		if hasContent {
			s.columns = append(s.columns, column)
		}
	}
	s.text, r.out, r.lastImage = r.cells.Bytes(), &r.page, shownImage{}
	r.cellWords += r.cells.Words()
	return s
}

func (r *renderer) renderCell(cell *html.Node) [2]int32 {
	start := len(r.out.Bytes())
	r.out.BeginCell()
	r.lastImage.address = ""
	if !r.Omit[cell] {
		r.children(cell)
		if r.Format == Markdown && len(r.out.Bytes()) == start && cell.FirstChild != nil {
			r.out.Text(iconMeaning(cell))
		}
	}
	return [2]int32{int32(start), int32(r.out.EndCell())}
}

// iconMeaning reads the ticks and crosses of comparison tables, which are drawn without text.
func iconMeaning(cell *html.Node) (meaning string) {
	tree.Near(cell, 12, func(n *html.Node) bool {
		if n.Type != html.ElementNode || n == cell || n.DataAtom == atom.Img {
			return false
		}
		if n.DataAtom == atom.Input || n.DataAtom == atom.Button || n.DataAtom == atom.A {
			return true
		}
		names := strings.ToLower(tree.Hint(n, "class") + " " + tree.Hint(n, "data-icon") + " ")
		switch meaning = strings.TrimSpace(tree.Hint(n, "aria-label")); {
		case meaning != "":
		case tree.ContainsAny(names, "-check ", "-check-", "checkmark", "-tick ") || strings.HasPrefix(names, "check "):
			meaning = "✓"
		case tree.ContainsAny(names, "-times ", "xmark", "-cross ", "lucide-x "):
			meaning = "✗"
		}
		return meaning != ""
	})
	return meaning
}

// header joins the header rows into the one that markdown allows. It is empty if the table has none.
func (r *renderer) header(grid table.Grid, s *sheet) {
	cells, alignments := make([][]byte, len(s.columns)), make([]emit.Alignment, len(s.columns))
	for i, column := range s.columns {
		var parts [][]byte
		for row := range grid.HeaderRows {
			if part := s.cell(row, column); len(part) > 0 && (len(parts) == 0 || !bytes.Equal(part, parts[len(parts)-1])) {
				parts = append(parts, part)
			}
		}
		cells[i] = bytes.Join(parts, []byte(" / "))
		alignments[i] = alignmentOf(grid.Rows[len(grid.Rows)-1][column])
	}
	r.out.Row(cells)
	r.out.HeaderRule(alignments)
}

func alignmentOf(cell *html.Node) emit.Alignment {
	if cell == nil {
		return emit.Left
	}
	switch cmp.Or(dom.Attr(cell, "align"), tree.Style(tree.Hint(cell, "style"), "text-align")) {
	case "center":
		return emit.Centre
	case "right":
		return emit.Right
	}
	return emit.Left
}
