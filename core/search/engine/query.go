package engine

import (
	"cmp"
	"strconv"
	"strings"
	"time"
)

// Safety is how strictly adult content is filtered.
type Safety int

// The levels. The zero value is the engines' own default.
const (
	Moderate Safety = iota
	Off
	Strict
)

// Query is what an engine is asked. All but Text are hints, which an engine takes as far as it can.
type Query struct {
	Text string
	// Exact asks for Text as a phrase.
	Exact bool
	Kind  Kind
	// Language is an ISO 639 code in lower case, and Country an ISO 3166 one in upper case.
	Language, Country string
	Safety            Safety
	From, To          time.Time
	// Sites are the only domains that are wanted, and NotSites those that are not.
	Sites, NotSites []string
	Count           int

	page int
}

// maxSiteOperators keeps a query within what the engines take.
const maxSiteOperators = 8

// WithOperators is the text with the quotes and site operators that the broad engines understand.
func (q Query) WithOperators() string {
	var text strings.Builder
	if q.Exact {
		q.Text = `"` + strings.ReplaceAll(q.Text, `"`, "") + `"`
	}
	text.WriteString(q.Text)
	if len(q.Sites) > 0 && len(q.Sites) <= maxSiteOperators {
		text.WriteString(" site:" + strings.Join(q.Sites, " OR site:"))
	}
	for _, site := range q.NotSites[:min(len(q.NotSites), maxSiteOperators)] {
		text.WriteString(" -site:" + site)
	}
	return text.String()
}

// Within picks the engine's word for the shortest span that reaches back to From, or "".
func (q Query) Within(day, week, month, year string) string {
	if q.From.IsZero() {
		return ""
	}
	switch days := (time.Since(q.From) - time.Hour).Hours() / 24; {
	case days <= 1:
		return day
	case days <= 7:
		return week
	case days <= 31:
		return month
	case days <= 366:
		return year
	}
	return ""
}

// Safe picks the engine's word for the level of safe search.
func (q Query) Safe(off, moderate, strict string) string {
	return [...]string{Off: off, Moderate: moderate, Strict: strict}[q.Safety]
}

// Limit is Count, within the most that the engine takes.
func (q Query) Limit(most int) int { return min(cmp.Or(q.Count, 10), most) }

func (q Query) limit(most int) string { return strconv.Itoa(q.Limit(most)) }

// offset is the paging parameter of an engine that counts from first, or "" on the first page.
func (q Query) offset(first, perPage int) string {
	if q.page == 0 {
		return ""
	}
	return strconv.Itoa(first + q.page*perPage)
}

// locale is a tag such as de or de-AT, or "" without a language.
func (q Query) locale() string {
	if q.Language == "" || q.Country == "" {
		return q.Language
	}
	return q.Language + "-" + q.Country
}

// between writes both ends of the date range, an open one as a day far off, or "" if there is no range.
func (q Query) between(layout, separator string) string {
	if q.From.IsZero() && q.To.IsZero() {
		return ""
	}
	from, to := cmp.Or(q.From, time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC)), cmp.Or(q.To, time.Now().AddDate(1, 0, 0))
	return from.UTC().Format(layout) + separator + to.UTC().Format(layout)
}

// Formatted is moment in layout, or "" if it is not set.
func Formatted(moment time.Time, layout string) string {
	if moment.IsZero() {
		return ""
	}
	return moment.UTC().Format(layout)
}

func unixSeconds(moment time.Time) string {
	if moment.IsZero() {
		return ""
	}
	return strconv.FormatInt(max(0, moment.Unix()), 10)
}

// prefixed is "" for an empty value, so that the parameter is left out.
func prefixed(prefix, value string) string {
	if value == "" {
		return ""
	}
	return prefix + value
}

func joined(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}
