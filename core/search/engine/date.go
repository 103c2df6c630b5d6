package engine

import (
	"net/mail"
	"regexp"
	"strconv"
	"strings"
	"time"

	"forage/core/metadata"
)

// Date is when something was published: at some moment from At to At plus Slack.
type Date struct {
	At    time.Time     `json:"at"`
	Slack time.Duration `json:"slack,omitempty"`
	// Inferred is a date that was worked out, as from "3 days ago", and not stated.
	Inferred bool `json:"inferred,omitempty"`
}

const day = 24 * time.Hour

// IsZero reports that the date is not known.
func (d Date) IsZero() bool { return d.At.IsZero() }

// String is the date in ISO 8601, with the time only if that is known.
func (d Date) String() string {
	if d.Slack >= day {
		return Formatted(d.At, time.DateOnly)
	}
	return Formatted(d.At, time.RFC3339)
}

var (
	age      = regexp.MustCompile(`(?i)\b(\d{1,3}|an?) ?(second|minute|min|hour|day|week|month|year)s? ago\b`)
	ageUnits = map[string]time.Duration{
		"second": time.Second, "minute": time.Minute, "min": time.Minute, "hour": time.Hour,
		"day": day, "week": 7 * day, "month": 30 * day, "year": 365 * day,
	}
)

// ParseDate reads a date in any common spelling, or an age in English. Anything else gives the zero Date.
func ParseDate(text, language string) Date {
	if text = strings.TrimSpace(text); text == "" {
		return Date{}
	}
	if found, ok := metadata.FindDate(text, language); ok && !strings.HasSuffix(text, " GMT") {
		return isoDate(found.ISO)
	}
	if at, err := mail.ParseDate(text); err == nil {
		return Date{At: at.UTC()}
	}
	if match := age.FindStringSubmatch(text); match != nil {
		count, _ := strconv.Atoi(match[1])
		unit := ageUnits[strings.ToLower(match[2])]
		return Date{At: time.Now().UTC().Add(-time.Duration(min(max(count, 1), 200)) * unit).Truncate(time.Second), Slack: min(unit, day), Inferred: true}
	}
	return isoDate(text)
}

func isoDate(text string) Date {
	for _, form := range []struct {
		layout string
		slack  time.Duration
	}{
		{time.RFC3339, 0}, {"2006-01-02T15:04:05", 0}, {"2006-01-02T15:04Z07:00", 0}, {"2006-01-02T15:04", 0},
		{"2006-1-2", day}, {"2006-1", 31 * day}, {"2006", 365 * day},
	} {
		if at, err := time.Parse(form.layout, text); err == nil && at.Year() > 1000 {
			// Engines pad a day with midnight.
			if form.slack == 0 && at.Equal(at.Truncate(day)) {
				form.slack = day
			}
			return Date{At: at.UTC().Truncate(time.Second), Slack: form.slack}
		}
	}
	return Date{}
}

func unixDate(seconds int64) Date {
	if seconds <= 0 || seconds > 1<<34 {
		return Date{}
	}
	return Date{At: time.Unix(seconds, 0).UTC()}
}

// cutDate takes off the date that leads a snippet, as in "Jul 16, 2025 · Drinking caffeine".
func cutDate(hit Hit, language string) Hit {
	const longestDate = 32
	for _, separator := range []string{" · ", " - ", " — "} {
		lead, rest, found := strings.Cut(hit.Snippet, separator)
		if !found || len(lead) > longestDate {
			continue
		}
		span, isDate := metadata.FindDate(lead, language)
		if (isDate && span.Start == 0 && span.End == len(lead)) || (lead != "" && age.FindString(lead) == lead) {
			hit.Snippet, hit.Date = rest, ParseDate(lead, language)
			break
		}
	}
	return hit
}
