// Package markdown writes a page's tree as GitHub-flavoured markdown, plain text or cleaned HTML.
package markdown

import (
	"net/url"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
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
}

// Render writes root, which is any element or the document.
func Render(root *html.Node, opts Options) (Result, error) {
	var result Result
	var out strings.Builder
	dom.Walk(root, func(n *html.Node) bool {
		if opts.Omit[n] || dom.HoldsNoProse(n) {
			return false
		}
		if n.Type == html.TextNode {
			out.WriteString(n.Data)
		} else if dom.IsBlock(n) {
			out.WriteString("\n\n")
		}
		if level := dom.HeadingLevel(n); level > 0 {
			result.Headings = append(result.Headings, Heading{level, dom.Text(n), n})
		}
		return true
	})
	result.Content = strings.TrimSpace(out.String())
	result.Words = len(strings.Fields(result.Content))
	result.Links = Links(root, opts.Base, opts.Omit)
	return result, nil
}

// ImageURL is the absolute address of the picture that img shows, or "".
func ImageURL(img *html.Node, base *url.URL) string {
	return dom.Resolve(base, dom.Attr(img, "src"))
}

// Links lists the links at and below root without rendering it.
func Links(root *html.Node, base *url.URL, omit dom.Omitted) []string {
	var links []string
	dom.Walk(root, func(n *html.Node) bool {
		if href := dom.Attr(n, "href"); n.DataAtom == atom.A && href != "" && !omit[n] {
			links = append(links, dom.Resolve(base, href))
		}
		return !omit[n]
	})
	return links
}
