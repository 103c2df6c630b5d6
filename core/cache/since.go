package cache

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"forage/core/fault"
	"forage/core/metadata"
)

const day = 24 * time.Hour

var (
	spanPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(?:last|past|an?) )?(\d{1,4}(?:\.\d+)?)? ?([a-z]+?)s?(?: ago)?$`)
	})
	spanUnits = map[string]time.Duration{
		"s": time.Second, "sec": time.Second, "second": time.Second, "m": time.Minute, "min": time.Minute, "minute": time.Minute,
		"h": time.Hour, "hr": time.Hour, "hour": time.Hour, "d": day, "day": day, "w": 7 * day, "week": 7 * day,
		"mo": 30 * day, "month": 30 * day, "y": 365 * day, "year": 365 * day,
	}
	exactLayouts = []string{time.RFC3339, "2006-01-02T15:04:05", time.DateOnly, "2006-01", "2006/01", "2006", "January 2006", "Jan 2006"}
)

// ParseSince reads a date, a time or a span before now, as people type them. No text is the zero time.
func ParseSince(text string, now time.Time) (time.Time, error) {
	text = strings.Join(strings.Fields(text), " ")
	switch lower := strings.ToLower(text); lower {
	case "":
		return time.Time{}, nil
	case "today":
		return now.Truncate(day), nil
	case "yesterday":
		return now.Truncate(day).Add(-day), nil
	}
	if span, ok := parseSpan(strings.ToLower(text)); ok {
		return now.Add(-span), nil
	}
	if at, ok := parseExact(text); ok {
		return at, nil
	}
	if number, err := strconv.ParseInt(text, 10, 64); err == nil && len(text) == 10 {
		return time.Unix(number, 0), nil
	} else if err == nil && len(text) == 13 {
		return time.UnixMilli(number), nil
	}
	const hint = "Write it as 2025-03-31, 2025-03-31T14:00:00Z or 7d."
	date, found := metadata.FindDate(text, "")
	if found && date.ISO == "" {
		return time.Time{}, fault.New(fault.InvalidInput, "since %q may have the day or the month first", text).WithHint(hint)
	}
	if at, ok := parseExact(date.ISO); ok && !strings.ContainsAny(text[:date.Start]+text[date.End:], "0123456789") {
		return at, nil
	}
	return time.Time{}, fault.New(fault.InvalidInput, "since %q is not a date or a span of time", text).WithHint(hint)
}

func parseSpan(text string) (time.Duration, bool) {
	if span, err := time.ParseDuration(text); err == nil {
		return span.Abs(), span != 0
	}
	parts := spanPattern().FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	count, err := strconv.ParseFloat(parts[1], 64)
	if err != nil {
		count = 1
	}
	unit, known := spanUnits[parts[2]]
	return time.Duration(min(count*float64(unit), float64(100*365*day))), known && (err == nil || len(parts[2]) > 2)
}

func parseExact(text string) (time.Time, bool) {
	for _, layout := range exactLayouts {
		if at, err := time.Parse(layout, text); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}
