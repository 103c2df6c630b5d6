package markdown

import (
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/fault"
	"forage/core/markdown/internal/emit"
	"forage/core/markdown/internal/footnote"
	"forage/core/markdown/internal/tex"
)

// MaxRepeatedBytes is how much merged cells and resolved addresses may write, and also how much
// indentation may. They are the ways in which a small page can make a huge output.
const MaxRepeatedBytes = emit.MaxIndentBytes

// buffers outlive a rendering, so a typical page allocates little but its result.
type buffers struct {
	page, cells emit.Writer
	code        []byte
}

var bufferPool = sync.Pool{New: func() any { return new(buffers) }}

// renderer walks the tree once and tells a writer what it finds.
type renderer struct {
	Options
	*buffers
	out  *emit.Writer
	root *html.Node
	err  error
	self string // the address of the page, up to and with its #

	links, images addresses
	headings      []Heading
	cellWords     int
	repeated      int

	list         list
	openItem     *html.Node
	lists        int
	card         card
	inLink       bool
	inHeading    bool
	alert        string     // the kind of the callout being written
	title        *html.Node // and its title
	lastImage    shownImage
	sawDataImage bool
	noscripts    int
	// shown has the address of each image that the HTML format keeps.
	shown map[*html.Node]string

	notes footnote.Set
	note  *footnote.Note // being written
	// lastReference was written when the output had lastReferenceAt words.
	lastReference   *footnote.Note
	lastReferenceAt int
	// takenUpTo is the last of the siblings that the node just written has written as well.
	takenUpTo *html.Node
	// unjoinable is how many more text nodes are known not to end a raw formula.
	unjoinable int
}

func newRenderer(root *html.Node, opts Options) *renderer {
	r := &renderer{Options: opts, root: root, buffers: bufferPool.Get().(*buffers)}
	r.out = &r.page
	r.out.Reset(opts.Format != Markdown)
	if opts.Format == HTML {
		r.shown = map[*html.Node]string{}
	}
	return r
}

func (r *renderer) release() {
	const largestKept = 1 << 20
	if cap(r.page.Bytes())+cap(r.cells.Bytes())+cap(r.code) <= largestKept {
		bufferPool.Put(r.buffers)
	}
}

// repeat accounts for output that the page did not pay for with input.
func (r *renderer) repeat(size int) {
	if r.repeated += size; r.repeated > MaxRepeatedBytes && r.err == nil {
		r.err = fault.New(fault.ContentTooComplex, "the page's merged cells, addresses or indentation expand to more than %d MiB", MaxRepeatedBytes>>20)
	}
}

func (r *renderer) children(n *html.Node) {
	for child := n.FirstChild; child != nil; child = r.after(child) {
		r.node(child)
	}
}

// after is the sibling to write next, once n has been written along with any that it took in.
func (r *renderer) after(n *html.Node) *html.Node {
	if r.takenUpTo != nil {
		n, r.takenUpTo = r.takenUpTo, nil
	}
	if r.err != nil {
		return nil
	}
	return n.NextSibling
}

func (r *renderer) node(n *html.Node) {
	if n.Type == html.DocumentNode {
		r.children(n)
		return
	}
	if n.Type != html.TextNode && n.Type != html.ElementNode || r.belongsToNote(n) {
		return
	}
	switch {
	case r.Omit[n]:
		r.omitted(n)
	case n.Type == html.TextNode:
		r.text(n)
	default:
		r.element(n)
	}
}

// omitted keeps the words on both sides apart, and rescues what is hidden only because a script
// draws it.
func (r *renderer) omitted(n *html.Node) {
	switch {
	case n.Type == html.TextNode || n.DataAtom == atom.Br:
		r.out.Space()
	case r.isHiddenFormula(n):
		r.formula(n)
	case n.DataAtom == atom.Input && dom.Attr(n, "type") == "checkbox":
		if _, disabled := dom.LookupAttr(n, "disabled"); disabled {
			r.checkbox(n)
		}
	case dom.IsBlock(n) && r.out.Layout() != emit.Cell:
		r.out.Block()
	case dom.IsBlock(n):
		r.out.Space()
	case r.out.InLine() && readTraits(n).has(sidenote) && r.sidenote(n):
	default:
		r.out.Seam()
	}
}

func (r *renderer) element(n *html.Node) {
	t := readTraits(n)
	if r.note != nil && (footnote.IsBacklink(n, r.note) || t.has(hidden) && n != r.note.First && !r.note.Inline) {
		return
	}
	if t.flags != 0 && r.special(n, t) || r.leaf(n) {
		return
	}
	if isListing(n, t) {
		r.listing(n)
		return
	}
	block := dom.IsBlock(n) && !t.has(shownInline) || t.has(shownAsBlock) && !r.out.InCode()
	if block {
		r.out.Block()
	} else if n.PrevSibling != nil && n.PrevSibling.Type == html.ElementNode {
		r.seam(n)
	}
	marks := r.beginStyles(n, t)
	if n == r.card.carrier && r.out.BeginLink(r.card.target) {
		marks++
	}
	r.container(n, t)
	for range marks {
		r.out.Pop()
	}
	if block {
		r.out.Block()
	} else if t.has(spaced) {
		r.out.Space()
	}
}

// special writes an element whose attributes give it a meaning, and reports whether they did.
func (r *renderer) special(n *html.Node, t traits) bool {
	switch {
	case t.has(formula) && n.DataAtom != atom.Img && r.formula(n):
	case isOrnament(n, t):
	case t.has(sidenote) && r.out.InLine() && r.sidenote(n):
	default:
		if t.has(spaced) {
			r.out.Space()
		}
		return false
	}
	return true
}

// leaf writes an element whose children are not rendered one by one, and reports whether n is one.
func (r *renderer) leaf(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Br:
		r.out.LineBreak()
	case atom.Hr:
		r.out.Rule()
	case atom.Img:
		r.image(n)
	case atom.Input:
		r.checkbox(n)
	case atom.Iframe, atom.Video, atom.Audio:
		r.embed(n)
	case atom.Math, atom.Script:
		return tex.IsTag(n) && r.formula(n) || n.DataAtom == atom.Script
	case atom.Svg, atom.Select, atom.Textarea:
		r.out.Space()
	case 0:
		if n.Data == "amp-img" {
			r.image(n)
			return true
		}
		return tex.IsTag(n) && r.formula(n) || r.embed(n) || n.Data == "d-footnote" && r.sidenote(n)
	default:
		return dom.HoldsNoProse(n) || isCodeChrome(n)
	}
	return true
}

func (r *renderer) container(n *html.Node, t traits) {
	if n == r.title && r.calloutTitle(n) {
		return
	}
	switch n.DataAtom {
	case atom.A:
		r.link(n)
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		r.heading(n, dom.HeadingLevel(n))
	case atom.Ul, atom.Ol, atom.Menu, atom.Dir:
		r.itemsOf(n)
	case atom.Li:
		r.listItem(n)
	case atom.Table:
		r.table(n)
	case atom.Tr:
		r.layoutRow(n)
	case atom.Blockquote:
		r.quote(n, t)
	case atom.Dt, atom.Summary, atom.Legend:
		r.term(n)
	case atom.Noscript:
		r.noscripts++
		r.children(n)
		r.noscripts--
	default:
		r.generic(n, t)
	}
}

func (r *renderer) generic(n *html.Node, t traits) {
	switch {
	case t.has(callout) && r.callout(n):
	case t.has(ariaTable):
		r.table(n)
	case t.has(ariaHeading):
		r.heading(n, ariaLevel(n))
	case t.has(wordItem):
		r.wordList(n)
	case t.has(flexRow):
		r.flexChildren(n)
	case t.has(keepsLines) && (n.DataAtom == atom.Span || dom.IsBlock(n)) || n.DataAtom == atom.Pre:
		r.childrenInLines(n)
	default:
		r.inline(n, t)
	}
}

func (r *renderer) text(n *html.Node) {
	text := n.Data
	if r.note != nil {
		text = r.note.Text(n)
	}
	if r.Format == Markdown && tex.MayHoldRaw(text) && !r.out.InCode() {
		r.textWithFormulas(n, text)
		return
	}
	r.out.Text(text)
}
