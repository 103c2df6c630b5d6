// Package tree holds the bounded look-arounds that the renderer's recognisers share. Each costs the
// same on any page, which keeps rendering linear.
package tree

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
)

// maxSkipped is how many blank nodes may lie between two neighbours.
const maxSkipped = 8

// IsBlank reports whether n is white space, a comment, or a style element, which CSS-in-JS
// libraries put between any two nodes.
func IsBlank(n *html.Node) bool {
	return n.DataAtom == atom.Style || n.Type == html.CommentNode || n.Type == html.TextNode && isSpace(n.Data)
}

func isSpace(s string) bool {
	for i := range len(s) {
		if s[i] > ' ' {
			return s[i] >= utf8.RuneSelf && strings.TrimSpace(s[i:]) == ""
		}
	}
	return true
}

// First is the first child of n that is not blank, or nil.
func First(n *html.Node) *html.Node { return forward(n.FirstChild) }

// Next is the next sibling of n that is not blank, or nil.
func Next(n *html.Node) *html.Node { return forward(n.NextSibling) }

func forward(n *html.Node) *html.Node {
	for skipped := 0; n != nil && skipped < maxSkipped && IsBlank(n); skipped++ {
		n = n.NextSibling
	}
	return n
}

// Previous is the previous sibling of n that is not blank, or nil.
func Previous(n *html.Node) *html.Node {
	n = n.PrevSibling
	for skipped := 0; n != nil && skipped < maxSkipped && IsBlank(n); skipped++ {
		n = n.PrevSibling
	}
	return n
}

// Near is the first match among the first limit nodes at and below root, or nil.
func Near(root *html.Node, limit int, match func(*html.Node) bool) *html.Node {
	for n := root; n != nil && limit > 0; limit-- {
		if match(n) {
			return n
		}
		if n.FirstChild != nil {
			n = n.FirstChild
		} else {
			n = dom.After(n, root)
		}
	}
	return nil
}

// ShortText is the trimmed prose of root, if root is small and has at most limit bytes of it.
func ShortText(root *html.Node, limit int) (text string, ok bool) {
	const maxNodes, maxIndent = 40, 200
	for n, visited := root, 0; n != nil; visited++ {
		if visited == maxNodes {
			return "", false
		}
		if n.Type == html.TextNode {
			if len(n.Data) > limit+maxIndent {
				return "", false
			}
			if !IsBlank(n) {
				if len(strings.TrimSpace(text))+len(strings.TrimSpace(n.Data)) > limit {
					return "", false
				}
				text += n.Data
			}
		}
		if n.FirstChild != nil && !dom.HoldsNoProse(n) {
			n = n.FirstChild
		} else {
			n = dom.After(n, root)
		}
	}
	return strings.TrimSpace(text), true
}

// HasText reports whether n is text that is not all white space.
func HasText(n *html.Node) bool { return n.Type == html.TextNode && !IsBlank(n) }

// How much of an element's attributes is read for hints, as many nodes may consult the same one.
const (
	MaxAttributes = 64
	maxName       = 512
)

// Hint is the start of an attribute that names or styles n.
func Hint(n *html.Node, key string) string {
	for i := range min(len(n.Attr), MaxAttributes) {
		if attr := &n.Attr[i]; attr.Key == key {
			return attr.Val[:min(len(attr.Val), maxName)]
		}
	}
	return ""
}

// ContainsAny reports whether s holds one of parts.
func ContainsAny(s string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(s, part) {
			return true
		}
	}
	return false
}

// Style is the value of a property in a style attribute, or "".
func Style(style, property string) string {
	if !strings.Contains(style, property) {
		return ""
	}
	for declaration := range strings.SplitSeq(style, ";") {
		if name, value, _ := strings.Cut(declaration, ":"); strings.TrimSpace(name) == property {
			value, _, _ = strings.Cut(value, "!")
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// IsNumber reports whether s is one or more ASCII digits.
func IsNumber(s string) bool {
	for i := range len(s) {
		if s[i] < '0' || s[i] > '9' {
			return false
		}
	}
	return s != ""
}

// IsLetter reports whether c is an ASCII letter.
func IsLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// IsAlphanumeric reports whether c is an ASCII letter or digit.
func IsAlphanumeric(c byte) bool { return IsLetter(c) || '0' <= c && c <= '9' }
