package brand

import (
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/structured/internal/view"
)

// styles is what the CSS within a page says. Linked style sheets are not fetched.
type styles struct {
	variables map[string]string
	// declarations are those about colours and fonts, and the variables, in page order.
	declarations []declaration
	linkedFonts  []string
}

type declaration struct {
	selector, property, value string
	inline                    bool
}

func readStyles(page *view.Page) *styles {
	s := &styles{variables: map[string]string{}}
	dom.Walk(page.Root, func(n *html.Node) bool {
		switch {
		case n.DataAtom == atom.Style && n.FirstChild != nil:
			s.readSheet(n.FirstChild.Data)
		case n.DataAtom == atom.Link:
			s.readFontLink(dom.Attr(n, "href"))
		case n.Type == html.ElementNode:
			s.readBlock(n.Data, dom.Attr(n, "style"), true)
		}
		return n.DataAtom != atom.Svg && n.DataAtom != atom.Template
	})
	return s
}

// readSheet reads the innermost blocks, so a rule counts whatever at-rule is around it.
func (s *styles) readSheet(css string) {
	for block := range strings.SplitSeq(withoutComments(css), "}") {
		open := strings.LastIndexByte(block, '{')
		if open < 0 {
			continue
		}
		selector := block[strings.LastIndexAny(block[:open], "{;")+1 : open]
		if !strings.Contains(selector, "@") {
			s.readBlock(strings.ToLower(strings.TrimSpace(selector)), block[open+1:], false)
		}
	}
}

func withoutComments(css string) string {
	var kept strings.Builder
	for found := true; found; {
		var before string
		before, css, found = strings.Cut(css, "/*")
		kept.WriteString(before)
		_, css, _ = strings.Cut(css, "*/")
	}
	return kept.String()
}

func (s *styles) readBlock(selector, block string, inline bool) {
	const longest = 400
	selector = selector[:min(len(selector), longest)]
	for written := range strings.SplitSeq(block, ";") {
		property, value, found := strings.Cut(written, ":")
		if !found || len(written) > longest {
			continue
		}
		value, _, _ = strings.Cut(value, "!")
		property, value = strings.ToLower(strings.TrimSpace(property)), strings.TrimSpace(value)
		switch {
		case strings.HasPrefix(property, "--"):
			// The first definition is the default theme's.
			if _, defined := s.variables[property]; defined {
				continue
			}
			s.variables[property] = value
		case property != "font-family" && property != "color" && property != "background" && property != "background-color":
			continue
		}
		s.declarations = append(s.declarations, declaration{selector, property, value, inline})
	}
}

// resolve follows a value that starts with var(--name, fallback).
func (s *styles) resolve(value string) string {
	const mostHops = 8
	for range mostHops {
		reference, found := strings.CutPrefix(value, "var(")
		if !found {
			return value
		}
		reference, _, _ = strings.Cut(reference, ")")
		name, fallback, _ := strings.Cut(reference, ",")
		if value, found = s.variables[strings.ToLower(strings.TrimSpace(name))]; !found {
			value = strings.TrimSpace(fallback)
		}
	}
	return ""
}

func (s *styles) readFontLink(href string) {
	host, query, _ := strings.Cut(href, "?")
	if !mentions(host, "fonts.googleapis.com/css", "fonts.bunny.net/css") {
		return
	}
	// url.ParseQuery refuses the semicolons that part the weights.
	for parameter := range strings.SplitSeq(query, "&") {
		families, found := strings.CutPrefix(parameter, "family=")
		if families, err := url.QueryUnescape(families); found && err == nil {
			for family := range strings.SplitSeq(families, "|") {
				name, _, _ := strings.Cut(family, ":")
				s.linkedFonts = addFont(s.linkedFonts, name)
			}
		}
	}
}

func (s *styles) fonts() (headings, body []string, source string) {
	source = unknown
	for _, d := range s.declarations {
		var forHeadings, forBody bool
		from := "css-rule"
		switch {
		case d.property == "font-family":
			forHeadings, forBody = selects(d.selector, "h1", "h2", "h3", ".h1"), selects(d.selector, "body", "html", ":root", "p")
			if d.inline {
				from = "inline-style"
			}
		case mentions(d.property, "font") && !mentions(d.property, "size", "weight", "style", "height", "color", "spacing", "scale", "preset", "feature", "variation", "transform"):
			forHeadings = mentions(d.property, "head", "display", "title")
			forBody = !forHeadings && (mentions(d.property, "body", "base", "text", "sans", "primary") || d.property == "--font-family")
			from = "css-vars"
		}
		name := firstFamily(s.resolve(d.value))
		if name == "" || (!forHeadings && !forBody) {
			continue
		}
		if forHeadings {
			headings = addFont(headings, name)
		}
		if forBody {
			body = addFont(body, name)
		}
		if source == unknown {
			source = from
		}
	}
	if source == unknown && len(s.linkedFonts) > 0 {
		return nil, s.linkedFonts, "google-fonts-link"
	}
	return headings, body, source
}

func selects(selectors string, elements ...string) bool {
	for selector := range strings.SplitSeq(selectors, ",") {
		if slices.Contains(elements, strings.TrimSpace(selector)) {
			return true
		}
	}
	return false
}

var genericFonts = strings.Fields("serif sans-serif monospace cursive fantasy system-ui -apple-system blinkmacsystemfont inherit initial unset revert normal none")

// firstFamily is the font that a stack asks for. The rest of the stack is what to use without it.
func firstFamily(stack string) string {
	name, _, _ := strings.Cut(stack, ",")
	name = strings.Trim(name, `"' `)
	lower := strings.ToLower(name)
	if name == "" || slices.Contains(genericFonts, lower) || strings.HasPrefix(lower, "ui-") || strings.ContainsAny(name[:1], "0123456789.#") || strings.Contains(name, "(") {
		return ""
	}
	return name
}

func addFont(fonts []string, name string) []string {
	const mostFonts = 4
	if name == "" || len(fonts) == mostFonts || mentions(name, "icon", "awesome", "symbols") || slices.Contains(fonts, name) {
		return fonts
	}
	return append(fonts, name)
}
