package markdown

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/markdown/internal/footnote"
	"forage/core/markdown/internal/listing"
	"forage/core/markdown/internal/media"
	"forage/core/markdown/internal/tex"
)

func setOf(names string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		set[name] = true
	}
	return set
}

// Only what is listed is kept, so nothing that runs code or loads a document gets through.
var (
	keptTags = setOf(`a abbr address article aside b bdi bdo blockquote caption cite code dd del details dfn div dl dt em figcaption
		figure footer h1 h2 h3 h4 h5 h6 header hgroup i ins kbd li main mark nav ol p q rt ruby s samp section small span strong sub
		summary sup table tbody td tfoot th thead time tr u ul var`)
	keptAttributes = setOf(`alt class colspan datetime dir height id lang name open reversed role rowspan scope start title value width`)
	replacedTags   = map[string]string{"tt": "code", "strike": "s", "menu": "ul", "dir": "ul", "button": "span", "label": "span"}
	escaper        = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "\x00", "")
)

// cleaner writes the HTML format, after a plain rendering has chosen the images and found the notes.
type cleaner struct {
	*renderer
	html    strings.Builder
	reached map[*footnote.Note]bool
}

func (r *renderer) cleanHTML(root *html.Node) string {
	c := cleaner{renderer: r, reached: map[*footnote.Note]bool{}}
	switch root.DataAtom {
	case atom.Tr, atom.Tbody, atom.Thead, atom.Tfoot:
		c.html.WriteString("<table>")
		c.clean(root)
		c.html.WriteString("</table>")
	case atom.Td, atom.Th, atom.Caption:
		c.wrap(root, "div")
	default:
		c.clean(root)
	}
	omit := r.Omit
	for _, note := range r.notes.Notes {
		if r.Omit = omit; !c.reached[note] {
			c.missingNote(note)
		}
	}
	return strings.TrimSpace(c.html.String())
}

func (c *cleaner) missingNote(note *footnote.Note) {
	c.note, c.Omit = note, c.omitWithin(note)
	c.html.WriteString(`<div role="doc-footnote"><sup>` + note.Label + "</sup> ")
	for n := range note.Nodes {
		if dom.IsBlock(n) && n.DataAtom != atom.Table {
			c.wrap(n, "div")
		} else {
			c.clean(n)
		}
	}
	c.html.WriteString("</div>")
}

func (c *cleaner) cleanChildren(n *html.Node) {
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		c.clean(child)
	}
}

func (c *cleaner) clean(n *html.Node) {
	if note := c.notes.Owner(n); note != nil && note != c.note {
		if c.note != nil || c.Omit[n] || c.omitWithin(note) == nil && len(c.Omit) > 0 {
			return
		}
		c.reached[note] = true
	}
	switch {
	case n.Type == html.DocumentNode:
		c.cleanChildren(n)
	case c.Omit[n] && (n.DataAtom == atom.Td || n.DataAtom == atom.Th):
		c.open(n, n.Data)
		c.html.WriteString("></" + n.Data + ">")
	case c.Omit[n] && (n.Type != html.ElementNode || !c.isHiddenFormula(n)):
		if n.Type == html.TextNode || dom.IsBlock(n) || n.DataAtom == atom.Br {
			c.html.WriteByte(' ')
		}
	case n.Type == html.TextNode && c.note != nil:
		c.escaped(c.note.Text(n))
	case n.Type == html.TextNode:
		c.escaped(n.Data)
	case n.Type == html.ElementNode && !c.replaced(n):
		c.ordinary(n)
	}
}

// replaced writes an element that has a simpler form, and reports whether n is one.
func (c *cleaner) replaced(n *html.Node) bool {
	t := readTraits(n)
	if n.DataAtom != atom.Img && (t.has(formula) || tex.IsTag(n)) {
		if found, ok := tex.Find(n); ok {
			c.math(found)
			return true
		}
	}
	switch {
	case n.DataAtom == atom.Img || n.Data == "amp-img":
		c.img(n)
	case c.shown[n] != "":
		c.html.WriteString("<a")
		c.attribute("href", c.shown[n])
		c.html.WriteByte('>')
		c.escaped(embedLabel(n, c.shown[n]))
		c.html.WriteString("</a>")
	case isListing(n, t):
		c.pre(n)
	case n.DataAtom == atom.Br || n.DataAtom == atom.Hr:
		c.html.WriteString("<" + n.Data + ">")
	case n.DataAtom == atom.Input && dom.Attr(n, "type") == "checkbox":
		c.html.WriteString(`<input type="checkbox" disabled`)
		if _, checked := dom.LookupAttr(n, "checked"); checked {
			c.html.WriteString(" checked")
		}
		c.html.WriteByte('>')
	default:
		return dom.HoldsNoProse(n) || isOrnament(n, t) && !strings.Contains(dom.Attr(n, "style"), "mso-list") || isCodeChrome(n)
	}
	return true
}

func (c *cleaner) ordinary(n *html.Node) {
	switch {
	case n.Namespace == "" && keptTags[n.Data]:
		c.wrap(n, n.Data)
	case replacedTags[n.Data] != "":
		c.wrap(n, replacedTags[n.Data])
	case dom.IsBlock(n) && n.DataAtom != atom.Html && n.DataAtom != atom.Body:
		c.wrap(n, "div")
	default:
		c.cleanChildren(n)
	}
}

func (c *cleaner) wrap(n *html.Node, tag string) {
	c.open(n, tag)
	if tag == "a" {
		if target := safeAddress(c.Base, dom.Attr(n, "href")); target != "" {
			c.attribute("href", target)
		}
	}
	c.html.WriteByte('>')
	c.cleanChildren(n)
	c.html.WriteString("</")
	c.html.WriteString(tag)
	c.html.WriteByte('>')
}

// open leaves the tag unfinished.
func (c *cleaner) open(n *html.Node, tag string) {
	c.html.WriteByte('<')
	c.html.WriteString(tag)
	for _, attr := range n.Attr {
		if keptAttributes[attr.Key] {
			c.attribute(attr.Key, attr.Val)
		}
	}
}

func (c *cleaner) attribute(key, value string) {
	c.html.WriteByte(' ')
	c.html.WriteString(key)
	c.html.WriteString(`="`)
	c.escaped(value)
	c.html.WriteByte('"')
}

func (c *cleaner) escaped(text string) { c.html.WriteString(escaper.Replace(text)) }

func (c *cleaner) img(n *html.Node) {
	if found, ok := tex.FromImage(n); ok {
		c.math(found)
	} else if address := c.shown[n]; address != "" {
		c.open(n, "img")
		c.attribute("src", address)
		c.html.WriteByte('>')
	} else {
		c.escaped(media.Emoji(n))
	}
}

// math uses Pandoc's convention, which KaTeX and MathJax both typeset.
func (c *cleaner) math(found tex.Formula) {
	switch {
	case found.Source == "":
	case found.Display:
		c.html.WriteString(`<span class="math display">\[` + escaper.Replace(found.Source) + `\]</span>`)
	default:
		c.html.WriteString(`<span class="math inline">\(` + escaper.Replace(found.Source) + `\)</span>`)
	}
}

func (c *cleaner) pre(n *html.Node) {
	if c.code = listing.Append(c.code[:0], n, c.Omit); len(c.code) == 0 {
		return
	}
	c.html.WriteString("<pre><code")
	if language := listing.Language(n); language != "" {
		c.attribute("class", "language-"+language)
	}
	c.html.WriteByte('>')
	c.escaped(string(c.code))
	c.html.WriteString("</code></pre>")
}
