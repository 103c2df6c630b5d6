// Package pptx reads PowerPoint presentations: each slide is a heading, its content and its notes.
package pptx

import (
	"cmp"
	"context"
	"math"
	"net/url"
	"slices"
	"strconv"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/document/internal/grid"
	"forage/core/document/internal/ooxml"
	"forage/core/document/internal/tree"
	"forage/core/document/internal/xmltree"
	"forage/core/fault"
)

const maxSlides = 5000

type reader struct {
	file *ooxml.Package
	base *url.URL
	// relations and template belong to the slide being read.
	relations ooxml.Relations
	template  *template
	templates map[string]*template
	charts    grid.Writer
}

// Convert reads body. Links resolve against base, which may be nil.
func Convert(ctx context.Context, body []byte, base *url.URL) (*tree.Document, error) {
	doc, parent := tree.New()
	file := ooxml.Open(ctx, body, "PPTX")
	main := file.Main(doc, "ppt/presentation.xml")
	parts := file.Relations(main, nil).Parts
	slides := slices.Collect(file.Root(main).Child("sldidlst").All("sldid"))
	if doc.PageCount = len(slides); doc.PageCount > maxSlides {
		return nil, fault.New(fault.ContentTooComplex, "the presentation has more than %d slides", maxSlides)
	}
	r := reader{file: file, base: base, templates: map[string]*template{}}
	hidden := 0
	for i, entry := range slides {
		part := parts[entry.PrefixedAttr("id")]
		slide := file.Root(part)
		if show := slide.Attr("show"); show != "" && !ooxml.IsOn(show) {
			hidden++
			continue
		}
		r.relations = file.Relations(part, base)
		r.template = r.readTemplate(r.relations.ByType["slidelayout"])
		r.writeSlide(parent, slide, i+1)
		r.writeNotes(parent, r.relations.ByType["notesslide"])
	}
	if hidden > 0 {
		doc.Warn("Hidden slides were left out: %d of %d.", hidden, len(slides))
	}
	return doc, file.Err()
}

func (r *reader) writeSlide(parent *html.Node, slide *xmltree.Node, number int) {
	shapes := r.shapesInOrder(slide.Find("sptree"))
	title := tree.Runs{{Text: "Slide " + strconv.Itoa(number)}}
	for i, shape := range shapes {
		if role(shape) != "title" {
			continue
		}
		if runs := r.oneLine(shape.Child("txbody")); !runs.Blank() {
			title, shapes = runs, slices.Delete(shapes, i, i+1)
			break
		}
	}
	title.Clear(tree.Bold).AppendTo(tree.Add(parent, atom.H2))
	for _, shape := range shapes {
		switch role(shape) {
		case "sldNum", "dt", "ftr", "hdr":
		default:
			r.writeText(parent, shape.Child("txbody"), r.template.listStyles(shape))
			r.writeGraphic(parent, shape.Child("graphic", "graphicdata"))
		}
	}
}

func (r *reader) writeNotes(parent *html.Node, part string) {
	if !r.file.Has(part) {
		return
	}
	r.relations = r.file.Relations(part, r.base)
	notes := tree.Element(atom.Blockquote)
	tree.AddText(tree.Add(tree.Add(notes, atom.P), atom.Strong), "Notes")
	for shape := range r.file.Root(part).All("sp") {
		if placeholder(shape) == nil || role(shape) == "body" {
			r.writeText(notes, shape.Child("txbody"), nil)
		}
	}
	if notes.FirstChild != notes.LastChild {
		parent.AppendChild(notes)
	}
}

// shapesInOrder lists the visible shapes from the top down, and from the left where they stand
// level. A file has them in the order of drawing. A group's shapes stay together.
func (r *reader) shapesInOrder(group *xmltree.Node) []*xmltree.Node {
	type placed struct {
		node *xmltree.Node
		x, y int
	}
	var all []placed
	for node := range group.Children() {
		if node.Name == "alternatecontent" {
			node = ooxml.Alternative(node).First()
		}
		if node == nil || ooxml.IsOn(node.First().Child("cnvpr").Attr("hidden")) {
			continue
		}
		if node.Name == "sp" || node.Name == "grpsp" || node.Name == "graphicframe" {
			offset := r.template.offset(node)
			all = append(all, placed{node, offset.Int("x", 0), offset.Int("y", math.MaxInt32)})
		}
	}
	slices.SortStableFunc(all, func(a, b placed) int { return cmp.Compare(a.y, b.y) })
	const level = 180_000 // Half a centimetre.
	for i := 1; i < len(all); i++ {
		if all[i].y-all[i-1].y < level {
			all[i].y = all[i-1].y
		}
	}
	slices.SortStableFunc(all, func(a, b placed) int { return cmp.Or(cmp.Compare(a.y, b.y), cmp.Compare(a.x, b.x)) })
	var shapes []*xmltree.Node
	for _, shape := range all {
		if shape.node.Name == "grpsp" {
			shapes = append(shapes, r.shapesInOrder(shape.node)...)
		} else {
			shapes = append(shapes, shape.node)
		}
	}
	return shapes
}
