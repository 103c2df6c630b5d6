package tex

import (
	"strings"

	"forage/core/markdown/internal/tree"
)

var pairs = [...]struct {
	opening, closing string
	display          bool
}{{"$$", "$$", true}, {`\[`, `\]`, true}, {`\(`, `\)`, false}, {"$latex ", "$", false}, {"$", "$", false}}

// Undelimit strips the delimiters from text that is exactly one formula.
func Undelimit(text string) (Formula, bool) {
	for _, pair := range pairs {
		if rest, ok := strings.CutPrefix(text, pair.opening); ok {
			source, after, closed := strings.Cut(rest, pair.closing)
			return Formula{source, pair.display}, closed && after == ""
		}
	}
	return Formula{text, true}, strings.HasPrefix(text, `\begin{`) && strings.HasSuffix(text, "}")
}

// MayHoldRaw is a quick test for whether a Scanner could find anything in text.
func MayHoldRaw(text string) bool {
	return strings.IndexByte(text, '$') >= 0 || strings.IndexByte(text, '\\') >= 0
}

// LeavesOpen reports whether text starts a displayed formula that it does not end.
func LeavesOpen(text string) bool {
	return strings.Count(text, "$$")%2 == 1 || strings.LastIndex(text, `\[`) > strings.LastIndex(text, `\]`) ||
		strings.Count(text, `\begin{`) > strings.Count(text, `\end{`)
}

// Scanner finds the formulas that a page leaves in its text for a script to typeset.
type Scanner struct {
	// Rest is the text after the last formula.
	Rest string
	// unclosed remembers failed searches, so that none is made twice.
	unclosed [len(pairs) + 1]bool
}

// Next returns the next formula and the text before it.
func (s *Scanner) Next() (before string, formula Formula, ok bool) {
	for at := 0; at < len(s.Rest); {
		found := strings.IndexAny(s.Rest[at:], `$\`)
		if found < 0 {
			break
		}
		at += found
		formula, length := s.formulaAt(s.Rest[at:])
		if formula.Source != "" {
			before, s.Rest = s.Rest[:at], s.Rest[at+length:]
			return before, formula, true
		}
		at += length
	}
	return "", Formula{}, false
}

// formulaAt returns how much of text to pass over, whether or not that is a formula.
func (s *Scanner) formulaAt(text string) (Formula, int) {
	if strings.HasPrefix(text, `\begin{`) {
		return s.environmentAt(text)
	}
	for i, pair := range pairs {
		rest, ok := strings.CutPrefix(text, pair.opening)
		if !ok || s.unclosed[i] {
			continue
		}
		source, after, closed := strings.Cut(rest, pair.closing)
		s.unclosed[i] = !closed
		switch {
		case !closed:
		case pair.opening == "$" && !isBetweenDollars(source, after), pair.opening == "$$" && !looksLikeTeX(source):
		case !looksLikeTeX(source):
			return Formula{}, len(text) - len(after)
		default:
			return Formula{source, pair.display}, len(text) - len(after)
		}
		return Formula{}, len(pair.opening)
	}
	if text[0] == '\\' {
		return Formula{}, 2
	}
	return Formula{}, 1
}

func (s *Scanner) environmentAt(text string) (Formula, int) {
	const longestName = 16
	name, _, _ := strings.Cut(text[len(`\begin{`):min(len(text), len(`\begin{`)+longestName)], "}")
	switch strings.TrimSuffix(name, "*") {
	case "equation", "align", "aligned", "alignat", "gather", "multline", "eqnarray", "cases", "matrix", "pmatrix", "bmatrix":
		if closing := `\end{` + name + "}"; !s.unclosed[len(pairs)] {
			if end := strings.Index(text, closing); end >= 0 {
				return Formula{text[:end+len(closing)], true}, end + len(closing)
			}
			s.unclosed[len(pairs)] = true
		}
	}
	return Formula{}, 2
}

// isBetweenDollars tells $x$ from the text between two prices or shell variables.
func isBetweenDollars(source, after string) bool {
	if source == "" || after != "" && tree.IsAlphanumeric(after[0]) && !hasCommand(source) {
		return false
	}
	return (strings.TrimSpace(source) == source || hasCommand(source)) && looksLikeTeX(source)
}

// looksLikeTeX is true of text with TeX's syntax, or with symbols and no words.
func looksLikeTeX(text string) bool {
	if hasCommand(text) || strings.Contains(text, "^") || strings.Contains(text, "_{") {
		return true
	}
	if strings.IndexAny(strings.TrimSpace(text), ",.;:)/") == 0 || tree.ContainsAny(text, " or ", " to ") {
		return false // between the signs of a price range
	}
	letters, words, operands := 0, 0, 0
	for i := range len(text) {
		if !tree.IsAlphanumeric(text[i]) {
			letters = 0
			continue
		}
		operands++
		if tree.IsLetter(text[i]) {
			if letters++; letters == 3 {
				words++
			}
		}
	}
	return operands > 0 && (words == 0 || words == 1 && strings.ContainsAny(text, "=+("))
}

func hasCommand(text string) bool {
	for {
		_, rest, found := strings.Cut(text, `\`)
		if !found || len(rest) < 2 {
			return false
		}
		if tree.IsLetter(rest[0]) && tree.IsLetter(rest[1]) {
			return true
		}
		text = rest
	}
}
