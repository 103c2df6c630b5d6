package markdown

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"

	"forage/core/dom"
	"forage/core/markdown/internal/media"
	"forage/core/markdown/internal/tex"
)

// shownImage is remembered to spot the copies that lazy loaders and lightboxes put beside an image.
type shownImage struct {
	address, link, alt string
	fallback           bool
	words              int
}

func (r *renderer) image(n *html.Node) {
	if found, ok := tex.FromImage(n); ok {
		r.out.Math(found.Source, found.Display)
		return
	}
	if emoji := media.Emoji(n); emoji != "" {
		r.out.Text(emoji)
		return
	}
	if r.RemoveImages {
		r.out.Space()
		return
	}
	source := media.ImageSource(n)
	image := shownImage{r.imageTarget(source), r.card.target, dom.Attr(n, "alt"), r.noscripts > 0, r.out.Words()}
	if image.address == "" || r.repeatsLastImage(image) {
		r.out.Seam()
		return
	}
	r.lastImage = image
	if !media.IsData(source) {
		r.images.add(image.address)
	}
	if r.shown != nil {
		r.shown[n] = image.address
	}
	r.repeat(len(image.address))
	r.out.Image(image.alt, image.address)
}

func (r *renderer) imageTarget(source string) string {
	switch {
	case !media.IsData(source):
		return safeAddress(r.Base, source)
	case r.KeepDataImages:
		return cmp.Or(r.DataImagePlaceholder, source)
	}
	r.sawDataImage = true
	return r.DataImagePlaceholder
}

func (r *renderer) repeatsLastImage(image shownImage) bool {
	last := r.lastImage
	if last.address == "" || last.words != image.words {
		return false
	}
	if image.alt == last.alt && (image.fallback != last.fallback && image.alt != "" ||
		image.address != last.address && image.link == last.link && media.SameUpload(image.address, last.address)) {
		return true
	}
	return image.address == last.link && image.link == "" ||
		image.address == last.address && image.address != r.DataImagePlaceholder && (image.link == "" || image.link == last.link)
}

// embed writes a player as a link, and reports whether n is one.
func (r *renderer) embed(n *html.Node) bool {
	target := safeAddress(nil, media.Embed(n, r.Base))
	if target == "" {
		return false
	}
	r.links.add(target)
	r.repeat(2 * len(target))
	if r.shown != nil {
		r.shown[n] = target
	}
	r.out.Block()
	r.out.Embed(embedLabel(n, target), target)
	r.out.Block()
	return true
}

func embedLabel(n *html.Node, target string) string {
	return cmp.Or(strings.TrimSpace(dom.Attr(n, "title")), strings.TrimSpace(dom.Attr(n, "aria-label")), target)
}
