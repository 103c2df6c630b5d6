package markdown

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/markdown/internal/emit"
	"forage/core/markdown/internal/tree"
)

func isCalloutClass(class string) bool {
	switch class {
	case "admonition", "admonitionblock", "theme-admonition", "callout", "alert", "markdown-alert", "custom-block", "notecard",
		"starlight-aside", "notice", "hint", "note", "tip", "warning", "caution", "important", "danger", "kg-callout-card",
		"nextra-callout", "confluence-information-macro", "ghd-alert", "notices":
		return true
	}
	return false
}

// alertOf maps a generator's name for a kind of callout to one of GitHub's five.
func alertOf(kind string) string {
	switch kind {
	case "note", "info", "information", "seealso", "abstract", "summary", "todo", "question", "faq", "example", "primary", "secondary":
		return "NOTE"
	case "tip", "hint", "success", "check":
		return "TIP"
	case "important":
		return "IMPORTANT"
	case "warning", "warn", "attention", "deprecated":
		return "WARNING"
	case "caution", "danger", "error", "failure", "bug":
		return "CAUTION"
	}
	return ""
}

// alertKind is "" for an element that is only named like a callout, as sales boxes often are.
func alertKind(n *html.Node) string {
	for _, key := range [...]string{"data-callout", "data-callout-type", "data-type"} {
		if kind := dom.Attr(n, key); kind != "" && (key != "data-type" || alertOf(kind) != "") {
			return cmp.Or(alertOf(strings.ToLower(kind)), "NOTE")
		}
	}
	classes, kind := tree.Hint(n, "class"), ""
	for class := range strings.FieldsSeq(classes) {
		family, name := "", class
		if dash := strings.LastIndexByte(class, '-'); dash >= 0 {
			family, name = strings.TrimRight(class[:dash], "-"), class[dash+1:]
		}
		if alert := alertOf(name); alert != "" && (family == "" || isCalloutClass(family)) && (kind == "" || kind == "NOTE" || class != "hint") {
			kind = alert
		}
	}
	if kind == "" && tree.ContainsAny(classes, "admonition", "notecard", "kg-callout", "nextra-callout") {
		return "NOTE"
	}
	return kind
}

// callout writes n as an alert, and reports whether it is one.
func (r *renderer) callout(n *html.Node) bool {
	const largest = 2000 // nodes; a page may well be classed as a note or a tip
	switch n.DataAtom {
	case atom.Div, atom.Aside, atom.Blockquote, atom.P, atom.Section, atom.Details:
	default:
		return false
	}
	kind, nodes := alertKind(n), 0
	if kind == "" || n == r.root || r.out.Layout() != emit.Flow || r.alert != "" {
		return false
	}
	if tree.Near(n, largest, func(n *html.Node) bool { nodes++; return n.DataAtom == atom.H1 }) != nil || nodes == largest {
		return false
	}
	r.alert, r.title = kind, tree.Near(n, 24, func(title *html.Node) bool { return title != n && isCalloutTitle(title) })
	r.out.BeginQuote(kind)
	r.children(n)
	r.out.End()
	r.alert, r.title = "", nil
	return true
}

func isCalloutTitle(n *html.Node) bool {
	if n.DataAtom != atom.Summary && dom.HeadingLevel(n) == 0 && !tree.ContainsAny(tree.Hint(n, "class"), "title", "heading", "Heading", "header") {
		return false
	}
	text, short := tree.ShortText(n, 200)
	return short && text != ""
}

// calloutTitle leaves out a title that says no more than the alert's own. It reports false for one
// that is to be written as the heading it is.
func (r *renderer) calloutTitle(n *html.Node) bool {
	text, _ := tree.ShortText(n, 16)
	switch {
	case r.Format == Markdown && strings.EqualFold(strings.TrimRight(text, ":!"), r.alert):
	case dom.HeadingLevel(n) > 0 || !dom.IsBlock(n):
		return false
	default:
		r.styled(n, emit.Strong)
	}
	return true
}
