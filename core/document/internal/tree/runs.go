package tree

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Marks is a set of inline styles.
type Marks uint8

// The marks, from the outermost element to the innermost.
const (
	Bold Marks = 1 << iota
	Italic
	Struck
	Raised
	Lowered
	Code
)

var markTags = [...]atom.Atom{atom.Strong, atom.Em, atom.Del, atom.Sup, atom.Sub, atom.Code}

// With returns m with mark set or cleared.
func (m Marks) With(mark Marks, on bool) Marks {
	if on {
		return m | mark
	}
	return m &^ mark
}

// Run is text in one style. A line break in it becomes a br.
type Run struct {
	Text, Link string
	Marks      Marks
}

// Runs is the text of a paragraph.
type Runs []Run

// Text is the text without its styles.
func (runs Runs) Text() string {
	if len(runs) == 1 {
		return runs[0].Text
	}
	var text strings.Builder
	for _, run := range runs {
		text.WriteString(run.Text)
	}
	return text.String()
}

// Blank reports whether there is nothing to see.
func (runs Runs) Blank() bool {
	for _, run := range runs {
		if strings.TrimSpace(run.Text) != "" {
			return false
		}
	}
	return true
}

// All reports whether all that can be seen has the mark.
func (runs Runs) All(mark Marks) bool {
	for _, run := range runs {
		if run.Marks&mark == 0 && strings.TrimSpace(run.Text) != "" {
			return false
		}
	}
	return true
}

// Clear removes marks that the enclosing element implies, such as bold in a heading.
func (runs Runs) Clear(marks Marks) Runs {
	for i := range runs {
		runs[i].Marks &^= marks
	}
	return runs
}

// AppendTo writes the runs into parent. Neighbours share the elements that they have in common.
func (runs Runs) AppendTo(parent *html.Node) {
	for len(runs) > 0 {
		end := 1
		for end < len(runs) && runs[end].Link == runs[0].Link {
			end++
		}
		runs[:end].appendMarked(AddLink(parent, runs[0].Link), 0)
		runs = runs[end:]
	}
}

func (runs Runs) appendMarked(parent *html.Node, bit int) {
	if bit == len(markTags) {
		AddLines(parent, runs.Text())
		return
	}
	for mark := Marks(1) << bit; len(runs) > 0; {
		end := 1
		for end < len(runs) && runs[end].Marks&mark == runs[0].Marks&mark {
			end++
		}
		target := parent
		if runs[0].Marks&mark != 0 && !runs[:end].Blank() {
			target = Add(parent, markTags[bit])
		}
		runs[:end].appendMarked(target, bit+1)
		runs = runs[end:]
	}
}

var monospaceNames = []string{
	"mono", "courier", "consol", "menlo", "monaco", "typewriter", "cmtt", "sftt", "txtt", "nimbusmon",
	"sourcecode", "source code", "firacode", "fira code", "cascadia",
}

// IsMonospace tells by its name whether a font is one that code is set in.
func IsMonospace(font string) bool {
	font = strings.ReplaceAll(strings.ToLower(font), "monotype", "")
	for _, name := range monospaceNames {
		if strings.Contains(font, name) {
			return true
		}
	}
	return false
}
