package page

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
)

// maxRefreshSeconds parts a redirect from a page that is meant to be read before it moves on.
const maxRefreshSeconds = 10

// Refresh is the address that the page soon sends a browser on to, by a meta element or by header,
// the value of its Refresh header. It is "" for a page that stays.
func (p *Page) Refresh(header string) string {
	if p.Kind != HTML {
		return ""
	}
	root, _ := p.Tree()
	directive := header
	dom.Walk(root, func(n *html.Node) bool {
		if directive == "" && n.DataAtom == atom.Meta && strings.EqualFold(strings.TrimSpace(dom.Attr(n, "http-equiv")), "refresh") {
			directive = dom.Attr(n, "content")
		}
		// A refresh in noscript leads to a "please enable JavaScript" page.
		return directive == "" && n.DataAtom != atom.Noscript && n.DataAtom != atom.Template
	})
	reference := refreshTarget(directive)
	if reference == "" {
		return ""
	}
	target, _, _ := strings.Cut(dom.Resolve(dom.Base(root, p.URL), reference), "#")
	if target == p.URL.String() || !strings.HasPrefix(target, "http") {
		return ""
	}
	return target
}

// refreshTarget reads "5; url='next'" and its looser spellings.
func refreshTarget(directive string) string {
	directive = strings.TrimSpace(directive)
	rest := strings.TrimLeft(directive, "0123456789.")
	if seconds, err := strconv.ParseFloat(directive[:len(directive)-len(rest)], 64); err != nil || seconds > maxRefreshSeconds {
		return ""
	}
	rest = strings.TrimLeft(rest, " \t\n;,")
	if name, value, found := strings.Cut(rest, "="); found && strings.EqualFold(strings.TrimSpace(name), "url") {
		rest = strings.TrimSpace(value)
	}
	if strings.HasPrefix(rest, "'") || strings.HasPrefix(rest, `"`) {
		rest, _, _ = strings.Cut(rest[1:], rest[:1])
	}
	return rest
}
