package query

import (
	"slices"
	"strings"
	"unicode"

	"forage/core/cache/terms"
)

const (
	// MaxDepth is how deep parentheses may nest.
	MaxDepth = 8
	// maxFeatures bounds the work of ranking by a long text.
	maxFeatures = 32
	// maxKeywords is the most words that are taken for keywords rather than for a description.
	maxKeywords = 3
)

// Query is a typed text, understood. With no Strict, the text has nothing to search for.
type Query struct {
	// Strict asks for everything: the operators, the phrases and every word.
	Strict *Expr
	// Must is what no result may lack: all of Strict if there is an operator, and otherwise the quoted phrases.
	Must *Expr
	// Features rank the results. Each is one term, or two characters of a script without spaces.
	Features [][]string
	// Keywords is a few words with no sentence around them.
	Keywords bool
	// TooDeep reports parentheses past MaxDepth, which were passed over.
	TooDeep bool
}

type token struct {
	// sign is an operator or a parenthesis; otherwise there are words.
	sign   string
	words  []terms.Word
	quoted bool
}

func (t token) common() bool {
	return t.sign == "" && !t.quoted && !slices.ContainsFunc(t.words, func(word terms.Word) bool { return !word.Common })
}

// Parse reads text. The operators are AND, OR and NOT in capitals; NOT binds tightest, and OR least.
// An operator with nothing to work on is an ordinary word or is passed over, as is a stray bracket or quote.
func Parse(text string) Query { return parse(lex(text)) }

// Plain reads text as words alone, whatever signs it has.
func Plain(text string) Query {
	parsed := parse(plainTokens(text))
	parsed.Keywords = false
	return parsed
}

func plainTokens(text string) (tokens []token) {
	for field := range strings.FieldsSeq(text) {
		if words := terms.Split(field); words != nil {
			tokens = append(tokens, token{words: words})
		}
	}
	return tokens
}

func isQuote(r rune) bool { return strings.ContainsRune(`"“”„«»「」＂`, r) }

func lex(text string) (tokens []token) {
	text = strings.NewReplacer("(", " ( ", ")", " ) ", "（", " ( ", "）", " ) ").Replace(text)
	parts := strings.Split(strings.Map(func(r rune) rune {
		if isQuote(r) {
			return '"'
		}
		return r
	}, text), `"`)
	for i, part := range parts {
		if i%2 == 1 && i < len(parts)-1 {
			if words := terms.Split(part); words != nil {
				tokens = append(tokens, token{words: words, quoted: true})
			}
			continue
		}
		for field := range strings.FieldsFuncSeq(part, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("，、。", r) }) {
			if slices.Contains([]string{"AND", "OR", "NOT", "(", ")"}, field) {
				tokens = append(tokens, token{sign: field})
			} else {
				tokens = append(tokens, plainTokens(field)...)
			}
		}
	}
	if !slices.ContainsFunc(tokens, func(t token) bool { return t.sign == "" }) {
		return plainTokens(text)
	}
	return tokens
}

type parser struct {
	Query
	tokens []token
	// ignored counts the open parentheses that were passed over.
	ignored  int
	wanted   []token
	operated bool
}

func parse(tokens []token) Query {
	p := &parser{tokens: tokens}
	p.Strict = p.alternatives(0, false)
	p.Keywords = len(p.wanted) <= maxKeywords && !slices.ContainsFunc(tokens, token.common)
	for _, t := range p.wanted {
		if t.quoted {
			p.Must = All(p.Must, phraseOf(t))
		}
	}
	if p.operated {
		p.Must = p.Strict
	}
	if p.addFeatures(false); p.Features == nil {
		p.addFeatures(true)
	}
	return p.Query
}

func (p *parser) take(sign string) bool {
	if len(p.tokens) == 0 || p.tokens[0].sign != sign {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *parser) alternatives(depth int, negated bool) *Expr {
	options := []*Expr{p.sequence(depth, negated)}
	for p.take("OR") {
		options = append(options, p.sequence(depth, negated))
	}
	options = slices.DeleteFunc(options, func(option *Expr) bool { return option == nil })
	p.operated = p.operated || len(options) > 1
	return Any(options...)
}

// sequence reads operands up to an OR or the end of a group. Common words that no operator names
// count only when there is nothing else.
func (p *parser) sequence(depth int, negated bool) *Expr {
	var operands, fillers []*Expr
	negate, joined := false, false
	for len(p.tokens) > 0 && p.tokens[0].sign != "OR" && (p.tokens[0].sign != ")" || depth == 0 || p.ignored > 0) {
		t := p.tokens[0]
		p.tokens = p.tokens[1:]
		var operand *Expr
		switch {
		case t.sign == "AND":
			joined = len(operands)+len(fillers) > 0
		case t.sign == "NOT":
			negate = !negate
		case t.sign == ")":
			p.ignored = max(0, p.ignored-1)
		case t.sign == "(" && depth == MaxDepth:
			p.ignored, p.TooDeep = p.ignored+1, true
		case t.sign == "(":
			operand = p.alternatives(depth+1, negated != negate)
			p.take(")")
		default:
			if operand = phraseOf(t); negated == negate {
				p.wanted = append(p.wanted, t)
			}
		}
		switch {
		case operand == nil:
			continue
		case negate:
			operands = append(operands, Negate(operand))
		case t.common() && !joined && (len(p.tokens) == 0 || p.tokens[0].sign != "AND"):
			fillers = append(fillers, operand)
		default:
			operands = append(operands, operand)
		}
		p.operated = p.operated || negate || joined
		negate, joined = false, false
	}
	if !slices.ContainsFunc(operands, func(operand *Expr) bool { return operand.Op != Not }) {
		operands = append(fillers, operands...)
	}
	return All(operands...)
}

func phraseOf(t token) *Expr {
	phrase := Terms()
	for _, word := range t.words {
		phrase.Terms = append(phrase.Terms, word.Term)
	}
	return phrase
}

func (p *parser) addFeatures(common bool) {
	for _, t := range p.wanted {
		for i, word := range t.words {
			feature := []string{word.Term}
			switch {
			case word.Unspaced && i+1 < len(t.words) && t.words[i+1].Unspaced:
				feature = append(feature, t.words[i+1].Term)
			case word.Unspaced && i > 0 && t.words[i-1].Unspaced, word.Common && !common:
				continue
			}
			if len(p.Features) < maxFeatures && !slices.ContainsFunc(p.Features, func(known []string) bool { return slices.Equal(known, feature) }) {
				p.Features = append(p.Features, feature)
			}
		}
	}
}
