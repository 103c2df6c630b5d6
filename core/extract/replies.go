package extract

import (
	"slices"

	"forage/core/extract/outline"
)

// settleReplies drops or keeps readers' comments. A thread counts as comments only when it follows
// an article: on a forum it is the content.
func (c *chooser) settleReplies(include bool) {
	elements := c.page.Elements
	isForum := c.isForum()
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
		case isForum && c.isLostThread(e.Blocks):
			c.keepThread(e.Blocks, true)
		case !isForum && c.followsArticle(e):
			c.set(e.Blocks, false)
		}
		i = e.End - 1
	}
	if isForum && K("posts", 1) > 0 {
		c.keepAllPosts()
	}
}

var forumNames = []uint32{outline.Token("", "forum"), outline.Token("", "topic"), outline.Token("", "thread"), outline.Token("", "question")}

func (c *chooser) isForum() bool {
	if !c.plain {
		return c.scorer.PageType == "forum"
	}
	// The name must come before the replies do, as blogs have a "comment-thread" too.
	for _, style := range c.page.Styles {
		if style.Is&outline.InReplies != 0 {
			break
		}
		if slices.ContainsFunc(c.page.Names[style.Tokens.Start:style.Tokens.End], func(name uint32) bool { return slices.Contains(forumNames, name) }) {
			return true
		}
	}
	return c.scorer.PageType == "forum" && !slices.ContainsFunc(c.page.Elements, func(e outline.Element) bool {
		return e.Within&(outline.InArticle|outline.InReplies) == outline.InArticle
	})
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
	before := c.before[thread.Blocks.Start].keptProse
	if c.plain {
		const shortestPost = 15
		// A lone paragraph of that name is the author's own remark.
		return before >= shortestPost && thread.Tag < outline.Table && thread.Tag >= outline.Division
	}
	return c.scorer.PageType == "article" && thread.Blocks.Len() > 1 && before > int32(K("replies", 150))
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
