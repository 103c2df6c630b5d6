package scalar

import (
	"strings"
	"unicode"

	"golang.org/x/text/currency"
)

// currencySigns maps a sign to its ISO 4217 code, or to itself if several currencies share it.
var currencySigns = map[string]string{
	"$": "$", "¥": "¥", "￥": "¥", "kr": "kr", "Rs": "Rs", "€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "원": "KRW", "円": "JPY",
	"元": "CNY", "₽": "RUB", "руб": "RUB", "₴": "UAH", "грн": "UAH", "₺": "TRY", "TL": "TRY", "₪": "ILS", "₫": "VND", "฿": "THB", "₱": "PHP",
	"₦": "NGN", "zł": "PLN", "Kč": "CZK", "Ft": "HUF", "lei": "RON", "Fr": "CHF", "Rp": "IDR", "RM": "MYR", "R$": "BRL", "US$": "USD", "$US": "USD",
	"C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD", "HK$": "HKD", "S$": "SGD", "MX$": "MXN", "NT$": "TWD",
	"Euro": "EUR", "euro": "EUR", "euros": "EUR", "dollars": "$",
}

// CurrencyNamed is the ISO 4217 code for a code or sign, the sign itself if several currencies
// share it, and "" for any other word.
func CurrencyNamed(word string) string {
	if code := currencySigns[word]; code != "" || len(word) != 3 || word != strings.ToUpper(word) {
		return code
	}
	// These codes are more often English words.
	if _, err := currency.ParseISO(word); err != nil || word == "ALL" || word == "TOP" || word == "CUP" || word == "XXX" {
		return ""
	}
	return word
}

// Currency is what the text next to the number says it counts, as CurrencyNamed gives it.
func (n Number) Currency() string {
	isPart := func(r rune) bool { return unicode.IsLetter(r) || unicode.Is(unicode.Sc, r) }
	before := strings.TrimRight(n.Before, " .-")
	before = before[len(strings.TrimRightFunc(before, isPart)):]
	after := strings.TrimLeft(n.After, " ,.-–")
	after = after[:len(after)-len(strings.TrimLeftFunc(after, isPart))]

	leading, trailing := CurrencyNamed(before), CurrencyNamed(after)
	if at := strings.LastIndexFunc(before, func(r rune) bool { return unicode.Is(unicode.Sc, r) }); leading == "" && at >= 0 {
		leading = CurrencyNamed(before[at:])
	}
	if leading == "$" && strings.HasSuffix(strings.TrimSpace(n.Before), "US $") {
		return "USD"
	}
	if leading == "" || (!IsCurrencyCode(leading) && IsCurrencyCode(after)) {
		return trailing
	}
	return leading
}

// IsCurrencyCode tells "USD" from "$".
func IsCurrencyCode(name string) bool {
	return len(name) == 3 && name[0] >= 'A' && name[0] <= 'Z' && CurrencyNamed(name) == name
}
