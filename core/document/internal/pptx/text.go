package pptx

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/document/internal/ooxml"
	"forage/core/document/internal/tree"
	"forage/core/document/internal/xmltree"
)

const listLevels = 9

func (r *reader) writeText(parent *html.Node, body *xmltree.Node, listStyles []*xmltree.Node) {
	var lists tree.Lists
	var counts [listLevels]int
	for paragraph := range body.All("p") {
		runs := r.runs(paragraph)
		if runs.Blank() {
			continue
		}
		properties := paragraph.Child("ppr")
		level := min(max(properties.Int("lvl", 0), 0), listLevels-1)
		bullet := bulletOf(properties)
		for i := 0; bullet == nil && i < len(listStyles); i++ {
			bullet = bulletOf(listStyles[i].Child("lvl" + strconv.Itoa(level+1) + "ppr"))
		}
		item := tree.Item{Indent: level, Ordered: bullet != nil && bullet.Name == "buautonum"}
		if item.Ordered {
			item.Number = bullet.Int("startat", 1) + counts[level]
			counts[level]++
			clear(counts[level+1:])
		} else {
			clear(counts[level:])
		}
		if bullet == nil || bullet.Name == "bunone" {
			runs.AppendTo(tree.Add(parent, atom.P))
		} else {
			runs.AppendTo(lists.Add(parent, item))
		}
	}
}

func bulletOf(properties *xmltree.Node) *xmltree.Node {
	for property := range properties.Children() {
		switch property.Name {
		case "bunone", "buchar", "bublip", "buautonum":
			return property
		}
	}
	return nil
}

func (r *reader) runs(paragraph *xmltree.Node) tree.Runs {
	var runs tree.Runs
	for node := range paragraph.Children() {
		switch node.Name {
		case "br":
			runs = append(runs, tree.Run{Text: "\n"})
		case "m":
			runs = append(runs, tree.Run{Text: ooxml.Formula(node)})
		case "alternatecontent":
			runs = append(runs, r.runs(ooxml.Alternative(node))...)
		case "r", "fld":
			properties := node.Child("rpr")
			baseline := properties.Int("baseline", 0)
			marks := tree.Marks(0).
				With(tree.Bold, ooxml.IsOn(properties.Attr("b"))).
				With(tree.Italic, ooxml.IsOn(properties.Attr("i"))).
				With(tree.Struck, properties.Attr("strike") == "dblStrike" || properties.Attr("strike") == "sngStrike").
				With(tree.Raised, baseline > 0).With(tree.Lowered, baseline < 0).
				With(tree.Code, tree.IsMonospace(properties.Child("latin").Attr("typeface")))
			link := r.relations.Links[properties.Child("hlinkclick").PrefixedAttr("id")]
			runs = append(runs, tree.Run{Text: node.Child("t").Text(), Link: link, Marks: marks})
		}
	}
	return runs
}

// oneLine joins the paragraphs and lines of a text body with spaces.
func (r *reader) oneLine(body *xmltree.Node) tree.Runs {
	var line tree.Runs
	for paragraph := range body.All("p") {
		if len(line) > 0 {
			line = append(line, tree.Run{Text: " "})
		}
		for _, run := range r.runs(paragraph) {
			run.Text = strings.ReplaceAll(run.Text, "\n", " ")
			line = append(line, run)
		}
	}
	return line
}
