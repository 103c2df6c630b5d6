// Package tree is what every format's reader produces: plain HTML nodes and the facts about them.
package tree

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/fault"
)

// Document is a converted file. A field is empty when the file does not give it.
type Document struct {
	// Root is a whole page, with html and body elements, at most 512 deep.
	Root                       *html.Node
	Title, Author, Description string
	// Created and Modified are in ISO 8601.
	Created, Modified string
	Language          string
	// PageCount counts the pages of a PDF or the slides of a presentation, read or not.
	PageCount int
	// Warnings name what was left out or guessed.
	Warnings []string
}

// New makes an empty document and returns its body too.
func New() (*Document, *html.Node) {
	root := &html.Node{Type: html.DocumentNode}
	return &Document{Root: root}, Add(Add(root, atom.Html), atom.Body)
}

// MaxText bounds a document's text and addresses. A small file can refer to one long string many times.
const MaxText = 256 << 20

// TooMuchText is the refusal of a file past MaxText.
func TooMuchText() error {
	return fault.New(fault.ContentTooComplex, "the file holds more than %d MB of text", MaxText>>20)
}

// CheckSize fails if the document is past MaxText.
func (d *Document) CheckSize() error {
	size := 0
	dom.Walk(d.Root, func(n *html.Node) bool {
		size += len(n.Data) + len(dom.Attr(n, "href"))
		return size <= MaxText
	})
	if size > MaxText {
		return TooMuchText()
	}
	return nil
}

// Warn adds a warning.
func (d *Document) Warn(format string, args ...any) {
	d.Warnings = append(d.Warnings, fmt.Sprintf(format, args...))
}

// Element makes an element that has no parent yet.
func Element(tag atom.Atom) *html.Node {
	return &html.Node{Type: html.ElementNode, DataAtom: tag, Data: tag.String()}
}

// Add appends a new element to parent and returns it.
func Add(parent *html.Node, tag atom.Atom) *html.Node {
	child := Element(tag)
	parent.AppendChild(child)
	return child
}

// AddText appends text to parent as it is.
func AddText(parent *html.Node, text string) {
	if text != "" {
		parent.AppendChild(&html.Node{Type: html.TextNode, Data: text})
	}
}

// AddLines appends text to parent, with a br for each line break.
func AddLines(parent *html.Node, text string) {
	for {
		line, rest, more := strings.Cut(text, "\n")
		AddText(parent, strings.TrimSuffix(line, "\r"))
		if !more {
			return
		}
		Add(parent, atom.Br)
		text = rest
	}
}

// AddLink appends a link and returns it. Without a target it returns parent, so that the text stays.
func AddLink(parent *html.Node, target string) *html.Node {
	if target == "" {
		return parent
	}
	link := Add(parent, atom.A)
	SetAttr(link, "href", target)
	return link
}

// SetAttr gives n an attribute that it does not have yet.
func SetAttr(n *html.Node, key, value string) {
	n.Attr = append(n.Attr, html.Attribute{Key: key, Val: value})
}

// SetSpan sets a cell's colspan or rowspan, if it is above one.
func SetSpan(cell *html.Node, key string, span int) {
	if span > 1 {
		SetAttr(cell, key, strconv.Itoa(span))
	}
}

// Heading is the tag for a level, which is brought within 1 to 6.
func Heading(level int) atom.Atom {
	return [...]atom.Atom{atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6}[min(max(level, 1), 6)-1]
}

// Target makes ref absolute. It returns "" for what a reader of the web cannot or should not
// follow: scripts, and files on the author's disk.
func Target(base *url.URL, ref string) string {
	if strings.TrimSpace(ref) == "" {
		return ""
	}
	target := dom.Resolve(base, ref)
	parsed, err := url.Parse(target)
	if err != nil {
		return ""
	}
	switch parsed.Scheme {
	case "", "http", "https", "ftp", "mailto", "tel":
		return target
	}
	return ""
}

// UnwrapParagraph makes a cell that holds one paragraph hold its text directly.
func UnwrapParagraph(cell *html.Node) {
	only := cell.FirstChild
	if only == nil || only != cell.LastChild || only.DataAtom != atom.P {
		return
	}
	cell.RemoveChild(only)
	for child := only.FirstChild; child != nil; child = only.FirstChild {
		only.RemoveChild(child)
		cell.AppendChild(child)
	}
}
