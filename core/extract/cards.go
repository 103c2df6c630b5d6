package extract

import "forage/core/extract/outline"

// keepGrid keeps a shop's grid of products where the model preferred the copy below it.
func (c *chooser) keepGrid() {
	const fewestCards = 8
	if c.scorer.PageType != "collection" {
		return
	}
	c.balance = append(c.balance[:0], make([]int32, c.scorer.Families())...)
	fullest := int32(0)
	for i := range c.page.Blocks {
		if card := c.scorer.Card(int32(i)); card != 0 && c.page.Blocks[i].Prices > 0 {
			family := c.scorer.Family(card)
			if c.balance[family]++; c.balance[family] > c.balance[fullest] {
				fullest = family
			}
		}
	}
	if c.balance[fullest] < fewestCards {
		return
	}
	isCard := func(i int) bool {
		e := &c.page.Elements[i]
		return e.Blocks.Len() > 0 && c.scorer.Family(int32(i)) == fullest && e.Within&chrome == 0
	}
	var words, kept int32
	start := int32(len(c.keep))
	for i := range c.page.Elements {
		if isCard(i) {
			sum := c.within(c.page.Elements[i].Blocks)
			words, kept = words+sum.words, kept+sum.keptWords
			start = min(start, c.page.Elements[i].Blocks.Start)
		}
	}
	// A grid below most of the text is one of other products.
	if 5*kept > words || 2*c.before[start].keptWords > c.all().keptWords {
		return
	}
	for i, e := range c.page.Elements {
		for block := e.Blocks.Start; isCard(i) && block < e.Blocks.End; block++ {
			c.keep[block] = c.contextOf(block)&outline.InControl == 0
		}
	}
}
