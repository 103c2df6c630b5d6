package schema

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// mark is a key that a class, id or attribute names.
type mark struct {
	key  string
	rank rank
}

var (
	// spoilers make a class mean something else: "old-price" is not the price, nor "font-weight" a weight.
	spoilers = set(`old was compare original before previous strike strikethrough crossed list msrp rrp shipping delivery unit per save saving savings
		discount total subtotal installment financing filter range slider sort label heading header footer site nav menu cart modal widget section
		font bg border icon fa btn button col has is no with without hide show toggle input select form user count bio avatar note disclaimer match`)
	// neutral words may follow a name and leave its meaning alone.
	neutral = set("name text value amount content link body")
)

func (r *region) addMarks(at position) {
	n := at.at
	if n.DataAtom == atom.Body || n.DataAtom == atom.Html || n.DataAtom == atom.Label {
		return
	}
	add := func(origin, name string, v value, loosest rank) {
		for _, m := range r.fl.marksOf(name) {
			if m.rank <= loosest {
				r.found[m.key] = append(r.found[m.key], finding{v, at, m.rank, origin, name})
			}
		}
	}
	for _, attr := range n.Attr {
		switch attr.Key {
		case "class":
			for class := range strings.FieldsSeq(attr.Val) {
				add("class", class, value{node: n}, byFirstWord)
			}
		case "id", "data-testid", "data-test", "data-qa", "data-cy", "data-field", "data-label", "data-key", "data-name":
			add(attr.Key, attr.Val, value{node: n}, byLastWords)
		case "itemprop":
			if !r.isPage() {
				add("microdata", attr.Val, value{node: n}, byName)
			}
		case "aria-label":
			if label, text, found := strings.Cut(attr.Val, ": "); found {
				add(attr.Key, label, value{text: text}, byName)
			} else {
				add(attr.Key, attr.Val, value{node: n}, byName)
			}
		}
		if name, isData := strings.CutPrefix(attr.Key, "data-"); isData && attr.Val != "" {
			r.addDataAttribute(name, attr.Val, at)
		}
	}
}

// addDataAttribute ranks last, since scripts keep values in their own units: a price in cents.
func (r *region) addDataAttribute(name, text string, at position) {
	for _, m := range r.fl.marksOf(name) {
		c := conceptNamed(m.key)
		isScriptSetting := r.isPage() && (c.has(generic) || settings[m.key]) && !strings.HasPrefix(name, "product")
		found := finding{value{text: text, forMachines: true}, at, byNeighbour, "attribute", "data-" + name}
		if c.has(isMoney) && !strings.Contains(text, ".") {
			found.rank = lastResort
		}
		if m.rank == byName && !isScriptSetting && text[0] != '{' && text[0] != '[' {
			r.found[m.key] = append(r.found[m.key], found)
		}
	}
}

// settings are data attributes that configure a widget far more often than they state a fact.
var settings = set("size color type width height position location state section category id value version start end role tag lang locale")

func (fl *filler) marksOf(name string) []mark {
	const longest, mostRemembered = 80, 1 << 16
	if len(name) > longest {
		return nil
	}
	marks, known := fl.marks[name]
	if !known {
		marks = slices.DeleteFunc(readMarks(wordsOf(name)), func(m mark) bool { return !fl.schema.wanted[m.key] })
		if len(fl.marks) < mostRemembered {
			fl.marks[name] = marks
		}
	}
	return marks
}

func readMarks(words []string) []mark {
	marks := []mark{{strings.Join(words, ""), byName}}
	for len(words) > 1 && (subjects[words[0]] || words[0] == "js") {
		words = words[1:]
		marks = append(marks, mark{strings.Join(words, ""), byName})
	}
	for i := 1; i < len(words); i++ {
		head, tail := words[:i], words[i:]
		key := strings.Join(head, "")
		if !slices.ContainsFunc(head, changesMeaning) || (len(head) == 1 && conceptNamed(key).has(isPart) && !conceptNamed(key).has(isSeveral)) {
			marks = append(marks, mark{strings.Join(tail, ""), byLastWords})
		}
		switch {
		case len(tail) == 1 && (neutral[tail[0]] || tail[0] == "list") && key != "text":
			marks = append(marks, mark{key, byLastWords})
		case conceptNamed(key).has(leading) && !slices.ContainsFunc(tail, changesMeaning):
			marks = append(marks, mark{key, byFirstWord})
		}
	}
	return marks
}

func changesMeaning(word string) bool {
	return spoilers[word] || word == "text" || (conceptsByName[word] != nil && !neutral[word] && !subjects[word] && word != "details")
}
