package scalar

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var (
	yesWords = strings.Split("true|yes|y|1|on|✓|✔|✔️|✅|☑|ja|oui|sí|si|sim|tak|да|はい|是|included|supported|enabled", "|")
	noWords  = strings.Split("false|no|n|0|off|✗|✘|✕|×|❌|nein|non|não|nie|нет|いいえ|否|not included|not supported|unsupported|disabled", "|")

	// The denials come first, since most of them hold a word that affirms.
	goneStems = strings.Split("outofstock|out of stock|soldout|sold out|unavailable|not available|no longer|not in stock|discontinued|preorder|pre-order|backorder|"+
		"nicht |ausverkauft|vergriffen|rupture|épuisé|indisponible|non disponibile|no disponible|agotado|esgotado|esaurito|uitverkocht|niet |нет в наличии|在庫なし|缺货", "|")
	stockedStems = strings.Split("instock|in stock|in_stock|limitedavailability|onlineonly|instoreonly|available|auf lager|lieferbar|verfügbar|vorrätig|"+
		"en stock|disponible|disponibile|em estoque|op voorraad|в наличии|在庫あり|有货", "|")
)

// Truth reads a yes or a no, also when a remark follows it: "Yes, up to 30 m".
func Truth(text string) (truth, ok bool) {
	text = strings.ToLower(text)
	if at := strings.IndexAny(text, ",(;"); at > 0 && !isDigit(text[0]) {
		text = text[:at]
	}
	text = strings.Trim(text, " .!")
	truth = slices.Contains(yesWords, text)
	return truth, truth || slices.Contains(noWords, text)
}

// InStock reads whether a product can be had now, from a schema.org term or a shop's own words.
func InStock(text string) (inStock, ok bool) {
	text = strings.ToLower(text)
	has := func(stem string) bool { return strings.Contains(text, stem) }
	if slices.ContainsFunc(goneStems, has) || strings.HasPrefix(text, "0 ") {
		return false, true
	}
	inStock = slices.ContainsFunc(stockedStems, has)
	return inStock, inStock
}

var secondsPerUnit = map[string]float64{
	"d": 86400, "day": 86400, "days": 86400,
	"h": 3600, "hr": 3600, "hrs": 3600, "hour": 3600, "hours": 3600, "std": 3600, "stunde": 3600, "stunden": 3600, "heure": 3600, "heures": 3600, "hora": 3600, "horas": 3600,
	"m": 60, "min": 60, "mins": 60, "minute": 60, "minutes": 60, "minuten": 60, "minutos": 60, "minuti": 60,
	"s": 1, "sec": 1, "secs": 1, "second": 1, "seconds": 1,
}

// Seconds reads a duration such as "PT1H30M" or "1 hr 30 mins".
func Seconds(text string) (seconds float64, ok bool) {
	if period, isISO := strings.CutPrefix(text, "P"); isISO {
		days, clock, _ := strings.Cut(period, "T")
		// Before the T an M is a month, which has no fixed length.
		if days = strings.TrimPrefix(days, "0Y0M"); strings.Contains(days, "M") {
			return 0, false
		}
		text = days + clock
	}
	numbers := Numbers(strings.ToLower(text), Notation{Decimal: func() byte { return '.' }})
	for _, n := range numbers {
		unit := strings.TrimLeft(n.After, " ")
		unit = unit[:len(unit)-len(strings.TrimLeftFunc(unit, unicode.IsLetter))]
		count, err := strconv.ParseFloat(n.Value, 64)
		if err != nil || secondsPerUnit[unit] == 0 {
			return 0, false
		}
		seconds += count * secondsPerUnit[unit]
	}
	return seconds, len(numbers) > 0
}
