package extract

import "forage/core/extract/outline"

// poorWording is the log odds below which words are those of notices and adverts.
const poorWording = -0.5

// readsAsContent reports whether blocks are running text, with nothing but names to speak against them.
func (c *chooser) readsAsContent(blocks outline.Span, fewestWords int32) bool {
	sum := c.within(blocks)
	fields := c.page.Blocks[blocks.End-1].Fields - c.page.Blocks[blocks.Start].Fields
	return sum.prose >= fewestWords && 3*sum.prose >= 2*sum.words && 5*sum.linkWords <= sum.words &&
		fields == 0 && c.scorer.Wording(blocks) > K("wording", 0)
}

// restoreProse brings back a passage that was dropped from the middle of a text, such as a section
// whose class is "related-work".
func (c *chooser) restoreProse() {
	elements := c.page.Elements
	for i := int32(1); int(i) < len(elements); i++ {
		e := &elements[i]
		if e.Blocks.Len() == 0 || c.within(e.Blocks).keptBlocks > 0 {
			continue
		}
		around := elements[e.Parent].Blocks
		const apart = chrome | outline.InFigure | outline.InForm | outline.InReplies | outline.InAriaHidden
		if c.isKept(e.Blocks.Start-1) && c.isKept(e.Blocks.End) && around.Start < e.Blocks.Start && e.Blocks.End < around.End &&
			c.contextOf(e.Blocks.End-1)&apart == 0 && c.readsAsContent(e.Blocks, int32(K("restore", 40))) {
			c.set(e.Blocks, true)
		}
		i = e.End - 1
	}
}

// dropRepeats drops the second copy of a passage, which pages carry for another screen size or a carousel.
func (c *chooser) dropRepeats() {
	shortest := int32(K("repeat", 10))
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
