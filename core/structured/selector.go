package structured

import (
	"cmp"
	"fmt"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/css"
	"forage/core/dom"
	"forage/core/markdown"
	"forage/core/structured/internal/view"
)

type selector struct {
	source string
	css    css.Selectors
}

func parseSelector(source string) (selector, error) {
	parsed, err := css.Parse("css_selector", source)
	return selector{source, parsed}, err
}

// matches sorts the matching elements into those that a visitor can see and those that are hidden.
type matches struct {
	page     *view.Page
	matching map[*html.Node]bool
	multiple bool
	hidden   int
	found    []*html.Node
}

func (m *matches) visitChildren(parent *html.Node, isHidden bool) {
	for n := view.FirstElement(parent); n != nil && (m.multiple || len(m.found) == 0); n = view.NextElement(n) {
		hidden := isHidden || (m.page.Hidden[n] && n.DataAtom != atom.Head)
		if m.matching[n] {
			m.add(n, hidden)
		}
		m.visitChildren(n, hidden)
	}
}

// add takes a match. Elements such as meta and script are never seen, so asking for one is deliberate.
func (m *matches) add(n *html.Node, hidden bool) {
	if hidden && !dom.HoldsNoProse(n) && n.DataAtom != atom.Meta && n.DataAtom != atom.Link && n.DataAtom != atom.Input {
		m.hidden++
	} else {
		m.found = append(m.found, n)
	}
}

func (s selector) extract(page *view.Page, multiple bool) (data any, warnings []string, err error) {
	m := matches{page: page, multiple: multiple}
	if m.matching, err = s.css.Match(page.Root); err != nil {
		return nil, nil, err
	}
	m.visitChildren(page.Root, false)
	texts, allEmpty := make([]any, len(m.found)), true
	for i, n := range m.found {
		text, err := matchedText(page, n)
		if err = cmp.Or(err, page.Err()); err != nil {
			return nil, nil, err
		}
		texts[i], allEmpty = text, allEmpty && text == ""
	}
	switch {
	case m.hidden > 0 && (multiple || len(texts) == 0):
		warnings = []string{fmt.Sprintf("css_selector %q matched %d hidden elements, which are left out", s.source, m.hidden)}
	case len(texts) == 0:
		warnings = []string{fmt.Sprintf("css_selector %q matched no element", s.source)}
	case allEmpty:
		warnings = []string{fmt.Sprintf("css_selector %q matched an element that has no text", s.source)}
	}
	if multiple {
		return texts, warnings, nil
	}
	return append(texts, nil)[0], warnings, nil
}

func matchedText(page *view.Page, n *html.Node) (string, error) {
	if n.DataAtom == atom.Code && n.Parent.DataAtom == atom.Pre {
		n = n.Parent
	}
	switch {
	case n.DataAtom == atom.Pre:
		code, err := page.Render(n, page.Hidden, markdown.Text)
		return strings.Trim(code, "\n"), err
	case (n.DataAtom == atom.Script || n.DataAtom == atom.Style || n.DataAtom == atom.Title) && n.FirstChild != nil:
		return strings.TrimSpace(n.FirstChild.Data), nil
	}
	return cmp.Or(page.Text(n), page.Declared(n)), nil
}
