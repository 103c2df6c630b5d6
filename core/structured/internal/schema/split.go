package schema

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// expand turns the values of a match into the items of a list.
func (fl *filler) expand(values []value, f *field, depth int) (items []value) {
	for _, v := range values {
		switch {
		case !fl.page.Spend(costOfValue):
			return nil
		case v.thing != nil && v.thing.get("itemlistelement") != nil && depth < 2:
			items = append(items, fl.expand(v.thing.get("itemlistelement"), f, depth+1)...)
		case v.node != nil:
			items = append(items, fl.itemsIn(v, f, len(values) == 1)...)
		case v.thing == nil && len(values) == 1 && !f.wantsLink:
			items = append(items, split(v, f)...)
		default:
			items = append(items, v)
		}
	}
	return items
}

func (fl *filler) itemsIn(v value, f *field, isOnly bool) (items []value) {
	tags := []atom.Atom{atom.Li}
	switch {
	case f.concept == picture:
		tags = []atom.Atom{atom.Img}
	case isOnly && (f.wantsLink || f.concept.has(isSeveral)):
		tags = append(tags, atom.A)
	case isOnly && f.concept.has(isProse):
		tags = append(tags, atom.P)
	}
	for _, tag := range tags {
		fl.page.Walk(v.node, func(n *html.Node) bool {
			if n.DataAtom == tag {
				items = append(items, value{node: n})
			}
			return n.DataAtom != tag
		})
		if len(items) > 0 {
			return items
		}
	}
	if isOnly && !f.wantsLink {
		return split(fl.read(v, f), f)
	}
	return []value{v}
}

var (
	breakAtTags   = strings.NewReplacer("</li>", "</li>\n", "</p>", "</p>\n", "<br", "\n<br")
	breakAtCommas = strings.NewReplacer(", ", "\n", "; ", "\n", "、", "\n")
)

// split parts one text into a list: at its lines, or else at its commas unless it is prose.
func split(v value, f *field) (items []value) {
	v.node = nil
	text := breakAtTags.Replace(v.text)
	isProse := f.concept.has(isProse) || (!f.concept.has(isSeveral) && strings.Contains(text, ". "))
	if !strings.Contains(text, "\n") && !isProse {
		text = breakAtCommas.Replace(text)
		if f.concept.has(isSeveral) {
			text = strings.ReplaceAll(text, ",", "\n")
		}
		if f.concept == author {
			text = strings.ReplaceAll(text, " and ", "\n")
		}
	}
	for line := range strings.Lines(text) {
		v.text = strings.TrimSpace(line)
		items = append(items, v)
	}
	return items
}
