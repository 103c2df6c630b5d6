package markdown

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/markdown/internal/footnote"
	"forage/core/markdown/internal/listing"
	"forage/core/markdown/internal/tex"
	"forage/core/markdown/internal/tree"
)

// traits is what one pass over an element's attributes suggests. Most elements have none, and cost
// the recognisers nothing more.
type traits struct{ flags trait }

type trait uint32

const (
	formula trait = 1 << iota
	codeBlock
	sidenote
	callout
	ornament
	maybeOrnament
	ariaTable
	ariaHeading
	wordItem
	shownAsBlock
	shownInline
	spaced
	flexRow
	keepsLines
	hidden
	bold
	notBold
	italic
	struck
	raised
	lowered
)

func (t traits) has(flag trait) bool { return t.flags&flag != 0 }

func readTraits(n *html.Node) traits {
	var flags trait
	for i := range n.Attr {
		switch attr := &n.Attr[i]; attr.Key {
		case "class":
			flags |= traitsOfClasses(attr.Val)
		case "style":
			flags |= traitsOfStyle(attr.Val)
		case "role":
			flags |= traitOfRole(attr.Val)
		case "data-as":
			if attr.Val == "p" {
				flags |= shownAsBlock
			}
		case "data-callout", "data-callout-type":
			flags |= callout
		case "data-definition":
			flags |= sidenote
		case "hidden":
			flags |= hidden
		default:
			if tex.IsAttribute(attr.Key) {
				flags |= formula
			}
		}
	}
	if flags&shownInline != 0 && n.DataAtom != atom.Div {
		flags &^= shownInline
	}
	if flags&shownAsBlock != 0 && n.DataAtom != atom.Span && n.DataAtom != atom.A && n.DataAtom != atom.Strong {
		flags = flags&^shownAsBlock | spaced
	}
	return traits{flags}
}

func traitsOfClasses(classes string) (flags trait) {
	for start, i := 0, 0; i <= len(classes); i++ {
		if i == len(classes) || classes[i] <= ' ' {
			if i > start {
				flags |= traitOfClass(classes[start:i])
			}
			start = i + 1
		}
	}
	return flags
}

func traitOfClass(class string) trait {
	switch class {
	case "block", "d-block":
		return shownAsBlock
	case "flex", "d-flex", "inline-flex", "d-inline-flex", "grid":
		return flexRow
	case "badge", "btn", "button":
		return spaced
	case "whitespace-pre-line", "whitespace-pre-wrap":
		return keepsLines
	case "headerlink", "hash-link", "header-anchor", "heading-anchor", "anchorjs-link", "anchor-link", "anchor", "permalink",
		"copy-button", "copy-code-button", "clipboard-copy":
		return maybeOrnament
	case "mw-editsection", "viewcode-link", "line-numbers-wrapper", "cm-gutters", "CodeMirror-gutters", "CodeMirror-measure",
		"ace_gutter", "margin-view-overlays", "react-line-numbers", "crayon-toolbar", "enlighter-toolbar", "enlighter-raw":
		return ornament
	}
	switch {
	case tex.IsClass(class):
		return formula
	case listing.IsClass(class):
		return codeBlock
	case footnote.IsSidenoteClass(class):
		return sidenote
	case isCalloutClass(class):
		return callout
	}
	return 0
}

func traitOfRole(role string) trait {
	switch role {
	case "table", "grid", "treegrid":
		return ariaTable
	case "heading":
		return ariaHeading | shownAsBlock
	case "paragraph", "listitem", "row":
		return shownAsBlock
	case "button", "tab", "cell", "gridcell", "columnheader", "option", "menuitem":
		return spaced
	}
	return 0
}

func traitsOfStyle(style string) (flags trait) {
	for declaration := range strings.SplitSeq(style, ";") {
		name, value, _ := strings.Cut(declaration, ":")
		value, _, _ = strings.Cut(value, "!")
		flags |= traitOfDeclaration(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	return flags
}

func traitOfDeclaration(name, value string) trait {
	switch name {
	case "display":
		return displays[value]
	case "font-weight":
		if value == "bold" || value == "bolder" || len(value) == 3 && tree.IsNumber(value) && value >= "600" {
			return bold
		}
		if value == "normal" {
			return notBold
		}
	case "font-style":
		if value == "italic" {
			return italic
		}
	case "text-decoration", "text-decoration-line":
		if strings.Contains(value, "line-through") {
			return struck
		}
	case "vertical-align":
		return alignments[value]
	case "white-space":
		if value == "pre-line" || value == "pre-wrap" {
			return keepsLines
		}
	case "mso-list":
		if strings.EqualFold(value, "ignore") {
			return ornament
		}
		if strings.Contains(value, "level") {
			return wordItem
		}
	}
	return 0
}

var (
	displays = map[string]trait{
		"block": shownAsBlock, "inline": shownInline, "flex": flexRow, "inline-flex": flexRow, "grid": flexRow, "none": hidden,
	}
	alignments = map[string]trait{"super": raised, "sub": lowered}
)
