// Package scalar reads numbers, money, durations and truth values as people write them.
package scalar

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Number is a number found in text.
type Number struct {
	// Value is a JSON number. It is "" when the spelling has two readings and nothing says which.
	Value string
	// Before and After are the text on either side, up to the neighbouring numbers.
	Before, After string
}

// Notation says how to read "1,299" and "1.299", the only spellings with two readings.
type Notation struct {
	// Decimal gives the decimal mark in use: '.', ',' or 0 if unknown. It may be nil.
	Decimal func() byte
	// Whole means that the number is known to have no fraction.
	Whole bool
}

// maxDigits is past any real quantity.
const maxDigits = 40

// Numbers finds every number in text.
func Numbers(text string, notation Notation) []Number {
	text = strings.Map(plainRune, text)
	var numbers []Number
	for previous, at := 0, 0; at < len(text); {
		if !isDigit(text[at]) {
			at++
			continue
		}
		start, end := at, at+spellingLength(text[at:])
		if start > previous && text[start-1] == '.' && (start == 1 || strings.IndexByte(" $-(", text[start-2]) >= 0) {
			start--
		}
		n := Number{Before: text[previous:start]}
		if len(numbers) > 0 {
			numbers[len(numbers)-1].After = n.Before
		}
		power, suffix := magnitude(text[end:], n.Before)
		n.After = text[end+suffix:]
		if plain := readSpelling(text[start:end], notation, n); plain != "" {
			n.Value = canonical(plain, power, isNegative(n, len(numbers) == 0))
		}
		numbers = append(numbers, n)
		previous, at = end+suffix, end+suffix
	}
	return numbers
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// plainRune turns the digits and marks of other scripts into ASCII.
func plainRune(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
		return r
	case unicode.IsSpace(r):
		return ' '
	case r == '−':
		return '-'
	case r == '’' || r == '٬':
		return '\''
	case r == '．' || r == '٫':
		return '.'
	case r == '，':
		return ','
	}
	for _, zero := range [...]rune{'０', '٠', '۰', '०', '০', '๐'} {
		if zero <= r && r <= zero+9 {
			return '0' + r - zero
		}
	}
	return r
}

// spellingLength measures the digits and marks that make one number.
func spellingLength(text string) int {
	end := digitsAt(text, 0)
	for group, grouping := end, true; end+1 < len(text); {
		next := digitsAt(text, end+1)
		switch mark := text[end]; {
		case next > 0 && (mark == '.' || mark == ','):
			grouping = false
		case next == 3 && (mark == ' ' || mark == '\'') && grouping && group <= 3:
		default:
			return end
		}
		end, group = end+1+next, next
	}
	return end
}

func digitsAt(text string, at int) int {
	length := 0
	for at+length < len(text) && isDigit(text[at+length]) {
		length++
	}
	return length
}

// readSpelling drops the marks that group digits and leaves '.' as the decimal mark.
func readSpelling(spelling string, notation Notation, n Number) string {
	last := strings.LastIndexAny(spelling, ".,")
	if len(spelling) > maxDigits {
		return ""
	}
	whole, fraction := spelling, ""
	if last >= 0 {
		mark := spelling[last]
		isDecimal := strings.Count(spelling, string(mark)) == 1
		if isDecimal && len(spelling)-last == 4 && last <= 3 && last > 0 && spelling[0] != '0' && digitsAt(spelling, 0) == last {
			decimal := notation.decimalMark(mark, n)
			if decimal == 0 {
				return ""
			}
			isDecimal = decimal == mark
		}
		if isDecimal {
			whole, fraction = spelling[:last], spelling[last+1:]
		}
	}
	groups := strings.FieldsFunc(whole, func(r rune) bool { return r < '0' || r > '9' })
	for i, group := range groups {
		// Indian numbers group by twos before the last three. Anything else is a version or a date.
		if len(groups) > 1 && (len(group) > 3 || (i > 0 && len(group) < 2) || (i == len(groups)-1 && len(group) != 3)) {
			return ""
		}
	}
	return strings.Join(groups, "") + "." + fraction
}

func (notation Notation) decimalMark(seen byte, n Number) byte {
	var decimal byte
	if notation.Decimal != nil {
		decimal = notation.Decimal()
	}
	currency, other := n.Currency(), '.'+','-seen
	countsInDots := currency == "$" || currency == "USD" || currency == "GBP" || currency == "INR"
	switch {
	case notation.Whole && decimal != seen, currency == "JPY", currency == "KRW", currency == "¥":
		return other
	case decimal == 0 && seen == ',' && countsInDots:
		return other
	case decimal == seen && currency != "" && countsInDots != (seen == '.') && (seen == '.' || currency != "EUR"):
		// "1.299 €" on an English page: the language says a fraction, the currency says thousands.
		return 0
	}
	return decimal
}

var magnitudes = map[string]int{
	"k": 3, "K": 3, "thousand": 3, "Tsd": 3, "тыс": 3, "万": 4, "萬": 4, "만": 4, "lakh": 5, "crore": 7, "亿": 8, "億": 8,
	"M": 6, "million": 6, "Million": 6, "millions": 6, "Millionen": 6, "millones": 6, "Mio": 6, "mln": 6, "млн": 6,
	"B": 9, "bn": 9, "billion": 9, "Billion": 9, "Mrd": 9, "Milliarden": 9, "milliards": 9, "млрд": 9, "trillion": 12,
}

// magnitude reads the "k" or "million" that may follow a number.
func magnitude(text, before string) (power, length int) {
	rest := strings.TrimPrefix(text, " ")
	word := rest[:len(rest)-len(strings.TrimLeftFunc(rest, unicode.IsLetter))]
	if first, size := utf8.DecodeRuneInString(word); unicode.In(first, unicode.Han, unicode.Hangul) {
		word = word[:size]
	}
	power = magnitudes[word]
	isMoney := Number{Before: before}.Currency() != ""
	if word == "m" && isMoney {
		power = 6
	}
	// A lone letter after a space is a unit, as in "2700 K".
	if power == 0 || (len(word) == 1 && len(rest) < len(text) && !isMoney) {
		return 0, 0
	}
	return power, len(text) - len(rest) + len(word)
}

// isNegative tells a minus sign from the dash of a range or a part number.
func isNegative(n Number, isFirst bool) bool {
	before := strings.TrimRight(n.Before, "$€£¥")
	if before == "(" && len(before) < len(n.Before) && strings.HasPrefix(n.After, ")") {
		return true
	}
	before, found := strings.CutSuffix(before, "-")
	return found && isFirst && (before == "" || strings.ContainsAny(before[len(before)-1:], " (:$"))
}

func canonical(plain string, power int, negative bool) string {
	whole, fraction, _ := strings.Cut(plain, ".")
	fraction += strings.Repeat("0", power)
	value := cmp.Or(strings.TrimLeft(whole+fraction[:power], "0"), "0")
	if fraction = strings.TrimRight(fraction[power:], "0"); fraction != "" {
		// Through a float, so that a template's 299.99000000000001 is 299.99 again.
		nearest, _ := strconv.ParseFloat(value+"."+fraction, 64)
		value = strconv.FormatFloat(nearest, 'f', -1, 64)
	}
	if negative && value != "0" {
		return "-" + value
	}
	return value
}
