package extract

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/extract/outline"
)

// omitted lists the topmost nodes that hold nothing kept.
func (c *chooser) omitted(hidden []*html.Node) dom.Omitted {
	p := &c.page
	c.countKeptLeaves()
	omit := make(dom.Omitted, len(hidden)+32)
	for _, n := range hidden {
		omit[n] = true
	}
	leaf := int32(0)
	omitLeavesUpTo := func(end int32) {
		for ; leaf < end; leaf++ {
			if c.keptLeaves[leaf+1] == c.keptLeaves[leaf] {
				omit[p.Leaves[leaf].Node] = true
			}
		}
	}
	for i := int32(1); int(i) < len(p.Elements); i++ {
		e := &p.Elements[i]
		switch c.keptLeaves[e.Leaves.End] - c.keptLeaves[e.Leaves.Start] {
		case 0:
			omitLeavesUpTo(e.Leaves.Start)
			omit[e.Node], leaf = true, e.Leaves.End
			i = e.End - 1
		case e.Leaves.Len():
			i = e.End - 1
		}
	}
	omitLeavesUpTo(int32(len(p.Leaves)))
	return omit
}

func (c *chooser) countKeptLeaves() {
	count := int32(0)
	c.keptLeaves = append(c.keptLeaves[:0], 0)
	for i := range c.page.Leaves {
		leaf := &c.page.Leaves[i]
		if (!leaf.Alone && c.keep[leaf.Block]) || (leaf.Node.Type == html.ElementNode && c.keepsMedia(leaf)) {
			count++
		}
		c.keptLeaves = append(c.keptLeaves, count)
	}
}

// keepsMedia decides on an image, rule or embed that is not part of kept text, by the text around it.
func (c *chooser) keepsMedia(leaf *outline.Leaf) bool {
	const captionWords = 40
	if len(c.keep) == 0 {
		return true
	}
	elements := c.page.Elements
	holder := leaf.Parent
	for holder != 0 && elements[holder].Blocks.Len() == 0 {
		holder = elements[holder].Parent
	}
	blocks := elements[holder].Blocks
	if elements[leaf.Parent].Within&^elements[holder].Within&(chrome|outline.InClutter) != 0 {
		return false
	}
	sum := c.within(blocks)
	if sum.keptBlocks == 0 {
		// A picture amid the content stays when only its caption or credit goes.
		return leaf.Node.DataAtom != atom.Hr && sum.words <= captionWords && 2*sum.linkWords <= sum.words &&
			elements[holder].Within&(outline.InFigure|chrome|outline.InForm) == 0 &&
			c.page.Styles[elements[holder].Style].Is&outline.InClutter == 0 &&
			c.isKept(blocks.Start-1) && c.isKept(blocks.End)
	}
	if !leaf.Alone {
		return false
	}
	previous, next := leaf.Block-1, leaf.Block
	after, before := c.isKept(previous) && blocks.Has(previous), c.isKept(next) && blocks.Has(next)
	if leaf.Node.DataAtom == atom.Hr {
		return c.isKept(previous) && c.isKept(next)
	}
	if after && before {
		return true
	}
	return (after || before) && (c.plain || 2*sum.keptWords >= sum.words && elements[holder].Node.DataAtom != atom.Body)
}
