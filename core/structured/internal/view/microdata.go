package view

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/jsonld"
)

// Item is a thing marked up with microdata or RDFa.
type Item struct {
	Types []string
	// Syntax is "microdata" or "rdfa".
	Syntax     string
	Properties []Property
}

// Property is one value of an Item.
type Property struct {
	Name string
	Node *html.Node
	// Item is set when the value is a thing itself.
	Item *Item
}

// Items are the things that are no other's property. The first has no type, and holds the
// properties that stand outside any item. Like JSON-LD, this markup is for machines, so it counts
// where a visitor cannot see it.
func (p *Page) Items() []*Item {
	r := itemReader{items: []*Item{{Syntax: "microdata"}}}
	r.read(p.Root, r.items[0])
	return r.items
}

type itemReader struct{ items []*Item }

func (r *itemReader) read(n *html.Node, owner *Item) {
	var names, types, syntax string
	for _, attr := range n.Attr {
		switch attr.Key {
		case "itemprop":
			names = attr.Val
		case "property":
			// Outside an RDFa item this is Open Graph, which the page's metadata has.
			if owner.Syntax == "rdfa" {
				names = cmp.Or(names, attr.Val)
			}
		case "itemscope":
			syntax = "microdata"
		case "itemtype":
			types, syntax = attr.Val, "microdata"
		case "typeof":
			types, syntax = cmp.Or(types, attr.Val), cmp.Or(syntax, "rdfa")
		}
	}
	var item *Item
	if syntax != "" {
		item = &Item{Syntax: syntax, Types: terms(types)}
	}
	for _, name := range terms(names) {
		owner.Properties = append(owner.Properties, Property{name, n, item})
	}
	if item != nil {
		if names == "" || owner == r.items[0] {
			r.items = append(r.items, item)
		}
		owner = item
	}
	for child := FirstElement(n); child != nil; child = NextElement(child) {
		if child.DataAtom != atom.Template {
			r.read(child, owner)
		}
	}
}

func terms(list string) []string {
	if list == "" {
		return nil
	}
	names := strings.Fields(list)
	for i, name := range names {
		names[i] = jsonld.Term(name)
	}
	return names
}

// Declared is the value that n gives to machines in an attribute, if it does.
func (p *Page) Declared(n *html.Node) string {
	if content := strings.TrimSpace(dom.Attr(n, "content")); content != "" {
		return content
	}
	switch n.DataAtom {
	case atom.Img:
		return p.Image(n)
	case atom.Link, atom.Area:
		return p.Address(dom.Attr(n, "href"))
	case atom.Audio, atom.Embed, atom.Iframe, atom.Source, atom.Track, atom.Video:
		return p.Address(dom.Attr(n, "src"))
	case atom.Time:
		return dom.Attr(n, "datetime")
	case atom.Data, atom.Meter, atom.Progress, atom.Input:
		return dom.Attr(n, "value")
	}
	return ""
}
