// Package visibility finds the parts of a page that a visitor cannot see.
//
// What a click reveals counts as seen, and so does a page that is hidden only until its scripts run.
package visibility

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
)

// Hidden lists the topmost elements below root that cannot be seen, in document order.
func Hidden(root *html.Node) []*html.Node {
	f := finder{foldItems: map[*html.Node]bool{}}
	f.walk(root)
	// A loading screen may sit inside another, but the depth is bounded to keep the work linear.
	for range 3 {
		curtain := f.curtain()
		if curtain == nil {
			break
		}
		// A sheet that hides the page itself describes it before its scripts have run.
		f = finder{lifted: append(f.lifted, curtain), sheet: sheet{spent: sheetBudget}, foldItems: f.foldItems}
		f.walk(root)
	}
	return f.hidden
}

type finder struct {
	hidden []*html.Node
	// lifted are hidden elements that hold the page itself.
	lifted []*html.Node
	sheet  sheet
	// controlled are the ids that a control says it opens.
	controlled map[string]bool
	foldItems  map[*html.Node]bool
	seen       extent
}

func (f *finder) walk(n *html.Node) {
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		switch {
		case child.Type == html.TextNode:
			f.seen.addText(child)
		case child.Type != html.ElementNode:
		case child.DataAtom == atom.Style:
			f.sheet.read(child)
		case child.DataAtom == atom.Head:
			f.readHead(child)
		case f.hides(child):
			f.hidden = append(f.hidden, child)
		case child.FirstChild != nil && !dom.HoldsNoProse(child):
			f.seen.addElement(child)
			f.walk(child)
		}
	}
}

func (f *finder) readHead(head *html.Node) {
	for child := head.FirstChild; child != nil; child = child.NextSibling {
		if child.DataAtom == atom.Style {
			f.sheet.read(child)
		}
	}
}

// concealment is how an element is kept from view, from the least to the most final.
type concealment uint8

const (
	shown concealment = iota
	// switchedOff is the way that scripts hide what they may show later.
	switchedOff
	// unreadable is text for screen readers and robots alone.
	unreadable
)

func (f *finder) hides(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Html, atom.Body, atom.Math:
		return false
	case atom.Dialog:
		if _, open := dom.LookupAttr(n, "open"); !open {
			return true
		}
	case atom.Noscript:
		return isScriptNotice(n)
	}
	switch f.concealment(n) {
	case shown:
		return false
	case switchedOff:
		return !f.opensOnClick(n) && !f.isLifted(n)
	default:
		return true
	}
}

func (f *finder) concealment(n *html.Node) concealment {
	var how, byRule concealment
	var style string
	for i := range n.Attr {
		switch value := n.Attr[i].Val; n.Attr[i].Key {
		case "class":
			conventional, ruled := f.byClasses(value)
			how, byRule = max(how, conventional), max(byRule, ruled)
		case "id":
			byRule = max(byRule, f.sheet.ids[value])
		case "style":
			style = value
		case "hidden":
			if !strings.EqualFold(value, "until-found") {
				how = max(how, switchedOff)
			}
		case "aria-hidden":
			if value == "true" && isDialog(n) {
				return unreadable
			}
		case "aria-controls":
			f.noteControlled(n, value)
		}
	}
	// A linked sheet or a script may undo a rule, so none is trusted with the length of an article.
	const articleText = 2000
	if byRule > how && measure(n, articleText).text <= articleText {
		how = byRule
	}
	if style == "" {
		return how
	}
	declared := parseDeclarations(style)
	if declared.displayed && how == switchedOff {
		how = shown
	}
	return max(how, declared.concealment(n))
}

func isDialog(n *html.Node) bool {
	role := dom.Attr(n, "role")
	return role == "dialog" || role == "alertdialog" || dom.HasClass(n, "modal")
}

func (f *finder) noteControlled(control *html.Node, id string) {
	if popup := dom.Attr(control, "aria-haspopup"); popup != "" && popup != "false" {
		return
	}
	if f.controlled == nil {
		f.controlled = map[string]bool{}
	}
	f.controlled[id] = true
}

// isScriptNotice tells "please enable JavaScript" from content that is served in noscript.
func isScriptNotice(noscript *html.Node) bool {
	const longestNotice = 500
	if size := measure(noscript, longestNotice); size.text == 0 || size.text > longestNotice || size.elements > 20 {
		return false
	}
	text := strings.ToLower(dom.Text(noscript))
	return containsAny(text, "javascript", "java script", "java-script", "enable js", "scripting", "scripts", "browser")
}

func containsAny(s string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(s, part) {
			return true
		}
	}
	return false
}
