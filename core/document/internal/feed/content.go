package feed

import (
	"net/url"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/document/internal/tree"
	"forage/core/document/internal/xmltree"
	"forage/core/dom"
)

// deepestCopy leaves room for the elements around an entry's content within a depth of 512.
const deepestCopy = 500

// markup is the content of node as HTML or, if isHTML is false, as plain text.
func (e element) markup(node *xmltree.Node) (content string, isHTML bool) {
	kind := node.Attr("type")
	switch {
	case node.First() != nil && !strings.Contains(node.Inner, "<![CDATA["):
		return node.Inner, true
	case e.isAtom && !strings.Contains(kind, "html"):
		return node.Text(), false
	}
	return node.Text(), true
}

// line is a title or description as one line of plain text.
func (e element) line(node *xmltree.Node) string {
	text, isHTML := e.markup(node)
	// An RSS title is meant to be text, such as "Using Vec<T>", but often holds escaped HTML.
	if isHTML && (strings.Contains(text, "</") || strings.Contains(text, "<br") || node.Attr("type") != "") {
		if root, err := dom.Parse([]byte(text)); err == nil {
			return dom.Text(root)
		}
	}
	if isHTML && strings.Contains(text, ";") {
		text = html.UnescapeString(text)
	}
	return dom.FoldSpace(text)
}

func (e element) writeContent(parent *html.Node, node *xmltree.Node) error {
	content, isHTML := e.markup(node)
	if !isHTML || !strings.Contains(content, "<") {
		if isHTML {
			content = html.UnescapeString(content)
		}
		for paragraph := range strings.SplitSeq(strings.ReplaceAll(content, "\r", ""), "\n\n") {
			if paragraph = dom.FoldSpace(paragraph); paragraph != "" {
				tree.AddText(tree.Add(parent, atom.P), paragraph)
			}
		}
		return nil
	}
	root, err := dom.Parse([]byte(content))
	if err != nil {
		return err
	}
	body := dom.FindTag(root, atom.Body)
	if body == nil {
		return nil
	}
	copier := copier{base: e.enter(node).base}
	dom.Walk(body, func(n *html.Node) bool {
		// The entry's own heading is an h2, so those within it start at h3.
		if level := dom.HeadingLevel(n); level > 0 {
			copier.demotion = max(copier.demotion, 3-level)
		}
		return true
	})
	copier.copyChildren(tree.Add(parent, atom.Div), body, 0)
	return nil
}

// copier copies an entry's parsed content into the document, with absolute addresses.
type copier struct {
	base     *url.URL
	demotion int
}

func (c copier) copyChildren(parent, source *html.Node, depth int) {
	for child := range source.ChildNodes() {
		switch {
		case child.Type == html.TextNode:
			tree.AddText(parent, child.Data)
		case child.Type != html.ElementNode || child.DataAtom == atom.Script || child.DataAtom == atom.Style || child.DataAtom == atom.Base:
		case depth >= deepestCopy:
			c.copyChildren(parent, child, depth)
		default:
			clone := c.clone(child)
			parent.AppendChild(clone)
			c.copyChildren(clone, child, depth+1)
		}
	}
}

func (c copier) clone(source *html.Node) *html.Node {
	clone := &html.Node{Type: html.ElementNode, DataAtom: source.DataAtom, Data: source.Data, Namespace: source.Namespace}
	if level := dom.HeadingLevel(source); level > 0 {
		clone = tree.Element(tree.Heading(level + c.demotion))
	}
	for _, attr := range source.Attr {
		if attr.Key == "href" || attr.Key == "src" || attr.Key == "poster" || attr.Key == "data-src" {
			if attr.Val = tree.Target(c.base, attr.Val); attr.Val == "" {
				continue
			}
		}
		clone.Attr = append(clone.Attr, attr)
	}
	return clone
}
