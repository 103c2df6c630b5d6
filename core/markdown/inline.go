package markdown

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/markdown/internal/emit"
	"forage/core/markdown/internal/listing"
	"forage/core/markdown/internal/tree"
)

func (r *renderer) inline(n *html.Node, t traits) {
	switch n.DataAtom {
	case atom.B, atom.Strong:
		if t.has(notBold) { // Google Docs wraps whole documents in such a b
			r.children(n)
		} else {
			r.styled(n, emit.Strong)
		}
	case atom.I, atom.Em, atom.Dfn, atom.Var:
		r.styled(n, emit.Emphasis)
	case atom.S, atom.Del, atom.Strike:
		r.styled(n, emit.Strike)
	case atom.Sub:
		r.styled(n, emit.Subscript)
	case atom.Sup:
		r.superscript(n)
	case atom.Mark:
		r.styled(n, emit.Highlight)
	case atom.Kbd:
		r.key(n)
	case atom.Code, atom.Tt, atom.Samp:
		r.codeSpan(n)
	case atom.Q:
		r.enclosed(n, "“", "”")
	case atom.Rt:
		r.enclosed(n, "(", ")")
	default:
		r.children(n)
	}
}

func (r *renderer) styled(n *html.Node, style emit.Style) {
	begun := r.out.Begin(style)
	r.children(n)
	if begun {
		r.out.Pop()
	}
}

var stylesOfTraits = [...]struct {
	flag  trait
	style emit.Style
}{{bold, emit.Strong}, {italic, emit.Emphasis}, {struck, emit.Strike}, {raised, emit.Superscript}, {lowered, emit.Subscript}}

// beginStyles applies the inline CSS of editors that have no tags for emphasis, and returns how many
// styles are to be popped.
func (r *renderer) beginStyles(n *html.Node, t traits) (begun int) {
	if n.DataAtom != atom.Span || !t.has(bold|italic|struck|raised|lowered) {
		return 0
	}
	for _, pair := range stylesOfTraits {
		if t.has(pair.flag) && r.out.Begin(pair.style) {
			begun++
		}
	}
	return begun
}

func (r *renderer) enclosed(n *html.Node, opening, closing string) {
	if n.FirstChild != nil {
		r.out.Text(opening)
		r.children(n)
		r.out.Text(closing)
	}
}

// key marks each key of a combination, not the kbd that groups them.
func (r *renderer) key(n *html.Node) {
	if first := tree.First(n); first != nil && first.DataAtom == atom.Kbd {
		r.children(n)
		return
	}
	r.styled(n, emit.Key)
}

func (r *renderer) codeSpan(n *html.Node) {
	r.out.BeginCode()
	r.children(n)
	r.out.EndCode()
}

func (r *renderer) checkbox(n *html.Node) {
	if dom.Attr(n, "type") == "checkbox" {
		_, checked := dom.LookupAttr(n, "checked")
		r.out.Task(checked)
	}
	if dom.Attr(n, "type") != "hidden" {
		r.out.Space()
	}
}

// isOrnament reports whether n is a permalink sign, an edit link, a gutter or a copy button.
func isOrnament(n *html.Node, t traits) bool {
	return t.has(ornament) || t.has(maybeOrnament) && (isCopyButton(n) || isPermalinkSign(n))
}

func isCopyButton(n *html.Node) bool {
	text, _ := tree.ShortText(n, 24)
	return listing.IsCopyCaption(text)
}
