package query

import (
	"math/rand/v2"
	"strings"
	"testing"

	"forage/core/cache/terms"
)

func spell(e *Expr) string {
	if e == nil {
		return ""
	}
	if e.Op == Phrase {
		return strings.Join(e.Terms, "_")
	}
	var parts []string
	for _, operand := range e.Operands {
		parts = append(parts, spell(operand))
	}
	return []string{And: "all", Or: "any", Not: "not"}[e.Op] + "(" + strings.Join(parts, " ") + ")"
}

func TestWhatPeopleType(t *testing.T) {
	for text, want := range map[string][2]string{
		"cat dog":                   {"all(cat dog)", ""},
		"How do I feed cats?":       {"all(feed cat)", ""},
		"cat and dog or fox":        {"all(cat dog fox)", ""},
		"what does print() do":      {"print", ""},
		`cat "the dog"`:             {"all(cat the_dog)", "the_dog"},
		"cat OR dog AND fox":        {"any(cat all(dog fox))", "any(cat all(dog fox))"},
		"(cat OR dog) NOT fox":      {"all(any(cat dog) not(fox))", "all(any(cat dog) not(fox))"},
		"the AND cat":               {"all(the cat)", "all(the cat)"},
		"NOT NOT cat":               {"cat", ""},
		`OR cat) "dog AND`:          {"all(cat dog)", ""},
		"python -m venv read_csv()": {"all(python m venv read_csv)", ""},
		"the who":                   {"all(the who)", ""},
		"AND":                       {"and", ""},
		`"" () *`:                   {"", ""},
	} {
		if got := Parse(text); spell(got.Strict) != want[0] || spell(got.Must) != want[1] {
			t.Errorf("%s is %s, and must have %s", text, spell(got.Strict), spell(got.Must))
		}
	}
}

// build writes a random condition, and says whether it holds of a page with only "ant cat".
func build(random *rand.Rand, depth int) (text string, holds bool) {
	if depth == 0 {
		leaf := random.IntN(6)
		return []string{"ant", "Cats", `"ant cat"`, "bee", "dog", `"cat ant"`}[leaf], leaf < 3
	}
	left, leftHolds := build(random, random.IntN(depth))
	right, rightHolds := build(random, depth-1)
	switch random.IntN(4) {
	case 0:
		return "(" + left + " OR " + right + ")", leftHolds || rightHolds
	case 1:
		return "(" + left + " AND " + right + ")", leftHolds && rightHolds
	case 2:
		return "(" + left + " NOT " + right + ")", leftHolds && !rightHolds
	}
	return "NOT " + right, !rightHolds
}

func TestOperatorsMeanWhatTheySay(t *testing.T) {
	random, page := rand.New(rand.NewPCG(1, 2)), new(terms.Analyzer).Analyze("", "ant cat")
	for range 3000 {
		if text, want := build(random, random.IntN(MaxDepth)); Parse(text).Strict.Holds(&page) != want {
			t.Fatalf("%s is read as %s", text, spell(Parse(text).Strict))
		}
	}
}

func FuzzAnyTextGivesPlainTermsThatItsOwnPageHas(f *testing.F) {
	for _, seed := range []string{"c++ (c#) f#m", "\xff\"\x00", "東京タワー、ｶﾞ", "a](http://b c", "e\u0301\u00ad \u0301", "ﬁ ½ İ ǅ", "'s 's' ’", strings.Repeat("(", 999)} {
		f.Add(seed)
	}
	var analyzer terms.Analyzer
	f.Fuzz(func(t *testing.T, text string) {
		if rest := strings.Trim(spell(Parse(text).Strict), "abcdefghijklmnopqrstuvwxyz0123456789_() "); rest != "" {
			t.Errorf("%q gives %q", text, rest)
		}
		page := analyzer.Analyze("", text)
		for _, word := range terms.Split(text) {
			if frequency, _ := page.Profile.Find(terms.FeatureOf(word.Term)); frequency == 0 || !page.Has([]string{word.Term}) || word.Term == "" {
				t.Errorf("%q lacks %q: %s", text, word.Term, page.Text)
			}
		}
	})
}
