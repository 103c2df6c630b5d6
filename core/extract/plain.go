package extract

import (
	"slices"

	"forage/core/extract/outline"
)

// isPlain reports whether the page uses so few names that no large template made it. The model has
// seen few such pages, and on them the markup can be taken at its word.
func (c *chooser) isPlain() bool {
	mostKinds := 24
	if c.isSmall() {
		mostKinds *= 3
	}
	c.kinds.Reset()
	for _, style := range c.page.Styles {
		if style.Named {
			if c.kinds.Number(uint64(style.Kind)); c.kinds.Len() > mostKinds {
				return false
			}
		}
	}
	return true
}

func (c *chooser) isSmall() bool {
	const mostElements = 120
	return len(c.page.Elements) <= mostElements
}

const (
	// unlikely is the probability below which the model overrules the markup of a page that is not small.
	unlikely  = 0.08
	landmarks = outline.InMain | outline.InArticle
	// passageWords is the length from which a text is more than a label or a slogan.
	passageWords = 12
)

// settlePlainType corrects the page's type by its markup, as the model has had little to go by.
func (c *chooser) settlePlainType() {
	var outside outline.Context
	var prices int32
	for _, e := range c.page.Elements {
		if c.page.Elements[e.Parent].Within&outline.InReplies == 0 || e.Blocks.Has(c.scorer.Headline) {
			outside |= e.Within
		}
	}
	for i := range c.page.Blocks {
		prices += c.page.Blocks[i].Prices
	}
	guess := c.scorer.PageType
	isArticle := outside&outline.InStory != 0 || c.headsArticle()
	switch {
	case outside&outline.InForum != 0 && c.page.Has&outline.InReplies != 0 && (!isArticle || guess == "forum"):
		guess = "forum"
	case guess == "forum" && (isArticle || c.isSmall()) && outside&outline.InForum == 0,
		(guess == "product" || guess == "collection") && prices == 0:
		guess = "article"
	}
	c.scorer.PageType = guess
}

// headsArticle reports whether the first thing kept lies in an article element.
func (c *chooser) headsArticle() bool {
	first := slices.Index(c.keep, true)
	return first >= 0 && (c.contextOf(int32(first))|c.contextOf(int32(min(first+1, len(c.keep)-1))))&outline.InArticle != 0
}

// plainPage is what the rules for a plain page know of it as a whole.
type plainPage struct {
	// start is the headline or the first kept block, and end follows the last kept block.
	start, end int32
	// hasLandmark is true when a main or article element holds the content.
	hasLandmark bool
	// body totals what lies outside the chrome.
	body totals
}

// completePlainPage keeps everything that nothing speaks against, and drops the chrome.
func (c *chooser) completePlainPage() {
	page := c.surveyPlainPage()
	if page.body.words == 0 {
		return
	}
	for i := int32(0); int(i) < len(c.keep); i++ {
		within := c.contextOf(i)
		switch {
		case isChrome(within):
			c.keep[i] = false
		case c.isNamedClutter(i):
			c.keep[i] = false
		case c.keep[i] || within&outline.InControl != 0:
		case page.hasLandmark && within&landmarks == 0:
		case !c.isSmall() && c.scorer.Probabilities[i] < unlikely:
		case within&outline.InHeader != 0 && within&landmarks == 0 && i != c.scorer.Headline:
		default:
			c.keep[i] = c.belongsToPlainPage(i, page)
		}
	}
}

// isNamedClutter finds an advert or the like that the model kept for standing amid the text.
func (c *chooser) isNamedClutter(block int32) bool {
	const sure = 0.8
	suspect := &c.page.Elements[c.scorer.Suspect(c.page.Blocks[block].Owner)]
	return c.page.Styles[suspect.Style].Is&outline.InClutter != 0 && suspect.Tag != outline.Table && !suspect.Tag.IsHeading() &&
		c.scorer.Probabilities[block] < sure && !c.readsAsContent(suspect.Blocks, passageWords, poorWording)
}

func isChrome(within outline.Context) bool {
	if within&outline.InQuote != 0 || within&outline.InArticle != 0 {
		// Here an aside is a note and a footer is a source.
		return within&(outline.InNav|outline.InDialog) != 0
	}
	return within&chrome != 0
}

func (c *chooser) surveyPlainPage() plainPage {
	page := plainPage{start: int32(len(c.keep))}
	var marked int32
	for i := int32(0); int(i) < len(c.keep); i++ {
		within, sum := c.contextOf(i), c.within(outline.Span{Start: i, End: i + 1})
		if isChrome(within) {
			continue
		}
		page.body.words += sum.words
		page.body.linkWords += sum.linkWords
		page.body.prose += sum.prose
		if within&landmarks != 0 {
			marked += sum.words
		}
		if c.keep[i] || i == c.scorer.Headline {
			page.start, page.end = min(page.start, i), i+1
		}
	}
	page.hasLandmark = 3*marked > page.body.words
	return page
}

func (c *chooser) belongsToPlainPage(block int32, page plainPage) bool {
	const linkPageProse = 30
	b := &c.page.Blocks[block]
	if suspect := c.scorer.Suspect(b.Owner); suspect != 0 && !c.page.Elements[suspect].Blocks.Has(page.start) {
		blocks := c.page.Elements[suspect].Blocks
		isInside := page.hasLandmark || (page.start < block && (block < page.end || c.headingTag(blocks.Start).IsHeading()))
		return isInside && c.readsAsContent(blocks, passageWords, poorWording/2)
	}
	isWellWorded := c.scorer.Wording(outline.Span{Start: block, End: block + 1}) > poorWording
	if c.contextOf(block)&(outline.InAside|outline.InFooter|outline.InForm) != 0 {
		return 2*b.LinkWords <= b.Words && isWellWorded
	}
	if page.hasLandmark || page.end == 0 {
		return true
	}
	if 2*b.LinkWords > b.Words {
		return block > page.start && (page.body.prose < linkPageProse || c.standsBesideContent(block))
	}
	if page.start <= block && block < page.end {
		return true
	}
	isBeside := c.standsBesideContent(block)
	return (isWellWorded && (isBeside || c.isSmall())) || (isBeside && c.page.Elements[b.Box].Tag != outline.Division)
}

// standsBesideContent reports whether a block, or its list or table, is a sibling of kept text.
func (c *chooser) standsBesideContent(block int32) bool {
	e := &c.page.Elements[c.page.Blocks[block].Box]
	for e != &c.page.Elements[0] && e.Tag > outline.Form && (e.Tag != outline.Cell || e.Blocks.Len() == 1) {
		e = &c.page.Elements[e.Parent]
	}
	return c.within(e.Blocks).keptBlocks > 0 || e.Blocks.Has(c.scorer.Headline)
}
