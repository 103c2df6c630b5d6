package markdown

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/markdown/internal/emit"
	"forage/core/markdown/internal/tree"
)

// list numbers its items, which may lie anywhere below it.
type list struct {
	next emit.Item
	step int
}

func (r *renderer) newList(ordered bool) list {
	r.lists++
	return list{emit.Item{List: r.lists, Ordered: ordered, Number: 1}, 1}
}

func (l *list) take(item *html.Node) emit.Item {
	if l.next.Ordered {
		l.next.Number = numberIn(item, "value", l.next.Number)
	}
	taken := l.next
	l.next.Number += l.step
	return taken
}

func numberIn(n *html.Node, key string, otherwise int) int {
	if value := strings.TrimSpace(dom.Attr(n, key)); value != "" {
		if number, err := strconv.Atoi(value); err == nil {
			return number
		}
	}
	return otherwise
}

// itemsOf leaves each item open until the next, as editors put a nested list after its item
// rather than inside it, or only give the items a level.
func (r *renderer) itemsOf(n *html.Node) {
	outer, current := r.list, r.newList(n.DataAtom == atom.Ol)
	if _, reversed := dom.LookupAttr(n, "reversed"); reversed {
		current.next.Number, current.step = countItems(n), -1
	}
	current.next.Number = numberIn(n, "start", current.next.Number)
	r.list = current
	var levels outline
	for child := n.FirstChild; child != nil; child = r.after(child) {
		switch {
		case tree.IsBlank(child):
			r.out.Space()
		case child.DataAtom == atom.Li && r.notes.Owner(child) != nil:
			r.closeLevels(&levels, 0)
			r.list.take(child)
			r.node(child)
		case child.DataAtom == atom.Li && r.Omit[child]:
		case child.DataAtom == atom.Li:
			r.item(child, &levels)
		case child.DataAtom == atom.Ul || child.DataAtom == atom.Ol:
			r.node(child)
		default:
			r.closeLevels(&levels, 0)
			r.node(child)
		}
	}
	r.closeLevels(&levels, 0)
	r.list = outer
}

func countItems(n *html.Node) (count int) {
	for child := range n.ChildNodes() {
		if child.DataAtom == atom.Li {
			count++
		}
	}
	return count
}

// outline holds the open items of a list whose items state their own level.
type outline struct {
	open   int
	nested []list // of level 1 and deeper
}

func (r *renderer) closeLevels(o *outline, keep int) {
	for ; o.open > keep; o.open-- {
		r.out.End()
	}
}

// beginAtLevel opens an item of top, or of a list nested below it.
func (r *renderer) beginAtLevel(o *outline, level int, top *list, item *html.Node, ordered bool) {
	level = min(level, o.open)
	r.closeLevels(o, level)
	if o.nested = o.nested[:min(len(o.nested), level)]; len(o.nested) < level {
		o.nested = append(o.nested, r.newList(ordered))
	}
	if level > 0 {
		top = &o.nested[level-1]
	}
	r.out.BeginItem(top.take(item))
	o.open++
}

func (r *renderer) item(n *html.Node, levels *outline) {
	// An item that holds nothing but a list is how some editors nest it under the item before.
	if only := tree.First(n); levels.open > 0 && only != nil && (only.DataAtom == atom.Ul || only.DataAtom == atom.Ol) && tree.Next(only) == nil {
		r.node(only)
		return
	}
	level := 0
	if _, indent, ok := strings.Cut(dom.Attr(n, "class"), "ql-indent-"); ok {
		level = leadingDigit(indent)
	}
	r.beginAtLevel(levels, level, &r.list, n, r.list.next.Ordered)
	outer := r.list
	r.list, r.openItem = list{}, n
	r.element(n)
	r.list = outer
}

func leadingDigit(s string) int {
	if s == "" || !tree.IsNumber(s[:1]) {
		return 0
	}
	return int(s[0] - '0')
}

// listItem writes the content of an li, and opens an item for one that is no child of a list.
func (r *renderer) listItem(n *html.Node) {
	if n == r.openItem || r.note != nil && n == r.note.First {
		if state := cmp.Or(dom.Attr(n, "data-checked"), dom.Attr(n, "data-list")); state == "true" || state == "false" || strings.HasSuffix(state, "checked") {
			r.out.Task(state == "true" || state == "checked")
		}
		r.children(n)
		return
	}
	if r.list.step == 0 {
		r.list = r.newList(false)
	}
	r.out.BeginItem(r.list.take(n))
	outer := r.list
	r.list = list{}
	r.children(n)
	r.list = outer
	r.out.End()
}

// wordList writes the run of paragraphs that Microsoft Word exports for a list.
func (r *renderer) wordList(first *html.Node) {
	var levels outline
	top := r.newList(hasNumberedMarker(first))
	last := first
	for n := first; n != nil && n.Type == html.ElementNode && readTraits(n).has(wordItem) && r.err == nil; n = tree.Next(n) {
		if last = n; !r.Omit[n] {
			_, level, _ := strings.Cut(tree.Style(dom.Attr(n, "style"), "mso-list"), "level")
			r.beginAtLevel(&levels, max(leadingDigit(level)-1, 0), &top, n, hasNumberedMarker(n))
			r.children(n)
		}
		if first == r.root {
			break
		}
	}
	r.closeLevels(&levels, 0)
	r.takenUpTo = last
}

func hasNumberedMarker(paragraph *html.Node) bool {
	text := tree.Near(paragraph, 12, tree.HasText)
	return text != nil && strings.ContainsAny(text.Data[:min(len(text.Data), 6)], ".)")
}
