package model

import "forage/core/extract/outline"

const (
	elementWidth = 16
	relatives    = 6
	// regionWords is the size from which an element is a part of the page, not a detail of one.
	regionWords = 100
	// suspicious is the sum of pureHead and stayHead below which a name is one of clutter.
	suspicious = -2
)

// element is what is known of an element from those above it. Wrappers around the same blocks count
// as one level, so that features do not depend on how many of them a template uses.
type element struct {
	shape  [elementWidth]uint8
	family int32
	depth  int32
	// above is the lowest element above that holds more blocks.
	above int32
	// region, trunk and card are the lowest elements, this one included, that hold regionWords, a third
	// of the page's prose, and several blocks in a form that repeats. limb is the way down from trunk.
	region, trunk, limb, card int32
	// suspect is what Scorer.Suspect says.
	suspect int32
	// meeting is the lowest element that holds the headline too.
	meeting int32
	// joint and stays are sums from the root down; the others are extremes.
	joint, stays, worstStay, worstPure, bestFrame float32
	// worstLead, leastTopic and mostRepeats are extremes over the elements that hold several blocks.
	worstLead, leastTopic float32
	mostRepeats           int32
	// levelStay and levelFrame are the extremes among this element's wrappers.
	levelStay, levelFrame float32
}

// family totals the elements that are reached by the same path.
type family struct {
	members, words, linkWords, prose int32
}

func (s *Scorer) measureElements() {
	p := s.page
	s.elements, s.families = resize(s.elements, len(p.Elements)), s.families[:0]
	s.index.Reset()
	for i := range p.Elements {
		node := &p.Elements[i]
		if i > 0 && node.Blocks.Len() == 0 {
			continue
		}
		path := uint64(s.elements[node.Parent].family+int32(min(i, 1)))<<32 | uint64(p.Styles[node.Style].Kind)
		number, isFirst := s.index.Number(outline.Mix(path, 0))
		if isFirst {
			s.families = append(s.families, family{})
		}
		s.elements[i].family = number
		sum, kin := s.between(node.Blocks), &s.families[number]
		*kin = family{kin.members + 1, kin.words + sum.words, kin.linkWords + sum.linkWords, kin.prose + sum.prose}
	}
}

func (s *Scorer) describeElements() {
	const unset = 8
	s.elements[0] = element{
		worstLead: unset, leastTopic: 1, worstStay: unset, worstPure: unset, bestFrame: -unset,
		levelStay: unset, levelFrame: -unset,
	}
	for i := range s.page.Elements {
		if node := &s.page.Elements[i]; i == 0 || node.Blocks.Len() > 0 {
			s.inherit(int32(i))
			if i == 0 || node.Blocks.Len() > 1 {
				s.describeElement(int32(i))
			}
		}
	}
}

func (s *Scorer) inherit(i int32) {
	node := &s.page.Elements[i]
	e, weights := &s.elements[i], &s.styles[node.Style]
	kin := e.family
	*e = s.elements[node.Parent]
	e.family = kin
	e.joint += weights[jointHead]
	e.stays += min(weights[stayHead], 0)
	e.worstStay, e.worstPure = min(e.worstStay, weights[stayHead]), min(e.worstPure, weights[pureHead])
	if style := &s.page.Styles[node.Style]; e.suspect == 0 && style.Named && !node.Blocks.Has(s.Headline) &&
		(style.Is&outline.InClutter != 0 || weights[pureHead]+weights[stayHead] < suspicious) {
		e.suspect = i
	}
	e.bestFrame = max(e.bestFrame, weights[frameHead])
	if node.Blocks == s.page.Elements[node.Parent].Blocks {
		e.levelStay, e.levelFrame = min(e.levelStay, weights[stayHead]), max(e.levelFrame, weights[frameHead])
	} else {
		e.depth++
		e.above = node.Parent
		e.levelStay, e.levelFrame = weights[stayHead], weights[frameHead]
	}
	if node.Blocks.Len() < 2 {
		return
	}
	sum := s.between(node.Blocks)
	if sum.words >= regionWords {
		e.region = i
		e.leastTopic = min(e.leastTopic, s.topicality(sum))
	}
	if !node.Blocks.Has(s.Headline) {
		e.worstLead = min(e.worstLead, s.blocks[node.Blocks.Start].weights[leadHead])
	}
	e.mostRepeats = max(e.mostRepeats, s.families[kin].members)
	if 3*sum.prose > s.total().prose {
		e.trunk, e.limb = i, i
	} else if e.above == e.trunk {
		e.limb = i
	}
	if s.families[kin].members >= 3 && s.families[kin].members > s.families[s.elements[node.Parent].family].members {
		e.card = i
	}
	if node.Blocks.Has(s.Headline) {
		e.meeting = i
	}
}

func (s *Scorer) describeElement(i int32) {
	node, e, total := &s.page.Elements[i], &s.elements[i], s.total()
	sum, kin := s.between(node.Blocks), &s.families[e.family]
	words := float32(max(sum.words, 1))
	e.shape = [elementWidth]uint8{
		magnitude(sum.words),
		share(sum.prose, total.prose),
		share(sum.linkWords, sum.words),
		magnitude(sum.words / max(node.Blocks.Len(), 1)),
		odds(2 * sum.amid / words),
		odds(2 * e.levelStay),
		odds(2 * e.levelFrame),
		magnitude(kin.members),
		share(kin.words, total.words),
		uint8(node.Tag),
		share(sum.headings, node.Blocks.Len()),
		s.placeFromHeadline(node.Blocks),
		s.opening(node.Blocks),
		share(s.topicality(sum), 1),
		share(2*sum.prices, node.Blocks.Len()),
		share(node.Leaves.Len()-sum.texts, node.Blocks.Len()),
	}
}

// topicality is a half for text that is as much on the page's topic as the whole page is.
func (s *Scorer) topicality(sum sums) float32 {
	const smoothing = 30
	usual := float32(s.total().topic+1) / float32(s.total().tokens+1)
	own := (float32(sum.topic) + smoothing*usual) / float32(sum.tokens+smoothing)
	return own / (own + usual)
}

// placeFromHeadline is below the middle value before the headline, at it around the headline, and
// above it by the share of the prose that lies between.
func (s *Scorer) placeFromHeadline(span outline.Span) uint8 {
	switch {
	case span.End <= s.Headline:
		return 0
	case span.Has(s.Headline):
		return 1
	}
	return 2 + share(s.sums[span.Start].prose-s.sums[max(s.Headline, 0)].prose, s.total().prose)/2
}

// opening is what the first block, such as "Related posts", says of those after it.
func (s *Scorer) opening(span outline.Span) uint8 {
	if span.Len() == 0 {
		return 0
	}
	return odds(2 * s.blocks[span.Start].weights[leadHead])
}

func (s *Scorer) relativesOf(owner int32) [relatives]int32 {
	e := &s.elements[owner]
	parent := e.above
	if s.page.Elements[owner].Blocks.Len() > 1 {
		parent = owner
	}
	return [relatives]int32{parent, s.elements[parent].above, e.region, e.limb, e.trunk, e.card}
}
