package terms

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
)

const (
	// MaxBytes is the searchable part of a page: about a 300-page book.
	MaxBytes = 1 << 20
	// keyTerms is how many of a page's most frequent terms are marked as what it is about.
	keyTerms      = 16
	headingWeight = 3
	// rememberedWords bounds the memory that saves stemming a word again.
	rememberedWords = 1 << 16
)

// InTitle is the term of the documents that have term in their title.
func InTitle(term string) string { return reserved + "t" + term }

// Key is the term of the documents that have term in their title, or very often.
func Key(term string) string { return reserved + "k" + term }

// Document is a page as an index takes it.
type Document struct {
	// Text is the terms in order, with a space on both sides of each.
	Text    string
	Profile Profile
}

// Has reports whether the terms occur side by side.
func (d *Document) Has(phrase []string) bool {
	return strings.Contains(d.Text, " "+strings.Join(phrase, " ")+" ")
}

// Profile is what ranking needs of a page: its length in words, and then a sorted entry for each
// feature, of 24 bits of hash, a bit for the title, and 7 of frequency.
type Profile []byte

const (
	titleBit     = 1 << 7
	maxFrequency = titleBit - 1
)

// Feature is a term, or two neighbouring characters of a script without spaces.
type Feature uint32

// FeatureOf names the feature of one or two terms.
func FeatureOf(terms ...string) Feature {
	feature := Feature(xxhash.Sum64String(terms[0]) >> 40)
	if len(terms) > 1 {
		return feature.before(FeatureOf(terms[1]))
	}
	return feature
}

func (f Feature) before(next Feature) Feature { return (f*0x9e3779b1 + next*0x85ebca6b) >> 8 }

// Words is the length of the page.
func (p Profile) Words() int {
	if len(p) < 4 {
		return 0
	}
	return int(p.entry(0))
}

// Find returns how often the page has feature, and whether its title does.
func (p Profile) Find(feature Feature) (frequency int, inTitle bool) {
	at := 1 + sort.Search(len(p)/4-1, func(i int) bool { return Feature(p.entry(i+1)>>8) >= feature })
	if at >= len(p)/4 || Feature(p.entry(at)>>8) != feature {
		return 0, false
	}
	return int(p.entry(at) & maxFrequency), p.entry(at)&titleBit != 0
}

func (p Profile) entry(i int) uint32 { return binary.LittleEndian.Uint32(p[4*i:]) }

// Analyzer makes Documents. Its zero value is ready, and it is safe for concurrent use.
type Analyzer struct {
	mu     sync.Mutex
	byWord map[string]*tally
	byTerm map[Word]*tally
	// recent is in front of byWord for words of up to eight bytes, as it fits the processor's cache.
	recent *[1 << recentBits]recentWord
}

const recentBits = 12

type recentWord struct {
	bytes uint64
	tally *tally
}

// tally counts a term in the document at hand.
type tally struct {
	Word
	feature Feature
	count   int32
	inTitle bool
}

func (a *Analyzer) tallyOf(raw string) *tally {
	if len(raw) > 8 {
		return a.lookUp(raw)
	}
	var packed uint64
	for _, c := range []byte(raw) {
		packed = packed<<8 | uint64(c)
	}
	slot := &a.recent[packed*0x9e3779b97f4a7c15>>(64-recentBits)]
	if slot.bytes != packed {
		*slot = recentWord{packed, a.lookUp(raw)}
	}
	return slot.tally
}

func (a *Analyzer) lookUp(raw string) *tally {
	if known := a.byWord[raw]; known != nil {
		return known
	}
	raw = strings.Clone(raw)
	word := newWord(raw)
	t := a.byTerm[word]
	if t == nil {
		t = &tally{Word: word, feature: FeatureOf(word.Term)}
		a.byTerm[word] = t
	}
	a.byWord[raw] = t
	return t
}

// Analyze reads a page.
func (a *Analyzer) Analyze(title, markdown string) Document {
	title, markdown = normalize(title[:min(len(title), 1<<10)]), normalize(markdown[:min(len(markdown), MaxBytes)])
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.byWord == nil || len(a.byWord) > rememberedWords {
		a.byWord, a.byTerm, a.recent = map[string]*tally{}, map[Word]*tally{}, new([1 << recentBits]recentWord)
	}
	var text strings.Builder
	text.Grow(len(markdown) + 512)
	var seen []*tally
	var entries []uint32
	words := 0
	read := func(line string, weight int32, titleFlag uint32) {
		var previous *tally
		scan(line, func(raw string) {
			t := a.tallyOf(raw)
			if t.count == 0 {
				seen = append(seen, t)
			}
			t.count, t.inTitle = t.count+weight, t.inTitle || titleFlag != 0
			if t.Unspaced && previous != nil && previous.Unspaced {
				entries = append(entries, uint32(previous.feature.before(t.feature))<<8|titleFlag|uint32(weight))
			}
			text.WriteByte(' ')
			text.WriteString(t.Term)
			previous = t
			words++
		})
	}
	read(title, 1, titleBit)
	text.WriteString(" " + Every)
	fenced := false
	for line := range strings.Lines(markdown) {
		fenced = fenced != strings.HasPrefix(line, "```")
		if line[0] == '#' && !fenced {
			read(line, headingWeight, 0)
		} else {
			read(line, 1, 0)
		}
	}
	markProminent(&text, seen)
	for _, t := range seen {
		entry := uint32(t.feature)<<8 | uint32(min(t.count, maxFrequency))
		if t.inTitle {
			entry |= titleBit
		}
		entries = append(entries, entry)
		t.count, t.inTitle = 0, false
	}
	return Document{Text: text.String(), Profile: newProfile(words, entries)}
}

func markProminent(text *strings.Builder, seen []*tally) {
	var frequent []*tally
	for _, t := range seen {
		switch {
		case t.Common:
		case t.inTitle:
			text.WriteString(" " + InTitle(t.Term) + " " + Key(t.Term))
		case t.count > 2:
			frequent = append(frequent, t)
		}
	}
	slices.SortStableFunc(frequent, func(a, b *tally) int { return cmp.Compare(b.count, a.count) })
	for _, t := range frequent[:min(len(frequent), keyTerms+len(frequent)/16)] {
		text.WriteString(" " + Key(t.Term))
	}
	text.WriteByte(' ')
}

func newProfile(words int, entries []uint32) Profile {
	slices.Sort(entries)
	profile := binary.LittleEndian.AppendUint32(make([]byte, 0, 4+4*len(entries)), uint32(words))
	for i, entry := range entries {
		if i+1 < len(entries) && entries[i+1]>>8 == entry>>8 {
			next := entries[i+1]
			entries[i+1] = (entry|next)&^maxFrequency | min(entry&maxFrequency+next&maxFrequency, maxFrequency)
		} else {
			profile = binary.LittleEndian.AppendUint32(profile, entry)
		}
	}
	return profile
}
