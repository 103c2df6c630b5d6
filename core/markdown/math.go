package markdown

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/markdown/internal/tex"
	"forage/core/markdown/internal/tree"
)

// formula writes n as TeX, and reports whether it is a formula.
func (r *renderer) formula(n *html.Node) bool {
	found, ok := tex.Find(n)
	if ok {
		r.out.Math(found.Source, found.Display)
	}
	return ok
}

// isHiddenFormula reports whether an omitted element is the source of maths that is kept: it stands
// in a kept sentence, or next to something else that is kept.
func (r *renderer) isHiddenFormula(n *html.Node) bool {
	if !tex.IsTag(n) && (!readTraits(n).has(formula) || n.DataAtom != atom.Span) {
		return false
	}
	previous, next := tree.Previous(n), tree.Next(n)
	return r.out.InLine() || previous == nil && next == nil || previous != nil && !r.Omit[previous] || next != nil && !r.Omit[next]
}

// textWithFormulas writes text in which TeX may stand between delimiters.
func (r *renderer) textWithFormulas(n *html.Node, text string) {
	if r.note == nil && n != r.root && tex.LeavesOpen(text) {
		text = r.joinLines(n)
	}
	scanner := tex.Scanner{Rest: text}
	for {
		before, found, ok := scanner.Next()
		if !ok {
			r.out.Text(scanner.Rest)
			return
		}
		r.out.Text(before)
		r.out.Math(found.Source, found.Display)
	}
}

// joinLines returns n's text up to the end of a formula into which an editor has put line breaks.
func (r *renderer) joinLines(n *html.Node) string {
	const maxLines = 40
	if r.unjoinable > 0 {
		r.unjoinable--
		return n.Data
	}
	lines := []string{n.Data}
	for next := n.NextSibling; next != nil && len(lines) < maxLines && !r.Omit[next]; next = next.NextSibling {
		if next.DataAtom == atom.Br {
			lines = append(lines, "")
			continue
		}
		if next.Type != html.TextNode {
			break
		}
		if lines = append(lines, next.Data); !tree.ContainsAny(next.Data, "$$", `\]`, `\end{`) {
			continue
		}
		joined := strings.Join(lines, "\n")
		scanner := tex.Scanner{Rest: joined}
		if _, _, ok := scanner.Next(); ok && !tex.LeavesOpen(joined) {
			r.takenUpTo = next
			return joined
		}
	}
	r.unjoinable = len(lines) / 2
	return n.Data
}
