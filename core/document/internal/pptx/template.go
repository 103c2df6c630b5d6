package pptx

import (
	"cmp"

	"forage/core/document/internal/xmltree"
)

// template is a slide's layout and master, from which placeholders inherit their place and bullets.
type template struct {
	layoutByIndex, masterByRole map[string]*xmltree.Node
	bodyStyle                   *xmltree.Node
}

func (r *reader) readTemplate(layout string) *template {
	if known := r.templates[layout]; known != nil {
		return known
	}
	master := r.file.OptionalRoot(r.file.Relations(layout, nil).ByType["slidemaster"])
	t := &template{map[string]*xmltree.Node{}, map[string]*xmltree.Node{}, master.Child("txstyles", "bodystyle")}
	for shape := range r.file.OptionalRoot(layout).All("sp") {
		if slot := placeholder(shape); slot != nil {
			t.layoutByIndex[slot.Attr("idx")] = shape
		}
	}
	for shape := range master.All("sp") {
		t.masterByRole[role(shape)] = shape
	}
	r.templates[layout] = t
	return t
}

func placeholder(shape *xmltree.Node) *xmltree.Node { return shape.First().Child("nvpr", "ph") }

// role is the kind of placeholder that shape is, or "".
func role(shape *xmltree.Node) string {
	slot := placeholder(shape)
	switch kind := slot.Attr("type"); {
	case slot == nil:
		return ""
	case kind == "ctrTitle":
		return "title"
	case kind == "" || kind == "obj":
		return "body"
	default:
		return kind
	}
}

// lineage is shape and the placeholders that it inherits from, nearest first. Some may be nil.
func (t *template) lineage(shape *xmltree.Node) []*xmltree.Node {
	slot := placeholder(shape)
	if slot == nil {
		return []*xmltree.Node{shape}
	}
	return []*xmltree.Node{shape, t.layoutByIndex[slot.Attr("idx")], t.masterByRole[role(shape)]}
}

func (t *template) offset(shape *xmltree.Node) *xmltree.Node {
	for _, source := range t.lineage(shape) {
		frame := cmp.Or(source.Child("sppr"), source.Child("grpsppr"), source)
		if offset := frame.Child("xfrm", "off"); offset != nil {
			return offset
		}
	}
	return nil
}

// listStyles are the styles that may give shape's paragraphs a bullet, nearest first.
func (t *template) listStyles(shape *xmltree.Node) []*xmltree.Node {
	var styles []*xmltree.Node
	for _, source := range t.lineage(shape) {
		styles = append(styles, source.Child("txbody", "lststyle"))
	}
	if role(shape) == "body" {
		styles = append(styles, t.bodyStyle)
	}
	return styles
}
