// Package extract chooses which parts of a page are its content.
package extract

import (
	"net/url"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/metadata"
)

// Options describe the page and what the caller wants of it.
type Options struct {
	// URL is where the page was fetched from. It may be nil.
	URL *url.URL
	// Meta is what the page says about itself. It is read from the tree when nil.
	Meta *metadata.Metadata

	// IncludeReplies keeps readers' comments under an article.
	IncludeReplies bool
}

// Selection is everything below Root but the nodes in Omit.
type Selection struct {
	Root     *html.Node
	Omit     dom.Omitted
	PageType string
}

// Main selects the main content.
func Main(root *html.Node, _ Options) Selection {
	selection := Visible(root)
	dom.Walk(root, func(n *html.Node) bool {
		if n.DataAtom == atom.Nav || n.DataAtom == atom.Footer || n.DataAtom == atom.Aside {
			selection.Omit[n] = true
		}
		return !selection.Omit[n]
	})
	return selection
}

// Visible selects all that a visitor can see.
func Visible(root *html.Node) Selection {
	omit := dom.Omitted{}
	dom.Walk(root, func(n *html.Node) bool {
		if _, hidden := dom.LookupAttr(n, "hidden"); hidden {
			omit[n] = true
		}
		return !omit[n]
	})
	return Selection{Root: root, Omit: omit}
}
