package extract

import "forage/core/extract/outline"

// chrome is where a page puts what is not its content.
const chrome = outline.InNav | outline.InFooter | outline.InAside | outline.InDialog

// settleReplies drops or keeps readers' comments. A thread counts as comments only when it follows
// an article: where it stands alone, as on a forum, it is the content.
func (c *chooser) settleReplies(include bool) {
	elements := c.page.Elements
	for i := int32(1); int(i) < len(elements); i++ {
		e := &elements[i]
		if e.Within&outline.InReplies == 0 || e.Blocks.Len() == 0 {
			continue
		}
		switch {
		case e.Blocks.Has(c.scorer.Headline) || c.before[e.Blocks.Start].keptWords == 0:
			// The name is on the article itself, as in "has-comments".
			for i+1 < e.End && !c.opensReplies(i+1) {
				i++
			}
			continue
		case include:
			c.keepThread(e.Blocks)
		case c.followsArticle(e.Blocks) && K("replies", 1) > 0:
			c.set(e.Blocks, false)
		}
		i = e.End - 1
	}
}

func (c *chooser) opensReplies(element int32) bool {
	return c.page.Styles[c.page.Elements[element].Style].Is&outline.InReplies != 0
}

func (c *chooser) followsArticle(thread outline.Span) bool {
	return c.scorer.PageType == "article" && thread.Len() > 1 && c.before[thread.Start].keptProse > 100 &&
		c.contextOf(thread.Start)&outline.InCode == 0
}

func (c *chooser) keepThread(thread outline.Span) {
	for i := thread.Start; i < thread.End; i++ {
		if c.contextOf(i)&(outline.InNav|outline.InForm|outline.InControl|outline.InDialog) == 0 {
			c.keep[i] = true
		}
	}
}
