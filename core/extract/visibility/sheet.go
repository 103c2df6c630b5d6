package visibility

import (
	"strings"

	"golang.org/x/net/html"

	"forage/core/dom"
)

// sheetBudget is the bytes of a page's CSS that are read. Pages with more have inlined a framework,
// whose cascade is too deep for simple rules to judge.
const sheetBudget = 24 << 10

// sheet holds the classes and ids that the page's style elements hide with a rule of their own.
type sheet struct {
	classes, ids map[string]concealment
	spent        int
}

func (s *sheet) read(style *html.Node) {
	if style.FirstChild == nil || style.Parent.Data == "noscript" || strings.Contains(dom.Attr(style, "media"), "print") {
		return
	}
	css := style.FirstChild.Data
	if s.spent += len(css); s.spent > sheetBudget {
		s.classes, s.ids = nil, nil
		return
	}
	depth := 0
	for {
		open := strings.IndexByte(css, '{')
		if open < 0 {
			return
		}
		prelude := css[:open]
		css = css[open+1:]
		depth = max(0, depth-strings.Count(prelude, "}"))
		prelude = strings.TrimSpace(afterLast(afterLast(afterLast(prelude, "*/"), "}"), ";"))
		if strings.HasPrefix(prelude, "@") {
			depth++
			continue
		}
		var body string
		body, css, _ = strings.Cut(css, "}")
		s.addRule(prelude, body, depth > 0)
	}
}

func afterLast(s, mark string) string {
	if at := strings.LastIndex(s, mark); at >= 0 {
		return s[at+len(mark):]
	}
	return s
}

func (s *sheet) addRule(selectors, body string, conditional bool) {
	if !containsAny(body, "display", "visibility", "clip", "-99", "-100") {
		return
	}
	declared := parseDeclarations(body)
	how := declared.concealment(nil)
	for selector := range strings.SplitSeq(selectors, ",") {
		selector = strings.TrimSpace(selector)
		switch {
		case how != shown && !conditional:
			s.hide(selector, how)
		case how == shown && (declared.displayed || strings.Contains(body, "visible")):
			s.show(selector)
		}
	}
}

const selectorMarks = " \t\n>+~.#:[]()*"

func (s *sheet) hide(selector string, how concealment) {
	if len(selector) < 2 || strings.ContainsAny(selector[1:], selectorMarks) {
		return
	}
	if s.classes == nil {
		s.classes, s.ids = map[string]concealment{}, map[string]concealment{}
	}
	switch selector[0] {
	case '.':
		s.classes[selector[1:]] = how
	case '#':
		s.ids[selector[1:]] = how
	}
}

// show forgets the names that another rule displays, on a wide screen or after a click.
func (s *sheet) show(selector string) {
	if s.classes == nil {
		return
	}
	subject := selector[strings.LastIndexAny(selector, " >+~")+1:]
	for name := range strings.FieldsFuncSeq(subject, func(r rune) bool { return strings.ContainsRune(selectorMarks, r) }) {
		delete(s.classes, name)
		delete(s.ids, name)
	}
}
