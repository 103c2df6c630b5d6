package view

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
)

// Layout is the way in which a page sets a value beside its label.
type Layout string

// The layouts.
const (
	Definition Layout = "definition list"
	TableRow   Layout = "table"
	// Grid is two elements side by side, the first of them marked as a label.
	Grid Layout = "grid"
	// Adjacent is two elements side by side, which may or may not be a label and its value.
	Adjacent Layout = "adjacent text"
	Line     Layout = "text"
	Section  Layout = "section"
)

const (
	maxLabel = 60
	maxTerm  = 400
	maxLine  = 400
)

// Pair is a label and its value.
type Pair struct {
	Label  string
	Layout Layout
	// Node holds the value. For a Line it is the block around it, and Text is the value.
	Node *html.Node
	Text string
}

// Pairs finds the labelled values below root, in page order. It stays out of the elements for which
// skip, which may be nil, is true.
func (p *Page) Pairs(root *html.Node, skip func(*html.Node) bool, found func(Pair)) {
	f := pairFinder{page: p, skip: skip, found: found}
	f.visit(root)
	f.endLine(root)
}

type pairFinder struct {
	page  *Page
	skip  func(*html.Node) bool
	found func(Pair)
	line  []byte
	// isProse means that the line has grown too long to be a pair.
	isProse bool
	// waiting is a label that had its line to itself. Its value must be in waitingIn too, or an
	// empty field would take the next paragraph for its value.
	waiting   string
	waitingIn *html.Node
}

func (f *pairFinder) visit(n *html.Node) {
	if n.Type == html.TextNode {
		if f.isProse = f.isProse || len(f.line)+len(strings.TrimSpace(n.Data)) > maxLine; !f.isProse {
			f.line = appendFolded(f.line, n.Data)
		}
		return
	}
	if n.DataAtom == atom.Pre {
		return
	}
	paired := f.readStructure(n)
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		if !f.page.Shows(child) || (f.skip != nil && child.Type == html.ElementNode && f.skip(child)) {
			continue
		}
		breaks := dom.IsBlock(child) || child.DataAtom == atom.Br
		if breaks || startsLabel(child) {
			f.endLine(n)
		}
		f.visit(child)
		if paired {
			f.line, f.waiting = f.line[:0], ""
		}
		if breaks {
			f.endLine(child)
		}
	}
}

func appendFolded(line []byte, text string) []byte {
	for _, r := range text {
		if !unicode.IsSpace(r) {
			line = utf8.AppendRune(line, r)
		} else if len(line) > 0 && line[len(line)-1] != ' ' {
			line = append(line, ' ')
		}
	}
	return line
}

// startsLabel spots the second label of "<b>Size:</b> M <b>Colour:</b> red".
func startsLabel(n *html.Node) bool {
	return n.Type == html.ElementNode && n.FirstChild != nil && n.FirstChild.Type == html.TextNode &&
		len(n.FirstChild.Data) < maxLabel && strings.Contains(n.FirstChild.Data+" ", ": ") && n.PrevSibling != nil &&
		(n.DataAtom == atom.B || n.DataAtom == atom.Strong || n.DataAtom == atom.Span || n.DataAtom == atom.Label)
}

func (f *pairFinder) endLine(block *html.Node) {
	line, isProse := strings.TrimSpace(string(f.line)), f.isProse
	f.line, f.isProse = f.line[:0], false
	if line == "" && !isProse {
		return
	}
	waiting := f.waiting
	if f.waiting = ""; isProse {
		return
	}
	for part := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == '|' || r == '•' || r == '·' }) {
		label, value, ok := cutLabel(strings.TrimSpace(part))
		switch {
		case ok && value == "":
			f.waiting, f.waitingIn = label, block.Parent
		case ok:
			f.found(Pair{label, Line, block, value})
		case waiting != "" && block.Parent == f.waitingIn && block.DataAtom != atom.Li && block.DataAtom != atom.P:
			f.found(Pair{waiting, Line, block, strings.TrimSpace(part)})
		}
		waiting = ""
	}
}

// cutLabel parts "Label: value", but not a time, an address or a sentence that has a colon.
func cutLabel(line string) (label, value string, ok bool) {
	if label, value, ok = strings.Cut(line, "："); !ok {
		label, value, ok = strings.Cut(line, ":")
	}
	const mostWords = 5
	if !ok || label == "" || len(label) > maxLabel || strings.Count(label, " ") >= mostWords || strings.HasPrefix(value, "//") ||
		!strings.ContainsFunc(label, unicode.IsLetter) || strings.ContainsAny(label, ",!\"“{=") ||
		(startsLikeNumber(label[len(label)-1:]) && value != "" && startsLikeNumber(value[:1])) {
		return "", "", false
	}
	return strings.TrimSpace(label), strings.TrimRight(strings.TrimSpace(value), ",;"), true
}

// readStructure reports whether the children of n were a pair, which must not be read again as lines.
func (f *pairFinder) readStructure(n *html.Node) bool {
	switch {
	case n.DataAtom == atom.Dt:
		f.readDefinition(n)
		return true
	case n.DataAtom == atom.Tr:
		return f.readRow(n)
	case dom.HeadingLevel(n) > 1 || n.DataAtom == atom.Summary:
		// A heading may have a wrapper, and the section then follows that.
		section := NextElement(n)
		if section == nil && n.Parent != nil && FirstElement(n.Parent) == n {
			section = NextElement(n.Parent)
		}
		if section != nil && dom.HeadingLevel(section) == 0 {
			f.add(n, section, Section, maxLabel)
		}
		return false
	}
	return f.readGrid(n)
}

func (f *pairFinder) add(label, value *html.Node, layout Layout, limit int) bool {
	if f.page.Hidden[label] || f.page.Hidden[value] {
		return false
	}
	text := strings.TrimRight(f.page.ShortText(label, limit), " :：")
	if text != "" {
		f.found(Pair{Label: text, Layout: layout, Node: value})
	}
	return text != ""
}

func (f *pairFinder) readDefinition(term *html.Node) {
	// Several terms may share their descriptions.
	const mostSynonyms = 8
	description := NextElement(term)
	for i := 0; i < mostSynonyms && description != nil && description.DataAtom == atom.Dt; i++ {
		description = NextElement(description)
	}
	for ; description != nil && description.DataAtom == atom.Dd; description = NextElement(description) {
		f.add(term, description, Definition, maxTerm)
	}
}

// readRow reads a row of two cells, or of several th and td in turn.
func (f *pairFinder) readRow(row *html.Node) (paired bool) {
	for label := FirstElement(row); label != nil; {
		value := NextElement(label)
		if value == nil || value.DataAtom != atom.Td {
			break
		}
		next := NextElement(value)
		if next != nil && (label.DataAtom != atom.Th || next.DataAtom != atom.Th) {
			break
		}
		paired = f.add(label, value, TableRow, maxLabel) || paired
		label = next
	}
	return paired
}

func (f *pairFinder) readGrid(n *html.Node) bool {
	label := FirstElement(n)
	if label == nil || dom.HeadingLevel(label) > 0 || label.DataAtom == atom.Dt || label.DataAtom == atom.Li || label.DataAtom == atom.Tr {
		return false
	}
	value := NextElement(label)
	if value == nil || NextElement(value) != nil || HasOwnText(n) {
		return false
	}
	class := strings.ToLower(dom.Attr(label, "class"))
	if strings.Contains(class, "label") || strings.Contains(class, "key") || strings.Contains(class, "term") ||
		strings.Contains(strings.ToLower(dom.Attr(value, "class")), "value") {
		return f.add(label, value, Grid, maxLabel)
	}
	if label.FirstChild != nil && label.FirstChild == label.LastChild {
		f.add(label, value, Adjacent, maxLabel)
	}
	return false
}

// HasOwnText reports whether n has words outside its child elements.
func HasOwnText(n *html.Node) bool {
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		if child.Type == html.TextNode && strings.Trim(child.Data, " \t\r\n\u00a0:") != "" {
			return true
		}
	}
	return false
}
