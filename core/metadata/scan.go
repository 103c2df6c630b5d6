package metadata

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/jsonld"
)

// maxHeadings bounds the search for the headline, which is among the first of its level.
const maxHeadings = 12

// page is what one walk of the tree collects.
type page struct {
	root                  *html.Node
	title                 string
	lang, contentLanguage string
	canonical             string
	icon, touchIcon       string
	hasBase               bool
	tags                  []Tag
	h1s, h2s              []*html.Node
	times                 int
	lastTime              *html.Node
	scripts               []string
	graph                 jsonld.Graph
	// article is the JSON-LD of the article or post that the page shows, if it shows one.
	article *jsonld.Value
	// subject is the article, or else the JSON-LD of the page itself.
	subject *jsonld.Value
}

func scan(root *html.Node) *page {
	p := &page{root: root, tags: make([]Tag, 0, 32)}
	dom.Walk(root, p.visit)
	if len(p.tags) == 0 {
		p.tags = nil
	}
	p.graph = jsonld.Parse(p.scripts...)
	p.article = p.graph.FindFunc((*jsonld.Value).IsArticle)
	if p.article == nil {
		p.article = p.graph.Find("Recipe", "Question", "Review", "HowTo", "PodcastEpisode", "JobPosting")
	}
	p.subject = cmp.Or(p.article, p.graph.FindFunc(isWebPage))
	return p
}

func (p *page) isArticle() bool {
	return p.article != nil || strings.EqualFold(p.tag("og:type"), "article")
}

func isWebPage(thing *jsonld.Value) bool {
	for name := range thing.Types() {
		if strings.HasSuffix(name, "Page") && name != "FAQPage" {
			return true
		}
	}
	return false
}

func (p *page) visit(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Svg, atom.Template, atom.Select, atom.Math:
		return false
	case atom.Meta:
		p.addMeta(n)
	case atom.Link:
		p.addLink(n)
	case atom.Script:
		if jsonld.IsScript(n) {
			p.scripts = append(p.scripts, n.FirstChild.Data)
		}
		return false
	case atom.H1:
		if len(p.h1s) < maxHeadings {
			p.h1s = append(p.h1s, n)
		}
	case atom.H2:
		if len(p.h2s) < maxHeadings {
			p.h2s = append(p.h2s, n)
		}
	case atom.Title:
		if p.title == "" && n.FirstChild != nil {
			p.title = dom.FoldSpace(n.FirstChild.Data)
		}
	case atom.Time:
		p.times, p.lastTime = p.times+1, n
	case atom.Base:
		p.hasBase = true
	case atom.Html:
		p.lang = cmp.Or(dom.Attr(n, "lang"), dom.Attr(n, "xml:lang"))
	}
	return true
}

func (p *page) addMeta(n *html.Node) {
	content, ok := dom.LookupAttr(n, "content")
	if !ok {
		return
	}
	content = strings.TrimSpace(content)
	first := len(p.tags)
	for _, attr := range n.Attr {
		switch attr.Key {
		case "name", "property", "itemprop":
			name := strings.TrimSpace(attr.Val)
			if name != "" && (len(p.tags) == first || !p.tags[len(p.tags)-1].is(name)) {
				p.tags = append(p.tags, Tag{name, content})
			}
		case "http-equiv":
			if strings.EqualFold(attr.Val, "content-language") {
				p.contentLanguage = content
			}
		}
	}
}

func (p *page) addLink(n *html.Node) {
	for rel := range strings.FieldsSeq(dom.Attr(n, "rel")) {
		switch strings.ToLower(rel) {
		case "canonical":
			p.canonical = cmp.Or(p.canonical, dom.Attr(n, "href"))
		case "icon":
			if href := dom.Attr(n, "href"); !strings.HasPrefix(href, "data:") {
				p.icon = cmp.Or(p.icon, href)
			}
		case "apple-touch-icon", "apple-touch-icon-precomposed":
			p.touchIcon = cmp.Or(p.touchIcon, dom.Attr(n, "href"))
		}
	}
}

// tag is the content of the first of the named meta elements that the page has.
func (p *page) tag(names ...string) string {
	for _, name := range names {
		if content := firstTag(p.tags, name); content != "" {
			return content
		}
	}
	return ""
}

func firstTag(tags []Tag, name string) string {
	for i := range tags {
		if tags[i].Content != "" && tags[i].is(name) {
			return tags[i].Content
		}
	}
	return ""
}

func (t Tag) is(name string) bool {
	return len(t.Name) == len(name) && strings.EqualFold(t.Name, name)
}
