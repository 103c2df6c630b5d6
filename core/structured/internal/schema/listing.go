package schema

import (
	"cmp"
	"path"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/markdown"
)

// longestListing gives the code, language and filename of the page's longest code block.
func (fl *filler) longestListing() map[string]string {
	var longest *html.Node
	most := 0
	fl.page.Walk(fl.page.Root, func(n *html.Node) bool {
		if n.DataAtom == atom.Pre {
			if length := len(fl.page.Text(n)); length > most {
				longest, most = n, length
			}
		}
		return n.DataAtom != atom.Pre
	})
	listing := map[string]string{"code": "", "language": "", "filename": ""}
	if longest == nil {
		return listing
	}
	// The markdown writer knows the highlighters: their line numbers, and where they name the language.
	fenced, err := fl.page.Render(longest, fl.page.Hidden, markdown.Markdown)
	fl.err = cmp.Or(fl.err, err)
	opening, code, _ := strings.Cut(strings.TrimSpace(fenced), "\n")
	if strings.HasPrefix(opening, "```") || strings.HasPrefix(opening, "~~~") {
		listing["language"], listing["code"] = strings.TrimLeft(opening, "`~"), code[:max(0, strings.LastIndex(code, "\n"))]
		listing["filename"] = fl.filenameAbove(longest)
	}
	return listing
}

func (fl *filler) filenameAbove(n *html.Node) string {
	const levels, longest = 3, 100
	for i := 0; i < levels && n != nil; i, n = i+1, n.Parent {
		name := cmp.Or(dom.Attr(n, "data-filename"), dom.Attr(n, "data-title"), dom.Attr(n, "title"))
		if caption := previousElement(n); name == "" && caption != nil {
			name = fl.page.ShortText(caption, longest)
		}
		if len(path.Ext(name)) > 1 && !strings.Contains(name, " ") {
			return name
		}
	}
	return ""
}
