package layout

import (
	"strings"
	"unicode/utf8"

	"forage/core/document/internal/tree"
)

// runs joins lines into running text, without the first skipped words.
func (w *writer) runs(lines []*line, skipped int) tree.Runs {
	var text runBuilder
	for number, l := range lines {
		order, previous := l.readingOrder(), -1
		leaderFrom, leaderTo := l.leader()
		for position := skipped; position < len(l.words); position++ {
			at := position
			if order != nil {
				at = order[position]
			}
			if at > leaderFrom && at < leaderTo {
				continue
			}
			run := w.run(l, &l.words[at])
			if at == leaderFrom && at < leaderTo {
				run.Text = "…"
			}
			var spaced bool
			if previous >= 0 {
				spaced = l.spacedBetween(previous, at, position)
			} else if number > 0 {
				spaced = w.joinLines(&text, run)
			}
			text.add(run, spaced)
			previous = at
		}
		skipped = 0
	}
	return text.finish()
}

// spacedBetween is spaced for two words that are read one after the other, the second at position.
func (l *line) spacedBetween(previous, next, position int) bool {
	if previous-next == 1 || next-previous == 1 {
		return l.spaced(max(previous, next))
	}
	return l.spaced(position)
}

func (w *writer) run(l *line, word *Word) tree.Run {
	small, lift := word.Size < 0.9*l.size, (l.y-word.Y)/l.size
	marks := tree.Marks(0).
		With(tree.Bold, word.Font.Bold && !w.norms.bold).
		With(tree.Italic, word.Font.Italic).
		With(tree.Code, word.Font.Monospace && !w.norms.monospace).
		With(tree.Raised, small && lift > 0.2).
		With(tree.Lowered, small && lift < -0.1)
	return tree.Run{Text: word.Text, Link: word.Link, Marks: marks}
}

// joinLines mends a word that the end of a line broke. It reports whether a space is needed instead.
func (w *writer) joinLines(text *runBuilder, next tree.Run) bool {
	before := text.lastWord
	switch end := lastRune(before); {
	case (end == '-' || end == '‐') && len(before) > utf8.RuneLen(end):
		// As in "pre- and post-war".
		if isConjunction := next.Text == "and" || next.Text == "or" || next.Text == "und" || next.Text == "oder"; isConjunction && !w.norms.words[bareWord(before)+next.Text] {
			return true
		}
		if next.Marks&tree.Code == 0 && w.norms.isSoftHyphen(before, next.Text) {
			text.text = text.text[:len(text.text)-utf8.RuneLen(end)]
		}
		return false
	case end == '—' || end == '–' && len(before) > len("–"), isUnspaced(end) && isUnspaced(firstRune(next.Text)):
		return false
	case strings.Contains(before, "://") || strings.HasPrefix(before, "http"):
		rest := strings.TrimRight(next.Text, ".,;)")
		if next.Link != "" {
			return next.Link != text.style.Link || !strings.Contains(next.Link, rest)
		}
		return end != '/' || !strings.ContainsAny(rest, "/.")
	}
	return true
}

// runBuilder gathers words into as few runs as their styles allow.
type runBuilder struct {
	runs     tree.Runs
	style    tree.Run
	text     []byte
	lastWord string
}

func (b *runBuilder) add(word tree.Run, spaced bool) {
	if word.Marks != b.style.Marks || word.Link != b.style.Link {
		b.finish()
		if spaced {
			space := tree.Run{Text: " ", Marks: word.Marks & b.style.Marks}
			if word.Link == b.style.Link {
				space.Link = word.Link
			}
			b.runs = append(b.runs, space)
		}
	} else if spaced {
		b.text = append(b.text, ' ')
	}
	b.style, b.text, b.lastWord = word, append(b.text, word.Text...), word.Text
}

func (b *runBuilder) finish() tree.Runs {
	if len(b.text) > 0 {
		b.runs = append(b.runs, tree.Run{Text: string(b.text), Link: b.style.Link, Marks: b.style.Marks})
		b.text = b.text[:0]
	}
	return b.runs
}
