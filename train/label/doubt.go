package label

import "forage/core/extract/outline"

// doubt scales the trust in a label that is likely wrong.
const doubt = 0.3

// doubtChrome lowers the trust in a page whose true text takes in its menus.
func doubtChrome(page *outline.Page, labels, trust []float32) {
	const manyLinks = 25
	var links float32
	for i, b := range page.Blocks {
		within := page.Elements[b.Owner].Within
		if within&(outline.InNav|outline.InFooter) != 0 && within&(outline.InMain|outline.InArticle) == 0 && b.Links > 0 {
			links += labels[i]
		}
	}
	for i := range trust {
		if links > manyLinks {
			trust[i] *= doubt
		}
	}
}

// doubtOmissions lowers the trust in unlabelled paragraphs and code among siblings that are content.
// Some true texts stop at a length limit or leave out code, which the model should not copy.
func doubtOmissions(page *outline.Page, labels, trust []float32) {
	const enoughWords = 150
	type place struct{ parent, style int32 }
	content, parents := map[place]float32{}, map[int32]bool{}
	last := 0
	for i, b := range page.Blocks {
		box := &page.Elements[b.Box]
		content[place{box.Parent, box.Style}] += labels[i] * float32(b.Words)
		if labels[i] > 0.5 && b.Words > 10 {
			last, parents[box.Parent] = i, true
		}
	}
	tail := int32(0)
	for _, b := range page.Blocks[min(last+1, len(page.Blocks)):] {
		if box := &page.Elements[b.Box]; content[place{box.Parent, box.Style}] > enoughWords {
			tail += b.Words
		}
	}
	for i, b := range page.Blocks {
		box := &page.Elements[b.Box]
		isCutOff := i > last && tail > 2*enoughWords && parents[box.Parent]
		if labels[i] < 0.5 && (isCutOff || box.Tag == outline.Code) {
			trust[i] *= doubt
		}
	}
}
