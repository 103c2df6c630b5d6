package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/extract/outline"
	"forage/core/table"
)

// keepWhole keeps or drops each data table, list, figure and code listing as one.
func (c *chooser) keepWhole() {
	elements := c.page.Elements
	for i := int32(1); int(i) < len(elements); i++ {
		e := &elements[i]
		sum := c.within(e.Blocks)
		switch {
		case sum.keptBlocks == e.Blocks.Len():
		case sum.keptBlocks > 0 && c.isIndivisible(i):
			c.set(e.Blocks, 10*sum.keptWords >= 3*sum.words)
		case sum.keptBlocks == 0 && e.Tag == outline.Figure:
			c.set(e.Blocks, c.illustratesContent(e))
		default:
			continue
		}
		i = e.End - 1
	}
}

// illustratesContent reports whether a figure stands within kept text. One that follows the headline
// or ends the text is left to the model, as are one that links elsewhere and a credited photo.
func (c *chooser) illustratesContent(figure *outline.Element) bool {
	const leadWords = 60
	sum := c.within(figure.Blocks)
	return c.isKept(figure.Blocks.Start-1) && c.isKept(figure.Blocks.End) &&
		(c.plain || c.before[figure.Blocks.Start].keptProse > leadWords) && 2*sum.linkWords <= sum.words && figure.Within&chrome == 0 &&
		(c.plain || !isCreditedPhoto(figure.Node))
}

// photoCredits mark the stock and agency pictures that decorate an article.
var photoCredits = []string{
	"©", "photo:", "photo by", "photograph:", "photograph by", "credit:", "photo credit", "image:", "foto:", "bild:", "фото:",
	"getty", "reuters", "afp", "ap photo", "/ap", "dpa", "shutterstock", "istock", "unsplash", "alamy",
}

func isCreditedPhoto(figure *html.Node) bool {
	caption := strings.ToLower(dom.Text(figure))
	return slices.ContainsFunc(photoCredits, func(credit string) bool { return strings.Contains(caption, credit) })
}

func (c *chooser) isIndivisible(element int32) bool {
	e := &c.page.Elements[element]
	switch {
	case table.Is(e.Node):
		return e.Within&outline.InListing != 0 || table.IsData(e.Node)
	case e.Tag == outline.List:
		return !c.holdsCards(element)
	}
	return e.Tag == outline.Figure || e.Node.DataAtom == atom.Code
}

// holdsCards tells a list of posts or products, whose items have a layout, from a list of points.
func (c *chooser) holdsCards(list int32) bool {
	// Looking this far is enough, and keeps the work linear in lists within lists.
	const enough = 300
	elements := c.page.Elements
	items, parts := 0, 0
	for i := list + 1; i < min(elements[list].End, list+enough); i++ {
		e := &elements[i]
		switch {
		case e.Blocks.Len() == 0:
		case e.Tag == outline.Item:
			items++
		case e.Tag >= outline.Division && e.Tag <= outline.Form && e.Within&outline.InCode == 0:
			// A wrapper of all that its parent holds adds no layout.
			if e.Blocks != elements[e.Parent].Blocks {
				parts++
			}
		case e.Tag.IsHeading() && e.Node.Parent.DataAtom != atom.Li:
			parts++
		}
	}
	return parts > items
}
