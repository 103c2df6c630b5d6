// Package css finds the elements that a caller's selectors match.
//
// cascadia follows a combinator by backtracking, which takes exponential time on a deep page. So it
// matches only the parts between combinators, and one walk follows those.
package css

import (
	"cmp"
	"strings"
	"time"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"forage/core/fault"
)

const (
	// maxSteps is the number of bits in a stepSet.
	maxSteps  = 64
	maxLength = 4096
	// matchingTime stops :has and :nth-child, whose cost for one element grows with the page.
	matchingTime = 10 * time.Second
)

// Selectors matches what any of its selectors does. It is nil when there are none.
type Selectors [][]step

type step struct {
	compound cascadia.Sel
	// combinator ties this step to the one before. It is ',' for the first of a selector.
	combinator byte
}

// stepSet has a bit for each step that an element has reached.
type stepSet uint64

// Parse compiles selectors, passing over blank ones. option names them in an error.
func Parse(option string, sources ...string) (selectors Selectors, err error) {
	for _, source := range sources {
		if len(source) > maxLength {
			return nil, fault.New(fault.InvalidInput, "%s is longer than %d bytes", option, maxLength)
		}
		if strings.TrimSpace(source) == "" {
			continue
		}
		_, err = cascadia.ParseGroup(source)
		for rest := "," + source; err == nil && strings.TrimSpace(rest) != ""; {
			start := len(rest) - len(strings.TrimLeft(rest, combinators))
			end := start + compoundLength(rest[start:])
			next := step{combinator: cmp.Or(strings.TrimSpace(rest[:start]), " ")[0]}
			next.compound, err = cascadia.Parse(rest[start:end])
			if next.combinator == ',' {
				selectors = append(selectors, nil)
			}
			last := &selectors[len(selectors)-1]
			if *last, rest = append(*last, next), rest[end:]; len(*last) > maxSteps {
				return nil, fault.New(fault.InvalidInput, "%s has more than %d parts", option, maxSteps)
			}
		}
		if err != nil {
			return nil, fault.New(fault.InvalidInput, "%s %q is not a valid CSS selector: %v", option, source, err)
		}
	}
	return selectors, nil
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

// Match returns the elements below root that match.
func (s Selectors) Match(root *html.Node) (map[*html.Node]bool, error) {
	m := matcher{found: map[*html.Node]bool{}, deadline: time.Now().Add(matchingTime)}
	for _, m.steps = range s {
		if m.visitChildren(root, 0, 0); m.timedOut {
			return nil, fault.New(fault.ContentTooComplex, "matching the selectors took more than %v", matchingTime).
				WithHint("Pseudo-classes such as :has and :nth-child are slow on very large pages.")
		}
	}
	return m.found, nil
}

type matcher struct {
	steps    []step
	found    map[*html.Node]bool
	deadline time.Time
	timedOut bool
	visited  int
}

func (m *matcher) visitChildren(parent *html.Node, ofParent, ofAncestors stepSet) {
	var ofPrevious, ofEarlier stepSet
	for n := parent.FirstChild; n != nil && !m.timedOut; n = n.NextSibling {
		if n.Type != html.ElementNode {
			continue
		}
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
		if reached>>(len(m.steps)-1) != 0 {
			m.found[n] = true
		}
		if m.visited++; m.visited%64 == 0 {
			m.timedOut = time.Now().After(m.deadline)
		}
		m.visitChildren(n, reached, ofAncestors|reached)
		ofPrevious, ofEarlier = reached, ofEarlier|reached
	}
}
