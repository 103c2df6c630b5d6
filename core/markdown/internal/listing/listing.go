// Package listing recovers blocks of code from the markup of syntax highlighters.
package listing

import (
	"bytes"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/markdown/internal/tree"
)

// IsClass reports whether a class marks a block of code that has no pre around it.
func IsClass(class string) bool {
	switch class {
	case "cm-content", "CodeMirror-code", "view-lines", "ace_text-layer", "react-code-lines", "w3-code", "crayon-pre",
		"urvanov-syntax-highlighter-pre", "enlighter", "ltx_listing":
		return true
	}
	return false
}

// IsBlockCode reports whether a code element outside any pre is shown as a block.
func IsBlockCode(code *html.Node) bool {
	style, class := dom.Attr(code, "style"), dom.Attr(code, "class")
	keepsLines := strings.HasPrefix(tree.Style(style, "white-space"), "pre") || strings.Contains(class, "whitespace-pre")
	alone := code.Parent != nil && dom.IsBlock(code.Parent) && tree.Previous(code) == nil && tree.Next(code) == nil
	if tree.Style(style, "display") == "block" || dom.HasClass(code, "block") {
		return true
	}
	return tree.Near(code, 64, func(n *html.Node) bool {
		if n.Type == html.TextNode {
			return (keepsLines || alone && code.Parent.DataAtom == atom.Div) && strings.Contains(strings.TrimSpace(n.Data), "\n")
		}
		return n.DataAtom == atom.Pre || n.DataAtom == atom.Br && alone
	}) != nil
}

// IsTable reports whether a table only sets line numbers beside code.
func IsTable(table *html.Node) bool {
	first := tree.Near(table, 12, func(n *html.Node) bool { return n.DataAtom == atom.Td || n.DataAtom == atom.Th })
	if first == nil || first.DataAtom == atom.Th {
		return false
	}
	second := tree.Next(first)
	if second == nil || tree.Next(second) != nil {
		return false
	}
	isPre := func(n *html.Node) bool { return n.DataAtom == atom.Pre }
	if tree.Near(first, 6, isPre) != nil && tree.Near(second, 6, isPre) != nil {
		numbers := tree.Near(first, 12, tree.HasText)
		return numbers != nil && holdsOnlyNumbers(first) && (strings.TrimSpace(numbers.Data)[0] == '1' || isGutter(first))
	}
	return isGutter(first) && (tree.ContainsAny(dom.Attr(second, "class"), "code", "line") || tree.Near(second, 6, isPre) != nil)
}

// Append adds the code in block to buf as a reader would copy it, without blank lines around it.
func Append(buf []byte, block *html.Node, omit dom.Omitted) []byte {
	c := copier{code: buf, omit: omit, barAhead: barText(block) != nil}
	c.children(block, block.DataAtom != atom.Table && block.DataAtom != atom.Div)
	code := bytes.TrimRight(c.code, " \t\n")
	indent := len(code) - len(bytes.TrimLeft(code, " \t\n"))
	return code[:copy(code, code[bytes.LastIndexByte(code[:indent], '\n')+1:])]
}

type copier struct {
	code []byte
	omit dom.Omitted
	// owed is set after an element that is a line, until a line feed is written.
	owed  bool
	lines int
	// barAhead is set if something is written above the code, inside its block.
	barAhead bool
}

func (c *copier) children(n *html.Node, preformatted bool) {
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		switch {
		case child.Type == html.TextNode:
			if !c.omit[child] || tree.IsBlank(child) {
				c.text(c.withoutFormatting(child, preformatted))
			}
		case child.DataAtom == atom.Br:
			c.code, c.owed = append(c.code, '\n'), false
		case child.Type != html.ElementNode || c.omit[child] || dom.HoldsNoProse(child):
		default:
			c.element(child, preformatted)
		}
	}
}

// withoutFormatting drops the white space that only lays out the page's source.
func (c *copier) withoutFormatting(text *html.Node, preformatted bool) string {
	blank := strings.Trim(text.Data, " \t\n") == ""
	breaks := blank && strings.Contains(text.Data, "\n")
	switch parent, next := text.Parent.DataAtom, text.NextSibling; {
	case blank && (parent == atom.Table || parent == atom.Tbody || parent == atom.Tr || parent == atom.Ol), breaks && !preformatted:
		return ""
	case breaks && c.owed && next != nil && isLine(next, dom.Attr(next, "class")):
		return strings.Trim(text.Data, " \t")
	case !preformatted && text.PrevSibling != nil && text.PrevSibling.DataAtom == atom.Br:
		return strings.TrimLeft(text.Data, "\n\t ")
	}
	return text.Data
}

func (c *copier) element(n *html.Node, preformatted bool) {
	class := dom.Attr(n, "class")
	if c.isDecoration(n, class) {
		return
	}
	preformatted = preformatted || n.DataAtom == atom.Pre
	named := isLine(n, class)
	if !named && (!dom.IsBlock(n) || n.DataAtom == atom.Td || c.followsNumber(n)) {
		c.children(n, preformatted)
		return
	}
	if c.owed || !c.atLineStart() {
		c.code, c.owed = append(c.code, '\n'), false
	}
	c.lines++
	start, lines := len(c.code), c.lines
	c.children(n, preformatted)
	empty := len(c.code) == start && lines == c.lines
	c.owed = c.owed || !c.atLineStart() || empty && (named || hasTwin(n, class))
}

// followsNumber is true of the code beside a line number, which shares the line of their parent.
func (c *copier) followsNumber(n *html.Node) bool {
	previous := tree.Previous(n)
	return previous != nil && tree.Next(n) == nil && c.atLineStart() && !c.owed && isBareNumber(previous)
}

func (c *copier) atLineStart() bool { return len(c.code) == 0 || c.code[len(c.code)-1] == '\n' }

var invisible = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\u200b", "", "\ufeff", "", "\x00", "")

func (c *copier) text(s string) {
	for i := range len(s) {
		if s[i] >= 0x80 || s[i] == '\r' || s[i] == 0 {
			s = invisible.Replace(strings.ToValidUTF8(s, ""))
			break
		}
	}
	if s == "" {
		return
	}
	if c.owed && s[0] != '\n' {
		c.code = append(c.code, '\n')
	}
	c.code, c.owed = append(c.code, s...), false
}

func isLine(n *html.Node, classes string) bool {
	if n.DataAtom == atom.Tr || n.DataAtom == atom.Li {
		return true
	}
	if strings.Contains(classes, "ine") {
		for class := range strings.FieldsSeq(classes) {
			switch class {
			case "line", "code-line", "token-line", "cm-line", "ec-line", "view-line", "ace_line", "CodeMirror-line", "hljs-line",
				"highlight-line", "crayon-line", "ltx_listingline", "code-block-line", "codeLine":
				return n.DataAtom != atom.Td
			}
		}
	}
	_, numbered := dom.LookupAttr(n, "data-line")
	return numbered && n.DataAtom == atom.Span || tree.Style(dom.Attr(n, "style"), "display") == "block"
}

// hasTwin tells an empty line among lines from an empty ornament.
func hasTwin(n *html.Node, class string) bool {
	previous := tree.Previous(n)
	return previous != nil && previous.Data == n.Data && dom.Attr(previous, "class") == class
}
