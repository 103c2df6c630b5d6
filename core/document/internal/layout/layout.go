// Package layout finds the reading order and the structure of words that are placed on pages.
//
// Distances are in points. Thresholds are in ems, that is, in multiples of the font's size.
package layout

import (
	"context"

	"golang.org/x/net/html"
)

// Font is a typeface. Words of the same one share the pointer.
type Font struct {
	Bold, Italic, Monospace bool
	// Named is false for a bitmap font, of which nothing is known.
	Named bool
	// Symbols is the name of a font of signs, and "" for one of letters.
	Symbols string
}

// Word is text without spaces in one style, or part of such. Its position is as seen with the page
// turned by Degrees, so that the word is upright: X grows to the right, and the baseline Y downwards.
type Word struct {
	Text, Link      string
	Font            *Font
	X0, X1, Y, Size float64
	// order is the word's place in the file, which is most often the order of reading.
	order       int32
	Degrees     int16
	SpaceBefore bool
}

// Dot is the centre of a small drawn shape, which may be a bullet.
type Dot struct{ X, Y float64 }

// Bookmark is an entry of the file's outline. The top has depth 1.
type Bookmark struct {
	Title string
	Depth int
}

// Page has its words in the order of the file.
type Page struct {
	Width, Height float64
	Words         []Word
	Dots          []Dot
	Bookmarks     []Bookmark
}

// Write appends the pages' content to parent. It changes their words. Only ctx makes it fail.
func Write(ctx context.Context, parent *html.Node, pages []Page) error {
	sheets := make([]*sheet, len(pages))
	for i := range pages {
		if err := ctx.Err(); err != nil {
			return err
		}
		sheets[i] = newSheet(&pages[i])
	}
	norms := measure(pages, sheets)
	dropRunningText(sheets, norms)
	var blocks []*block
	for _, sheet := range sheets {
		if err := ctx.Err(); err != nil {
			return err
		}
		for _, column := range sheet.columns() {
			blocks = norms.appendColumn(blocks, norms.blocks(column, sheet))
		}
	}
	assignHeadings(blocks, norms, sheets)
	writer := writer{parent: parent, norms: norms}
	for _, block := range blocks {
		writer.write(block)
	}
	return ctx.Err()
}
