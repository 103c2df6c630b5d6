package footnote

import (
	"net/url"
	"sort"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/markdown/internal/tree"
)

// place is a node and its position in the page.
type place struct {
	node  *html.Node
	order int
}

// index is what one walk over the whole page learns about its notes.
type index struct {
	targets map[string]place
	// links has the position of everything that may be a reference.
	links map[*html.Node]int
	// byMarker has, in page order, where the notes start that no link leads to.
	byMarker map[string][]place
}

func newIndex(member *html.Node) *index {
	root := member
	for root.Parent != nil {
		root = root.Parent
	}
	page := &index{targets: map[string]place{}, links: map[*html.Node]int{}, byMarker: map[string][]place{}}
	order := 0
	dom.Walk(root, func(n *html.Node) bool {
		if n.Type != html.ElementNode {
			return true
		}
		order++
		page.add(place{n, order})
		return !dom.HoldsNoProse(n)
	})
	return page
}

func (page *index) add(at place) {
	n := at.node
	for _, attr := range n.Attr {
		switch {
		case attr.Key == "id" && n.DataAtom != atom.Input || attr.Key == "name" && n.DataAtom == atom.A:
			if _, taken := page.targets[attr.Val]; !taken {
				page.targets[attr.Val] = at
			}
			if number, ok := strings.CutPrefix(attr.Val, "footnote-"); ok && dom.IsBlock(n) {
				page.addNumbered(number, at)
			}
		case attr.Key == "href" && strings.Contains(attr.Val, "#"):
			page.links[n] = at.order
		}
	}
	switch n.DataAtom {
	case atom.Sup:
		page.links[n] = at.order
		if text, _ := tree.ShortText(n, longestMarker); opensLine(n) {
			marker, _ := markerOf(text)
			page.addNumbered(marker, at)
		}
	case atom.Ol:
		if listsNotes(n) {
			page.addList(at)
		}
	case atom.Hr, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		if n.DataAtom == atom.Hr || titlesNotes(n) {
			page.addParagraphs(at)
		}
	}
}

func (page *index) addNumbered(marker string, at place) {
	if isNumberOrSign(marker) {
		page.byMarker[marker] = append(page.byMarker[marker], at)
	}
}

func (page *index) addList(list place) {
	number, err := strconv.Atoi(dom.Attr(list.node, "start"))
	if err != nil {
		number = 1
	}
	for item := range list.node.ChildNodes() {
		if item.DataAtom == atom.Li {
			page.addNumbered(strconv.Itoa(number), place{item, list.order})
			number++
		}
	}
}

// addParagraphs takes the paragraphs after a rule or a title that open with a bold or bracketed number.
func (page *index) addParagraphs(title place) {
	for p := tree.Next(title.node); p != nil && p.DataAtom == atom.P; {
		marker, setOff := openingMarker(p)
		if marker == "" || !setOff && title.node.DataAtom == atom.Hr {
			return
		}
		page.addNumbered(marker, place{p, title.order})
		p = tree.Next(lastParagraph(p, marker))
	}
}

func opensLine(n *html.Node) bool {
	const wrappers = 3
	for range wrappers {
		if previous := tree.Previous(n); previous != nil {
			return previous.DataAtom == atom.Br || previous.DataAtom == atom.Hr
		}
		if n = n.Parent; n == nil || dom.IsBlock(n) {
			return n != nil && n.DataAtom != atom.Td && n.DataAtom != atom.Th
		}
	}
	return false
}

func listsNotes(list *html.Node) bool {
	for n, depth := list, 0; n != nil && depth < 2; n, depth = n.Parent, depth+1 {
		names := strings.ToLower(tree.Hint(n, "class") + tree.Hint(n, "id") + tree.Hint(n, "role"))
		if tree.ContainsAny(names, "footnote", "endnote", "references", "sidenote") || n.DataAtom == atom.Aside && dom.Attr(list, "start") != "" {
			return true
		}
		if previous := tree.Previous(n); previous != nil && titlesNotes(previous) {
			return true
		}
	}
	item := tree.First(list)
	return item != nil && (strings.HasPrefix(dom.Attr(item, "id"), "fn") || strings.HasPrefix(dom.Attr(item, "id"), "footnote"))
}

func titlesNotes(n *html.Node) bool {
	text, _ := tree.ShortText(n, 24)
	switch strings.ToLower(strings.TrimRight(text, ":")) {
	case "notes", "footnotes", "endnotes", "end notes", "references", "sources", "citations", "notes and references",
		"anmerkungen", "fußnoten", "quellen", "notas", "références", "注释", "脚注":
		return true
	}
	return false
}

func (page *index) find(fragment string) place {
	if at, ok := page.targets[fragment]; ok {
		return at
	}
	if decoded, err := url.PathUnescape(fragment); err == nil {
		return page.targets[decoded]
	}
	return place{}
}

// numbered is the start of the first note with the marker after a reference, or nil.
func (page *index) numbered(marker string, reference *html.Node) *html.Node {
	places, after := page.byMarker[marker], page.links[reference]
	if reference.DataAtom != atom.Sup && len(places) > 0 {
		return places[len(places)-1].node
	}
	if i := sort.Search(len(places), func(i int) bool { return places[i].order > after }); i < len(places) {
		return places[i].node
	}
	return nil
}
