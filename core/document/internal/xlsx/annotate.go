package xlsx

import (
	"context"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"forage/core/document/internal/grid"
	"forage/core/document/internal/xmltree"
)

// annotate adds merges and links from the XML that follows a sheet's cells. excelize would load
// the whole sheet for them, with a cell for every position up to the farthest.
func annotate(ctx context.Context, rows []grid.Row, tail string, links map[string]string) error {
	top, _, err := xmltree.Parse(ctx, tail)
	for merge := range top.All("mergecell") {
		from, to, _ := strings.Cut(merge.Attr("ref"), ":")
		left, upper, _ := excelize.CellNameToCoordinates(from)
		right, lower, _ := excelize.CellNameToCoordinates(to)
		if cell := cellAt(rows, from); cell != nil {
			cell.MoreColumns, cell.MoreRows = max(right-left, 0), max(lower-upper, 0)
		}
	}
	for link := range top.All("hyperlink") {
		from, _, _ := strings.Cut(link.Attr("ref"), ":")
		if cell := cellAt(rows, from); cell != nil {
			cell.Link = links[link.PrefixedAttr("id")]
			if location := link.Attr("location"); cell.Link != "" && location != "" {
				cell.Link += "#" + location
			}
		}
	}
	return err
}

func cellAt(rows []grid.Row, name string) *grid.Cell {
	column, row, _ := excelize.CellNameToCoordinates(name)
	i, found := slices.BinarySearchFunc(rows, row-1, func(r grid.Row, index int) int { return r.Index - index })
	if !found {
		return nil
	}
	j, found := slices.BinarySearchFunc(rows[i].Cells, column-1, func(c grid.Cell, at int) int { return c.Column - at })
	if !found {
		return nil
	}
	return &rows[i].Cells[j]
}
