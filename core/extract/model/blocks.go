package model

import "forage/core/extract/outline"

const (
	// glanceWidth is the leading part of a block's shape that its neighbours see too.
	glanceWidth = 9
	blockWidth  = 57
)

type block struct {
	shape   [blockWidth]uint8
	weights [heads]float32
	// title, summary and body count the pairs of words shared with the page's claims.
	title, summary, body, topic int32
	// copies indexes Scorer.copies.
	copies int32
	// heading is the nearest heading at or before the block, or -1, and sectionEnd the next after it.
	heading, sectionEnd int32
	// chapterLead is leadHead of the nearest h1 or h2 before the block.
	chapterLead float32
	// relatives are the elements whose shapes describe the block.
	relatives [relatives]int32
}

// copies are the blocks that have the same words.
type copies struct {
	first, count int32
}

type sums struct {
	words, linkWords, prose, headings, prices, numbers, tokens, topic, texts int32
	// amid is amidHead times words.
	amid float32
}

func (s *Scorer) between(span outline.Span) sums {
	a, b := &s.sums[span.Start], &s.sums[span.End]
	return sums{
		b.words - a.words, b.linkWords - a.linkWords, b.prose - a.prose, b.headings - a.headings,
		b.prices - a.prices, b.numbers - a.numbers, b.tokens - a.tokens, b.topic - a.topic, b.texts - a.texts, b.amid - a.amid,
	}
}

func (s *Scorer) total() *sums { return &s.sums[len(s.blocks)] }

// Prose is the number of a block's words that read as running text.
func Prose(b *outline.Block) int32 {
	const shortest = 8
	if words := b.Words - b.LinkWords; words >= shortest && (b.Stops > 0 || words >= 3*shortest) {
		return words
	}
	return 0
}

func (s *Scorer) measureBlocks() {
	p := s.page
	s.blocks, s.sums = resize(s.blocks, len(p.Blocks)), resize(s.sums, len(p.Blocks)+1)
	s.copies = s.copies[:0]
	s.index.Reset()
	heading, known := int32(-1), int32(0)
	var chapterLead float32
	for i := range p.Blocks {
		text, b := &p.Blocks[i], &s.blocks[i]
		tokens := p.Words[text.Tokens.Start:text.Tokens.End]
		var count int32
		b.weights, count = weigh(&s.model.words, p.Words[text.Cues.Start:text.Cues.End])
		known += count
		b.title, b.summary, b.body, b.topic = s.claims.count(tokens)
		var isFirst bool
		if b.copies, isFirst = s.index.Number(uint64(text.Hash)); isFirst {
			s.copies = append(s.copies, copies{first: int32(i)})
		}
		s.copies[b.copies].count++
		sum := s.sums[i]
		if p.Elements[text.Owner].Within&outline.InHeading != 0 {
			heading = int32(i)
			sum.headings++
		}
		if p.Elements[text.Box].Tag >= outline.H2 {
			chapterLead = b.weights[leadHead]
		}
		b.heading, b.chapterLead = heading, chapterLead
		sum.words += text.Words
		sum.linkWords += text.LinkWords
		sum.prose += Prose(text)
		sum.prices += min(text.Prices, 1)
		sum.numbers += text.Numbers
		sum.tokens += text.Tokens.Len()
		sum.topic += b.topic
		sum.texts += text.Marks
		sum.amid += b.weights[amidHead] * float32(text.Words)
		s.sums[i+1] = sum
	}
	end := int32(len(s.blocks))
	for i := end - 1; i >= 0; i-- {
		if s.blocks[i].sectionEnd = end; s.blocks[i].heading == i {
			end = i
		}
	}
	s.knownWords = share(known, int32(len(p.Words))) / 8
	s.findHeadline()
}

// findHeadline prefers a high heading that repeats the page's title and has prose close behind it.
func (s *Scorer) findHeadline() {
	const lookAhead, enoughProse = 25, 60
	s.Headline = -1
	best := float32(0.9)
	for i := range s.blocks {
		text := &s.page.Blocks[i]
		box := &s.page.Elements[text.Box]
		score := 1.5 * float32(s.blocks[i].title) / float32(max(1, s.claims.titlePairs, text.Tokens.Len()))
		switch {
		case box.Tag == outline.H1:
			score++
		case box.Tag.IsHeading():
			score += 0.3
		default:
			score -= 0.3
		}
		if score < 0.5 || text.Words == 0 {
			continue
		}
		ahead := s.between(outline.Span{Start: int32(i), End: int32(min(i+lookAhead, len(s.blocks)))})
		score += 0.3 * float32(min(ahead.prose, enoughProse)) / enoughProse
		if box.Within&(outline.InNav|outline.InFooter|outline.InAside) != 0 {
			score -= 0.4
		}
		if score > best {
			s.Headline, best = int32(i), score
		}
	}
}

func (s *Scorer) describeBlocks() {
	s.logOdds, s.Probabilities = resize(s.logOdds, len(s.blocks)), resize(s.Probabilities, len(s.blocks))
	for i := range s.blocks {
		b, owner := &s.blocks[i], s.page.Blocks[i].Owner
		s.setLogOdds(i, s.elements[owner].joint+b.weights[jointHead])
		b.relatives = s.relativesOf(owner)
		s.describeBlock(int32(i))
	}
}

func (s *Scorer) describeBlock(i int32) {
	p, total := s.page, s.total()
	text, b := &p.Blocks[i], &s.blocks[i]
	owner := &s.elements[text.Owner]
	same, kin := s.copies[b.copies], &s.families[s.elements[text.Box].family]
	headline, tokens := max(s.Headline, 0), text.Tokens.Len()
	var joinsNext int32
	if int(i)+1 < len(s.blocks) {
		joinsNext = owner.depth - s.elements[p.Common(text.Owner, p.Blocks[i+1].Owner)].depth
	}
	previous := &p.Blocks[max(i-1, 0)]
	joinsPrevious := owner.depth - s.elements[p.Common(text.Owner, previous.Owner)].depth
	b.shape = [blockWidth]uint8{
		magnitude(text.Words),
		share(text.LinkWords, text.Words),
		uint8(p.Elements[text.Box].Tag),
		uint8(text.Ending),
		odds(2 * b.weights[aloneHead]),
		odds(2 * b.weights[leadHead]),
		odds(2 * owner.worstStay),
		odds(s.logOdds[i]),
		min(uint8(min(same.count-1, 8))*2-flag(same.count > 1 && same.first == i), top),

		odds(2 * b.weights[amidHead]),
		uint8(p.Elements[text.Owner].Tag),
		magnitude(text.Links),
		flag(text.Labelled) + 2*flag(text.EndsInLink),
		share(text.ForeignLinks, text.Links),
		share(text.PageLinks, text.Links),
		share(text.StrongWords, text.Words),
		share(text.EmphasisWords, text.Words),
		share(text.Capitals, text.Words),
		share(text.Numbers, text.Words),
		magnitude(text.Stops),
		share(2*text.Pauses, text.Words),
		share(text.Symbols, text.Words),
		magnitude(text.Prices),
		magnitude(text.Breaks),
		share(text.Words, text.Marks*16),
		magnitude(text.Leaves.Len() - text.Marks),
		magnitude(text.Leaves.Start - previous.Leaves.End),
		magnitude(text.Fields - previous.Fields),
		magnitude(p.Blocks[min(int(i)+4, len(s.blocks)-1)].Fields - p.Blocks[max(i-4, 0)].Fields),
		share(b.title, tokens),
		share(b.summary, tokens),
		share(b.body, tokens) + flag(s.claims.hasBody),
		magnitude(i - same.first),
		share(i, int32(len(s.blocks))),
		share(s.sums[i].prose, total.prose),
		share(total.prose-s.sums[i+1].prose, total.prose),
		signed(min(i-headline, 60)),
		signed(min(s.sums[i].prose-s.sums[headline].prose, 250)),
		magnitude(joinsPrevious),
		magnitude(joinsNext),
		magnitude(i - b.heading),
		magnitude(kin.members),
		share(kin.words, total.words),
		share(kin.prose, total.prose),
		share(kin.linkWords, kin.words),
		magnitude(kin.words / max(kin.members, 1)),
		share(2*b.topic, tokens),
		odds(2 * b.chapterLead),
		odds(2 * owner.worstLead),
		share(owner.leastTopic, 1),
		magnitude(owner.mostRepeats),
		odds(owner.joint),
		odds(2 * owner.worstPure),
		odds(2 * owner.bestFrame),
		odds(owner.stays),
		odds(2 * s.styles[p.Elements[text.Box].Style][pureHead]),
		odds(2 * s.styles[p.Elements[text.Owner].Style][stayHead]),
	}
}
