package passage

import "slices"

const (
	// maxTerms bounds the work for each word of a text. Later terms of a longer query are left out.
	maxTerms = 128
	// A function word says little, and unspaced letters count twice: alone and in pairs.
	commonWeight, unspacedWeight = 0.1, 0.6
	// formLikeness is the least that another form of a term, or a compound with it, is worth.
	formLikeness = 0.6
	// BM25's k1 and b. In short texts, that a term is there matters more than how often.
	saturation, lengthPenalty = 0.6, 0.6
)

// Query is a question or keywords, ready to be matched. It is safe for concurrent use.
type Query struct {
	text  string
	terms []term
	// unspaced finds the terms that match only exactly; spaced lists the others.
	unspaced map[[2]rune]int
	spaced   []int
	// heaviest is the greatest weight of a term: commonWeight if there are only function words.
	heaviest float64
}

type term struct {
	letters []rune
	weight  float64
	// exact terms have no other forms: function words and numbers.
	exact bool
}

// NewQuery prepares text.
func NewQuery(text string) *Query {
	q := &Query{text: text, unspaced: map[[2]rune]int{}}
	seen := map[string]bool{}
	for w := range words(text) {
		name := string(w.letters)
		if seen[name] {
			continue
		}
		seen[name] = true
		t := term{letters: slices.Clone(w.letters), weight: 1, exact: isCommon(name) || isDigit(w.letters[0])}
		switch {
		case isCommon(name):
			t.weight = commonWeight
		case w.unspaced:
			t.weight = unspacedWeight
		}
		if w.unspaced {
			q.unspaced[pairOf(w.letters)] = len(q.terms)
		} else {
			q.spaced = append(q.spaced, len(q.terms))
		}
		q.heaviest = max(q.heaviest, t.weight)
		if q.terms = append(q.terms, t); len(q.terms) == maxTerms {
			break
		}
	}
	return q
}

// Empty is true for a query without a letter or digit, which matches nothing.
func (q *Query) Empty() bool { return len(q.terms) == 0 }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func pairOf(letters []rune) (pair [2]rune) {
	copy(pair[:], letters)
	return pair
}

// likeness is 1 for the term itself, less for what looks like another form of it or a compound with it, and else 0.
func (t *term) likeness(letters []rune) float64 {
	short, long := t.letters, letters
	if len(short) > len(long) {
		short, long = long, short
	}
	shared := 0
	for shared < len(short) && short[shared] == long[shared] {
		shared++
	}
	switch {
	case shared == len(long):
		return 1
	case t.exact:
		return 0
	case shared >= 3 && sharesStem(shared, len(short), len(long), short[0]):
		return formLikeness + (1-formLikeness)*float64(shared)/float64(len(long))*float64(shared)/float64(len(short))
	case len(short) >= 5 && len(long) > len(short) && contains(long[1:], short[:max(5, len(short)-2)]):
		return formLikeness
	}
	return 0
}

// maxEnding is the most letters that inflection usually adds to a stem.
const maxEnding = 3

// sharesStem judges two words by their lengths and that of their common start. The shorter the start, the less may follow.
func sharesStem(shared, short, long int, first rune) bool {
	if shared == 3 {
		// Short stems change their endings in Russian and Greek; in English, "cart" is no form of "card".
		return short == shared && long-shared <= maxEnding || long <= 5 && first > lastLatin
	}
	return short-shared <= maxEnding || shared >= 6
}

const lastLatin = 0x36F

func contains(letters, part []rune) bool {
	for at := range len(letters) - len(part) + 1 {
		if letters[at] == part[0] && slices.Equal(letters[at:at+len(part)], part) {
			return true
		}
	}
	return false
}
