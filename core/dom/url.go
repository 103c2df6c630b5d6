package dom

import (
	"net/url"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Base is the address that the page's relative links resolve against: its base element, if it has
// one, else where the page ended up. pageURL may be nil, and so may the result.
func Base(root *html.Node, pageURL *url.URL) *url.URL {
	element := Find(root, func(n *html.Node) bool { return n.DataAtom == atom.Base && Attr(n, "href") != "" })
	if element == nil {
		return pageURL
	}
	base, err := url.Parse(Resolve(pageURL, Attr(element, "href")))
	if err != nil || (base.Scheme != "http" && base.Scheme != "https") {
		return pageURL
	}
	return base
}

var droppedFromURLs = strings.NewReplacer("\t", "", "\n", "", "\r", "")

// Resolve makes ref absolute. It returns "" for a ref that is no URL, and ref itself without a base.
func Resolve(base *url.URL, ref string) string {
	ref = droppedFromURLs.Replace(strings.TrimSpace(ref))
	if base == nil {
		return ref
	}
	resolved, err := base.Parse(ref)
	if err != nil {
		return ""
	}
	return resolved.String()
}
