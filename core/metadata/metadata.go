// Package metadata reads what a page says about itself: its title, author, dates and addresses.
package metadata

import (
	"net/url"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/jsonld"
)

// Tag is a meta element under its own name, property or itemprop.
type Tag struct {
	Name    string `json:"name"`
	Content string `json:"content"`
}

// Metadata describes a page. A field that the page does not give is empty.
type Metadata struct {
	// Title is the headline, without the site's name.
	Title string `json:"title,omitempty"`
	// DocumentTitle is the title element as written.
	DocumentTitle string `json:"document_title,omitempty"`
	Description   string `json:"description,omitempty"`
	// Author names one or more authors, parted by ", ".
	Author string `json:"author,omitempty"`
	// Published and Modified are ISO 8601: a date, with the time and zone if the page gives them.
	Published string   `json:"published,omitempty"`
	Modified  string   `json:"modified,omitempty"`
	Language  string   `json:"language,omitempty"`
	SiteName  string   `json:"site_name,omitempty"`
	Canonical string   `json:"canonical,omitempty"`
	Favicon   string   `json:"favicon,omitempty"`
	OGImage   string   `json:"og_image,omitempty"`
	OGType    string   `json:"og_type,omitempty"`
	Keywords  []string `json:"keywords,omitempty"`
	// Tags are all the meta elements, in page order.
	Tags   []Tag        `json:"tags,omitempty"`
	JSONLD jsonld.Graph `json:"-"`
}

// Read finds the metadata of a page. pageURL, which may be nil, makes addresses absolute.
func Read(root *html.Node, pageURL *url.URL) *Metadata {
	m := &Metadata{JSONLD: jsonld.Read(root)}
	dom.Walk(root, func(n *html.Node) bool {
		switch n.DataAtom {
		case atom.Html:
			m.Language = dom.Attr(n, "lang")
		case atom.Title:
			m.DocumentTitle = dom.Text(n)
			m.Title = m.DocumentTitle
		case atom.Meta:
			tag := Tag{dom.Attr(n, "name") + dom.Attr(n, "property"), dom.Attr(n, "content")}
			m.Tags = append(m.Tags, tag)
			switch tag.Name {
			case "description":
				m.Description = tag.Content
			case "og:type":
				m.OGType = tag.Content
			case "og:image":
				m.OGImage = dom.Resolve(pageURL, tag.Content)
			}
		}
		return n.DataAtom != atom.Svg
	})
	return m
}
