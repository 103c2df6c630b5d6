package pptx

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/document/internal/grid"
	"forage/core/document/internal/ooxml"
	"forage/core/document/internal/tree"
	"forage/core/document/internal/xmltree"
)

// writeGraphic writes a table, a chart's data or a diagram's labels.
func (r *reader) writeGraphic(parent *html.Node, data *xmltree.Node) {
	for graphic := range data.Children() {
		switch graphic.Name {
		case "tbl":
			r.writeTable(parent, graphic)
		case "chart":
			r.writeChart(parent, r.file.OptionalRoot(r.relations.Parts[graphic.PrefixedAttr("id")]).Child("chart"))
		case "relids":
			var lists tree.Lists
			for point := range r.file.OptionalRoot(r.relations.Parts[graphic.Attr("dm")]).All("pt") {
				if label := r.oneLine(point.Child("t")); !label.Blank() {
					label.AppendTo(lists.Add(parent, tree.Item{}))
				}
			}
		}
	}
}

func (r *reader) writeTable(parent *html.Node, source *xmltree.Node) {
	const widestSpan = 1000
	body, tag := tree.Add(tree.Add(parent, atom.Table), atom.Tbody), atom.Th
	for row := range source.All("tr") {
		tr := tree.Add(body, atom.Tr)
		for cell := range row.All("tc") {
			if ooxml.IsOn(cell.Attr("hmerge")) || ooxml.IsOn(cell.Attr("vmerge")) {
				continue
			}
			node := tree.Add(tr, tag)
			tree.SetSpan(node, "colspan", min(cell.Int("gridspan", 1), widestSpan))
			tree.SetSpan(node, "rowspan", min(cell.Int("rowspan", 1), widestSpan))
			r.writeText(node, cell.Child("txbody"), nil)
			tree.UnwrapParagraph(node)
		}
		tag = atom.Td
	}
}

// writeChart writes the values that a chart keeps: a row for each category, a column for each series.
func (r *reader) writeChart(parent *html.Node, chart *xmltree.Node) {
	const mostSeries = 255
	if title := r.oneLine(chart.Child("title", "tx")); !title.Blank() {
		title.AppendTo(tree.Add(parent, atom.P))
	}
	series := slices.Collect(chart.All("ser"))
	if len(series) == 0 || len(series) > mostSeries {
		return
	}
	header, byIndex := grid.Row{}, map[int]grid.Row{}
	addColumn := func(column int, name string, values *xmltree.Node) {
		header.Add(column, name)
		// Of several levels of categories, the first is the innermost.
		for point := range cmp.Or(values.Find("lvl"), values).All("pt") {
			index := max(point.Int("idx", 0), 0) + 1
			row := byIndex[index]
			row.Index = index
			if row.Add(column, shortened(point.Child("v").Text())); len(row.Cells) > 0 {
				byIndex[index] = row
			}
		}
	}
	addColumn(0, "Category", cmp.Or(series[0].Child("cat"), series[0].Child("xval")))
	for i, one := range series {
		addColumn(i+1, cmp.Or(one.Child("tx").Find("v").Text(), "Value"), cmp.Or(one.Child("val"), one.Child("yval")))
	}
	rows := []grid.Row{header}
	for _, index := range slices.Sorted(maps.Keys(byIndex)) {
		rows = append(rows, byIndex[index])
	}
	if err := r.charts.Write(parent, rows); err != nil {
		r.file.Fail(err)
	}
}

// shortened writes 4.4000000000000004, as Office stores it, as 4.4.
func shortened(value string) string {
	const shownDigits = 15
	if number, err := strconv.ParseFloat(value, 64); err == nil && len(value) > shownDigits && strings.Contains(value, ".") {
		return strconv.FormatFloat(number, 'g', shownDigits, 64)
	}
	return value
}
