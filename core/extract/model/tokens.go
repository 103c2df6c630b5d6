package model

import (
	"math"

	"forage/core/extract/outline"
	"forage/core/metadata"
)

// Each token has a weight for each of four linear models, which train/linear.py fits.
const heads = 4

// The heads of a name. jointHead is summed over a block's ancestors and its words.
const (
	jointHead = iota
	// pureHead says that the element's text is content.
	pureHead
	// stayHead says that the element is content, given that its parent mostly is.
	stayHead
	// frameHead says that the element holds all of the content and little else.
	frameHead
)

// The other heads of a word.
const (
	// aloneHead says that the block is content.
	aloneHead = iota + 1
	// amidHead says so of a block that is close to content.
	amidHead
	// leadHead says that what follows a short block is content.
	leadHead
)

// weigh sums the weights of tokens, damped so that a long list does not outweigh a short one.
func weigh(l *lexicon[[heads]int8], tokens []uint32) (weights [heads]float32, known int32) {
	var a, b, c, d int32
	for _, token := range tokens {
		e := l.find(token)
		a, b, c, d = a+int32(e.weights[0]), b+int32(e.weights[1]), c+int32(e.weights[2]), d+int32(e.weights[3])
		known += int32(flag(e.token != 0))
	}
	scale := l.unit / float32(math.Sqrt(float64(max(1, len(tokens)))))
	return [heads]float32{float32(a) * scale, float32(b) * scale, float32(c) * scale, float32(d) * scale}, known
}

func (s *Scorer) weighStyles() {
	s.styles = resize(s.styles, len(s.page.Styles))
	for i, style := range s.page.Styles {
		s.styles[i], _ = weigh(&s.model.names, s.page.Names[style.Tokens.Start:style.Tokens.End])
	}
}

// tokenSet is a set of hashes that errs, rarely, towards holding one.
type tokenSet [512]uint64

func (t *tokenSet) add(token uint32) (isNew bool) {
	isNew = !t.has(token)
	t[token>>23] |= 1 << (token & 63)
	return isNew
}

func (t *tokenSet) has(token uint32) bool {
	return t[token>>23]&(1<<(token&63)) != 0
}

// claims holds the pairs of words that a page's metadata uses for its title, summary and body.
type claims struct {
	title, summary, body tokenSet
	// topic holds the telling words of the title and summary.
	topic      tokenSet
	titlePairs int32
	hasBody    bool
	tokens     []uint32
}

func (c *claims) read(meta *metadata.Metadata) {
	const titleWords, summaryWords, bodyWords = 40, 80, 1500
	*c = claims{tokens: c.tokens}
	c.titlePairs = c.add(&c.title, meta.Title, titleWords)
	c.addTopic()
	c.add(&c.summary, meta.Description, summaryWords)
	c.addTopic()
	body, _ := Statement(meta)
	c.hasBody = c.add(&c.body, body, bodyWords) > summaryWords
}

func (c *claims) add(set *tokenSet, text string, limit int) int32 {
	c.tokens = outline.AppendTokens(c.tokens[:0], text, limit)
	var previous uint32
	for _, token := range c.tokens {
		set.add(outline.Pair(previous, token))
		previous = token
	}
	return int32(len(c.tokens))
}

func (c *claims) addTopic() {
	for _, token := range c.tokens {
		if token&outline.Telling != 0 {
			c.topic.add(token)
		}
	}
}

// count is how many pairs of a block's words each claim has, and how many words are on the topic.
func (c *claims) count(tokens []uint32) (title, summary, body, topic int32) {
	var previous uint32
	for _, token := range tokens {
		key := outline.Pair(previous, token)
		title += int32(flag(c.title.has(key)))
		summary += int32(flag(c.summary.has(key)))
		body += int32(flag(c.body.has(key)))
		topic += int32(flag(c.topic.has(token)))
		previous = token
	}
	return title, summary, body, topic
}

// Statement is the longest text, plain or HTML, that the page's JSON-LD gives as its subject's
// own, and the subject's name.
func Statement(meta *metadata.Metadata) (text, name string) {
	for _, thing := range meta.JSONLD.Things {
		keys := []string{"articleBody", "text", "reviewBody"}
		if thing.Is("Product", "ProductGroup", "JobPosting", "Event", "Course", "Recipe", "VideoObject", "SoftwareApplication") {
			keys = []string{"description"}
		}
		for _, key := range keys {
			if stated := thing.Get(key).Text(); len(stated) > len(text) {
				if text, name = stated, thing.Get("headline").Text(); name == "" {
					name = thing.Name()
				}
			}
		}
	}
	return text, name
}
