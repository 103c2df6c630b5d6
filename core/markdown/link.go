package markdown

import (
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/markdown/internal/emit"
	"forage/core/markdown/internal/tree"
)

// addresses is a list without repeats.
type addresses struct {
	list []string
	seen map[string]struct{}
	size int
}

func (a *addresses) add(address string) {
	const searchedUpTo = 24 // below this, a map costs more than it saves
	a.size += len(address)
	if address == "" {
		return
	}
	if a.seen == nil && len(a.list) == searchedUpTo {
		a.seen = make(map[string]struct{}, 4*searchedUpTo)
		for _, known := range a.list {
			a.seen[known] = struct{}{}
		}
	}
	if a.seen != nil {
		if a.seen[address] = struct{}{}; len(a.seen) == len(a.list) {
			return
		}
	} else if slices.Contains(a.list, address) {
		return
	}
	a.list = append(a.list, address)
}

// safeAddress resolves ref. It is "" for an address that would run code or carry a document.
func safeAddress(base *url.URL, ref string) string {
	if ref == "" {
		return ""
	}
	address := dom.Resolve(base, ref)
	if !strings.HasPrefix(address, "http") {
		switch scheme, _, _ := strings.Cut(address, ":"); strings.ToLower(scheme) {
		case "javascript", "vbscript", "data", "blob", "about":
			return ""
		}
	}
	return address
}

func staysOnPage(href string) bool {
	href = strings.TrimSpace(href)
	return href == "" || href[0] == '#'
}

// fragmentOf is the place in this page that a link leads to, or "".
func (r *renderer) fragmentOf(href, target string) string {
	page, fragment, _ := strings.Cut(strings.TrimSpace(href), "#")
	if page == "" || fragment == "" {
		return fragment
	}
	if r.self == "" && r.Base != nil {
		r.self = dom.Resolve(r.Base, "#")
	}
	if r.self != "" && strings.HasPrefix(target, r.self) {
		return fragment
	}
	return ""
}

// card is a link around blocks. Markdown has none, so its heading or first text carries it.
type card struct {
	carrier *html.Node
	target  string
}

func (r *renderer) link(n *html.Node) {
	href := dom.Attr(n, "href")
	target := safeAddress(r.Base, href)
	r.repeat(len(target))
	fragment := r.fragmentOf(href, target)
	switch {
	case r.reference(r.linkedNote(n, target)):
		return
	case (fragment != "" || r.inHeading && strings.Contains(href, "#")) && isPermalinkSign(n) && (r.inHeading || besideHeading(n)):
		return
	case !staysOnPage(href):
		r.links.add(target)
	case fragment == "":
		target = ""
	}
	if target == "" || r.inLink || fragment != "" && r.inHeading {
		r.children(n)
		return
	}
	r.inLink, r.card = true, card{r.carrierOf(n), target}
	switch {
	case r.card.carrier == nil && r.out.BeginLink(target):
		r.children(n)
		r.out.Pop()
	case fragment != "" && r.card.carrier != nil && dom.HeadingLevel(r.card.carrier) > 0:
		r.card.carrier = nil
		fallthrough
	default:
		r.children(n)
	}
	r.inLink, r.card = false, card{}
}

// carrierOf is nil where the link can start with its own content.
func (r *renderer) carrierOf(link *html.Node) *html.Node {
	if r.Format != Markdown || r.out.Layout() != emit.Flow || link.FirstChild == link.LastChild && (link.FirstChild == nil || link.FirstChild.Type == html.TextNode) {
		return nil
	}
	var heading, text *html.Node
	hasBlocks := false
	dom.Walk(link, func(n *html.Node) bool {
		if heading != nil || r.Omit[n] || dom.HoldsNoProse(n) {
			return false
		}
		hasBlocks = hasBlocks || dom.IsBlock(n)
		if dom.HeadingLevel(n) > 0 && tree.Near(n, 32, tree.HasText) != nil {
			heading = n
		} else if text == nil && tree.HasText(n) {
			text = n
		}
		return true
	})
	if heading != nil || text == nil || !hasBlocks {
		return heading
	}
	top := text
	for top.Parent != link && !dom.IsBlock(top) {
		top = top.Parent
	}
	if top == text {
		return nil
	}
	return top
}

func isPermalinkSign(n *html.Node) bool {
	text, short := tree.ShortText(n, 96)
	if !short || tree.Near(n, 8, func(n *html.Node) bool { return n.DataAtom == atom.Img }) != nil && !staysOnPage(dom.Attr(n, "href")) {
		return false
	}
	if text = strings.ToLower(strings.Trim(text, "#¶§🔗⚓∞ \u200b\ufe0f\ufe0e\uf0c1\ue9cb")); text == "" {
		return n.DataAtom != atom.A || strings.Contains(dom.Attr(n, "href"), "#")
	}
	for _, start := range [...]string{"permalink", "link to this", "link to heading", "link to section", "direct link to", "section titled", "anchor link", "copy link"} {
		if strings.HasPrefix(text, start) {
			return strings.Contains(dom.Attr(n, "href"), "#")
		}
	}
	return (text == "link" || text == "anchor") && tree.Previous(n) != nil && staysOnPage(dom.Attr(n, "href"))
}

func besideHeading(n *html.Node) bool {
	previous, next := tree.Previous(n), tree.Next(n)
	return previous != nil && dom.HeadingLevel(previous) > 0 || next != nil && dom.HeadingLevel(next) > 0
}
