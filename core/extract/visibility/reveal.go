package visibility

import (
	"math"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
)

// opensOnClick reports whether a switched-off element is a tab, a fold or the rest of a "read more".
func (f *finder) opensOnClick(n *html.Node) bool {
	if n.FirstChild == nil || isDialog(n) {
		return false
	}
	id := dom.Attr(n, "id")
	// React streams finished parts of a page in hidden elements named S:1, S:2 and so on.
	if strings.HasPrefix(id, "S:") || (id != "" && f.controlled[id]) {
		return true
	}
	if role := dom.Attr(n, "role"); role == "tabpanel" || role == "region" {
		return true
	}
	if state := dom.Attr(n, "data-state"); state == "closed" || state == "inactive" {
		return true
	}
	if !dom.IsBlock(n) && measure(n, shortestFold).text <= shortestFold {
		return false
	}
	for _, attr := range n.Attr {
		if (attr.Key == "id" || attr.Key == "class" || strings.HasPrefix(attr.Key, "data-")) && namesAFold(attr.Val) {
			return true
		}
	}
	return followsToggle(n) || f.isItemOfFolds(n.Parent)
}

// isItemOfFolds remembers its answers, as one element may have any number of hidden children.
func (f *finder) isItemOfFolds(n *html.Node) bool {
	isItem, known := f.foldItems[n]
	if !known {
		class := dom.Attr(n, "class")
		isItem = namesAFold(class) &&
			containsAny(class, "accordion", "Accordion", "collapsible", "faq", "tabs", "tab-content", "toggle", "spoiler", "read-more")
		f.foldItems[n] = isItem
	}
	return isItem
}

// followsToggle reports whether n comes right after a control that opens it, or a question that it answers.
func followsToggle(n *html.Node) bool {
	before := n.PrevSibling
	if before != nil && before.Type == html.TextNode {
		before = before.PrevSibling
	}
	if before == nil || before.Type != html.ElementNode || dom.Attr(before, "aria-haspopup") != "" {
		return false
	}
	if dom.Attr(before, "aria-expanded") == "false" || namesAFold(dom.Attr(before, "class")) {
		return true
	}
	const longestLabel = 200
	if size := measure(before, longestLabel); before.DataAtom == atom.P || size.text == 0 || size.text > longestLabel || size.elements > 10 {
		return false
	}
	label := dom.Text(before)
	return strings.HasSuffix(label, "?") || strings.HasSuffix(label, "？") || (before.DataAtom == atom.Button && namesAFold(label))
}

// shortestFold is the bytes of text below which an inline element is a label, such as "Show less".
const shortestFold = 24

func namesAFold(name string) bool {
	const longestName = 300
	name = strings.ToLower(name[:min(len(name), longestName)])
	if containsAny(name, "menu", "nav", "dropdown", "modal", "popup", "cookie", "search") {
		return false
	}
	name = strings.ReplaceAll(name, "table", "")
	return containsAny(name, "tab", "accordion", "collaps", "expand", "toggle", "more", "answer", "faq",
		"spoiler", "question", "panel", "transcript", "full-text", "fulltext", "full-desc", "footnote")
}

// curtain is a hidden element that holds the page itself, or nil.
func (f *finder) curtain() *html.Node {
	const (
		loadingText  = 60
		shortestPage = 200
	)
	if f.seen.hasHeadline && f.seen.text > loadingText {
		for _, n := range f.hidden {
			if n.DataAtom == atom.Main && !f.seen.hasMain {
				return n
			}
		}
		return nil
	}
	var largest *html.Node
	var size extent
	for _, n := range f.hidden {
		if s := measure(n, math.MaxInt); s.text > size.text && !isDialog(n) {
			largest, size = n, s
		}
	}
	if largest == nil || size.text <= f.seen.text || f.concealment(largest) != switchedOff {
		return nil
	}
	holdsLandmark := size.hasHeadline || size.hasMain
	if f.seen.text == 0 || (!f.seen.hasHeadline && holdsLandmark) ||
		(f.seen.text <= loadingText && size.text > shortestPage && size.elements > 3) ||
		(size.text > 20*f.seen.text && size.elements > 50) {
		return largest
	}
	return nil
}

func (f *finder) isLifted(n *html.Node) bool {
	return slices.Contains(f.lifted, n)
}

// extent is how much a part of a page holds.
type extent struct {
	text, elements       int
	hasHeadline, hasMain bool
}

func (e *extent) addText(n *html.Node) {
	// Past this much, white space no longer changes any decision, and trimming it costs time.
	const plenty = 1 << 16
	if e.text > plenty {
		e.text += len(n.Data)
		return
	}
	e.text += len(strings.TrimSpace(n.Data))
}

func (e *extent) addElement(n *html.Node) {
	e.elements++
	e.hasHeadline = e.hasHeadline || n.DataAtom == atom.H1
	e.hasMain = e.hasMain || n.DataAtom == atom.Main || n.DataAtom == atom.Article
}

// measure stops once it has seen more text than limit. Each node counts for a little, so that
// nested elements without text cannot make it read the same nodes over and over.
func measure(root *html.Node, limit int) extent {
	var size extent
	for n, steps := root, 0; n != nil && size.text <= limit && steps <= limit/4+8; steps++ {
		if n.Type == html.TextNode {
			size.addText(n)
		}
		if n.FirstChild == nil || dom.HoldsNoProse(n) {
			n = dom.After(n, root)
			continue
		}
		size.addElement(n)
		n = n.FirstChild
	}
	return size
}
