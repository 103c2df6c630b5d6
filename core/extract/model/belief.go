package model

import "forage/core/extract/outline"

// belief sums up the linear probabilities of the blocks around each block.
type belief struct {
	logOdds []uint8
	// mass[i] is the words of content expected before block i.
	mass       []float32
	familyMass []float32
	// elements holds each element's mean probability and its share of the mass.
	elements [][2]uint8
	// before and after are each block's nearest likely prose, or -1.
	before, after []int32
	// frame is the element that would be the best selection alone, and fit its expected F1.
	frame int32
	fit   float32
}

func (b *belief) within(span outline.Span) float32 {
	return b.mass[span.End] - b.mass[span.Start]
}

func (s *Scorer) summarizeBelief() {
	b, p, count := &s.belief, s.page, len(s.blocks)
	b.logOdds, b.mass = resize(b.logOdds, count), resize(b.mass, count+1)
	b.before, b.after = resize(b.before, count), resize(b.after, count)
	var mass float64
	likely := int32(-1)
	for i := range p.Blocks {
		b.logOdds[i], b.before[i] = odds(s.logOdds[i]), likely
		mass += float64(s.Probabilities[i]) * float64(p.Blocks[i].Words)
		b.mass[i+1] = float32(mass)
		if s.isLikelyProse(i) {
			likely = int32(i)
		}
	}
	likely = -1
	for i := count - 1; i >= 0; i-- {
		if b.after[i] = likely; s.isLikelyProse(i) {
			likely = int32(i)
		}
	}
	b.familyMass, b.elements = resize(b.familyMass, len(s.families)), resize(b.elements, len(p.Elements))
	b.frame, b.fit = 0, 0
	for i := range p.Elements {
		span := p.Elements[i].Blocks
		inside := b.within(span)
		b.familyMass[s.elements[i].family] += inside
		if span.Len() < 2 {
			continue
		}
		words := float32(s.sums[span.End].words - s.sums[span.Start].words)
		b.elements[i] = [2]uint8{share(inside, words), share(inside, b.mass[count])}
		if fit := 2 * inside / (words + b.mass[count] + 1); fit >= b.fit {
			b.frame, b.fit = int32(i), fit
		}
	}
}

func (s *Scorer) isLikelyProse(i int) bool {
	return s.logOdds[i] > 0 && s.sums[i+1].prose > s.sums[i].prose
}

// mean is the probability of a word in the blocks from start to end, which may overrun the page.
func (s *Scorer) mean(start, end int32) uint8 {
	span := outline.Span{Start: max(start, 0), End: min(end, int32(len(s.blocks)))}
	return share(s.belief.within(span), float32(s.sums[span.End].words-s.sums[span.Start].words))
}

func (b *belief) oddsAt(i int32) uint8 {
	if i < 0 || int(i) >= len(b.logOdds) {
		return 0
	}
	return b.logOdds[i]
}

const beliefWidth = 29

func (s *Scorer) describeBelief(i int32) [beliefWidth]uint8 {
	b, own, text := &s.belief, &s.blocks[i], &s.page.Blocks[i]
	all := b.mass[len(s.blocks)]
	kin, cards := s.elements[text.Box].family, s.elements[own.relatives[relatives-1]].family
	self := b.within(outline.Span{Start: i, End: i + 1})
	frame := s.page.Elements[b.frame].Blocks
	meeting := s.elements[text.Owner].meeting
	blocksBack, wordsBack, levelsBack := s.distance(i, b.before[i])
	blocksOn, wordsOn, levelsOn := s.distance(i, b.after[i])
	return [beliefWidth]uint8{
		b.oddsAt(i), b.oddsAt(i - 1), b.oddsAt(i + 1), b.oddsAt(i - 2), b.oddsAt(i + 2),
		b.oddsAt(own.heading), b.oddsAt(s.copies[own.copies].first),
		s.mean(i-4, i), s.mean(i+1, i+5), s.mean(i-16, i), s.mean(i+1, i+17),
		s.mean(own.heading, own.sectionEnd),
		share(b.mass[i], all), share(all-b.mass[i+1], all),
		share(b.familyMass[kin]-self, float32(s.families[kin].words-text.Words)),
		share(b.familyMass[kin], all),
		share(b.familyMass[cards], float32(s.families[cards].words)),
		flag(i >= frame.Start) + flag(i >= frame.End),
		share(b.fit, 1) / 4,
		magnitude(all) / 3,
		b.elements[meeting][0], b.elements[meeting][1],
		blocksBack, wordsBack, levelsBack, blocksOn, wordsOn, levelsOn,
		signed(s.elements[text.Owner].depth - s.elements[b.frame].depth),
	}
}

// distance is how far block i is from another, in blocks, words and levels of the tree.
func (s *Scorer) distance(i, other int32) (blocks, words, levels uint8) {
	if other < 0 {
		return top, top, top
	}
	first, last := min(i, other), max(i, other)
	const farthest = 8
	// The levels are those that the other block must climb to reach this one.
	for e := s.blocks[other].relatives[0]; levels < farthest && !s.page.Elements[e].Blocks.Has(i); levels++ {
		e = s.elements[e].above
	}
	return magnitude(last - first), magnitude(s.sums[last].words - s.sums[first+1].words), levels
}
