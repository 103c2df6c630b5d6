package schema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"forage/core/dom"
	"forage/core/jsonld"
	"forage/core/metadata"
	"forage/core/structured/internal/scalar"
)

// misfit says why text from the page cannot fill a field.
type misfit struct {
	reason string
	// isFinal means that the text is the field's, so whatever else is found would be another's.
	isFinal bool
}

func notA(text, what string) *misfit {
	return &misfit{reason: fmt.Sprintf("found %.60q, which is not %s", text, what)}
}

func ambiguous(text, why string) *misfit {
	return &misfit{fmt.Sprintf("found %.60q, which is ambiguous: %s", text, why), true}
}

const maxShortText = 500

// longestText is the length in bytes past which an element is a whole section and not the value.
func (f *field) longestText() int {
	switch {
	case f.concept == noConcept || f.concept.has(isProse) || f.wantsLink:
		return math.MaxInt
	case f.concept.has(generic) || f.isList() || f.concept.has(isPart) && !f.concept.has(isSeveral):
		return maxShortText
	}
	return maxWholeText
}

// convert types a value as s asks. Both results are nil for a value that says nothing.
func (fl *filler) convert(v value, f *field, s *shape) (any, *misfit) {
	isElement := v.node != nil
	if v = fl.read(v, f); v.text == "" || (isElement && len(v.text) > f.longestText()) {
		return nil, nil
	}
	switch {
	case len(s.enum) > 0:
		return fl.toEnum(v, f, s)
	case s.kind == "number" || s.kind == "integer":
		return fl.toNumber(v, f, s)
	case s.kind == "boolean":
		if truth, ok := truthOf(v.text, f); ok {
			return truth, nil
		}
		return nil, notA(v.text, "a yes or a no")
	}
	text, problem := fl.toString(v, f, s)
	if problem == nil && s.pattern != nil && !s.pattern.MatchString(text) {
		problem = notA(text, "in the schema's pattern")
	}
	if problem != nil || text == "" {
		return nil, problem
	}
	return text, nil
}

func truthOf(text string, f *field) (truth, ok bool) {
	if truth, ok = scalar.Truth(text); ok || (f.concept != stock && f.concept != soldOut) {
		return truth, ok
	}
	truth, ok = scalar.InStock(text)
	return truth == (f.concept == stock), ok
}

func (fl *filler) toString(v value, f *field, s *shape) (string, *misfit) {
	switch {
	case s.format == "date" || s.format == "date-time":
		return fl.toDate(v.text, s.format)
	case f.wantsLink || s.format == "uri":
		if strings.ContainsAny(v.text, " \n") && !strings.Contains(v.text, "/") {
			return "", notA(v.text, "an address")
		}
		return fl.page.Address(v.text), nil
	case f.concept == email || s.format == "email":
		for word := range strings.FieldsSeq(strings.TrimPrefix(v.text, "mailto:")) {
			if strings.Index(word, "@") > 0 {
				return strings.Trim(word, "<>(),.;"), nil
			}
		}
		return "", notA(v.text, "an e-mail address")
	case f.concept == currency:
		return currencyIn(v)
	case f.concept == price && len(scalar.Numbers(v.text, scalar.Notation{})) == 0 && len(wordsOf(v.text)) == 1 && conceptNamed(keyOf(v.text)) == price:
		return "", nil
	case f.concept == nameConcept:
		return fl.plainName(v.text)
	case strings.HasPrefix(v.text, "http") && strings.Contains(v.text, "://schema.org/"):
		return jsonld.Term(v.text), nil
	}
	return withoutLabel(v.text, f), nil
}

// plainName cuts the site's name, which some shops put into every product's.
func (fl *filler) plainName(text string) (string, *misfit) {
	meta := fl.page.Meta
	if text = dom.FoldSpace(text); strings.HasPrefix(text, "http") && strings.Contains(text, "://") && !strings.Contains(text, " ") {
		return "", notA(text, "a name")
	}
	if rank, isRank := strings.CutSuffix(text, "."); isRank && strings.Trim(rank, "0123456789") == "" {
		return "", nil
	}
	rest, found := strings.CutPrefix(text, meta.Title+" ")
	if site := strings.TrimLeft(rest, "|-–— "); found && site != rest && meta.SiteName != "" && keyOf(site) == keyOf(meta.SiteName) {
		return meta.Title, nil
	}
	return text, nil
}

// withoutLabel cuts "SKU:" from an element that holds its own label, and "by" from an author.
func withoutLabel(text string, f *field) string {
	if label, rest, found := strings.Cut(text, ":"); found && !f.concept.has(generic) && slices.Contains(f.keys, keyOf(label)) {
		return strings.TrimSpace(rest)
	}
	if first, rest, _ := strings.Cut(text, " "); f.concept == author && strings.EqualFold(first, "by") {
		return rest
	}
	return strings.TrimPrefix(text, ": ")
}

func currencyIn(v value) (string, *misfit) {
	named := cmp.Or(scalar.CurrencyNamed(v.text), scalar.CurrencyNamed(strings.ToUpper(v.text)))
	for _, number := range scalar.Numbers(v.text, scalar.Notation{}) {
		named = cmp.Or(named, number.Currency())
	}
	if named == "" {
		return "", notA(v.text, "a currency")
	}
	return named, nil
}

func (fl *filler) toDate(text, format string) (string, *misfit) {
	date, found := metadata.FindDate(text, fl.page.Meta.Locale())
	switch {
	case !found:
		return "", notA(text, "a full date")
	case date.ISO == "":
		return "", ambiguous(text, "the page's language does not say whether the day or the month comes first")
	case format == "date":
		return date.ISO[:len(time.DateOnly)], nil
	}
	return date.ISO, nil
}

func (fl *filler) toEnum(v value, f *field, s *shape) (any, *misfit) {
	text := v.text
	if f.concept == currency {
		text, _ = currencyIn(v)
	} else if strings.Contains(text, "://") {
		text = jsonld.Term(text)
	}
	key, words := keyOf(withoutLabel(text, f)), " "+strings.Join(wordsOf(text), " ")+" "
	truth, isTruth := truthOf(v.text, f)
	for _, agrees := range []func(option gjson.Result) bool{
		func(option gjson.Result) bool { return option.String() == text },
		func(option gjson.Result) bool {
			if option.Type != gjson.Number {
				return key != "" && keyOf(option.String()) == key
			}
			number, problem := fl.pickNumber(v, f, false)
			return problem == nil && gjson.Parse(number.Value).Num == option.Num
		},
		func(option gjson.Result) bool {
			optionTruth, ok := truthOf(strings.Join(wordsOf(option.String()), " "), f)
			return isTruth && ok && optionTruth == truth
		},
		func(option gjson.Result) bool {
			isDenied := strings.Contains(words, " not ") || strings.Contains(words, " no ") || strings.Contains(words, " non ")
			return option.Type == gjson.String && !isDenied && strings.Contains(words, " "+strings.Join(wordsOf(option.Str), " ")+" ")
		},
	} {
		options := slices.DeleteFunc(slices.Clone(s.enum), func(option gjson.Result) bool { return option.Type == gjson.Null || !agrees(option) })
		if len(options) == 1 {
			return options[0].Value(), nil
		}
	}
	return nil, notA(v.text, "one of the schema's values")
}

func (fl *filler) toNumber(v value, f *field, s *shape) (any, *misfit) {
	var written string
	if seconds, isDuration := scalar.Seconds(v.text); isDuration && (secondsIn[f.unit] > 0 || strings.HasSuffix(f.stem, "time") || f.stem == "duration") {
		written = strconv.FormatFloat(seconds/cmp.Or(secondsIn[f.unit], secondsIn["minutes"]), 'f', -1, 64)
	} else {
		number, problem := fl.pickNumber(v, f, s.kind == "integer")
		if problem != nil {
			return nil, problem
		}
		if !isInUnit(number, v.unit, f.unit) {
			return nil, &misfit{fmt.Sprintf("found %.60q, which the page does not give in %s", v.text, f.unit), true}
		}
		written = number.Value
	}
	switch amount, _ := strconv.ParseFloat(written, 64); {
	case s.kind == "integer" && strings.Contains(written, "."):
		return nil, &misfit{notA(v.text, "a whole number").reason, true}
	case amount < s.minimum || amount > s.maximum:
		return nil, notA(v.text, "within the schema's range")
	}
	return json.Number(written), nil
}
