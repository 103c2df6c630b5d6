package model

import (
	"math"
	"strings"

	"forage/core/extract/outline"
	"forage/core/metadata"
)

// PageTypes are the kinds of page, in the order of a model's weights.
var PageTypes = [...]string{"article", "documentation", "service", "forum", "collection", "listing", "product"}

const (
	article, forum = 0, 3
	typeLanes      = 8
	pageWidth      = len(PageTypes) + 7
)

func (s *Scorer) describePage(meta *metadata.Metadata) {
	total := s.total()
	s.collectPageTokens(meta)
	var sum [len(PageTypes)]int32
	for _, token := range s.PageTokens {
		weights := &s.model.types.find(token).weights
		for i := range sum {
			sum[i] += int32(weights[i])
		}
	}
	// A short post with many comments has the proportions of a forum.
	if s.page.Has&(outline.InStory|outline.InForum) == outline.InStory || meta.JSONLD.Find("BlogPosting", "NewsArticle") != nil {
		sum[article], sum[forum] = max(sum[article], sum[forum]), min(sum[article], sum[forum])
	}
	best := 0
	for i := range sum {
		if sum[i] > sum[best] {
			best = i
		}
	}
	s.PageType = PageTypes[best]
	var likelihood [len(PageTypes)]float32
	var all float32
	for i := range sum {
		likelihood[i] = float32(math.Exp(float64(float32(sum[i]-sum[best]) * s.model.types.unit)))
		all += likelihood[i]
	}
	// These are coarse, or the trees would learn single pages by them.
	s.pageShape = [pageWidth]uint8{
		magnitude(total.prose) / 4,
		share(total.prose, total.words) / 8,
		share(4*total.prices, int32(len(s.blocks))) / 16,
		s.knownWords,
		flag(s.Headline >= 0),
		flag(s.page.Has&outline.InMain != 0),
		flag(s.page.Has&outline.InArticle != 0),
	}
	for i, value := range likelihood {
		s.pageShape[pageWidth-len(PageTypes)+i] = share(value, all) / 8
	}
}

// collectPageTokens gathers the page's names, what it says of itself, and its proportions.
func (s *Scorer) collectPageTokens(meta *metadata.Metadata) {
	const mostNames, titleWords, pathWords = 1500, 16, 4
	s.seen, s.PageTokens = tokenSet{}, s.PageTokens[:0]
	for _, token := range s.page.Names {
		if s.seen.add(token) {
			if s.PageTokens = append(s.PageTokens, token); len(s.PageTokens) == mostNames {
				break
			}
		}
	}
	s.addLabels()
	s.addFact("og", outline.Token("", meta.OGType))
	s.addFact("dated", uint32(flag(meta.Published != "")+2*flag(meta.Author != "")))
	for _, thing := range meta.JSONLD.Things[:min(len(meta.JSONLD.Things), titleWords)] {
		for name := range thing.Types() {
			s.addFact("schema", outline.Token("", name))
		}
	}
	s.addWords("title", meta.Title, titleWords)
	if _, address, found := strings.Cut(meta.Canonical, "//"); found {
		host, path, _ := strings.Cut(address, "/")
		s.addWords("host", host, 1)
		s.addWords("path", path, pathWords)
		s.addFact("slashes", uint32(strings.Count(strings.TrimSuffix(path, "/"), "/"))+uint32(flag(path != "")))
		s.addFact("dashes", uint32(magnitude(strings.Count(path, "-"))/3))
	}
	s.addProportions()
}

// addLabels adds the words of short blocks, such as "Add to cart" and "Reply".
func (s *Scorer) addLabels() {
	const labelWords, mostTokens = 4, 2500
	for i := range s.page.Blocks {
		span := s.page.Blocks[i].Tokens
		if span.Len() == 0 || span.Len() > labelWords || len(s.PageTokens) > mostTokens {
			continue
		}
		words := s.page.Words[span.Start:span.End]
		for _, token := range [...]uint32{outline.Pair(1, words[0]), outline.Pair(2, words[len(words)-1])} {
			if s.seen.add(token) {
				s.PageTokens = append(s.PageTokens, token)
			}
		}
	}
}

func (s *Scorer) addWords(kind, text string, limit int) {
	s.claims.tokens = outline.AppendTokens(s.claims.tokens[:0], text, limit)
	for _, token := range s.claims.tokens {
		s.addFact(kind, token)
	}
}

// addFact repeats a fact, as it says more than one of the page's hundreds of names does.
func (s *Scorer) addFact(kind string, value uint32) {
	token := outline.Pair(outline.Token(kind, ""), value)
	if s.seen.add(token) {
		s.PageTokens = append(s.PageTokens, token, token, token, token)
	}
}

func (s *Scorer) addProportions() {
	total := s.total()
	var mostCopies int32
	for _, same := range s.copies {
		mostCopies = max(mostCopies, same.count)
	}
	var fullest family
	for _, kin := range s.families {
		if kin.members >= 4 && kin.words > fullest.words {
			fullest = kin
		}
	}
	var code, replies, replyProse int32
	for i := range s.page.Blocks {
		text := &s.page.Blocks[i]
		within := s.page.Elements[text.Owner].Within
		code += int32(flag(within&outline.InCode != 0))
		if within&outline.InReplies != 0 {
			replies += text.Words
			replyProse += Prose(text)
		}
	}
	for i, value := range [...]uint8{
		magnitude(total.prose), share(total.prose, total.words), share(total.linkWords, total.words),
		2 * magnitude(total.prices), 2 * magnitude(total.headings), 2 * magnitude(code), share(replies, total.words),
		share(4*total.numbers, total.words), share(fullest.prose, total.prose), share(fullest.linkWords, fullest.words),
		magnitude(fullest.words / max(fullest.members, 1)), 2 * magnitude(fullest.members),
		magnitude(total.prose - replyProse), magnitude(total.prose - fullest.prose), share(8*total.prices, int32(len(s.blocks))),
		share(8*total.topic, total.tokens), 2 * magnitude(mostCopies),
	} {
		// Overlapping ranges let close values share a weight.
		s.addFact("range", uint32(i)<<8|uint32(value/12))
		s.addFact("shifted", uint32(i)<<8|uint32((value+6)/12))
	}
}

// Site is the host that a page names as its own. The request's address plays no part, so a saved
// or mirrored page is read as the original is.
func Site(meta *metadata.Metadata) string {
	return outline.Host(meta.Canonical)
}
