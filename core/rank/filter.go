package rank

import (
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Filter is what a result must meet, whatever the engines did. Its zero value lets all pass.
type Filter struct {
	Include, Exclude Domains
	From, To         time.Time
	// DatedOnly drops pages whose date is not known. Otherwise they pass a range.
	DatedOnly bool
	// One of Exact must be in the title or the snippet. All of Required, and none of Banned, must be there or in the page.
	Exact, Required, Banned []Phrase
	// Skip has the Key of each page that is not wanted.
	Skip map[string]bool
}

// Verdict is what a Filter says of a result.
type Verdict int

// The verdicts. Unproven is a result that passes only if its page supplies a word or a date.
const (
	Fails Verdict = iota
	Unproven
	Passes
)

// Allows applies the domains alone.
func (f *Filter) Allows(address *url.URL) bool {
	return (len(f.Include) == 0 || f.Include.Has(address)) && !f.Exclude.Has(address)
}

// Judge judges a result, with the text of its page if that has been read.
func (f *Filter) Judge(result *Result, body string) Verdict {
	if !f.Allows(result.Address) || f.Skip[result.Key] || !f.inRange(result) {
		return Fails
	}
	verdict := Passes
	if f.DatedOnly && result.Date.IsZero() {
		verdict = Unproven
	}
	if len(f.Exact)+len(f.Required)+len(f.Banned) == 0 {
		return verdict
	}
	listing := fold(result.Title) + "\n" + fold(result.Snippet)
	all := listing + "\n" + fold(body)
	switch {
	case len(f.Exact) > 0 && !slices.ContainsFunc(f.Exact, func(p Phrase) bool { return p.in(listing) }):
		return Fails
	case slices.ContainsFunc(f.Banned, func(p Phrase) bool { return p.in(all) }):
		return Fails
	case slices.ContainsFunc(f.Required, func(p Phrase) bool { return !p.in(all) }):
		return Unproven
	}
	return verdict
}

// inRange is true if any moment that the date may stand for is.
func (f *Filter) inRange(result *Result) bool {
	date := result.Date
	if date.IsZero() {
		return true
	}
	last := date.At.Add(max(0, date.Slack-1))
	// What is "2 days ago" is at least that old.
	if date.Inferred && !result.DateFromURL {
		last = date.At
	}
	return !last.Before(f.From) && (f.To.IsZero() || !date.At.After(f.To))
}

// Phrase is words that must stand together, in any letter case and with any punctuation between them.
type Phrase string

// NewPhrases leaves out the texts that have nothing to look for.
func NewPhrases(texts ...string) (phrases []Phrase) {
	for _, text := range texts {
		if folded := fold(text); folded != "" {
			phrases = append(phrases, Phrase(folded))
		}
	}
	return phrases
}

// fold keeps letters and digits in lower case, and the signs of names such as C++ and C#.
func fold(text string) string {
	var folded strings.Builder
	gap, previous := false, ' '
	for _, r := range norm.NFKC.String(text) {
		if !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) && (gap || folded.Len() == 0 || (r != '+' && r != '#')) {
			gap = true
			continue
		}
		if gap && folded.Len() > 0 && (!unspaced(r) || !unspaced(previous)) {
			folded.WriteByte(' ')
		}
		folded.WriteRune(unicode.ToLower(r))
		gap, previous = false, r
	}
	return folded.String()
}

func unspaced(r rune) bool {
	return r >= 0xE00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// in finds the phrase as whole words of folded text: java is not in javascript.
func (p Phrase) in(text string) bool {
	first, _ := utf8.DecodeRuneInString(string(p))
	last, _ := utf8.DecodeLastRuneInString(string(p))
	parted := func(own, next rune) bool {
		return next == utf8.RuneError || next == ' ' || next == '\n' || unspaced(own) || unspaced(next)
	}
	for from := 0; ; {
		at := strings.Index(text[from:], string(p))
		if at < 0 {
			return false
		}
		before, _ := utf8.DecodeLastRuneInString(text[:from+at])
		after, _ := utf8.DecodeRuneInString(text[from+at+len(p):])
		if parted(first, before) && parted(last, after) {
			return true
		}
		from += at + 1
	}
}
