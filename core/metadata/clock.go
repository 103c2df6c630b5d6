package metadata

import (
	"fmt"
	"strconv"
	"strings"
)

// readClock reads the "T10:30:00+02:00" or " at 3:05 pm" that may follow a date.
func readClock(text string) (iso string, length int) {
	rest := strings.TrimLeft(text, "T, ")
	for _, word := range [...]string{"at ", "um ", "à "} {
		rest = strings.TrimPrefix(rest, word)
	}
	var hour, minute int
	var ok bool
	if hour, rest, ok = cutNumber(rest, ""); !ok {
		return "", 0
	}
	if minute, rest, ok = cutNumber(rest, ":"); !ok {
		return "", 0
	}
	second, rest, hasSeconds := cutNumber(rest, ":")
	if hasSeconds && len(rest) > 1 && rest[0] == '.' && isDigit(rest[1]) {
		rest = strings.TrimLeft(rest[1:], "0123456789")
	}
	hour, rest = cutMeridiem(hour, rest)
	if hour > 23 || minute > 59 || second > 59 {
		return "", 0
	}
	var zone string
	// "10:00-12:00" is a span of time, unless a machine wrote it.
	if hasSeconds || text[0] == 'T' || !strings.HasPrefix(strings.TrimLeft(rest, " "), "-") {
		zone, rest = cutZone(rest)
	}
	return fmt.Sprintf("T%02d:%02d:%02d%s", hour, minute, second, zone), len(text) - len(rest)
}

// cutNumber cuts prefix and one or two digits from the start of text.
func cutNumber(text, prefix string) (number int, rest string, ok bool) {
	rest, ok = strings.CutPrefix(text, prefix)
	length := 0
	for length < min(2, len(rest)) && isDigit(rest[length]) {
		length++
	}
	number, err := strconv.Atoi(rest[:length])
	if !ok || err != nil {
		return 0, text, false
	}
	return number, rest[length:], true
}

func cutMeridiem(hour int, text string) (int, string) {
	word := strings.TrimLeft(text, " \u00a0\u202f")
	for i, mark := range [...]string{"am", "pm", "a.m.", "p.m."} {
		if hour <= 12 && len(word) >= len(mark) && strings.EqualFold(word[:len(mark)], mark) {
			return hour%12 + 12*(i%2), word[len(mark):]
		}
	}
	return hour, text
}

// cutZone knows no names but UTC's: "IST" and "CST" each stand for several zones.
func cutZone(text string) (zone, rest string) {
	rest = text
	for _, name := range [...]string{"Z", " UTC", " GMT", "UTC"} {
		if after, ok := strings.CutPrefix(text, name); ok {
			zone, rest = "Z", after
		}
	}
	offset := strings.TrimPrefix(rest, " ")
	if len(offset) < 3 || (offset[0] != '+' && offset[0] != '-') {
		return zone, rest
	}
	hours, after, ok := cutNumber(offset[1:], "")
	minutes, after, _ := cutNumber(strings.TrimPrefix(after, ":"), "")
	if !ok || hours > 14 || minutes > 59 {
		return zone, rest
	}
	return fmt.Sprintf("%c%02d:%02d", offset[0], hours, minutes), after
}
