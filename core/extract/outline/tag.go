package outline

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Tag is a group of tags that play the same part. Those from Division on start a new line, and
// they are ordered so that a threshold parts like from unlike.
type Tag uint8

// The groups of tags.
const (
	Inline Tag = iota
	Link
	Control
	Strong
	Emphasis
	Time
	Division
	Section
	Landmark
	Form
	Figure
	Caption
	List
	Item
	Table
	Row
	Cell
	Term
	Quote
	Code
	Paragraph
	H6
	H5
	H4
	H3
	H2
	H1
)

// IsHeading reports whether t is one of h1 to h6. A greater Tag is a higher heading.
func (t Tag) IsHeading() bool { return t >= H6 }

// Context is a set of the kinds of element that something lies within.
type Context uint32

// The contexts.
const (
	InNav Context = 1 << iota
	InHeader
	InFooter
	InAside
	InMain
	InArticle
	InForm
	InList
	InTable
	InFigure
	InQuote
	InCode
	InControl
	InDetails
	InDialog
	InNoscript
	InAriaHidden
	InReplies
	InBody
	InHeading
	// InNestedArticle is an article within another.
	InNestedArticle
	// Contexts is how many there are before those that the model does not see as flags.
	Contexts         = iota
	InLink   Context = 1 << iota
	InStrong
	InEmphasis
	// These follow from conventional names, which prove nothing by themselves.
	InClutter
	InForum
	InStory
	InMath
	InListing
)

func classify(n *html.Node) (Tag, Context) {
	switch n.DataAtom {
	case atom.A:
		return Link, 0
	case atom.Button, atom.Label:
		return Control, InControl
	case atom.B, atom.Strong:
		return Strong, InStrong
	case atom.I, atom.Em, atom.Small, atom.Cite:
		return Emphasis, InEmphasis
	case atom.Math:
		return Inline, InMath
	case atom.Time:
		return Time, 0
	case atom.Noscript:
		return Inline, InNoscript
	case atom.Section:
		return Section, 0
	case atom.Article:
		return Section, InArticle
	case atom.Main:
		return Section, InMain
	case atom.Details:
		return Section, InDetails
	case atom.Nav, atom.Menu:
		return Landmark, InNav
	case atom.Header:
		return Landmark, InHeader
	case atom.Footer:
		return Landmark, InFooter
	case atom.Aside:
		return Landmark, InAside
	case atom.Dialog:
		return Landmark, InDialog
	case atom.Form, atom.Fieldset, atom.Search:
		return Form, InForm
	case atom.Figure:
		return Figure, InFigure
	case atom.Figcaption, atom.Caption:
		return Caption, 0
	case atom.Ul, atom.Ol, atom.Dl:
		return List, InList
	case atom.Li, atom.Dd:
		return Item, 0
	case atom.Table:
		return Table, InTable
	case atom.Tr, atom.Tbody, atom.Thead, atom.Tfoot:
		return Row, 0
	case atom.Td, atom.Th:
		return Cell, 0
	case atom.Dt, atom.Summary:
		return Term, 0
	case atom.Blockquote:
		return Quote, InQuote
	case atom.Pre, atom.Listing, atom.Xmp, atom.Plaintext:
		return Code, InCode
	case atom.P:
		return Paragraph, 0
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return H1 - Tag(n.Data[1]-'1'), InHeading
	}
	return Inline, 0
}

func contextOfRole(role string) Context {
	switch role {
	case "navigation", "menu", "menubar", "toolbar":
		return InNav
	case "banner":
		return InHeader
	case "contentinfo":
		return InFooter
	case "complementary":
		return InAside
	case "main":
		return InMain
	case "article":
		return InArticle
	case "form", "search":
		return InForm
	case "button", "tab", "option":
		return InControl
	case "dialog", "alertdialog":
		return InDialog
	}
	return 0
}

// isMedia reports whether n shows something that has no text of its own.
func isMedia(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Img, atom.Hr, atom.Iframe, atom.Video, atom.Audio, atom.Embed, atom.Object:
		return true
	}
	return false
}
