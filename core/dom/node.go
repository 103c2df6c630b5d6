package dom

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Omitted is a set of nodes, elements or text, that are left out with everything below them.
type Omitted map[*html.Node]bool

// Attr is the value of n's attribute, or "" if it has none. key is lower case.
func Attr(n *html.Node, key string) string {
	value, _ := LookupAttr(n, key)
	return value
}

// LookupAttr is Attr for attributes whose presence counts, such as hidden.
func LookupAttr(n *html.Node, key string) (string, bool) {
	for i := range n.Attr {
		if n.Attr[i].Key == key {
			return n.Attr[i].Val, true
		}
	}
	return "", false
}

// HasClass reports whether name is one of n's classes.
func HasClass(n *html.Node, name string) bool {
	classes := Attr(n, "class")
	if !strings.Contains(classes, name) {
		return false
	}
	for class := range strings.FieldsSeq(classes) {
		if class == name {
			return true
		}
	}
	return false
}

// Walk visits root and the nodes below it in document order. It skips the children of a node for
// which visit returns false.
func Walk(root *html.Node, visit func(*html.Node) bool) {
	for n := root; n != nil; {
		if visit(n) && n.FirstChild != nil {
			n = n.FirstChild
			continue
		}
		n = After(n, root)
	}
}

// After is the first node within root that follows n and its subtree, or nil.
func After(n, root *html.Node) *html.Node {
	for ; n != root; n = n.Parent {
		if n.NextSibling != nil {
			return n.NextSibling
		}
	}
	return nil
}

// Find is the first element at or below root that matches, or nil.
func Find(root *html.Node, match func(*html.Node) bool) *html.Node {
	for n := root; n != nil; {
		if n.Type == html.ElementNode && match(n) {
			return n
		}
		if n.FirstChild != nil {
			n = n.FirstChild
		} else {
			n = After(n, root)
		}
	}
	return nil
}

// FindTag is the first element at or below root with the given tag, or nil.
func FindTag(root *html.Node, tag atom.Atom) *html.Node {
	return Find(root, func(n *html.Node) bool { return n.DataAtom == tag })
}

// HeadingLevel is 1 to 6 for h1 to h6, and 0 for any other node.
func HeadingLevel(n *html.Node) int {
	switch n.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return int(n.Data[1] - '0')
	}
	return 0
}

// IsBlock reports whether a browser starts a new line for n by default.
func IsBlock(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Caption, atom.Center,
		atom.Dd, atom.Details, atom.Dialog, atom.Dir, atom.Div, atom.Dl, atom.Dt, atom.Fieldset,
		atom.Figcaption, atom.Figure, atom.Footer, atom.Form, atom.H1, atom.H2, atom.H3, atom.H4,
		atom.H5, atom.H6, atom.Header, atom.Hgroup, atom.Hr, atom.Html, atom.Legend, atom.Li,
		atom.Listing, atom.Main, atom.Menu, atom.Nav, atom.Ol, atom.P, atom.Plaintext, atom.Pre,
		atom.Search, atom.Section, atom.Summary, atom.Table, atom.Tbody, atom.Td, atom.Tfoot, atom.Th,
		atom.Thead, atom.Tr, atom.Ul, atom.Xmp:
		return true
	}
	return false
}

// HoldsNoProse reports whether the text below n is never part of what a visitor reads: code for
// the browser, fallback content, drawings and the values of form controls.
func HoldsNoProse(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Template, atom.Head, atom.Title, atom.Svg, atom.Canvas,
		atom.Iframe, atom.Noframes, atom.Noembed, atom.Object, atom.Video, atom.Audio, atom.Select,
		atom.Datalist, atom.Textarea, atom.Rp:
		return true
	}
	return false
}
