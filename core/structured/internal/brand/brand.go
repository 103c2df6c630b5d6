// Package brand reads a site's identity from one of its pages.
package brand

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/jsonld"
	"forage/core/structured/internal/view"
)

const unknown = "unknown"

// Read gives the data of the "brand" mode.
func Read(page *view.Page) view.Object {
	meta := page.Meta
	owner := organization(meta.JSONLD)
	logo, logoSource := findLogo(page, owner)
	name := cmp.Or(meta.Tag("og:site_name"), owner.Get("name").Text(), meta.SiteName)
	styles := readStyles(page)
	colors, colorSource := styles.brandColors(meta.Tag("theme-color"))
	headings, body, fontSource := styles.fonts()

	var data view.Object
	data.SetText("name", name)
	data.SetText("tagline", cmp.Or(owner.Get("slogan").Text(), tagline(page, name)))
	data.SetText("description", cmp.Or(owner.Get("description").Text(), meta.Description))
	data.SetText("logo_url", logo)
	data.SetText("favicon_url", meta.Favicon)
	data.SetText("og_image_url", meta.OGImage)
	data.Set("primary_colors", view.List(colors))
	data.Set("fonts", view.Object{Keys: []string{"headings", "body"}, Values: []any{view.List(headings), view.List(body)}})
	data.Set("social_links", socialLinks(page, owner))
	data.Set("provenance", view.Object{Keys: []string{"logo", "colors", "fonts"}, Values: []any{logoSource, colorSource, fontSource}})
	return data
}

func organization(graph jsonld.Graph) *jsonld.Value {
	owner := graph.FindFunc(func(thing *jsonld.Value) bool {
		for name := range thing.Types() {
			if strings.HasSuffix(name, "Organization") || strings.HasSuffix(name, "Business") || strings.HasSuffix(name, "Store") {
				return true
			}
		}
		return thing.Is("Corporation", "Brand", "Restaurant")
	})
	return cmp.Or(owner, graph.FindFunc(func(thing *jsonld.Value) bool { return thing.Get("publisher") != nil }).Get("publisher"))
}

func tagline(page *view.Page, name string) (found string) {
	const longestTagline = 160
	page.Walk(page.Root, func(n *html.Node) bool {
		if found == "" && mentions(dom.Attr(n, "class"), "tagline", "slogan", "site-description") {
			found = page.ShortText(n, longestTagline)
		}
		return found == "" && n.DataAtom != atom.Article
	})
	// A home page is titled "Name - tagline".
	if rest, named := strings.CutPrefix(page.Meta.DocumentTitle, name); named && name != "" && found == "" {
		if trimmed := strings.TrimLeft(rest, " |-–—:·•"); len(rest)-len(trimmed) > 1 && strings.Contains(trimmed, " ") {
			found = trimmed
		}
	}
	return cmp.Or(found, page.Meta.JSONLD.Find("WebSite").Get("description").Text())
}

func mentions(text string, words ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

func findLogo(page *view.Page, owner *jsonld.Value) (address, source string) {
	icons := map[string]bool{"": true}
	dom.Walk(page.Root, func(n *html.Node) bool {
		if n.DataAtom == atom.Link && mentions(dom.Attr(n, "rel"), "icon") {
			icons[page.Address(dom.Attr(n, "href"))] = true
		}
		return true
	})
	isLogo := func(address string) bool { return !icons[address] && !mentions(address, "favicon", "apple-touch-icon") }
	if address = page.Address(owner.Get("logo").URL()); isLogo(address) {
		return address, "json-ld"
	}
	if address = page.Address(page.Meta.Tag("og:logo")); isLogo(address) {
		return address, "og:logo"
	}
	address, source = "", unknown
	best := minLogoScore - 1
	page.Walk(page.Root, func(n *html.Node) bool {
		if n.DataAtom == atom.Img {
			if score := logoScore(page, n); score > best && isLogo(page.Image(n)) {
				best, address, source = score, page.Image(n), "heuristic"
			}
		}
		return true
	})
	return address, source
}

// minLogoScore asks for two signs, since customers' and partners' logos are called logo too.
const minLogoScore = 3

func logoScore(page *view.Page, img *html.Node) int {
	const levels = 6
	isNamed := mentions(dom.Attr(img, "alt")+" "+dom.Attr(img, "src"), "logo", "brand")
	var inHeader, linksHome bool
	for i, n := 0, img; i < levels && n != nil; i, n = i+1, n.Parent {
		class := dom.Attr(n, "class") + " " + dom.Attr(n, "id") + " " + dom.Attr(n, "itemprop")
		if n.DataAtom == atom.Body {
			break
		}
		if mentions(class, "customer", "partner", "client", "sponsor", "payment", "logos") {
			return 0
		}
		isNamed = isNamed || (i <= 2 && mentions(class, "logo", "brand"))
		inHeader = inHeader || n.DataAtom == atom.Header || n.DataAtom == atom.Nav || mentions(class, "header", "navbar", "masthead")
		linksHome = linksHome || (n.DataAtom == atom.A && isHome(page, dom.Attr(n, "href")))
	}
	score := 0
	for _, sign := range []struct {
		seen   bool
		weight int
	}{
		{isNamed, 2}, {linksHome, 2}, {inHeader, 1},
		{mentions(dom.Attr(img, "class")+dom.Attr(img, "id")+dom.Attr(img, "itemprop")+dom.Attr(img.Parent, "class"), "logo"), 1},
		{page.Meta.SiteName != "" && mentions(dom.Attr(img, "alt"), strings.ToLower(page.Meta.SiteName)), 1},
	} {
		if sign.seen {
			score += sign.weight
		}
	}
	return score
}

func isHome(page *view.Page, href string) bool {
	link, err := url.Parse(href)
	if err != nil || href == "" || link.Fragment != "" || strings.Trim(link.Path, "/.") != "" {
		return false
	}
	return link.Host == "" || (page.URL != nil && link.Host == page.URL.Host) || strings.Contains(page.Meta.Canonical, link.Host)
}
