package docx

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/document/internal/tree"
	"forage/core/document/internal/xmltree"
	"forage/core/dom"
)

const widestSpan = 1000

// cell is a written cell, which cells below or beside it may extend.
type cell struct {
	node          *html.Node
	columns, rows int
}

func (r *reader) writeTable(parent *html.Node, source *xmltree.Node) {
	body := tree.Element(atom.Tbody)
	var above map[int]*cell
	var cells []*cell
	for row := range source.All("tr") {
		properties := row.Child("trpr")
		if properties.Child("del") != nil {
			continue
		}
		tag := atom.Td
		if body.FirstChild == nil {
			tag = atom.Th
		}
		var written []*cell
		written, above = r.writeRow(tree.Add(body, atom.Tr), row, tag, above)
		cells = append(cells, written...)
	}
	for _, c := range cells {
		tree.SetSpan(c.node, "colspan", c.columns)
		tree.SetSpan(c.node, "rowspan", c.rows)
	}
	if dom.Find(body, holdsText) != nil {
		tree.Add(parent, atom.Table).AppendChild(body)
	}
}

func holdsText(n *html.Node) bool {
	return n.FirstChild != nil && n.FirstChild.Type == html.TextNode && strings.TrimSpace(n.FirstChild.Data) != ""
}

// writeRow returns the cells that it wrote, and the cell that starts at or reaches down to each column.
func (r *reader) writeRow(tr *html.Node, row *xmltree.Node, tag atom.Atom, above map[int]*cell) ([]*cell, map[int]*cell) {
	var written []*cell
	here := map[int]*cell{}
	column := min(max(row.Child("trpr", "gridbefore").Int("val", 0), 0), widestSpan)
	if column > 0 {
		written = append(written, &cell{tree.Add(tr, tag), column, 1})
	}
	for source := range row.All("tc") {
		properties := source.Child("tcpr")
		width := min(max(properties.Child("gridspan").Int("val", 1), 1), widestSpan)
		switch {
		case continues(properties.Child("vmerge")) && above[column] != nil:
			here[column] = above[column]
			here[column].rows++
		case continues(properties.Child("hmerge")) && len(written) > 0:
			written[len(written)-1].columns += width
		default:
			here[column] = &cell{tree.Add(tr, tag), width, 1}
			written = append(written, here[column])
			r.writeBlocks(here[column].node, source)
			tree.UnwrapParagraph(here[column].node)
		}
		column += width
	}
	return written, here
}

func continues(merge *xmltree.Node) bool { return merge != nil && merge.Attr("val") != "restart" }
