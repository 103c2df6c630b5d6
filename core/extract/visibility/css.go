package visibility

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

// declarations is what a list of CSS declarations says about being seen.
type declarations struct {
	displayed, undisplayed, invisible, transparent bool
	animated, positioned, farAway, clipped         bool
	noFont, noExtent, cropped, padded              bool
}

func parseDeclarations(style string) declarations {
	var d declarations
	for style != "" {
		var declaration string
		declaration, style, _ = strings.Cut(style, ";")
		property, value, _ := strings.Cut(declaration, ":")
		value, _, _ = strings.Cut(value, "!")
		d.set(strings.ToLower(strings.TrimSpace(property)), strings.TrimSpace(value))
	}
	return d
}

func (d *declarations) set(property, value string) {
	const offScreen = -900
	switch property {
	case "display":
		d.undisplayed = strings.EqualFold(value, "none")
		d.displayed = !d.undisplayed
	case "visibility":
		d.invisible = strings.EqualFold(value, "hidden") || strings.EqualFold(value, "collapse")
	case "opacity":
		d.transparent = number(value) == 0
	case "transform", "transition", "animation", "animation-name", "animation-delay", "will-change", "filter":
		d.animated = true
	case "position":
		d.positioned = !strings.EqualFold(value, "static")
	case "left", "top", "right":
		d.farAway = d.farAway || number(value) < offScreen
	case "text-indent", "margin-left":
		d.clipped = d.clipped || number(value) < offScreen
	case "clip":
		d.clipped = d.clipped || isEmptyRect(value)
	case "clip-path":
		d.clipped = d.clipped || value == "inset(50%)" || value == "inset(100%)"
	case "font-size":
		d.noFont = number(value) == 0
	case "width", "height", "max-height", "max-width":
		d.noExtent = d.noExtent || number(value) == 0 || value == "1px"
	case "overflow", "overflow-y":
		d.cropped = strings.EqualFold(value, "hidden")
	case "padding", "padding-top", "padding-bottom":
		d.padded = d.padded || strings.Contains(value, "%")
	}
}

// isEmptyRect knows the usual spellings of a clip that leaves nothing.
func isEmptyRect(value string) bool {
	sides, isRect := strings.CutPrefix(value, "rect(")
	return isRect && (strings.Trim(sides, "0px, )") == "" || strings.Trim(sides, "1px, )") == "")
}

// number is the figure that a CSS value starts with, or 1 if there is none.
func number(value string) float64 {
	end := 0
	for end < len(value) && strings.IndexByte("+-.0123456789", value[end]) >= 0 {
		end++
	}
	if end == 0 {
		return 1
	}
	figure, err := strconv.ParseFloat(value[:end], 64)
	if err != nil {
		return 1
	}
	return figure
}

// concealment judges the declarations of n's style attribute, or of a rule when n is nil.
func (d *declarations) concealment(n *html.Node) concealment {
	switch {
	case d.clipped, d.positioned && d.farAway:
		return unreadable
	case d.undisplayed:
		return switchedOff
	case n == nil:
		// In a style sheet the other ways are mostly where an animation starts.
		if d.invisible && !d.animated && !d.transparent {
			return switchedOff
		}
	case d.noFont && holdsOnlyText(n):
		// On a container, a font of no size only closes the gaps between its children.
		return unreadable
	case d.noExtent && d.cropped && !d.padded:
		return switchedOff
	case (d.invisible || d.transparent) && !d.animated && !fadesIn(n):
		return switchedOff
	}
	return shown
}

func holdsOnlyText(n *html.Node) bool {
	return n.FirstChild != nil && n.FirstChild == n.LastChild && n.FirstChild.Type == html.TextNode
}

// fadesIn reports whether a script brings n into view as the page loads or scrolls.
func fadesIn(n *html.Node) bool {
	const wholeSection = 1500
	for _, attr := range n.Attr {
		isAnimation := attr.Key == "class" && containsAny(attr.Val, "anim", "fade", "wow", "reveal", "lazy", "slide")
		if isAnimation || strings.HasPrefix(attr.Key, "data-") {
			return true
		}
	}
	return n.FirstChild != n.LastChild && measure(n, wholeSection).text > wholeSection
}
