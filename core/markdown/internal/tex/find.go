// Package tex recovers the TeX of the formulas in a page.
package tex

import (
	"cmp"
	"encoding/json"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/markdown/internal/tree"
)

// Formula is TeX without delimiters.
type Formula struct {
	Source  string
	Display bool
}

// IsClass reports whether a class marks an element that may be a formula.
func IsClass(class string) bool {
	switch class {
	case "katex", "katex-display", "MathJax", "MathJax_Display", "MathJax_Preview", "MathJax_SVG", "MathJax_SVG_Display",
		"MathJax_CHTML", "MJXc-display", "MathJax_MathML", "mwe-math-element", "math", "math-inline", "math-display",
		"math-block", "hurmet-tex", "ztext-math", "katex-eq", "wp-katex-eq", "latex-rendered":
		return true
	}
	return false
}

// IsAttribute reports whether an attribute holds TeX.
func IsAttribute(key string) bool {
	return key == "data-math" || key == "data-latex" || key == "data-tex" || key == "data-formula"
}

// IsTag reports whether n is a formula by its tag.
func IsTag(n *html.Node) bool {
	switch n.Data {
	case "math", "mjx-container", "d-math", "mml:math":
		return true
	}
	return isScript(n)
}

func isScript(n *html.Node) bool {
	return n.DataAtom == atom.Script && strings.HasPrefix(dom.Attr(n, "type"), "math/tex")
}

// Find reads the formula that n is. Its Source is "" if n is empty, or only draws the TeX that follows.
func Find(n *html.Node) (Formula, bool) {
	class := dom.Attr(n, "class")
	switch {
	case isScript(n):
		source := strings.TrimSpace(rawText(n))
		source = strings.TrimSuffix(strings.TrimPrefix(source, "% <![CDATA["), "%]]>")
		return Formula{source, strings.Contains(dom.Attr(n, "type"), "display")}, true
	case tree.ContainsAny(class, "MathJax", "MJXc", "katex") && n.Data != "mjx-container" && precedesScript(n):
		return Formula{}, true
	}
	formula := Formula{Source: attributeSource(n), Display: isDisplayed(n)}
	if formula.Source == "" && !isWrapper(n, class) {
		formula.Source = contentSource(n, class)
	}
	if inner, ok := Undelimit(strings.TrimSpace(formula.Source)); ok {
		formula = Formula{inner.Source, inner.Display || formula.Display}
	}
	formula.Source = withoutStyleGroup(strings.TrimSpace(formula.Source))
	return formula, formula.Source != "" || IsTag(n) || dom.HasClass(n, "katex")
}

func precedesScript(n *html.Node) bool {
	next := tree.Next(n)
	if next != nil && dom.HasClass(n, "MathJax_Preview") && !isScript(next) {
		next = tree.Next(next)
	}
	return next != nil && isScript(next)
}

// isWrapper is true of an element classed "math" that holds markup: the formula, if any, is below it.
func isWrapper(n *html.Node, class string) bool {
	if IsTag(n) || tree.ContainsAny(class, "katex", "MathJax", "MJXc", "mwe-") {
		return false
	}
	return n.FirstChild == nil || n.FirstChild != n.LastChild || n.FirstChild.Type != html.TextNode
}

func attributeSource(n *html.Node) string {
	for _, attr := range n.Attr {
		switch {
		case IsAttribute(attr.Key) && attr.Val != "true" && attr.Val != "false", attr.Key == "alttext" && looksLikeTeX(attr.Val),
			attr.Key == "data-entry" && dom.HasClass(n, "hurmet-tex"):
			return attr.Val
		case attr.Key == "data-attrs" && dom.HasClass(n, "latex-rendered"):
			return substackSource(attr.Val)
		}
	}
	return ""
}

func substackSource(attributes string) string {
	var parsed struct {
		Source string `json:"persistentExpression"`
	}
	if json.Unmarshal([]byte(attributes), &parsed) != nil {
		return ""
	}
	return parsed.Source
}

func contentSource(n *html.Node, class string) string {
	const wrappers = 24
	if math := firstOf(n, func(n *html.Node) bool { return nameOf(n) == "math" && n.Data != "mjx-math" && n.Data != "g" }); math != nil {
		return cmp.Or(annotation(math), attributeSource(math), fromMathML(math))
	}
	if drawn := tree.Near(n, wrappers, func(n *html.Node) bool { return nameOf(n) == "math" }); drawn != nil {
		return cmp.Or(attributeSource(drawn), fromMathML(drawn))
	}
	if holder := tree.Near(n, 3, func(n *html.Node) bool { return dom.Attr(n, "data-mathml") != "" }); holder != nil {
		if parsed, err := dom.Parse([]byte(dom.Attr(holder, "data-mathml"))); err == nil {
			return fromMathML(parsed)
		}
	}
	if img := tree.Near(n, wrappers, func(n *html.Node) bool { return n.DataAtom == atom.Img }); img != nil {
		return dom.Attr(img, "alt")
	}
	if strings.Contains(class, "katex") {
		return strings.ReplaceAll(dom.Text(n), "\u200b", "")
	}
	text := strings.TrimSpace(rawText(n))
	if _, delimited := Undelimit(text); delimited || n.Data == "d-math" || class != "math" && !strings.Contains(text, "$") && looksLikeTeX(text) {
		return text
	}
	return ""
}

// firstOf looks in the first levels below n, where the hidden MathML twin of a drawing is.
func firstOf(n *html.Node, match func(*html.Node) bool) *html.Node {
	const levels = 4
	var search func(n *html.Node, depth int) *html.Node
	search = func(n *html.Node, depth int) *html.Node {
		if match(n) {
			return n
		}
		for child := n.FirstChild; child != nil && depth < levels; child = child.NextSibling {
			if found := search(child, depth+1); found != nil {
				return found
			}
		}
		return nil
	}
	return search(n, 0)
}

func annotation(math *html.Node) string {
	found := firstOf(math, func(n *html.Node) bool {
		encoding := strings.ToLower(dom.Attr(n, "encoding"))
		return nameOf(n) == "annotation" && strings.HasSuffix(encoding, "tex")
	})
	if found == nil {
		return ""
	}
	return rawText(found)
}

func rawText(n *html.Node) string {
	if n.FirstChild != nil && n.FirstChild.Type == html.TextNode {
		return n.FirstChild.Data
	}
	return ""
}

func isDisplayed(n *html.Node) bool {
	displayed := func(n *html.Node) bool {
		if n.Type != html.ElementNode {
			return false
		}
		_, block := dom.LookupAttr(n, "block")
		display := cmp.Or(dom.Attr(n, "display"), dom.Attr(n, "mode"), dom.Attr(n, "data-display"), dom.Attr(n, "data-katex-display"))
		return block || display == "block" || display == "true" || display == "display" ||
			tree.ContainsAny(tree.Hint(n, "class"), "display", "Display", "math-block", "latex-rendered", "ltx_eqn_cell")
	}
	if tree.Near(n, 6, displayed) != nil {
		return true
	}
	parent := n.Parent
	return parent != nil && tree.Previous(n) == nil && tree.Next(n) == nil &&
		(displayed(parent) || parent.DataAtom == atom.Dd || parent.DataAtom == atom.Div && dom.HasClass(parent, "math"))
}

// withoutStyleGroup removes the group that MediaWiki puts around every formula.
func withoutStyleGroup(source string) string {
	for _, opening := range [...]string{`{\displaystyle`, `{\textstyle`} {
		if inner, ok := strings.CutPrefix(source, opening); ok && closingBrace(source) == len(source)-1 {
			return strings.TrimSpace(inner[:len(inner)-1])
		}
	}
	return source
}

// closingBrace is the offset of the brace that closes the one at the start of s, or -1.
func closingBrace(s string) int {
	depth := 0
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}
