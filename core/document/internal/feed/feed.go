// Package feed reads RSS and Atom: the feed's title, then each entry under a linked heading.
package feed

import (
	"cmp"
	"context"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/document/internal/tree"
	"forage/core/document/internal/xmltree"
	"forage/core/dom"
	"forage/core/fault"
	"forage/core/textenc"
)

// element is a channel or an entry, with the address that its links resolve against.
type element struct {
	*xmltree.Node
	base   *url.URL
	isAtom bool
}

// Convert reads body, in any encoding. Links resolve against base, which may be nil.
func Convert(ctx context.Context, body []byte, contentType string, base *url.URL) (*tree.Document, error) {
	top, complete, err := xmltree.Parse(ctx, string(textenc.Decode(body, contentType)))
	if err != nil {
		return nil, err
	}
	root := top.First()
	if root == nil {
		return nil, fault.New(fault.BrokenDocument, "the feed is damaged: it has no elements")
	}
	feed := element{base: base, isAtom: root.Name == "feed"}.enter(root)
	channel := feed.enter(cmp.Or(root.Child("channel"), root))
	if channel.base == nil {
		channel.base = parseURL(channel.link(), nil)
	}
	doc, parent := tree.New()
	channel.describe(doc, parent)
	doc.Language = cmp.Or(doc.Language, root.Attr("lang"))
	tag, written := "item", 0
	if feed.isAtom {
		tag = "entry"
	}
	// RSS 1 has its items beside the channel, the others within it.
	for node := range root.All(tag) {
		if node.Inner == "" {
			continue // It is empty, or the feed ends before it does.
		}
		if err := cmp.Or(ctx.Err(), channel.enter(node).writeEntry(parent)); err != nil {
			return nil, err
		}
		written++
	}
	switch {
	case !complete && written == 0:
		return nil, fault.New(fault.BrokenDocument, "the feed is damaged: it ends before its first entry does")
	case !complete:
		doc.Warn("The feed is cut short, so entries after the first %d may be missing.", written)
	}
	return doc, nil
}

func parseURL(address string, fallback *url.URL) *url.URL {
	const longestBase = 1024 // Every relative link repeats it.
	if parsed, err := url.Parse(address); err == nil && parsed.IsAbs() && len(address) <= longestBase {
		return parsed
	}
	return fallback
}

func (e element) enter(node *xmltree.Node) element {
	return element{node, parseURL(tree.Target(e.base, node.Attr("base")), e.base), e.isAtom}
}

// own is the first child with content, by the order of names, that is of the feed's own vocabulary
// and not of an extension such as media:title.
func (e element) own(names ...string) *xmltree.Node {
	for _, name := range names {
		for child := range e.Children() {
			if child.Name == name && child.Prefix == e.Prefix && strings.TrimSpace(child.Inner) != "" {
				return child
			}
		}
	}
	return nil
}

func (e element) link() string {
	if target := tree.Target(e.base, e.own("link").Text()); target != "" {
		return target
	}
	for child := range e.Children() {
		if relation := child.Attr("rel"); child.Name == "link" && (relation == "" || relation == "alternate") && child.Attr("href") != "" {
			return tree.Target(e.enter(child).base, child.Attr("href"))
		}
	}
	id := e.own("guid", "id")
	if address := strings.TrimSpace(cmp.Or(id.Text(), e.Attr("about"))); strings.HasPrefix(address, "http") && id.Attr("ispermalink") != "false" {
		return tree.Target(nil, address)
	}
	return ""
}

func (e element) authors() string {
	const mostAuthors = 100
	var names []string
	for child := range e.Children() {
		if child.Name != "author" && child.Name != "creator" && child.Name != "managingeditor" {
			continue
		}
		name := dom.FoldSpace(cmp.Or(child.Child("name"), child).Text())
		// RSS writes "ann@example.com (Ann Lee)".
		if address, person, ok := strings.Cut(name, " ("); ok && strings.Contains(address, "@") {
			name = strings.TrimSuffix(person, ")")
		}
		if name != "" && len(names) < mostAuthors && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

func (e element) describe(doc *tree.Document, parent *html.Node) {
	doc.Title = e.line(e.own("title"))
	doc.Description = e.line(e.own("description", "subtitle", "tagline"))
	doc.Author = e.authors()
	doc.Language = dom.FoldSpace(e.Child("language").Text())
	doc.Created = tree.Date(e.own("pubdate").Text())
	doc.Modified = tree.Date(cmp.Or(e.own("lastbuilddate", "updated", "modified"), e.Child("date")).Text())
	if doc.Title != "" {
		tree.AddText(tree.Add(parent, atom.H1), doc.Title)
	}
	if doc.Description != "" {
		tree.AddText(tree.Add(parent, atom.P), doc.Description)
	}
}

func (e element) writeEntry(parent *html.Node) error {
	link := e.link()
	title := cmp.Or(e.line(cmp.Or(e.own("title"), e.Child("title"))), link, "Untitled")
	tree.AddText(tree.AddLink(tree.Add(parent, atom.H2), link), title)
	date := dom.FoldSpace(cmp.Or(e.own("pubdate", "published", "issued", "updated", "modified"), e.Child("date"), e.Child("updated")).Text())
	byline := slices.DeleteFunc([]string{cmp.Or(tree.Date(date), date), e.authors()}, func(s string) bool { return s == "" })
	if len(byline) > 0 {
		tree.AddText(tree.Add(parent, atom.P), strings.Join(byline, " · "))
	}
	// Links in RSS content were written for the entry's own page; Atom says what they are relative to.
	content := e
	if !e.isAtom {
		content.base = parseURL(link, e.base)
	}
	if err := content.writeContent(parent, e.content()); err != nil {
		return err
	}
	e.writeEnclosures(parent)
	return nil
}

func (e element) content() *xmltree.Node {
	if encoded := e.Child("encoded"); strings.TrimSpace(encoded.Text()) != "" {
		return encoded
	}
	return cmp.Or(e.own("content", "description", "summary"), e.Find("description"), e.Child("summary"))
}

func (e element) writeEnclosures(parent *html.Node) {
	seen := map[string]bool{"": true}
	for child := range e.Children() {
		var address string
		switch {
		case child.Name == "enclosure" || child.Name == "content":
			address = cmp.Or(child.Attr("url"), child.Attr("resource"), child.Attr("src"))
		case child.Name == "link" && child.Attr("rel") == "enclosure":
			address = child.Attr("href")
		}
		target := tree.Target(e.base, address)
		if seen[target] {
			continue
		}
		seen[target] = true
		paragraph := tree.Add(parent, atom.P)
		file, _, _ := strings.Cut(target, "?")
		tree.AddText(tree.AddLink(paragraph, target), cmp.Or(child.Attr("title"), path.Base(file)))
		if mediaType := child.Attr("type"); mediaType != "" {
			tree.AddText(paragraph, " ("+mediaType+")")
		}
	}
}
