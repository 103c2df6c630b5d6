package listing

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/markdown/internal/tree"
)

// isDecoration reports whether an element inside a listing is no part of the code.
func (c *copier) isDecoration(n *html.Node, class string) bool {
	switch {
	case n.DataAtom == atom.Button || n.Data == "clipboard-copy" || isGutter(n):
		return true
	case strings.Contains(dom.Attr(n, "style"), "user-select") && isUnselectable(n) || strings.Contains(class, "select-none"):
		_, short := tree.ShortText(n, longestLabel)
		return short
	case n.DataAtom == atom.Span:
		if strings.Contains(class, "twoslash-popup") || class == "hover-container" || class == "hover-info" {
			return true
		}
		return (c.owed || c.atLineStart()) && isBareNumber(n) || strings.Contains(class, "copy") && isLabel(n)
	case n.DataAtom == atom.Code || n.DataAtom == atom.Pre || isLine(n, class):
		return false
	case tree.ContainsAny(class, "header", "toolbar", "copy", "title"):
		_, short := tree.ShortText(n, 2*longestLabel)
		return short && tree.Near(n, 16, isCode) == nil
	}
	return isBareNumber(n) || c.barAhead && len(c.code) == 0 && tree.Near(n, 40, isCode) == nil && isLabel(n)
}

func isCode(n *html.Node) bool {
	return n.DataAtom == atom.Code || n.DataAtom == atom.Pre || n.DataAtom == atom.Div && strings.Contains(tree.Hint(n, "class"), "cm-content")
}

// barText is the first text of a block if it comes before the element that holds the code, or nil.
func barText(block *html.Node) *html.Node {
	const reach = 120
	if first := tree.First(block); first == nil || first.DataAtom != atom.Div {
		return nil
	}
	var text *html.Node
	code := tree.Near(block, reach, func(n *html.Node) bool {
		if text == nil && tree.HasText(n) && !dom.HoldsNoProse(n.Parent) {
			text = n
		}
		return n != block && isCode(n)
	})
	if code == nil {
		return nil
	}
	return text
}

func isUnselectable(n *html.Node) bool {
	style := dom.Attr(n, "style")
	return tree.Style(style, "user-select") == "none" || tree.Style(style, "-webkit-user-select") == "none"
}

// isBareNumber spots a line number by its place: alone before the block that holds the line.
func isBareNumber(n *html.Node) bool {
	if n.Type != html.ElementNode || n.PrevSibling != nil && tree.Previous(n) != nil {
		return false
	}
	line := tree.Next(n)
	if line == nil || line.DataAtom != atom.Div || tree.Next(line) != nil || hasTwin(line, dom.Attr(line, "class")) {
		return false
	}
	number, _ := tree.ShortText(n, 6)
	return tree.IsNumber(number)
}

func isGutter(n *html.Node) bool {
	classes := dom.Attr(n, "class")
	if n.DataAtom == atom.Td && dom.Attr(n, "data-line-number") != "" && !strings.Contains(classes, "code") {
		return holdsOnlyNumbers(n)
	}
	for class := range strings.FieldsSeq(classes) {
		switch class {
		case "ln", "lnt", "gl", "lntd", "lnr", "blob-num", "hljs-ln-numbers", "crayon-nums", "ltx_tag":
			return holdsOnlyNumbers(n)
		}
		if len(class) >= len("gutter") && namesGutter(class) {
			// A line may be classed as having a number, and may hold nothing but a number.
			return !isLine(n, classes) && !isCode(n) && holdsOnlyNumbers(n) || n.DataAtom == atom.Pre && class == "lineno"
		}
	}
	return false
}

func namesGutter(class string) bool {
	return tree.ContainsAny(class, "utter", "lineno", "inenum", "ine-num", "ineNum", "ine_num", "line-no")
}

func holdsOnlyNumbers(n *html.Node) bool {
	const enough = 64
	return tree.Near(n, enough, func(n *html.Node) bool {
		return n.Type == html.TextNode && strings.Trim(n.Data, "0123456789 \t\r\n\u00a0.:|") != ""
	}) == nil
}

const longestLabel = 48

// IsChrome reports whether n, outside a listing, is the bar, button or gutter that belongs to one.
func IsChrome(n *html.Node) bool {
	next := tree.Next(n)
	if next != nil && next.DataAtom == atom.Button {
		next = tree.Next(next)
	}
	previous := tree.Previous(n)
	if !leadsToPre(next) && (previous == nil || previous.DataAtom != atom.Pre) {
		return false
	}
	return isGutter(n) || isLabel(n) && tree.Near(n, 40, func(n *html.Node) bool {
		return isCode(n) || n.DataAtom == atom.Img || n.DataAtom == atom.P || n.DataAtom == atom.Iframe || dom.HeadingLevel(n) > 0
	}) == nil
}

func leadsToPre(n *html.Node) bool {
	const wrappers = 5
	for depth := 0; n != nil && depth < wrappers; depth++ {
		if n.DataAtom != atom.Div {
			return n.DataAtom == atom.Pre
		}
		n = tree.First(n)
	}
	return false
}

func isLabel(n *html.Node) bool {
	_, ok := readLabel(n)
	return ok
}

// readLabel reports whether n says nothing but a language's name and the captions of buttons.
func readLabel(n *html.Node) (language string, ok bool) {
	if text, short := tree.ShortText(n, longestLabel); !short || text == "" {
		return "", false
	}
	other := tree.Near(n, 40, func(n *html.Node) bool {
		if n.Type != html.TextNode || dom.HoldsNoProse(n.Parent) {
			return false
		}
		text := strings.ToLower(strings.TrimSpace(n.Data))
		if knownLanguages[text] {
			language = text
			return false
		}
		return text != "" && !IsCopyCaption(text) && text != "edit" && text != "ask ai" && text != "code" && text != "wrap" && text != "run"
	})
	return language, other == nil
}

// IsCopyCaption reports whether text is what a button that copies code says.
func IsCopyCaption(text string) bool {
	switch strings.TrimRight(strings.ToLower(text), "!") {
	case "copy", "copied", "copy code", "copy to clipboard", "copied to clipboard", "copy snippet", "复制", "复制代码", "コピー", "kopieren", "copier", "copiar":
		return true
	}
	return false
}
