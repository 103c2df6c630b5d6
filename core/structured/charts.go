package structured

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/structured/internal/view"
)

// chartTypes maps the words that describe a figure to its type_hint.
var chartTypes = map[string]string{
	"chart": "chart", "charts": "chart", "plot": "chart", "histogram": "chart", "heatmap": "chart", "sparkline": "chart",
	"highcharts": "chart", "recharts": "chart", "apexcharts": "chart", "chartjs": "chart", "plotly": "chart",
	"graph": "graph", "diagram": "diagram", "diagramm": "diagram", "flowchart": "diagram", "mermaid": "diagram",
}

// chartHints gives the words of drawings whose data cannot be read.
func chartHints(page *view.Page) []any {
	hints := []any{}
	dom.Walk(page.Root, func(n *html.Node) bool {
		if page.Hidden[n] || n.DataAtom == atom.Template || n.DataAtom == atom.Button || n.DataAtom == atom.Nav {
			return false
		}
		if n.DataAtom != atom.Svg && n.DataAtom != atom.Canvas && n.DataAtom != atom.Img && dom.Attr(n, "role") != "img" {
			return true
		}
		if hint := chartHint(page, n); len(hint.Keys) > 0 {
			hints = append(hints, hint)
		}
		return false
	})
	return hints
}

func chartHint(page *view.Page, drawing *html.Node) (hint view.Object) {
	title, label := dom.Attr(drawing, "title"), dom.FoldSpace(cmp.Or(dom.Attr(drawing, "aria-label"), dom.Attr(drawing, "alt")))
	svg := dom.FindTag(drawing, atom.Svg)
	if svg != nil {
		for child := range svg.ChildNodes() {
			if child.DataAtom == atom.Title {
				title = dom.Text(child)
			}
		}
	}
	caption := captionOf(page, drawing)
	kind := chartType(title, label, caption, dom.Attr(drawing, "class"), dom.Attr(drawing, "id"), dom.Attr(drawing.Parent, "class"))
	// An icon has a title too, but no caption, axis labels or telling name.
	hasLabels := svg != nil && dom.Find(svg, func(n *html.Node) bool { return n.Data == "text" }) != nil
	isChart := kind != "" || hasLabels || drawing.DataAtom == atom.Canvas ||
		(svg != nil && (caption != "" || strings.Count(title+label, " ") >= 2))
	if !isChart || title+label+caption == "" || isIcon(drawing) {
		return hint
	}
	hint.SetText("title", title)
	hint.SetText("aria_label", label)
	hint.SetText("figcaption", caption)
	hint.SetText("type_hint", kind)
	return hint
}

func isIcon(drawing *html.Node) bool {
	class := strings.ToLower(dom.Attr(drawing, "class"))
	return strings.Contains(class, "icon") || strings.Contains(class, "logo") || strings.Contains(class, "star") ||
		(drawing.DataAtom == atom.Svg && drawing.Parent.DataAtom == atom.A)
}

func captionOf(page *view.Page, drawing *html.Node) string {
	const levels, longestCaption = 4, 2000
	figure := drawing.Parent
	for i := 0; i < levels && figure != nil; i, figure = i+1, figure.Parent {
		if figure.DataAtom != atom.Figure {
			continue
		}
		// A caption is its figure's first or last element.
		last := figure.LastChild
		if last.Type != html.ElementNode && last.PrevSibling != nil {
			last = last.PrevSibling
		}
		ends := []*html.Node{view.FirstElement(figure), last}
		if at := slices.IndexFunc(ends, func(n *html.Node) bool { return n.DataAtom == atom.Figcaption }); at >= 0 {
			return page.ShortText(ends[at], longestCaption)
		}
	}
	return ""
}

func chartType(texts ...string) string {
	for _, text := range texts {
		const longestScanned = 2000
		text = strings.ToLower(text[:min(len(text), longestScanned)])
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) }) {
			if kind := chartTypes[word]; kind != "" {
				return kind
			}
		}
	}
	return ""
}
