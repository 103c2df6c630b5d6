package tex

import (
	"cmp"
	"net/url"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/markdown/internal/tree"
)

// FromImage reads the formula that an image shows, from its alt text or its address.
func FromImage(img *html.Node) (Formula, bool) {
	class, alt, address := tree.Hint(img, "class"), strings.TrimSpace(dom.Attr(img, "alt")), dom.Attr(img, "src")
	declared := dom.HasClass(img, "math") || dom.HasClass(img, "tex") || tree.ContainsAny(class, "latex", "mwe-math", "ql-img-", "ltx_Math")
	source := cmp.Or(attributeSource(img), sourceInAddress(address))
	if alt != "" && (declared && (looksLikeTeX(alt) || source == "" && strings.Contains(class, "-")) || hasCommand(alt) && strings.ContainsAny(alt, "{^=")) {
		source = alt
	}
	if source == "" {
		return Formula{}, false
	}
	if formula, ok := Undelimit(source); ok {
		return formula, true
	}
	alone := tree.Previous(img) == nil && tree.Next(img) == nil && img.Parent != nil &&
		(img.Parent.DataAtom == atom.P || img.Parent.DataAtom == atom.Div)
	return Formula{withoutStyleGroup(source), alone || strings.Contains(class, "display")}, true
}

func sourceInAddress(address string) string {
	if !tree.ContainsAny(address, "tex", "TeX", "%5C", "%5c", `\`, "math", "cht=tx") || strings.HasPrefix(address, "data:") {
		return ""
	}
	path, query, _ := strings.Cut(address, "?")
	service := tree.ContainsAny(path, "latex.codecogs.com", "mimetex.cgi", "mathtex.cgi")
	if service {
		return withoutRenderingHints(unescape(strings.NewReplacer("&space;", " ", "&plus;", "+").Replace(query)))
	}
	for pair := range strings.SplitSeq(query, "&") {
		key, value, _ := strings.Cut(pair, "=")
		if key == "latex" || key == "tex" || key == "chl" && strings.Contains(query, "cht=tx") ||
			(key == "math" || key == "formula" || key == "from" || key == "eq") && tree.ContainsAny(path, "math", "tex", "equation") {
			return unescape(strings.ReplaceAll(value, "+", " "))
		}
	}
	last := unescape(path[strings.LastIndexByte(path, '/')+1:])
	if strings.Contains(path, "i.upmath.me/") || hasCommand(last) && strings.Contains(last, "{") {
		return last
	}
	return ""
}

func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

func withoutRenderingHints(source string) string {
	for {
		source = strings.TrimSpace(source)
		switch {
		case strings.HasPrefix(source, `\inline`):
			source = source[len(`\inline`):]
		case (strings.HasPrefix(source, `\dpi{`) || strings.HasPrefix(source, `\bg{`)) && strings.Contains(source, "}"):
			_, source, _ = strings.Cut(source, "}")
		default:
			return source
		}
	}
}
