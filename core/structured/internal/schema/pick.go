package schema

import (
	"slices"
	"strings"

	"forage/core/structured/internal/scalar"
)

// pickNumber finds the one number in a text that is the field's.
func (fl *filler) pickNumber(v value, f *field, whole bool) (scalar.Number, *misfit) {
	notation := scalar.Notation{Decimal: fl.decimalMark, Whole: whole}
	if v.forMachines && (!strings.Contains(v.text, ",") || strings.Contains(v.text, ".")) {
		notation.Decimal = func() byte { return '.' }
	}
	if len(v.text) > maxShortText {
		return scalar.Number{}, notA(v.text, "a number")
	}
	numbers := scalar.Numbers(v.text, notation)
	if len(numbers) == 0 {
		if f.concept == price && freeWords[keyOf(v.text)] {
			return scalar.Number{Value: "0"}, nil
		}
		return scalar.Number{}, notA(v.text, "a number")
	}
	for _, keep := range sieves(f, numbers) {
		if kept := slices.DeleteFunc(slices.Clone(numbers), func(n scalar.Number) bool { return !keep(n) }); len(kept) > 0 {
			numbers = kept
		}
	}
	first := numbers[0]
	switch {
	case f.concept.has(isMoney) && !isAmount(first, v.text):
		return first, notA(v.text, "an amount of money")
	case f.concept == rating && countsPeople(first):
		return first, notA(v.text, "a rating")
	case isRange(first) || slices.ContainsFunc(numbers, func(n scalar.Number) bool { return n.Value != first.Value }):
		return first, ambiguous(v.text, "it holds several numbers")
	case first.Value == "":
		return first, ambiguous(v.text, "nothing on the page says whether its mark parts thousands or decimals")
	}
	return first, nil
}

var (
	freeWords     = set("free freetoplay kostenlos gratis gratuit")
	notPriceWords = set("was regular list rrp msrp uvp statt original originally save compare shipping versand")
	crowdWords    = set("review rating vote bewertung bewertungen avis reseña")
)

// sieves narrow down the numbers of a text. One that would keep none is passed over.
func sieves(f *field, all []scalar.Number) []func(scalar.Number) bool {
	if len(all) == 1 {
		return nil
	}
	var list []func(scalar.Number) bool
	switch {
	case f.concept.has(isMoney):
		list = append(list, func(n scalar.Number) bool { return n.Currency() != "" }, func(n scalar.Number) bool {
			return slices.ContainsFunc(wordsOf(n.Before), func(word string) bool { return notPriceWords[word] }) == (f.concept == formerPrice)
		})
	case f.concept == reviewCount:
		list = append(list, countsPeople, isRemark)
	case f.concept == rating:
		list = append(list, func(n scalar.Number) bool { return !countsPeople(n) && !isScale(n) })
	}
	return append(list,
		func(n scalar.Number) bool {
			return f.unit != "" && isInUnit(n, "", f.unit) && strings.TrimSpace(n.After+n.Currency()) != ""
		},
		func(n scalar.Number) bool {
			return slices.Contains(f.keys, singular(nextWord(n))) || slices.Contains(f.keys, nextWord(n))
		},
		func(n scalar.Number) bool { return !isRemark(n) },
	)
}

func nextWord(n scalar.Number) string {
	if after := strings.TrimSpace(n.After); strings.HasPrefix(after, "%") {
		return "%"
	}
	return append(wordsOf(n.After), "")[0]
}

func countsPeople(n scalar.Number) bool {
	return slices.ContainsFunc(wordsOf(n.After), func(word string) bool { return crowdWords[singular(word)] && word != "rating" })
}

func isRemark(n scalar.Number) bool {
	return strings.LastIndex(n.Before, "(") > strings.LastIndex(n.Before, ")")
}

// isScale spots the 5 of "4.5 out of 5".
func isScale(n scalar.Number) bool {
	before := strings.TrimSpace(n.Before)
	return before == "/" || strings.HasSuffix(before, "of") || before == "von" || before == "sur" || before == "de" || before == "su"
}

// isRange spots the start of "10–20 €", where only the end has the currency, and the end of it.
func isRange(n scalar.Number) bool {
	isDash := func(text string) bool {
		text = strings.TrimSpace(text)
		return text == "-" || text == "–" || text == "—" || text == "to" || text == "bis"
	}
	return (isDash(n.After) && strings.TrimSpace(n.After) != "-") || (isDash(n.Before) && !strings.HasPrefix(n.Value, "-"))
}

// isAmount tells a price from the "30" of "30-day returns" in an element named like one.
func isAmount(n scalar.Number, text string) bool {
	if n.Currency() != "" {
		return true
	}
	return nextWord(n) != "%" && !slices.ContainsFunc(wordsOf(text), func(word string) bool {
		return word[0] > '9' && !priceWords[word] && conceptNamed(word) == noConcept && secondsIn[word+"s"] == 0
	})
}

// isInUnit reports whether a number is in the unit that the field's name asks for. Units are never
// converted. A number that has none is taken at the caller's word.
func isInUnit(n scalar.Number, context, unit string) bool {
	if unit == "" {
		return true
	}
	if scalar.IsCurrencyCode(unit) {
		stated := n.Currency()
		for word := range strings.FieldsFuncSeq(context, func(r rune) bool { return strings.ContainsRune(" ()[],", r) }) {
			if named := scalar.CurrencyNamed(word); named != "" && !scalar.IsCurrencyCode(stated) {
				stated = named
			}
		}
		return stated == "" || stated == unit || (stated == "$" && strings.HasSuffix(unit, "D")) || (stated == "¥" && strings.HasSuffix(unit, "Y"))
	}
	stated := nextWord(n)
	if _, remark, found := strings.Cut(context, "("); found && stated == "" {
		stated = strings.ToLower(strings.TrimRight(remark, ") "))
	}
	return stated == "" || slices.Contains(units[unit], stated)
}

// decimalMark is that of the page's language, or else the one that its other numbers use.
func (fl *filler) decimalMark() byte {
	if !fl.knowsDecimal {
		fl.knowsDecimal = true
		if fl.decimal = scalar.DecimalMarkOf(fl.page.Meta.Locale()); fl.decimal == 0 {
			fl.decimal = scalar.DecimalMarkIn(fl.page.Text(fl.page.Root))
		}
	}
	return fl.decimal
}
