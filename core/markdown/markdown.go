// Package markdown writes a page's tree as GitHub-flavoured markdown, plain text or cleaned HTML.
package markdown

import (
	"net/url"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/markdown/internal/emit"
	"forage/core/markdown/internal/media"
)

// Format is what Render writes.
type Format int

// The formats.
const (
	Markdown Format = iota
	Text
	HTML
)

// Options says what to render, and how.
type Options struct {
	Format Format
	// Base is what relative addresses resolve against. It may be nil.
	Base *url.URL
	// Omit is left out, except for the maths and footnotes that the rest needs.
	Omit         dom.Omitted
	RemoveImages bool
	// KeepDataImages keeps images that have only a data: address.
	KeepDataImages bool
	// DataImagePlaceholder, when set, is written as the target of such an image.
	DataImagePlaceholder string
}

// Heading is one entry of the outline.
type Heading struct {
	Level int
	Text  string
	Node  *html.Node
}

// Result is the rendered content and what it holds.
type Result struct {
	Content string
	// Links and Images are absolute, without repeats, in the order of the content.
	Links, Images []string
	Headings      []Heading
	// Words counts each character of a script that is written without spaces as a word.
	Words int
	// HasDataImages reports that an image was dropped or replaced for having only a data: address.
	HasDataImages bool
}

// Render writes root, which is any element or the document. The only error is a
// fault.ContentTooComplex, for a page that would grow past table.MaxAddedCells or MaxRepeatedBytes.
func Render(root *html.Node, opts Options) (Result, error) {
	r := newRenderer(root, opts)
	defer r.release()
	r.node(root)
	r.remainingNotes()
	if r.page.Overflowed() {
		r.repeat(emit.MaxIndentBytes + 1)
	}
	if r.err != nil {
		return Result{}, r.err
	}
	result := Result{Links: r.links.list, Images: r.images.list, Headings: r.headings, Words: r.out.Words() + r.cellWords, HasDataImages: r.sawDataImage}
	if opts.Format == HTML {
		result.Content = r.cleanHTML(root)
	} else {
		result.Content = r.out.Finish()
	}
	return result, nil
}

// ImageURL is the absolute address of the picture that img shows, wherever the page keeps it. It is
// "" for tracking pixels, placeholders and images that have only a data: address.
func ImageURL(img *html.Node, base *url.URL) string {
	return safeAddress(base, media.ImageSource(img))
}

// Links lists the targets of the links at and below root without rendering, so without embedded
// players. It stops at MaxRepeatedBytes of addresses.
func Links(root *html.Node, base *url.URL, omit dom.Omitted) []string {
	var links addresses
	dom.Walk(root, func(n *html.Node) bool {
		if n.Type == html.TextNode || omit[n] || dom.HoldsNoProse(n) || links.size > MaxRepeatedBytes {
			return false
		}
		if href := dom.Attr(n, "href"); n.DataAtom == atom.A && !staysOnPage(href) {
			links.add(safeAddress(base, href))
		}
		return true
	})
	return links.list
}
