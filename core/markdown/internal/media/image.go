// Package media finds the real addresses of images and embedded players.
package media

import (
	"path"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/markdown/internal/tree"
)

// ImageSource is the address of the picture that img shows once scripts have run, as the page
// spells it. It is a data: address only if there is no other, and "" for a pixel or a placeholder.
func ImageSource(img *html.Node) string {
	if source := ownSource(img); source != "" {
		return source
	}
	if source := sourceNearby(img); source != "" {
		return source
	}
	if source := strings.TrimSpace(dom.Attr(img, "src")); IsData(source) && !isPixel(img) {
		return source
	}
	return ""
}

// IsData reports whether an address holds the image itself.
func IsData(address string) bool { return hasPrefixFold(address, "data:image/") }

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

func ownSource(img *html.Node) string {
	var src, srcset, lazy, lazySet, guess string
	for _, attr := range img.Attr {
		switch value := strings.TrimSpace(attr.Val); attr.Key {
		case "src":
			src = value
		case "srcset":
			srcset = value
		case "data-srcset", "data-lazy-srcset", "data-original-set", "data-lazy-set", "nitro-lazy-srcset":
			lazySet = value
		case "data-src", "data-lazy-src", "data-original", "data-lazy", "data-lazyload", "data-lazy-load", "data-echo",
			"data-actualsrc", "data-original-src", "data-delayed-url", "data-cfsrc", "data-ezsrc", "nitro-lazy-src", "lazy-src":
			if lazy == "" && isReal(value) {
				lazy = value
			}
		default:
			if guess == "" && strings.HasPrefix(attr.Key, "data-") && namesImageFile(value) && isReal(value) {
				guess = value
			}
		}
	}
	if source := largest(lazySet); source != "" {
		return source
	}
	if lazy != "" {
		return lazy
	}
	if source := largest(srcset); source != "" {
		return source
	}
	if isReal(src) && !isPixel(img) {
		return src
	}
	return guess
}

// sourceNearby looks in the sources of a picture, then in the fallback for visitors without scripts.
func sourceNearby(img *html.Node) string {
	const maxSources = 16
	holder := img
	if img.Parent != nil && img.Parent.DataAtom == atom.Picture {
		holder = img.Parent
		source := ""
		tree.Near(holder, 2*maxSources, func(n *html.Node) bool {
			if n.DataAtom == atom.Source {
				source = ownSource(n)
			}
			return source != ""
		})
		if source != "" {
			return source
		}
	}
	for _, neighbour := range [...]*html.Node{tree.Next(holder), tree.Previous(holder)} {
		if neighbour == nil || neighbour.DataAtom != atom.Noscript {
			continue
		}
		if fallback := tree.Near(neighbour, 2*maxSources, func(n *html.Node) bool { return n.DataAtom == atom.Img }); fallback != nil {
			return ownSource(fallback)
		}
	}
	return ""
}

// largest picks from a srcset. Addresses may hold commas, so only one after a space or at the end
// of an address parts candidates.
func largest(srcset string) string {
	best, bestSize := "", -1.0
	for {
		if srcset = strings.TrimLeft(srcset, ", \t\r\n"); srcset == "" {
			return best
		}
		address, descriptor := srcset, ""
		srcset = ""
		if end := strings.IndexAny(address, " \t\r\n"); end >= 0 {
			address, srcset = address[:end], address[end:]
		}
		if !strings.HasSuffix(address, ",") {
			descriptor, srcset, _ = strings.Cut(srcset, ",")
		}
		size := 1.0
		if descriptor = strings.TrimSpace(descriptor); descriptor != "" {
			var err error
			if size, err = strconv.ParseFloat(descriptor[:len(descriptor)-1], 64); err != nil {
				continue
			}
		}
		if address = strings.TrimRight(address, ","); size > bestSize && isReal(address) {
			best, bestSize = address, size
		}
	}
}

func fileName(address string) string {
	if end := strings.IndexByte(address, '?'); end >= 0 {
		address = address[:end]
	}
	return address[strings.LastIndexByte(address, '/')+1:]
}

func isReal(address string) bool {
	if address == "" || address[0] == '#' || hasPrefixFold(address, "data:") || hasPrefixFold(address, "about:") ||
		hasPrefixFold(address, "blob:") || strings.IndexByte(address, '{') >= 0 {
		return false
	}
	name, extension, _ := strings.Cut(fileName(address), ".")
	switch name {
	case "blank", "spacer", "pixel", "1x1", "transparent", "trans", "clear", "empty", "grey", "lazy", "loading", "loader", "spinner", "px":
		return extension != "gif" && extension != "png" && extension != "svg"
	case "tr":
		return !strings.Contains(address, "facebook.com/")
	}
	return !strings.HasSuffix(name, "placeholder") && name != "lazyload" && name != "lazy-load"
}

func namesImageFile(value string) bool {
	if strings.ContainsAny(value, " \"") || !strings.Contains(value, "/") {
		return false
	}
	name := fileName(value)
	switch strings.ToLower(path.Ext(name)) {
	case ".jpg", ".jpeg", ".png", ".webp", ".avif", ".gif", ".svg":
		return true
	}
	return false
}

// SameUpload is true of two sizes or formats of one file, such as a.jpg?w=80 and a-1024x768.webp.
func SameUpload(a, b string) bool {
	return namesImageFile(a) && namesImageFile(b) && stem(a) == stem(b)
}

func stem(address string) string {
	address, _, _ = strings.Cut(address, "?")
	address = address[:strings.LastIndexByte(address, '.')]
	if dash := strings.LastIndexByte(address, '-'); dash >= 0 {
		if width, height, _ := strings.Cut(address[dash+1:], "x"); tree.IsNumber(width) && tree.IsNumber(height) {
			return address[:dash]
		}
	}
	return address
}

func isPixel(img *html.Node) bool {
	tiny := func(dimension string) bool {
		size := dom.Attr(img, dimension)
		if size == "" {
			size = tree.Style(dom.Attr(img, "style"), dimension)
		}
		size = strings.TrimSuffix(size, "px")
		return size == "0" || size == "1"
	}
	return tiny("width") || tiny("height")
}

// Emoji is the character that img stands in for, or "".
func Emoji(img *html.Node) string {
	const longest = 32
	alt := dom.Attr(img, "alt")
	if alt != "" && len(alt) <= longest && alt[0] >= 0xE2 && tree.ContainsAny(tree.Hint(img, "class"), "emoji", "smiley", "smilie") {
		return alt
	}
	return ""
}
