package xmltree

import (
	"iter"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

// Node is an element, or text if it has no name. Methods take names without a prefix, and treat a
// nil node as an empty one, so that look-ups can be chained.
type Node struct {
	Prefix, Name string
	// Inner is the source between the element's tags.
	Inner            string
	attributes       []attribute
	firstChild, next *Node
}

type attribute struct{ key, value string }

// Children are the elements directly below n.
func (n *Node) Children() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if n == nil {
			return
		}
		for child := n.firstChild; child != nil; child = child.next {
			if child.Name != "" && !yield(child) {
				return
			}
		}
	}
}

// First is the first element directly below n, or nil.
func (n *Node) First() *Node {
	for child := range n.Children() {
		return child
	}
	return nil
}

// Child follows a path of names down from n, taking the first match at each step.
func (n *Node) Child(path ...string) *Node {
	for _, name := range path {
		if n == nil {
			break
		}
		for n = n.firstChild; n != nil && n.Name != name; {
			n = n.next
		}
	}
	return n
}

// All are the elements of the name at any depth below n, but not those within one another.
func (n *Node) All(name string) iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(name, yield) }
}

func (n *Node) walk(name string, yield func(*Node) bool) bool {
	if n == nil {
		return true
	}
	for child := n.firstChild; child != nil; child = child.next {
		if child.Name == name && !yield(child) || child.Name != name && !child.walk(name, yield) {
			return false
		}
	}
	return true
}

// Find is the first element of the name at any depth below n, or nil.
func (n *Node) Find(name string) *Node {
	for found := range n.All(name) {
		return found
	}
	return nil
}

// Attr is the value of the attribute with the name under any prefix, or "".
func (n *Node) Attr(name string) string { return n.attr(name, false) }

// PrefixedAttr is Attr for where a plain attribute has the same name, as id has beside r:id.
func (n *Node) PrefixedAttr(name string) string { return n.attr(name, true) }

func (n *Node) attr(name string, prefixed bool) string {
	if n == nil {
		return ""
	}
	for _, attr := range n.attributes {
		if prefix, ok := strings.CutSuffix(attr.key, name); ok && (prefix == "" && !prefixed || strings.HasSuffix(prefix, ":")) {
			return attr.value
		}
	}
	return ""
}

// Int is an attribute as a number, or fallback if it is none.
func (n *Node) Int(name string, fallback int) int {
	text := n.Attr(name)
	if text == "" {
		return fallback
	}
	value, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return fallback
	}
	return int(value)
}

// Text is all the text below n.
func (n *Node) Text() string {
	switch {
	case n == nil:
		return ""
	case n.Name == "" && n.firstChild == nil:
		if data, ok := strings.CutPrefix(n.Inner, "<![CDATA["); ok {
			return strings.TrimSuffix(data, "]]>")
		}
		return unescape(n.Inner)
	case n.firstChild != nil && n.firstChild.next == nil:
		return n.firstChild.Text()
	}
	var text strings.Builder
	for child := n.firstChild; child != nil; child = child.next {
		text.WriteString(child.Text())
	}
	return text.String()
}

// unescape decodes only references that end in a semicolon: "?a=1&copy=2" stays an address.
func unescape(escaped string) string {
	before, rest, found := strings.Cut(escaped, "&")
	if !found {
		return escaped
	}
	var text strings.Builder
	text.Grow(len(escaped))
	for ; found; before, rest, found = strings.Cut(rest, "&") {
		text.WriteString(before)
		const longestName = 32
		end := strings.IndexAny(rest[:min(len(rest), longestName)], ";&= ")
		if end < 0 || rest[end] != ';' {
			text.WriteByte('&')
			continue
		}
		text.WriteString(html.UnescapeString("&" + rest[:end+1]))
		rest = rest[end+1:]
	}
	text.WriteString(before)
	return text.String()
}
