package scalar

import (
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// DecimalMarkOf is the decimal mark of a BCP 47 locale, or 0 if there is no telling.
func DecimalMarkOf(locale string) byte {
	tag, err := language.Parse(locale)
	if err != nil || tag == language.Und {
		return 0
	}
	if strings.Contains(message.NewPrinter(tag).Sprintf("%.1f", 0.5), ",") {
		return ','
	}
	return '.'
}

// DecimalMarkIn is the decimal mark that the unambiguous numbers of a text agree on, or 0.
func DecimalMarkIn(text string) byte {
	votes := map[byte]int{}
	for at := 0; at < len(text); at++ {
		if !isDigit(text[at]) {
			continue
		}
		spelling := text[at : at+spellingLength(text[at:])]
		at += len(spelling)
		last := strings.LastIndexAny(spelling, ".,")
		if last < 0 || readSpelling(spelling, Notation{}, Number{}) == "" {
			continue
		}
		if mark := spelling[last]; strings.IndexByte(spelling, mark) == last {
			votes[mark]++
		} else {
			votes['.'+','-mark]++
		}
	}
	const majority = 4
	switch {
	case votes['.'] > majority*votes[',']:
		return '.'
	case votes[','] > majority*votes['.']:
		return ','
	}
	return 0
}
