package schema

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
)

// maxCard is the most nodes that one thing of a list is taken to have.
const maxCard = 1500

// cardKind is what the cards of one list share.
type cardKind struct {
	tag, class string
	// depth keeps a group's members from holding one another.
	depth int
}

type cardGroup struct {
	cardKind
	cards []card
	bytes int
	// others are the groups of the same tag and class, at all depths.
	others *[]*cardGroup
}

type card struct {
	node *html.Node
	// start and end number its nodes in page order.
	start, end int
	isAside    bool
}

type cardFinder struct {
	fl     *filler
	nodes  int
	groups map[cardKind]*cardGroup
	twins  map[cardKind]*[]*cardGroup
	order  []*cardGroup
}

// cardCollections are the runs of like elements below root.
func (fl *filler) cardCollections(root *html.Node) (collections []collection) {
	finder := cardFinder{fl: fl, groups: map[cardKind]*cardGroup{}, twins: map[cardKind]*[]*cardGroup{}}
	for child := range root.ChildNodes() {
		finder.visit(child, 0, false)
	}
	fl.page.Spend(finder.nodes)
	// Of two runs that score the same, the outer comes first and wins.
	slices.SortStableFunc(finder.order, func(a, b *cardGroup) int { return cmp.Compare(a.depth, b.depth) })
	seen := map[[2]int]bool{}
	for _, group := range finder.order {
		identity := [2]int{group.cards[0].start, len(group.cards)}
		if !seen[identity] && (len(group.cards) > 1 || group.class != "" && conceptNamed(keyOf(group.class)).has(isPart)) {
			seen[identity] = true
			collections = append(collections, fl.collectionOfCards(group))
		}
	}
	collections = largest(collections)
	for i, c := range collections {
		collections[i].names = fl.namesAround(c.cards.cards[0].node)
	}
	return collections
}

// visit returns the bytes of text in n.
func (f *cardFinder) visit(n *html.Node, depth int, isAside bool) (bytes int) {
	start := f.nodes
	f.nodes++
	if n.Type == html.TextNode {
		return len(strings.TrimSpace(n.Data))
	}
	if !f.fl.page.Shows(n) || n.DataAtom == atom.Nav || n.DataAtom == atom.Button {
		return 0
	}
	isAside = isAside || n.DataAtom == atom.Aside || n.DataAtom == atom.Footer || (n.DataAtom != atom.Body && n.DataAtom != atom.Html && isAboutOthers(n))
	hasElements := false
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		bytes += f.visit(child, depth+1, isAside)
		hasElements = hasElements || child.Type == html.ElementNode
	}
	if bytes > 0 && f.nodes-start <= maxCard && (hasElements || n.DataAtom == atom.Li || n.DataAtom == atom.A) && n.DataAtom != atom.Td {
		for _, class := range groupingClasses(n) {
			f.add(cardKind{n.Data, class, depth}, card{n, start, f.nodes, isAside}, bytes)
		}
	}
	return bytes
}

// groupingClasses are the first classes of n. An element without one goes by its parent's.
func groupingClasses(n *html.Node) (classes []string) {
	const most = 3
	for class := range strings.FieldsSeq(dom.Attr(n, "class")) {
		if classes = append(classes, strings.TrimRight(class, "0123456789")); len(classes) == most {
			break
		}
	}
	if len(classes) == 0 {
		return []string{n.Parent.Data + " " + firstClass(n.Parent) + ">"}
	}
	return slices.Compact(slices.Sorted(slices.Values(classes)))
}

func (f *cardFinder) add(kind cardKind, c card, bytes int) {
	group := f.groups[kind]
	if group == nil {
		anyDepth := cardKind{tag: kind.tag, class: kind.class}
		if f.twins[anyDepth] == nil {
			f.twins[anyDepth] = new([]*cardGroup)
		}
		group = &cardGroup{cardKind: kind, others: f.twins[anyDepth]}
		f.groups[kind], f.order, *group.others = group, append(f.order, group), append(*group.others, group)
	}
	const enough = 200
	group.cards, group.bytes = append(group.cards, c), group.bytes+min(bytes, enough)
}

func (fl *filler) collectionOfCards(group *cardGroup) collection {
	cards, weight := slices.DeleteFunc(slices.Clone(group.cards), func(c card) bool { return c.isAside }), 0.9
	if len(cards) == 0 {
		cards, weight = group.cards, 0.2
	}
	// Menus and chips are runs too, but of few words.
	const fullCard = 80
	weight *= min(1, math.Sqrt(float64(group.bytes)/float64(len(group.cards))/fullCard))
	return collection{size: len(cards), weight: weight, cards: group, member: func(i int) place {
		return place{scope: scope{&region{fl: fl, root: cards[i].node}}, root: cards[i].node}
	}}
}

// withTwins adds the cards of the same kind that sit at another depth, such as a featured row.
func (fl *filler) withTwins(best collection, object *shape) collection {
	const nearlyAsGood = 0.9
	merged := *best.cards
	if strings.HasSuffix(merged.class, ">") || len(*merged.others) == 1 {
		return best
	}
	least := nearlyAsGood * coverage(fl.sample(best, object))
	merged.cards = slices.Clone(merged.cards)
	for _, other := range (*merged.others)[:min(len(*merged.others), maxCollections)] {
		if other != best.cards && coverage(fl.sample(fl.collectionOfCards(other), object)) >= least {
			merged.cards = append(merged.cards, other.cards...)
		}
	}
	slices.SortFunc(merged.cards, func(a, b card) int { return cmp.Compare(a.start, b.start) })
	// Where one card holds another, the one at the winning depth stays.
	isOwn := map[*html.Node]bool{}
	for _, c := range best.cards.cards {
		isOwn[c.node] = true
	}
	kept := merged.cards[:0]
	for _, c := range merged.cards {
		if last := len(kept) - 1; last < 0 || c.start >= kept[last].end {
			kept = append(kept, c)
		} else if isOwn[c.node] {
			kept[last] = c
		}
	}
	merged.cards = kept
	return fl.collectionOfCards(&merged)
}
