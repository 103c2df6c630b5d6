package metadata

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Date is a date found in text.
type Date struct {
	// ISO is the date in ISO 8601, with the time and zone if they were written. It is empty when
	// the text reads as two different days and the language does not say which.
	ISO string
	// Start and End are the byte offsets of the date in the text.
	Start, End int
}

// FindDate finds the first full date in text, in any common spelling. language, a BCP 47 tag or
// "", settles whether 01/02/2024 is in January or February.
func FindDate(text, language string) (Date, bool) {
	var window [3]token
	for at := 0; ; {
		next, ok := nextToken(text, at)
		if !ok {
			return Date{}, false
		}
		at = next.end
		if next.digits == 8 && next.start == 0 && (at == len(text) || text[at] == 'T') {
			if iso := calendarDay(next.value/10000, next.value/100%100, next.value%100); iso != "" {
				return Date{iso, 0, next.end}, true
			}
		}
		window = [3]token{window[1], window[2], next}
		if iso, ok := readDay(text, window, language); ok {
			date := Date{iso, window[0].start, next.end}
			if iso != "" {
				clock, length := readClock(text[date.End:])
				date.ISO, date.End = iso+clock, date.End+length
			}
			return date, true
		}
	}
}

// token is a number or a word. value is the number, or the month that the word names, or else 0.
type token struct {
	start, end    int
	value, digits int
}

func (t token) isMonthName() bool { return t.digits == 0 && t.value > 0 }
func (t token) isShort() bool     { return t.digits == 1 || t.digits == 2 }

// dateFillers stand between the parts of a date: "1st of May", "1 de mayo de 2020", "2020年5月1日".
var dateFillers = words("st nd rd th of de del d er º o 年 月 년 월 tháng năm")

func nextToken(text string, at int) (token, bool) {
	for at < len(text) {
		t := token{start: at}
		for ; at < len(text) && isDigit(text[at]); at++ {
			if t.digits++; t.digits <= 9 {
				t.value = t.value*10 + int(text[at]-'0')
			}
		}
		if t.digits > 0 {
			t.end = at
			return t, true
		}
		length := strings.IndexFunc(text[at:], func(r rune) bool { return !unicode.IsLetter(r) })
		if length == 0 {
			_, size := utf8.DecodeRuneInString(text[at:])
			at += size
			continue
		}
		if at += length; length < 0 {
			at = len(text)
		}
		t.end = at
		const longestMonthName = 24
		if t.end-t.start > longestMonthName {
			return t, true
		}
		if word := strings.ToLower(text[t.start:t.end]); !dateFillers[word] {
			t.value = monthsByName[word]
			return t, true
		}
	}
	return token{}, false
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// readDay reports whether three tokens in a row are a date.
func readDay(text string, parts [3]token, language string) (string, bool) {
	a, b, c := parts[0], parts[1], parts[2]
	const longestGap = len(" tháng ")
	if a.value+a.digits == 0 || c.digits == 0 || b.start-a.end > longestGap || c.start-b.end > longestGap {
		return "", false
	}
	firstGap, secondGap := strings.TrimSpace(text[a.end:b.start]), strings.TrimSpace(text[b.end:c.start])
	var iso string
	switch {
	case a.isMonthName() && b.isShort():
		iso = calendarDay(yearOf(c, secondGap), a.value, b.value)
	case a.isShort() && b.isMonthName():
		iso = calendarDay(yearOf(c, secondGap), b.value, a.value)
	case a.digits == 4 && b.isMonthName() && c.isShort():
		iso = calendarDay(a.value, b.value, c.value)
	case a.digits == 0 || !b.isShort() || !separatesNumbers(firstGap, secondGap) || continuesNumber(text, a.start, c.end):
	case a.digits == 4 && c.isShort():
		iso = calendarDay(a.value, b.value, c.value)
	case a.isShort() && firstGap == "tháng":
		iso = calendarDay(c.value, b.value, a.value)
	case a.isShort() && c.digits == 4:
		return numericDay(a.value, b.value, c.value, firstGap, language)
	case a.isShort() && c.digits == 2 && (firstGap == "/" || a.digits+b.digits == 4) && !writesYearFirst(language):
		return numericDay(a.value, b.value, fullYear(c.value), firstGap, language)
	}
	return iso, iso != ""
}

// yearOf reads the year that follows a month's name. Two digits are one only in "'24" and "1-May-24".
func yearOf(t token, gap string) int {
	if t.digits == 2 && (gap == "-" || strings.HasSuffix(gap, "'") || strings.HasSuffix(gap, "’")) {
		return fullYear(t.value)
	}
	return t.value
}

// fullYear follows POSIX: 69 to 99 are in the last century.
func fullYear(year int) int {
	if year >= 69 {
		return 1900 + year
	}
	return 2000 + year
}

func separatesNumbers(first, second string) bool {
	switch first + second {
	case "--", "//", "..", "年月", "년월", "thángnăm":
		return first != "" && second != ""
	}
	return false
}

// continuesNumber spots a version, telephone number or IP address that has a date's shape inside it.
func continuesNumber(text string, start, end int) bool {
	return (start >= 2 && text[start-1] == '.' && isDigit(text[start-2])) ||
		(end+1 < len(text) && text[end] == '.' && isDigit(text[end+1]))
}

var dayFirstEnglish = words("gb uk au nz ie in za sg hk my ng ke pk ae eu 150")

func numericDay(first, second, year int, separator, language string) (string, bool) {
	dayFirst, monthFirst := calendarDay(year, second, first), calendarDay(year, first, second)
	if dayFirst == "" || monthFirst == "" || dayFirst == monthFirst {
		return max(dayFirst, monthFirst), dayFirst != "" || monthFirst != ""
	}
	base, region, _ := strings.Cut(strings.ToLower(language), "-")
	switch {
	case base == "en" && dayFirstEnglish[region], base != "en" && separator == ".":
		return dayFirst, true
	case base == "en" && region == "us" && separator != ".":
		return monthFirst, true
	case base == "" || base == "en" || region == "us" || region == "ph" || writesYearFirst(language):
		return "", true
	}
	return dayFirst, true
}

var yearFirstLanguages = words("zh ja ko hu lt mn")

func writesYearFirst(language string) bool {
	base, _, _ := strings.Cut(strings.ToLower(language), "-")
	return yearFirstLanguages[base]
}

// calendarDay is "" for a day that no calendar has, and for the year 1 that stands for "unset".
func calendarDay(year, month, day int) string {
	if year < 1000 || year > 2200 || month < 1 || month > 12 || day < 1 {
		return ""
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if date.Day() != day {
		return ""
	}
	return date.Format(time.DateOnly)
}
