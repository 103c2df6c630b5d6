package tree

import (
	"strconv"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const deepestList = 12

// Lists nests items that a file gives one after another. The zero value is ready.
type Lists struct{ open []openList }

type openList struct {
	node         *html.Node
	indent, next int
}

// Item is where an item stands.
type Item struct {
	// Indent is in any unit: an item goes inside the last one whose indent is smaller.
	Indent  int
	Ordered bool
	Number  int
}

// Add appends an item and returns its li. Anything else that was appended to parent ends the lists.
func (l *Lists) Add(parent *html.Node, item Item) *html.Node {
	last := l.closeDeeper(parent, item.Indent)
	if last != nil && (last.indent == item.Indent || len(l.open) == deepestList) {
		if ordered := last.node.DataAtom == atom.Ol; ordered == item.Ordered && (!ordered || last.next == item.Number) {
			last.next++
			return Add(last.node, atom.Li)
		}
		l.open = l.open[:len(l.open)-1]
	}
	if len(l.open) > 0 {
		parent = l.open[len(l.open)-1].node.LastChild
	}
	tag := atom.Ul
	if item.Ordered {
		tag = atom.Ol
	}
	list := Add(parent, tag)
	if item.Ordered && item.Number != 1 {
		SetAttr(list, "start", strconv.Itoa(item.Number))
	}
	l.open = append(l.open, openList{list, item.Indent, item.Number + 1})
	return Add(list, atom.Li)
}

// Within is the open item that a further paragraph at indent belongs to, or else parent.
func (l *Lists) Within(parent *html.Node, indent int) *html.Node {
	if last := l.closeDeeper(parent, indent); last != nil {
		return last.node.LastChild
	}
	return parent
}

func (l *Lists) closeDeeper(parent *html.Node, indent int) *openList {
	if len(l.open) > 0 && parent.LastChild != l.open[0].node {
		l.open = nil
	}
	for len(l.open) > 0 && l.open[len(l.open)-1].indent > indent {
		l.open = l.open[:len(l.open)-1]
	}
	if len(l.open) == 0 {
		return nil
	}
	return &l.open[len(l.open)-1]
}
