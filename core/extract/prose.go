package extract

import "forage/core/extract/outline"

// poorWording is the log odds below which words are those of notices and adverts.
const poorWording = -0.5

// readsAsContent reports whether blocks are running text, with nothing but names to speak against them.
func (c *chooser) readsAsContent(blocks outline.Span, fewestWords int32, leastWording float32) bool {
	sum := c.within(blocks)
	fields := c.page.Blocks[blocks.End-1].Fields - c.page.Blocks[blocks.Start].Fields
	return sum.words >= fewestWords && (c.plain || 3*sum.prose >= 2*sum.words) && 5*sum.linkWords <= sum.words &&
		fields == 0 && c.scorer.Wording(blocks) > leastWording
}

// restoreGaps brings back what was dropped from the middle of a text and is plainly part of it.
func (c *chooser) restoreGaps() {
	const apart = chrome | outline.InFigure | outline.InForm | outline.InReplies | outline.InAriaHidden
	elements := c.page.Elements
	for i := int32(1); int(i) < len(elements); i++ {
		e := &elements[i]
		if e.Blocks.Len() == 0 || c.within(e.Blocks).keptBlocks > 0 {
			continue
		}
		around := elements[e.Parent].Blocks
		before := c.within(outline.Span{Start: around.Start, End: e.Blocks.Start})
		after := c.within(outline.Span{Start: e.Blocks.End, End: around.End})
		if before.keptProse > 0 && c.contextOf(e.Blocks.End-1)&apart == 0 && c.fillsGap(e, after.keptProse > 0) {
			c.set(e.Blocks, true)
		}
		i = e.End - 1
	}
}

func (c *chooser) fillsGap(e *outline.Element, textFollows bool) bool {
	const sectionWords = 40
	last, sum := c.contextOf(e.Blocks.End-1), c.within(e.Blocks)
	switch {
	case (last|c.contextOf(e.Blocks.Start))&(outline.InCode|outline.InMath) != 0 && e.Blocks.Len() <= 3:
		return textFollows || c.isKept(e.Blocks.Start-1)
	case !textFollows:
		return false
	case last&^e.Within&outline.InTable != 0 || e.Tag == outline.Table:
		return 3*sum.linkWords < sum.words && e.Blocks.Len() > 3
	}
	// A section such as "related-work" has only its name against it.
	return c.isKept(e.Blocks.Start-1) && c.isKept(e.Blocks.End) && c.readsAsContent(e.Blocks, sectionWords, 0)
}

// dropRepeats drops the second copy of a passage, which pages carry for another screen size or a carousel.
func (c *chooser) dropRepeats() {
	const shortest = 10
	const deliberate = outline.InQuote | outline.InCode | outline.InTable
	if c.scorer.PageType == "documentation" {
		return
	}
	for i := int32(0); int(i) < len(c.keep); i++ {
		first := c.scorer.Original(i)
		if first == i || !c.keep[i] || !c.keep[first] || c.page.Blocks[i].Words < shortest || c.contextOf(i)&deliberate != 0 {
			continue
		}
		// Within one family a passage repeats on purpose, as a refrain does.
		isClone := c.familyOf(i) != c.familyOf(first) || c.contextOf(i)&outline.InAriaHidden != 0
		c.keep[i] = !isClone && c.scorer.PageType != "product"
	}
}

func (c *chooser) familyOf(block int32) int32 {
	return c.scorer.Family(c.page.Blocks[block].Box)
}
