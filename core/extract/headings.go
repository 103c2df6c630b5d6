package extract

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/extract/outline"
)

// wholes are the contexts in which keepWhole has the last word.
const wholes = outline.InFigure | outline.InTable | outline.InList

// settleHeadings keeps the heading of a kept section and drops that of a dropped one.
func (c *chooser) settleHeadings() {
	count := int32(len(c.keep))
	// ends[tag] is where a section under a heading of that rank ends, going backwards.
	var ends [outline.H1 + 1]int32
	for tag := range ends {
		ends[tag] = count
	}
	nextKept := count
	for i := count - 1; i >= 0; i-- {
		if tag := c.headingTag(i); tag.IsHeading() {
			c.settleHeading(i, min(ends[tag], c.reach(i)), nextKept)
			for lower := outline.H6; lower <= tag; lower++ {
				ends[lower] = i
			}
		} else if nextKept == i+1 && c.labelsNext(i) {
			c.keep[i] = true
		}
		if c.keep[i] {
			nextKept = i
		}
	}
}

// labelsNext finds what does a heading's work for a fold: its summary, or the question on its button.
func (c *chooser) labelsNext(block int32) bool {
	b := &c.page.Blocks[block]
	box := &c.page.Elements[b.Box]
	if box.Node.DataAtom == atom.Summary {
		return c.sharesParent(block, block+1)
	}
	within := c.contextOf(block)
	return b.Ending == outline.Question && within&outline.InControl != 0 && within&(chrome|wholes) == 0
}

func (c *chooser) headingTag(block int32) outline.Tag {
	e := &c.page.Elements[c.page.Blocks[block].Box]
	for !e.Tag.IsHeading() && e.Within&outline.InHeading != 0 {
		e = &c.page.Elements[e.Parent]
	}
	return e.Tag
}

// reach is the end of the lowest element that holds a heading and something substantial after it.
func (c *chooser) reach(heading int32) int32 {
	const subtitleWords = 8
	e := c.page.Blocks[heading].Box
	for e != 0 && c.before[c.page.Elements[e].Blocks.End].words-c.before[heading+1].words < subtitleWords {
		e = c.page.Elements[e].Parent
	}
	return c.page.Elements[e].Blocks.End
}

func (c *chooser) settleHeading(heading, end, nextKept int32) {
	const (
		// sentenceWords is the length from which a heading says something by itself.
		sentenceWords = 12
		bylineWords   = 12
	)
	b := &c.page.Blocks[heading]
	inWhole := c.contextOf(heading)&wholes != 0
	switch {
	case nextKept < end:
		skipped := c.before[nextKept].words - c.before[heading+1].words
		if skipped <= bylineWords && (!inWhole || c.sharesParent(heading, nextKept)) {
			c.keep[heading] = true
		}
	case end > heading+1 && !inWhole && b.LinkWords == 0 && b.Words < sentenceWords && heading != c.scorer.Headline:
		// Where headings are all that is kept, as on a page of teasers, they are the content.
		if sum := c.all(); 2*sum.keptProse > sum.keptWords {
			c.keep[heading] = false
		}
	}
}

func (c *chooser) sharesParent(heading, block int32) bool {
	box := &c.page.Elements[c.page.Blocks[heading].Box]
	return c.page.Elements[box.Parent].Blocks.Has(block)
}

// keepHeadline keeps the page's title when most of the content comes after it.
func (c *chooser) keepHeadline() {
	headline := c.scorer.Headline
	if headline < 0 || c.headingTag(headline) != outline.H1 {
		return
	}
	if 2*c.before[headline].keptWords < c.all().keptWords {
		c.keep[headline] = true
	}
}

// liftHeadline takes an article's headline out of its body if that is the title, which callers get
// beside the content. On other pages the h1 is part of what the page says.
func (c *chooser) liftHeadline(title string) *html.Node {
	headline := c.scorer.Headline
	if c.plain || c.scorer.PageType != "article" || !c.isKept(headline) || c.all().keptBlocks == 1 {
		return nil
	}
	box := &c.page.Elements[c.page.Blocks[headline].Box]
	if box.Tag != outline.H1 || box.Blocks.Len() != 1 || !strings.EqualFold(dom.Text(box.Node), title) {
		return nil
	}
	c.keep[headline] = false
	c.tally()
	return box.Node
}
