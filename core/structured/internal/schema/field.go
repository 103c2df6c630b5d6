package schema

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"forage/core/structured/internal/scalar"
)

// field is a property of a schema, with the names under which a page may hold it.
type field struct {
	name  string
	shape *shape
	// stem is the key of the name without the words that add nothing.
	stem    string
	words   []string
	concept *concept
	// keys are single names, best first. paths lead into nested things.
	keys  []string
	paths [][]string
	// unit is the currency code or unit that the name ends in, if any.
	unit string
	// wantsLink means that the value is an address.
	wantsLink bool
}

var (
	noConcept = &concept{}
	// Words that a name starts or ends with and means the same without.
	emptyPrefixes = set("is has the all")
	emptySuffixes = set("name text value amount list string str number info")
	linkSuffixes  = set("url urls link links href src uri")

	// units maps the last word of a name to the ways in which a page writes that unit.
	units = map[string][]string{
		"kg": {"kg", "kgm", "kilograms"}, "g": {"g", "grm", "grams"}, "grams": {"g", "grm", "grams"}, "lb": {"lb", "lbs", "pounds"}, "lbs": {"lb", "lbs", "pounds"},
		"oz": {"oz", "ounces"}, "mm": {"mm"}, "cm": {"cm"}, "m": {"m", "metres", "meters"}, "km": {"km"}, "inches": {"in", "inch", "inches"},
		"ml": {"ml"}, "gb": {"gb"}, "tb": {"tb"}, "mb": {"mb"}, "mah": {"mah"}, "w": {"w", "watts"}, "watts": {"w", "watts"},
		"percent": {"%", "percent"}, "pct": {"%", "percent"}, "years": {"year", "years"}, "months": {"month", "months"}, "days": {"day", "days"},
		"seconds": {"s", "sec", "seconds"}, "minutes": {"min", "mins", "minutes"}, "mins": {"min", "mins", "minutes"}, "hours": {"h", "hours"},
	}
	secondsIn = map[string]float64{"seconds": 1, "minutes": 60, "mins": 60, "hours": 3600}
)

func (c *compiler) newField(name, title string, s *shape) *field {
	f := &field{name: name, shape: s, concept: noConcept, words: wordsOf(name)}
	f.addKey(keyOf(name))
	f.addKey(keyOf(title))
	for _, word := range f.words {
		if subjects[singular(word)] {
			c.schema.types[singular(word)] = true
		}
	}
	for words := f.words; len(words) > 0; words = f.shorten(words) {
		f.stem = strings.Join(words, "")
		f.addKey(f.stem)
		// "author_name" may be the name of the author.
		for i := 1; i < len(words) && i < 4; i++ {
			f.addPaths(strings.Join(words[:i], ""), strings.Join(words[i:], ""))
		}
		if known := conceptNamed(f.stem); known != noConcept {
			f.concept = known
			break
		}
	}
	if f.stem != singular(f.stem) && (s.kind == "array" || len(s.alternatives) > 0) {
		f.addKey(singular(f.stem))
	}
	for path := range strings.FieldsSeq(f.concept.names + " " + f.concept.paths) {
		if strings.Contains(path, ".") {
			f.paths = append(f.paths, strings.Split(path, "."))
		} else if f.addKey(path); f.concept.has(isPart) {
			f.addKey(path + "s")
		}
	}
	f.wantsLink = f.wantsLink || f.concept.has(isLink) || s.format == "uri" || s.format == "url"
	for _, key := range f.keys {
		c.schema.wanted[key] = true
	}
	return f
}

func (f *field) addKey(key string) {
	if key != "" && !slices.Contains(f.keys, key) {
		f.keys = append(f.keys, key)
	}
}

func (f *field) addPaths(owner, property string) {
	for head := range strings.FieldsSeq(owner + " " + conceptNamed(owner).names) {
		for tail := range strings.FieldsSeq(property + " " + firstName(conceptNamed(property))) {
			f.paths = append(f.paths, []string{head, tail})
		}
	}
}

func firstName(c *concept) string {
	name, _, _ := strings.Cut(c.names, " ")
	return name
}

func conceptNamed(key string) *concept {
	return cmp.Or(conceptsByName[key], conceptsByName[singular(key)], noConcept)
}

// shorten drops one word that does not change what a name means. It returns nil if there is none.
func (f *field) shorten(words []string) []string {
	if len(words) < 2 {
		return nil
	}
	first, last, rest := words[0], words[len(words)-1], words[:len(words)-1]
	switch {
	case len(words) > 2 && words[1] == "of" && (first == "number" || first == "count"):
		return append(slices.Clone(words[2:]), "count")
	case first == "num" || (first == "total" && last != singular(last)):
		return append(slices.Clone(words[1:]), "count")
	case subjects[first] || emptyPrefixes[first]:
		return words[1:]
	case linkSuffixes[last]:
		f.wantsLink = true
	case units[last] != nil:
		f.unit = last
	case scalar.IsCurrencyCode(strings.ToUpper(last)) && conceptNamed(rest[len(rest)-1]).has(isMoney):
		f.unit = strings.ToUpper(last)
	case !emptySuffixes[last] && (last != "in" || f.unit == ""):
		return nil
	}
	return rest
}

// wordsOf splits "productName", "product_name" and "Product name" alike.
func wordsOf(name string) []string {
	var words []string
	start, previous := -1, ' '
	for at, r := range name + " " {
		isPart := unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
		if start >= 0 && (!isPart || (unicode.IsUpper(r) && unicode.IsLower(previous))) {
			words, start = append(words, strings.ToLower(name[start:at])), -1
		}
		if isPart && start < 0 {
			start = at
		}
		previous = r
	}
	return words
}

// keyOf is what all spellings of a name share.
func keyOf(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func singular(word string) string {
	if stem, found := strings.CutSuffix(word, "ies"); found && word != "movies" {
		return stem + "y"
	}
	if len(word) <= 3 || strings.HasSuffix(word, "ss") || strings.HasSuffix(word, "us") || word == "news" {
		return word
	}
	return strings.TrimSuffix(word, "s")
}

// labelKeys are the keys that a label or column header answers to: "Item price (USD)" is a price.
func labelKeys(label string) []string {
	keys := []string{keyOf(label)}
	if at := strings.IndexAny(label, "([,"); at > 0 {
		label = label[:at]
	}
	words := wordsOf(label)
	if len(words) > 1 && subjects[words[0]] {
		keys = append(keys, strings.Join(words, ""))
		words = words[1:]
	}
	if key := strings.Join(words, ""); key != keys[0] {
		keys = append(keys, key)
	}
	if last := len(words) - 1; last > 0 && (words[last] == "name" || units[words[last]] != nil || scalar.IsCurrencyCode(strings.ToUpper(words[last]))) {
		keys = append(keys, strings.Join(words[:last], ""))
	}
	return keys
}
