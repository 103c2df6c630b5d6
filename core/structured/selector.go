package structured

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/fault"
	"forage/core/markdown"
	"forage/core/structured/internal/view"
)

const (
	// maxSteps is the number of bits in a stepSet.
	maxSteps    = 64
	maxSelector = 4096
	// matchingTime stops :has and :nth-child, whose cost for one element grows with the page.
	matchingTime = 10 * time.Second
)

// selector is a list of CSS selectors, cut at their combinators. cascadia follows a combinator by
// backtracking, which takes exponential time on a deep page; here one walk does it.
type selector struct {
	source string
	steps  []step
	last   stepSet
}

type step struct {
	compound cascadia.Sel
	// combinator ties this step to the one before. It is ',' for the first of a selector.
	combinator byte
}

// stepSet has a bit for each step that an element has reached.
type stepSet uint64

func parseSelector(source string) (selector, error) {
	s := selector{source: source}
	if len(source) > maxSelector {
		return s, fault.New(fault.InvalidInput, "css_selector is longer than %d bytes", maxSelector)
	}
	_, err := cascadia.ParseGroup(source)
	for rest := "," + source; err == nil && strings.TrimSpace(rest) != ""; {
		start := len(rest) - len(strings.TrimLeft(rest, combinators))
		end := start + compoundLength(rest[start:])
		next := step{combinator: cmp.Or(strings.TrimSpace(rest[:start]), " ")[0]}
		next.compound, err = cascadia.Parse(rest[start:end])
		if next.combinator == ',' && len(s.steps) > 0 {
			s.last |= 1 << (len(s.steps) - 1)
		}
		s.steps, rest = append(s.steps, next), rest[end:]
	}
	if err != nil {
		return s, fault.New(fault.InvalidInput, "css_selector %q is not a valid CSS selector: %v", source, err)
	}
	if len(s.steps) > maxSteps {
		return s, fault.New(fault.InvalidInput, "css_selector has more than %d parts", maxSteps)
	}
	s.last |= 1 << (len(s.steps) - 1)
	return s, nil
}

const combinators = " \t\r\n\f>+~,"

// compoundLength finds the first combinator that is outside brackets, quotes and escapes.
func compoundLength(source string) int {
	var depth int
	var quote byte
	for i := 0; i < len(source); i++ {
		switch c := source[i]; {
		case c == '\\':
			i += escapeLength(source[i+1:])
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case depth == 0 && strings.IndexByte(combinators, c) >= 0:
			return i
		}
	}
	return len(source)
}

// escapeLength measures what follows a backslash: one byte, or up to six hex digits and a space.
func escapeLength(source string) int {
	digits := min(6, len(source)-len(strings.TrimLeft(source, "0123456789abcdefABCDEF")))
	if digits == 0 || strings.HasPrefix(source[digits:], " ") {
		return digits + 1
	}
	return digits
}

type matcher struct {
	selector
	page     *view.Page
	multiple bool
	deadline time.Time
	timedOut bool
	visited  int
	// hidden counts the matches that a visitor cannot see.
	hidden int
	found  []*html.Node
}

func (m *matcher) visitChildren(parent *html.Node, ofParent, ofAncestors stepSet, isHidden bool) {
	var ofPrevious, ofEarlier stepSet
	for n := view.FirstElement(parent); n != nil && !m.done(); n = view.NextElement(n) {
		var reached stepSet
		for i, step := range m.steps {
			before := ^stepSet(0)
			switch step.combinator {
			case ' ':
				before = ofAncestors << 1
			case '>':
				before = ofParent << 1
			case '+':
				before = ofPrevious << 1
			case '~':
				before = ofEarlier << 1
			}
			if before&(1<<i) != 0 && step.compound.Match(n) {
				reached |= 1 << i
			}
		}
		hidden := isHidden || (m.page.Hidden[n] && n.DataAtom != atom.Head)
		if reached&m.last != 0 {
			m.add(n, hidden)
		}
		m.visitChildren(n, reached, ofAncestors|reached, hidden)
		ofPrevious, ofEarlier = reached, ofEarlier|reached
	}
}

// add takes a match. Elements such as meta and script are never seen, so asking for one is deliberate.
func (m *matcher) add(n *html.Node, hidden bool) {
	if hidden && !dom.HoldsNoProse(n) && n.DataAtom != atom.Meta && n.DataAtom != atom.Link && n.DataAtom != atom.Input {
		m.hidden++
	} else {
		m.found = append(m.found, n)
	}
}

func (m *matcher) done() bool {
	if m.visited++; m.visited%64 == 0 && time.Now().After(m.deadline) {
		m.timedOut = true
	}
	return m.timedOut || (!m.multiple && len(m.found) > 0)
}

func (s selector) extract(page *view.Page, multiple bool) (data any, warnings []string, err error) {
	m := matcher{selector: s, page: page, multiple: multiple, deadline: time.Now().Add(matchingTime)}
	if m.visitChildren(page.Root, 0, 0, false); m.timedOut {
		return nil, nil, fault.New(fault.ContentTooComplex, "matching css_selector %q took more than %v", s.source, matchingTime).
			WithHint("Pseudo-classes such as :has and :nth-child are slow on very large pages.")
	}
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
