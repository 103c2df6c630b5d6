package brand

import (
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/jsonld"
	"forage/core/structured/internal/view"
)

var networks = map[string]string{
	"twitter.com": "twitter", "x.com": "twitter", "facebook.com": "facebook", "instagram.com": "instagram",
	"linkedin.com": "linkedin", "youtube.com": "youtube", "github.com": "github", "tiktok.com": "tiktok",
	"pinterest.com": "pinterest", "discord.gg": "discord", "discord.com": "discord", "reddit.com": "reddit",
	"threads.net": "threads", "threads.com": "threads", "bsky.app": "bluesky", "mastodon.social": "mastodon",
	"t.me": "telegram", "twitch.tv": "twitch", "vimeo.com": "vimeo", "xing.com": "xing", "weibo.com": "weibo", "vk.com": "vk",
}

// notProfiles are the steps of a path that lead to a post or a sharing form.
var notProfiles = strings.Fields(`share sharer sharer.php share.php sharearticle sharing intent dialog plugins submit pin status watch embed
	shorts p reel posts video hashtag search comments blob issues pull tree home`)

// socialLinks prefers the profiles that the site declares, then those in its header and footer,
// to links in the content, which may be anyone's.
func socialLinks(page *view.Page, owner *jsonld.Value) view.Object {
	var links view.Object
	add := func(address string) {
		if network := networkOf(address); network != "" && !slices.Contains(links.Keys, network) {
			links.Set(network, address)
		}
	}
	for profile := range owner.Get("sameAs").Items() {
		add(profile.Text())
	}
	addLinks := func(n *html.Node) bool {
		if n.DataAtom == atom.A {
			add(strings.TrimSpace(dom.Attr(n, "href")))
		}
		return n.DataAtom != atom.Article && n.DataAtom != atom.P
	}
	page.Walk(page.Root, func(n *html.Node) bool {
		isChrome := n.DataAtom == atom.Footer || n.DataAtom == atom.Header || n.DataAtom == atom.Nav ||
			(n.DataAtom != atom.Body && n.DataAtom != atom.Html && mentions(dom.Attr(n, "class")+dom.Attr(n, "id"), "footer", "social"))
		if isChrome {
			dom.Walk(n, func(n *html.Node) bool { return addLinks(n) || n.DataAtom == atom.P })
		}
		return !isChrome && n.DataAtom != atom.Article
	})
	add(page.Meta.Tag("article:publisher"))
	if handle, found := strings.CutPrefix(page.Meta.Tag("twitter:site"), "@"); found && handle != "" {
		add("https://x.com/" + url.PathEscape(handle))
	}
	if len(links.Keys) == 0 {
		page.Walk(page.Root, addLinks)
	}
	return links
}

func networkOf(address string) string {
	link, err := url.Parse(address)
	if err != nil || (link.Scheme != "https" && link.Scheme != "http") {
		return ""
	}
	host := strings.ToLower(link.Hostname())
	network := networks[host]
	if subdomain, domain, _ := strings.Cut(host, "."); network == "" && (len(subdomain) <= 3 || subdomain[2] == '-') {
		network = networks[domain]
	}
	steps := strings.Split(strings.ToLower(strings.Trim(link.Path, "/")), "/")
	if steps[0] == "" || slices.ContainsFunc(steps, func(step string) bool { return slices.Contains(notProfiles, step) }) {
		return ""
	}
	return network
}
