package tree

import (
	"net/mail"
	"strings"
	"time"
)

// zoneOffsets has the zone names of RFC 822, and others that feeds use and that have one meaning.
var zoneOffsets = map[string]string{
	"Z": "+0000", "UT": "+0000", "UTC": "+0000", "GMT": "+0000", "EST": "-0500", "EDT": "-0400",
	"CST": "-0600", "CDT": "-0500", "MST": "-0700", "MDT": "-0600", "PST": "-0800", "PDT": "-0700",
	"CET": "+0100", "CEST": "+0200", "BST": "+0100", "EET": "+0200", "EEST": "+0300", "MSK": "+0300",
	"JST": "+0900", "KST": "+0900", "AEST": "+1000", "AEDT": "+1100",
}

const localTime = "2006-01-02T15:04:05"

var dateLayouts = []struct{ from, to string }{
	{time.RFC3339, time.RFC3339},
	{"2006-01-02T15:04:05Z0700", time.RFC3339},
	{"2006-01-02T15:04Z07:00", time.RFC3339},
	{"2006-01-02 15:04:05Z07:00", time.RFC3339},
	{"2006-01-02 15:04:05 -0700", time.RFC3339},
	{"2 Jan 2006 15:04:05 -07:00", time.RFC3339},
	{"2 January 2006 15:04:05 -0700", time.RFC3339},
	{localTime, localTime},
	{time.DateTime, localTime},
	{"2 Jan 2006 15:04:05", localTime},
	{time.DateOnly, time.DateOnly},
	{"2 Jan 2006", time.DateOnly},
	{"2 January 2006", time.DateOnly},
}

// Date rewrites a date of ISO 8601 or RFC 822, or close to them, in ISO 8601. Others give "".
func Date(text string) string {
	words := strings.Fields(text)
	if len(words) == 0 {
		return ""
	}
	if len(words) > 1 && strings.HasSuffix(words[0], ",") {
		words = words[1:] // The weekday may be in any language.
	}
	if offset, ok := zoneOffsets[strings.ToUpper(words[len(words)-1])]; ok {
		words[len(words)-1] = offset
	}
	text = strings.Join(words, " ")
	for _, layout := range dateLayouts {
		if date, err := time.Parse(layout.from, text); err == nil {
			return date.Format(layout.to)
		}
	}
	if date, err := mail.ParseDate(text); err == nil && strings.ContainsAny(words[len(words)-1], "+-") {
		return date.Format(time.RFC3339)
	}
	return ""
}
