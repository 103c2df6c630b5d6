// Package outline flattens the visible part of a page into blocks of text and the elements around them.
package outline

import (
	"golang.org/x/net/html"
)

// Page is the outline of one page. Its slices are reused by the next Read.
type Page struct {
	// Elements are those that hold a leaf, in document order. The first stands for the root.
	Elements []Element
	// Blocks are the runs of text, in document order.
	Blocks []Block
	// Leaves are the text nodes and the media, in document order.
	Leaves []Leaf
	// Styles are the distinct ways in which the elements are tagged and named.
	Styles []Style
	// Names and Words hold the hashed tokens that styles and blocks point into.
	Names, Words []uint32
	// Has holds the contexts of all the blocks.
	Has Context

	walker walker
}

// Span is the indices from Start up to, but not including, End.
type Span struct {
	Start, End int32
}

// Len is the number of indices.
func (s Span) Len() int32 { return s.End - s.Start }

// Has reports whether i is one of the indices.
func (s Span) Has(i int32) bool { return s.Start <= i && i < s.End }

// Element is an element that holds text or media.
type Element struct {
	Node *html.Node
	// Parent is the index of the element above. The root is its own parent.
	Parent int32
	// End is the index of the first element that is not below this one.
	End   int32
	Style int32
	// Blocks are those that lie wholly within the element.
	Blocks Span
	Leaves Span
	// Within is what the element and those above it are.
	Within Context
	Tag    Tag
}

// Block is a run of text that a browser sets on lines of its own.
type Block struct {
	// Owner is the lowest element that holds all of the text, and Box the lowest that is not inline.
	Owner, Box int32
	Leaves     Span
	// Tokens are the block's first words, in Page.Words. Cues are those and the tokens that follow
	// them, which stand for how the block opens.
	Tokens, Cues Span
	Text
	// LinkWords, StrongWords and EmphasisWords count the words set in each way.
	LinkWords, StrongWords, EmphasisWords int32
	// Links counts all links, of which some lead off the site and some to a place on the page.
	Links, ForeignLinks, PageLinks int32
	Breaks                         int32
	EndsInLink                     bool
	// Fields counts the form fields from the start of the page to the end of the block.
	Fields int32
}

// Leaf is a text node, or an element that shows something other than text.
type Leaf struct {
	Node *html.Node
	// Parent is the element above.
	Parent int32
	// Block is the block that the leaf is part of or, if it stands Alone, the next block.
	Block int32
	Alone bool
}

// Style is a tag with the names that a page gives it.
type Style struct {
	// Tokens are the hashed tag and parts of names, in Page.Names.
	Tokens Span
	// Kind is equal for styles that differ only in their ids and lesser classes.
	Kind uint32
	// Is holds the contexts that the tag and names open.
	Is Context
	// Named is false for a bare tag.
	Named bool
}

// Read outlines root, leaving out the hidden elements, which are in document order. host is the
// site's own host name, or "".
func (p *Page) Read(root *html.Node, hidden []*html.Node, host string) {
	p.Elements, p.Blocks, p.Leaves = p.Elements[:0], p.Blocks[:0], p.Leaves[:0]
	p.Styles, p.Names, p.Words = p.Styles[:0], p.Names[:0], p.Words[:0]
	p.walker = walker{page: p, hidden: hidden, host: host, styles: p.walker.styles}
	p.walker.styles.Reset()
	p.walker.element(root, 0)
	p.walker.endBlock()
	p.spanBlocks()
}

// Release drops the page's references to its tree, so that a pooled Page does not keep it alive.
func (p *Page) Release() {
	elements := p.Elements[:p.walker.mostElements]
	for i := range elements {
		elements[i].Node = nil
	}
	for i := range p.Leaves {
		p.Leaves[i].Node = nil
	}
	p.walker.hidden, p.walker.host = nil, ""
}

// spanBlocks gives each element the range of the blocks that it owns, itself or through its children.
func (p *Page) spanBlocks() {
	p.Has = 0
	for i := range p.Blocks {
		p.Has |= p.Elements[p.Blocks[i].Owner].Within
		p.Elements[p.Blocks[i].Owner].Blocks.cover(Span{int32(i), int32(i) + 1})
	}
	for i := len(p.Elements) - 1; i > 0; i-- {
		if e := &p.Elements[i]; e.Blocks.Len() > 0 {
			p.Elements[e.Parent].Blocks.cover(e.Blocks)
		}
	}
}

func (s *Span) cover(other Span) {
	if s.Len() == 0 {
		*s = other
		return
	}
	s.Start, s.End = min(s.Start, other.Start), max(s.End, other.End)
}

// Common is the lowest element that is or holds both a and b.
func (p *Page) Common(a, b int32) int32 {
	for a != b {
		if a > b {
			a = p.Elements[a].Parent
		} else {
			b = p.Elements[b].Parent
		}
	}
	return a
}

// Holds reports whether element inner is outer or lies below it.
func (p *Page) Holds(outer, inner int32) bool {
	return outer <= inner && inner < p.Elements[outer].End
}
