package media

import (
	"cmp"
	"net/url"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/markdown/internal/tree"
)

// Embed is the address at which to watch or hear what n embeds, or "" if n is no player. Frames of
// unknown sites are mostly adverts and widgets.
func Embed(n *html.Node, base *url.URL) string {
	switch {
	case isBackdrop(n):
	case n.DataAtom == atom.Video || n.DataAtom == atom.Audio:
		address := ""
		tree.Near(n, 16, func(source *html.Node) bool {
			if source == n || source.DataAtom == atom.Source {
				address = cmp.Or(dom.Attr(source, "src"), dom.Attr(source, "data-src"))
			}
			return address != ""
		})
		if !isReal(address) {
			return ""
		}
		return dom.Resolve(base, address)
	case n.DataAtom == atom.Iframe:
		for _, key := range [...]string{"src", "data-src", "data-lazy-src", "data-cookieblock-src"} {
			if page := playerPage(dom.Resolve(base, dom.Attr(n, key))); page != "" {
				return page
			}
		}
	case n.Data == "lite-youtube" || n.Data == "amp-youtube":
		if id := cmp.Or(dom.Attr(n, "videoid"), dom.Attr(n, "data-videoid")); id != "" {
			return youTube + url.QueryEscape(id)
		}
	}
	return ""
}

// isBackdrop is true of a silent video that a visitor cannot control, outside a figure.
func isBackdrop(n *html.Node) bool {
	_, muted := dom.LookupAttr(n, "muted")
	_, controls := dom.LookupAttr(n, "controls")
	return n.DataAtom == atom.Video && muted && !controls && (n.Parent == nil || n.Parent.DataAtom != atom.Figure)
}

const youTube = "https://www.youtube.com/watch?v="

func playerPage(address string) string {
	player, err := url.Parse(address)
	if err != nil {
		return ""
	}
	id := fileName(player.EscapedPath())
	labels := strings.Split(player.Hostname(), ".")
	switch strings.Join(labels[max(0, len(labels)-2):], ".") {
	case "youtube.com", "youtube-nocookie.com":
		if strings.HasPrefix(player.Path, "/embed/") && id != "" && id != "videoseries" {
			return youTube + id
		}
		if strings.HasPrefix(player.Path, "/embed") {
			return address
		}
	case "vimeo.com":
		if tree.IsNumber(id) && !player.Query().Has("h") { // an unlisted video plays only with its h
			return "https://vimeo.com/" + id
		}
		return address
	case "twitter.com", "x.com":
		if post := player.Query().Get("id"); tree.IsNumber(post) && id == "Tweet.html" {
			return "https://x.com/i/status/" + post
		}
		if strings.Contains(player.Path, "/status/") {
			return address
		}
	case "dailymotion.com", "wistia.net", "wistia.com", "loom.com", "twitch.tv", "bilibili.com", "ted.com", "tiktok.com",
		"rumble.com", "streamable.com", "vidyard.com", "brightcove.net", "videopress.com", "spotify.com", "soundcloud.com",
		"bandcamp.com", "codepen.io", "codesandbox.io", "slideshare.net", "dwcdn.net":
		return address
	}
	return ""
}
