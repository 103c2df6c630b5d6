package tex

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"

	"forage/core/dom"
)

func (c *converter) fenced(n *html.Node) {
	attribute := func(key, otherwise string) string {
		if value, ok := dom.LookupAttr(n, key); ok {
			return strings.TrimSpace(value)
		}
		return otherwise
	}
	opening, closing, parts := attribute("open", "("), attribute("close", ")"), operands(n)
	if environment := matrices[opening+closing]; environment != "" && len(parts) == 1 && nameOf(parts[0]) == "mtable" {
		c.table(parts[0], environment)
		return
	}
	_, size := utf8.DecodeRuneInString(attribute("separators", ","))
	separator := attribute("separators", ",")[:size]
	c.token("mo", opening, "")
	for i, part := range parts {
		if i > 0 {
			c.token("mo", separator, "")
		}
		c.convert(part)
	}
	c.token("mo", closing, "")
}

func (c *converter) bracketedTable(parts []*html.Node) bool {
	if len(parts) < 2 || len(parts) > 3 || nameOf(parts[1]) != "mtable" {
		return false
	}
	brackets := soleToken(parts[0])
	if len(parts) == 3 {
		if nameOf(parts[2]) != "mo" {
			return false
		}
		brackets += soleToken(parts[2])
	}
	if matrices[brackets] != "" {
		c.table(parts[1], matrices[brackets])
	}
	return matrices[brackets] != ""
}

func (c *converter) table(table *html.Node, environment string) {
	rows := operands(table)
	if environment == "" && len(rows) > 1 {
		if environment = "matrix"; strings.HasPrefix(dom.Attr(table, "columnalign"), "right") || dom.Attr(table, "displaystyle") == "true" {
			environment = "aligned"
		}
	}
	if environment != "" {
		c.write(`\begin{` + environment + "}")
		defer c.write(`\end{` + environment + "}")
	}
	for i, row := range rows {
		if i > 0 {
			c.write(` \\ `)
		}
		cells := operands(row)
		var label []*html.Node
		if row.Data == "mlabeledtr" && len(cells) > 0 {
			label, cells = cells[:1], cells[1:]
		}
		for j, cell := range cells {
			if j > 0 && environment != "" {
				c.write(" & ")
			}
			c.convert(cell)
		}
		if label != nil {
			c.enclose(`\qquad `, label, "")
		}
	}
}
