// Package view reads the parts of a page that carry data, leaving out what a visitor cannot see.
package view

import (
	"cmp"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/extract"
	"forage/core/fault"
	"forage/core/markdown"
	"forage/core/metadata"
)

// MaxOutput is in bytes. Only repeats reach it: nested matches, merged cells, cyclic references.
const MaxOutput = 256 << 20

// Page is one request's view of a tree.
type Page struct {
	Root *html.Node
	// URL and Base may be nil.
	URL, Base *url.URL
	Meta      *metadata.Metadata
	Hidden    dom.Omitted
	spent     int
}

// New finds what is hidden on the page.
func New(root *html.Node, pageURL *url.URL, meta *metadata.Metadata) *Page {
	return &Page{Root: root, URL: pageURL, Base: dom.Base(root, pageURL), Meta: meta, Hidden: extract.Visible(root).Omit}
}

// Spend counts bytes of output, and reports whether the request may go on.
func (p *Page) Spend(bytes int) bool {
	p.spent += bytes
	return p.spent <= MaxOutput
}

// Err is the refusal of a request that has spent too much.
func (p *Page) Err() error {
	if p.spent <= MaxOutput {
		return nil
	}
	return fault.New(fault.ContentTooComplex, "the extracted data would be larger than %d MiB", MaxOutput>>20).
		WithHint("Ask for less with a narrower css_selector or schema.")
}

// Shows reports whether the text of n is for a visitor to read.
func (p *Page) Shows(n *html.Node) bool {
	return n.Type != html.CommentNode && !dom.HoldsNoProse(n) && !p.Hidden[n]
}

// Walk visits the elements at and below root that a visitor sees.
func (p *Page) Walk(root *html.Node, visit func(*html.Node) bool) {
	dom.Walk(root, func(n *html.Node) bool {
		if n.Type != html.ElementNode {
			return n.Type == html.DocumentNode
		}
		return p.Shows(n) && visit(n)
	})
}

// Text is what a visitor reads in n, on one line. Reading counts as output.
func (p *Page) Text(n *html.Node) string {
	return p.TextWithout(n, nil)
}

// TextWithout is Text without the elements for which skip, which may be nil, is true.
func (p *Page) TextWithout(n *html.Node, skip func(*html.Node) bool) string {
	r := reader{page: p, skip: skip, left: MaxOutput - p.spent}
	r.read(n)
	p.spent = MaxOutput - r.left
	return dom.FoldSpace(r.text.String())
}

// ShortText is Text for a label, and "" for anything longer. Its cost is bounded.
func (p *Page) ShortText(n *html.Node, limit int) string {
	r := reader{page: p, left: 3 * limit}
	if r.read(n); r.left < 0 {
		return ""
	}
	if text := dom.FoldSpace(r.text.String()); len(text) <= limit {
		return text
	}
	return ""
}

type reader struct {
	page *Page
	skip func(*html.Node) bool
	text strings.Builder
	left int
}

func (r *reader) read(n *html.Node) {
	if n.Type == html.TextNode {
		words := strings.TrimSpace(n.Data)
		if r.left -= len(words); words == "" {
			r.text.WriteByte(' ')
		} else if r.left >= 0 {
			r.text.WriteString(n.Data)
		}
		return
	}
	const costOfNode = 4
	for child := n.FirstChild; child != nil && r.left >= 0; child = child.NextSibling {
		r.left -= costOfNode
		if !r.page.Shows(child) || (r.skip != nil && child.Type == html.ElementNode && r.skip(child)) {
			continue
		}
		breaks := dom.IsBlock(child) || child.DataAtom == atom.Br
		if breaks || r.startsWord(child) {
			r.text.WriteByte(' ')
		}
		r.read(child)
		if breaks {
			r.text.WriteByte(' ')
		}
	}
}

// startsWord spots <span>Acme</span><span>Boots</span>, which a style sheet sets on two lines.
func (r *reader) startsWord(n *html.Node) bool {
	if n.DataAtom != atom.Span || n.PrevSibling == nil || n.PrevSibling.DataAtom != atom.Span || n.FirstChild == nil || n.FirstChild.Type != html.TextNode {
		return false
	}
	last, _ := utf8.DecodeLastRuneInString(r.text.String())
	next, _ := utf8.DecodeRuneInString(n.FirstChild.Data)
	return unicode.IsLetter(last) && unicode.IsUpper(next) && strings.Contains(strings.TrimSpace(n.FirstChild.Data), " ")
}

// Caption is the words of an element that has no text but stands for some, such as a tick's icon.
func (p *Page) Caption(n *html.Node) string {
	var caption string
	budget := 20
	dom.Walk(n, func(n *html.Node) bool {
		if budget--; caption != "" || budget < 0 || (p.Hidden[n] && n.DataAtom != atom.Svg) {
			return false
		}
		caption = cmp.Or(dom.Attr(n, "alt"), dom.Attr(n, "aria-label"), dom.Attr(n, "title"))
		return true
	})
	return dom.FoldSpace(caption)
}

// Address is ref made absolute. It is "" for one that leads nowhere or runs a script.
func (p *Page) Address(ref string) string {
	ref = strings.TrimSpace(ref)
	address := dom.Resolve(p.Base, ref)
	scheme, _, _ := strings.Cut(strings.ToLower(address[:min(len(address), len("javascript:"))]), ":")
	if ref == "" || ref == "#" || scheme == "javascript" || scheme == "vbscript" || scheme == "data" {
		return ""
	}
	return address
}

// Image is the address of the picture that img shows.
func (p *Page) Image(img *html.Node) string {
	return markdown.ImageURL(img, p.Base)
}

// Render writes n in one of markdown's formats.
func (p *Page) Render(n *html.Node, omit dom.Omitted, format markdown.Format) (string, error) {
	rendered, err := markdown.Render(n, markdown.Options{Format: format, Base: p.Base, Omit: omit})
	p.Spend(len(rendered.Content))
	return rendered.Content, err
}

// NextElement is the element after n among its siblings, or nil.
func NextElement(n *html.Node) *html.Node {
	return elementFrom(n.NextSibling)
}

// FirstElement is the first child of n that is an element, or nil.
func FirstElement(n *html.Node) *html.Node {
	return elementFrom(n.FirstChild)
}

func elementFrom(n *html.Node) *html.Node {
	for n != nil && n.Type != html.ElementNode {
		n = n.NextSibling
	}
	return n
}
