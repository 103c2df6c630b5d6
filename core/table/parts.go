package table

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
)

// Is reports whether n is a table element or has the role of one.
func Is(n *html.Node) bool {
	if n.DataAtom == atom.Table {
		return true
	}
	switch dom.Attr(n, "role") {
	case "table", "grid", "treegrid":
		return true
	}
	return false
}

type row struct{ node, group *html.Node }

type parts struct {
	caption  *html.Node
	rows     []row // as shown: head, body, foot
	headRows int
}

func findParts(table *html.Node, omit dom.Omitted) parts {
	var found parts
	var head, foot []row
	dom.Walk(table, func(n *html.Node) bool {
		switch {
		case n == table:
			return true
		case n.Type != html.ElementNode || omit[n]:
		case n.DataAtom == atom.Caption || dom.Attr(n, "role") == "caption":
			if found.caption == nil {
				found.caption = n
			}
		case !isRow(n):
			return !Is(n)
		case n.Parent.DataAtom == atom.Thead && (len(head) == 0 && len(found.rows) == 0 || len(head) > 0 && head[0].group == n.Parent):
			head = append(head, row{n, n.Parent})
		case n.Parent.DataAtom == atom.Tfoot:
			foot = append(foot, row{n, n.Parent})
		default:
			found.rows = append(found.rows, row{n, n.Parent})
		}
		return false
	})
	if len(head)+len(foot) > 0 {
		found.rows = slices.Concat(head, found.rows, foot)
	}
	found.headRows = len(head)
	return found
}

func isRow(n *html.Node) bool {
	return n.DataAtom == atom.Tr || dom.Attr(n, "role") == "row"
}

func isCell(n *html.Node) bool {
	if n.DataAtom == atom.Td || n.DataAtom == atom.Th {
		return true
	}
	switch dom.Attr(n, "role") {
	case "cell", "gridcell", "columnheader", "rowheader":
		return true
	}
	return false
}

// nextCell is the cell of row that follows previous, or the first one. ARIA cells may be wrapped.
func nextCell(row, previous *html.Node) *html.Node {
	n := row.FirstChild
	if previous != nil {
		n = dom.After(previous, row)
	}
	for n != nil && !isCell(n) {
		if n.FirstChild != nil && !Is(n) {
			n = n.FirstChild
		} else {
			n = dom.After(n, row)
		}
	}
	return n
}

func isBlank(cell *html.Node) bool {
	blank := true
	dom.Walk(cell, func(n *html.Node) bool {
		blank = blank && n.DataAtom != atom.Img && n.DataAtom != atom.Table && !isVisibleText(n)
		return blank && !dom.HoldsNoProse(n)
	})
	return blank
}

func hasPlainText(cell *html.Node) bool {
	plain := false
	dom.Walk(cell, func(n *html.Node) bool {
		plain = plain || n.DataAtom == atom.Table || isVisibleText(n)
		return !plain && !isBold(n) && !dom.HoldsNoProse(n)
	})
	return plain
}

func isBold(n *html.Node) bool {
	return n.DataAtom == atom.B || n.DataAtom == atom.Strong || n.DataAtom == atom.Th || dom.HeadingLevel(n) > 0
}

func isVisibleText(n *html.Node) bool {
	return n.Type == html.TextNode && strings.TrimSpace(n.Data) != ""
}
