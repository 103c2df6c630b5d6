package layout

import (
	"math"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/document/internal/tree"
)

type writer struct {
	parent *html.Node
	norms  *norms
	lists  tree.Lists
	// items are the last item of each open list, from the outermost.
	items []*block
}

func (w *writer) write(b *block) {
	switch {
	case b.heading > 0:
		w.items = nil
		w.runs(b.lines, 0).Clear(tree.Bold | tree.Italic).AppendTo(tree.Add(w.parent, tree.Heading(b.heading)))
	case b.kind == item:
		w.writeItem(b)
	case b.kind == grid:
		w.items = nil
		w.writeTable(b.rows)
	case b.kind == code:
		tree.AddText(tree.Add(tree.Add(w.container(b), atom.Pre), atom.Code), listing(b.lines))
	default:
		w.runs(b.lines, 0).AppendTo(tree.Add(w.container(b), atom.P))
	}
}

// shift is how far the edges of an item's column lie from those of b's, if they are different columns.
func shift(item, b *block) float64 {
	if moved := b.left - item.left; math.Abs(moved) > 5*b.size() {
		return moved
	}
	return 0
}

// container is the item that b is indented under, or else the body.
func (w *writer) container(b *block) *html.Node {
	left, _ := extent(b.lines)
	for len(w.items) > 0 {
		last := w.items[len(w.items)-1]
		indent := left - shift(last, b) - last.textEdge()
		if hangs := len(b.lines) > 1 || math.Abs(indent) < 0.2*b.size() || b.kind == code; hangs && indent > -0.2*b.size() && last.marker.words > 0 {
			return w.lists.Within(w.parent, len(w.items))
		}
		w.items = w.items[:len(w.items)-1]
	}
	return w.parent
}

func (w *writer) writeItem(b *block) {
	for len(w.items) > 0 {
		last := w.items[len(w.items)-1]
		if moved := shift(last, b) + 0.6*b.size(); b.lines[0].x0 > last.lines[0].x0+moved && b.textEdge() > last.textEdge()+moved {
			break
		}
		w.items = w.items[:len(w.items)-1]
	}
	w.items = append(w.items, b)
	skipped := b.marker.words
	if b.marker.lettered {
		skipped = 0 // Markdown has no such lists, and the text may refer to the letter.
	}
	runs := w.runs(b.lines, skipped)
	if b.marker.words == 0 {
		runs[0].Text = runs[0].Text[utf8.RuneLen(firstRune(runs[0].Text)):]
	}
	runs.AppendTo(w.lists.Add(w.parent, tree.Item{Indent: len(w.items), Ordered: b.marker.number > 0, Number: b.marker.number}))
}

func (w *writer) writeTable(rows [][][]*line) {
	body := tree.Add(tree.Add(w.parent, atom.Table), atom.Tbody)
	tag, implied := atom.Th, tree.Bold
	for _, row := range rows {
		tr := tree.Add(body, atom.Tr)
		for _, cell := range row {
			w.runs(cell, 0).Clear(implied).AppendTo(tree.Add(tr, tag))
		}
		tag, implied = atom.Td, 0
	}
}

// listing rebuilds code with its indentation and blank lines.
func listing(lines []*line) string {
	const mostSpaces = 120
	left, _ := extent(lines)
	width, letters, pitch := 0.0, 0, math.Inf(1)
	for i, l := range lines {
		for _, word := range l.words {
			width, letters = width+word.X1-word.X0, letters+utf8.RuneCountInString(word.Text)
		}
		if step := l.y - lines[max(i-1, 0)].y; step > 0.8*l.size {
			pitch = min(pitch, step, 1.5*l.size)
		}
	}
	advance := max(width/float64(letters), 0.1)
	spaces := func(gap float64) string {
		return strings.Repeat(" ", int(min(max(math.Round(gap/advance), 0), mostSpaces)))
	}
	var text strings.Builder
	for i, l := range lines {
		if i > 0 {
			blank := min(max(math.Round((l.y-lines[i-1].y)/pitch)-1, 0), 2)
			text.WriteString(strings.Repeat("\n", 1+int(blank)))
		}
		text.WriteString(spaces(l.x0 - left))
		for j, word := range l.words {
			if l.spaced(j) {
				text.WriteString(spaces(max(l.gap(j), advance)))
			}
			text.WriteString(word.Text)
		}
	}
	return text.String()
}
