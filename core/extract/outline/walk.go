package outline

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
)

type walker struct {
	page   *Page
	hidden []*html.Node
	host   string
	styles Index
	// block is the run being read. It has text once its Marks are above zero.
	block Block
	// box is the lowest open element that is not inline.
	box int32
	// afterBreak is true between a br and the next text.
	afterBreak   bool
	fields       int32
	mostElements int
}

func (w *walker) element(n *html.Node, parent int32) {
	p := w.page
	tag, within := classify(n)
	if tag == Inline && dom.IsBlock(n) {
		tag = Division
	}
	index := int32(len(p.Elements))
	style := w.style(n)
	within |= p.Styles[style].Is
	if index > 0 {
		outer := p.Elements[parent].Within
		if within&outer&InArticle != 0 {
			within |= InNestedArticle
		}
		within |= outer
		// A code block is one block, however its lines are wrapped.
		if outer&InCode != 0 {
			tag = Inline
		}
	}
	box := w.box
	if tag >= Division {
		w.endBlock()
		w.box = index
	} else if tag == Link {
		within |= w.link(n)
	}
	first := int32(len(p.Leaves))
	p.Elements = push(p.Elements, Element{Node: n, Parent: parent, Style: style, Within: within, Tag: tag})
	w.mostElements = max(w.mostElements, len(p.Elements))
	w.children(n, index)
	if tag >= Division {
		w.endBlock()
		w.box = box
	}
	if index > 0 && int(first) == len(p.Leaves) {
		p.Elements = p.Elements[:index]
		return
	}
	p.Elements[index].End = int32(len(p.Elements))
	p.Elements[index].Leaves = Span{first, int32(len(p.Leaves))}
}

func (w *walker) children(n *html.Node, index int32) {
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		switch {
		case child.Type == html.TextNode:
			w.text(child, index)
		case child.Type != html.ElementNode:
		case len(w.hidden) > 0 && child == w.hidden[0]:
			w.hidden = w.hidden[1:]
		case child.DataAtom == atom.Br:
			w.lineBreak(index)
		case child.DataAtom == atom.Input || child.DataAtom == atom.Select || child.DataAtom == atom.Textarea:
			if dom.Attr(child, "type") != "hidden" {
				w.fields++
			}
		case isMedia(child):
			w.media(child, index)
		case child.FirstChild != nil && !dom.HoldsNoProse(child):
			w.element(child, index)
		}
	}
}

func (w *walker) text(n *html.Node, parent int32) {
	if isBlank(n.Data) {
		return
	}
	p, b := w.page, &w.block
	if b.Marks == 0 {
		b.Owner, b.Box = parent, w.box
		b.Tokens.Start = int32(len(p.Words))
	} else if b.Owner != parent {
		b.Owner = p.Common(b.Owner, parent)
	}
	before := b.Words
	p.Words = b.add(n.Data, p.Words, int(b.Tokens.Start)+MaxTokens)
	within := p.Elements[parent].Within
	if b.Words > before {
		b.EndsInLink = within&InLink != 0
	}
	if within&InLink != 0 {
		b.LinkWords += b.Words - before
	}
	if within&InStrong != 0 {
		b.StrongWords += b.Words - before
	}
	if within&InEmphasis != 0 {
		b.EmphasisWords += b.Words - before
	}
	p.Leaves = push(p.Leaves, Leaf{Node: n, Parent: parent, Block: int32(len(p.Blocks))})
	w.afterBreak = false
}

// lineBreak ends the block at the second br in a row, which is how older pages part paragraphs.
func (w *walker) lineBreak(parent int32) {
	if w.afterBreak && w.page.Elements[parent].Within&InCode == 0 {
		w.endBlock()
		return
	}
	w.block.Breaks++
	w.afterBreak = true
}

func (w *walker) media(n *html.Node, parent int32) {
	p := w.page
	if n.DataAtom == atom.Hr {
		w.endBlock()
	}
	p.Leaves = push(p.Leaves, Leaf{Node: n, Parent: parent, Block: int32(len(p.Blocks))})
	if n.DataAtom == atom.Hr {
		w.endBlock()
	}
}

func (w *walker) link(a *html.Node) Context {
	href, isLink := dom.LookupAttr(a, "href")
	if !isLink {
		return 0
	}
	w.block.Links++
	if strings.HasPrefix(href, "#") {
		w.block.PageLinks++
	} else if host := Host(href); host != "" && !strings.HasSuffix(host, w.host) {
		w.block.ForeignLinks++
	}
	return InLink
}

// Host is the host of an absolute address, without "www.", or "".
func Host(address string) string {
	const longestScheme = len("https://")
	at := strings.Index(address[:min(len(address), longestScheme)], "//")
	if at < 0 {
		return ""
	}
	host, _, _ := strings.Cut(address[at+2:], "/")
	return strings.TrimPrefix(host, "www.")
}

func (w *walker) endBlock() {
	p, b := w.page, &w.block
	start, end := b.Leaves.Start, int32(len(p.Leaves))
	if start == end && b.Links == 0 && b.Breaks == 0 {
		return
	}
	if b.Marks > 0 {
		b.Leaves.End, b.Tokens.End, b.Fields = end, int32(len(p.Words)), w.fields
		p.Words = appendOpening(p.Words, p.Words[b.Tokens.Start:])
		b.Cues = Span{b.Tokens.Start, int32(len(p.Words))}
		p.Blocks = push(p.Blocks, *b)
	} else {
		for i := start; i < end; i++ {
			p.Leaves[i].Alone = true
		}
	}
	*b = Block{Leaves: Span{Start: end}}
	w.afterBreak = false
}

// appendOpening adds a token for the first word and one for each of the first pairs of words.
func appendOpening(tokens, words []uint32) []uint32 {
	const pairs = 4
	var previous uint32
	for _, word := range words[:min(len(words), pairs)] {
		tokens = append(tokens, Pair(previous, word))
		previous = word
	}
	return tokens
}

// push doubles a full slice. Append grows a large one by a quarter, and so copies it five times over.
func push[T any](items []T, item T) []T {
	if len(items) == cap(items) {
		items = slices.Grow(items, len(items))
	}
	return append(items, item)
}
