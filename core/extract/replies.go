package extract

import "forage/core/extract/outline"

// settleReplies drops or keeps readers' comments. A thread counts as comments only when it follows
// an article: on a forum it is the content.
func (c *chooser) settleReplies(include bool) {
	elements := c.page.Elements
	isForum := c.scorer.PageType == "forum"
	for i := int32(1); int(i) < len(elements); i++ {
		e := &elements[i]
		if c.page.Styles[e.Style].Is&outline.InReplies == 0 || e.Blocks.Len() == 0 || e.Within&outline.InCode != 0 {
			continue
		}
		if c.holdsArticle(e.Blocks) {
			continue
		}
		switch {
		case include, isForum && c.plain:
			c.keepThread(e.Blocks, false)
		case (isForum || c.standsAlone(e.Blocks)) && c.isLostThread(e.Blocks):
			c.keepThread(e.Blocks, true)
		case !isForum && c.followsArticle(e):
			c.set(e.Blocks, false)
		}
		i = e.End - 1
	}
	if isForum {
		c.keepAllPosts()
	}
}

// standsAlone finds the discussion of a link, which has no article above it.
func (c *chooser) standsAlone(thread outline.Span) bool {
	const longestPrompt, shortestDiscussion = 30, 150
	return c.page.Has&outline.InStory == 0 && c.all().keptProse-c.within(thread).keptProse < longestPrompt &&
		c.within(thread).prose > shortestDiscussion
}

// isLostThread reports whether the model took a forum's replies for an article's comments.
func (c *chooser) isLostThread(thread outline.Span) bool {
	sum := c.within(thread)
	return 3*sum.keptProse < sum.prose && sum.prose > c.all().keptProse
}

// holdsArticle finds the name of comments on the article itself, as in "has-comments".
func (c *chooser) holdsArticle(blocks outline.Span) bool {
	return blocks.Has(c.scorer.Headline) || (c.before[blocks.Start].keptWords == 0 && c.within(blocks).keptWords > 0)
}

func (c *chooser) followsArticle(thread *outline.Element) bool {
	const shortestPost, shortestArticle = 15, 150
	before := c.before[thread.Blocks.Start].keptProse
	if c.plain {
		// A lone paragraph of that name is the author's own remark.
		return before >= shortestPost && thread.Tag < outline.Table && thread.Tag >= outline.Division
	}
	isArticle := before >= shortestArticle || (before >= shortestPost && c.page.Has&outline.InStory != 0)
	return isArticle && c.scorer.PageType == "article" && thread.Blocks.Len() > 1
}

func (c *chooser) keepThread(thread outline.Span, onlyProse bool) {
	for i := thread.Start; i < thread.End; i++ {
		within := c.contextOf(i)
		if onlyProse && (c.before[i+1].prose == c.before[i].prose || within&chrome != 0) {
			continue
		}
		isField := within&outline.InForm != 0 && c.before[i+1].prose == c.before[i].prose
		if !isField && within&(outline.InNav|outline.InControl|outline.InDialog) == 0 {
			c.keep[i] = true
		}
	}
}

// keepAllPosts keeps in every post the parts that are kept in most, however short or late the post is.
func (c *chooser) keepAllPosts() {
	c.balance = append(c.balance[:0], make([]int32, c.scorer.Families())...)
	for i, b := range c.page.Blocks {
		if c.keep[i] {
			c.balance[c.familyOf(int32(i))] += b.Words
		} else {
			c.balance[c.familyOf(int32(i))] -= b.Words
		}
	}
	for i := range c.keep {
		c.keep[i] = c.keep[i] || c.balance[c.familyOf(int32(i))] > 0
	}
}
