package page

import (
	"iter"
	"strings"
)

// sourceHeading is a heading in markdown text, with the offset of its line.
type sourceHeading struct {
	Heading
	start int
}

// sourceHeadings lists the headings of markdown outside code fences and front matter.
func sourceHeadings(text string) iter.Seq[sourceHeading] {
	return func(yield func(sourceHeading) bool) {
		fence, previous, offset, previousOffset := "", "", 0, 0
		for line := range strings.Lines(text) {
			trimmed := strings.TrimSpace(line)
			level := len(trimmed) - len(strings.TrimLeft(trimmed, "#"))
			var found sourceHeading
			switch {
			case fence != "":
				if strings.HasPrefix(trimmed, fence) {
					fence = ""
				}
				trimmed = ""
			case offset == 0 && trimmed == "---":
				fence = trimmed
			case strings.HasPrefix(trimmed, "```"), strings.HasPrefix(trimmed, "~~~"):
				fence = trimmed[:len(trimmed)-len(strings.TrimLeft(trimmed, trimmed[:1]))]
			case level >= 1 && level <= 6 && strings.HasPrefix(trimmed[level:], " ") && !strings.HasPrefix(line, "    "):
				title := strings.TrimSpace(trimmed[level:])
				if open := strings.TrimRight(title, "#"); strings.HasSuffix(open, " ") {
					title = strings.TrimSpace(open)
				}
				found, trimmed = sourceHeading{Heading{level, title}, offset}, ""
			case previous != "" && len(trimmed) > 2 && (strings.Trim(trimmed, "=") == "" || strings.Trim(trimmed, "-") == ""):
				found, trimmed = sourceHeading{Heading{1 + strings.IndexByte("=-", trimmed[0]), previous}, previousOffset}, ""
			}
			if found.Level > 0 && !yield(found) {
				return
			}
			previous, previousOffset = trimmed, offset
			offset += len(line)
		}
	}
}

func markdownTitle(text []byte) string {
	for heading := range sourceHeadings(string(text[:min(len(text), 16<<10)])) {
		return heading.Text
	}
	return ""
}
