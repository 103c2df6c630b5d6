package extract

import (
	"slices"

	"forage/core/extract/model"
	"forage/core/extract/outline"
)

// chrome is where a page puts what is not its content.
const chrome = outline.InNav | outline.InFooter | outline.InAside | outline.InDialog

// chooser turns the probabilities of a page's blocks into a selection. It is pooled for its memory.
type chooser struct {
	page   outline.Page
	scorer model.Scorer
	// plain is what isPlain says of the page.
	plain bool
	// keep has an entry for each block.
	keep []bool
	// before[i] totals the blocks before block i, as of the last call of tally.
	before []totals
	// keptLeaves[i] counts the kept leaves before leaf i.
	keptLeaves []int32
	// kinds and balance are scratch space.
	kinds   outline.Index
	balance []int32
}

type totals struct {
	words, linkWords, prose, keptBlocks, keptWords, keptProse int32
}

func (c *chooser) release() {
	// The memory of a huge page would otherwise stay in the pool for as long as small ones come.
	const mostLeaves = 50_000
	if len(c.page.Leaves) <= mostLeaves {
		c.page.Release()
		choosers.Put(c)
	}
}

func (c *chooser) choose(includeReplies bool) {
	c.keepLikely()
	c.tally()
	if c.plain = c.isPlain(); c.plain {
		c.settlePlainType()
		c.completePlainPage()
	} else {
		c.restoreGaps()
		c.keepGrid()
		c.dropRepeats()
	}
	c.tally()
	c.settleReplies(includeReplies)
	c.tally()
	c.keepWhole()
	c.tally()
	c.settleHeadings()
	c.keepHeadline()
	c.tally()
	if c.all().keptWords == 0 {
		c.keepAnything()
	}
}

// keepLikely keeps the likeliest blocks, as many as give the best expected F1.
func (c *chooser) keepLikely() {
	const steps = 50
	var words, content [steps + 1]float32
	var expected float32
	for i, p := range c.scorer.Probabilities {
		size := float32(c.page.Blocks[i].Words)
		words[int(p*steps)] += size
		content[int(p*steps)] += p * size
		expected += p * size
	}
	var best, kept, hits float32
	for step := steps; step >= 0; step-- {
		kept, hits = kept+words[step], hits+content[step]
		best = max(best, 2*hits/(kept+expected+1))
	}
	// A block raises the expected F1 exactly when its probability is above half of that F1.
	// Beside one clear text a doubtful block is mostly clutter. Elsewhere, doubt means keep.
	threshold := 0.45 * best
	if c.scorer.PageType == "article" || c.scorer.PageType == "product" {
		threshold = 0.55 * best
	}
	c.keep = c.keep[:0]
	for _, p := range c.scorer.Probabilities {
		c.keep = append(c.keep, p > threshold)
	}
}

// keepAnything keeps all but the chrome or, if the page has nothing else, the chrome too.
func (c *chooser) keepAnything() {
	c.keep = c.keep[:0]
	for i := range c.page.Blocks {
		c.keep = append(c.keep, c.contextOf(int32(i))&chrome == 0)
	}
	if c.tally(); c.all().keptWords == 0 {
		c.set(c.page.Elements[0].Blocks, true)
		c.tally()
	}
}

func (c *chooser) set(blocks outline.Span, keep bool) {
	for i := blocks.Start; i < blocks.End; i++ {
		c.keep[i] = keep
	}
}

func (c *chooser) tally() {
	var sum totals
	c.before = append(slices.Grow(c.before[:0], len(c.keep)+1), sum)
	for i := range c.page.Blocks {
		b := &c.page.Blocks[i]
		prose := model.Prose(b)
		sum.words += b.Words
		sum.linkWords += b.LinkWords
		sum.prose += prose
		if c.keep[i] {
			sum.keptBlocks++
			sum.keptWords += b.Words
			sum.keptProse += prose
		}
		c.before = append(c.before, sum)
	}
}

func (c *chooser) within(blocks outline.Span) totals {
	a, b := &c.before[blocks.Start], &c.before[blocks.End]
	return totals{
		b.words - a.words, b.linkWords - a.linkWords, b.prose - a.prose,
		b.keptBlocks - a.keptBlocks, b.keptWords - a.keptWords, b.keptProse - a.keptProse,
	}
}

func (c *chooser) all() totals { return c.before[len(c.keep)] }

func (c *chooser) isKept(block int32) bool {
	return block >= 0 && int(block) < len(c.keep) && c.keep[block]
}

func (c *chooser) contextOf(block int32) outline.Context {
	return c.page.Elements[c.page.Blocks[block].Owner].Within
}
