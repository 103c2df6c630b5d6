package label

import (
	"slices"
	"strings"

	"forage/bench/score"
	"forage/core/extract/model"
	"forage/core/extract/outline"
)

// Quoted is the trust in a block that holds a phrase. Blocks labelled by inference have at most one.
const Quoted = 2

// ByPhrases labels a page of which a few wanted and unwanted phrases are known. The wanted ones
// mostly come from the start, middle and end of the text, so they also tell where it lies.
func ByPhrases(page *outline.Page, with, without []string) (labels, trust []float32) {
	labels, trust = make([]float32, len(page.Blocks)), make([]float32, len(page.Blocks))
	texts := make([]string, len(page.Blocks))
	for i := range texts {
		texts[i] = squeeze(blockText(page, i, ""))
	}
	var wanted []int32
	for _, phrase := range with {
		if found := blocksWith(texts, phrase); len(found) == 1 {
			wanted = append(wanted, found[0])
		}
	}
	slices.Sort(wanted)
	if wanted = slices.Compact(wanted); len(wanted) >= 2 {
		infer(page, wanted, labels, trust)
	}
	for _, phrase := range without {
		found := blocksWith(texts, phrase)
		for _, block := range found {
			labels[block], trust[block] = 0, 1
			if len(found) <= 2 {
				trust[block] = Quoted
			}
		}
	}
	for _, block := range wanted {
		labels[block], trust[block] = 1, Quoted
	}
	return labels, trust
}

func squeeze(text string) string {
	return strings.Join(strings.Fields(text), "")
}

func blocksWith(texts []string, phrase string) []int32 {
	if len(score.Words(phrase)) == 0 {
		return nil
	}
	phrase = squeeze(phrase)
	var found []int32
	for i, text := range texts {
		if strings.Contains(text, phrase) {
			found = append(found, int32(i))
		}
	}
	return found
}

// infer labels the siblings of wanted blocks as content, and what lies outside their element as not.
func infer(page *outline.Page, wanted []int32, labels, trust []float32) {
	first, last := wanted[0], wanted[len(wanted)-1]
	frame := page.Elements[page.Common(page.Blocks[first].Owner, page.Blocks[last].Owner)].Blocks
	parents := map[int32]bool{}
	for _, block := range wanted {
		parents[page.Elements[page.Blocks[block].Box].Parent] = true
	}
	for i := range page.Blocks {
		block, b := int32(i), &page.Blocks[i]
		box := &page.Elements[b.Box]
		prose := model.Prose(b) > 0
		plain := box.Tag >= outline.Quote && 2*b.LinkWords < b.Words
		isSibling := parents[box.Parent] || (box.Tag == outline.Item && parents[page.Elements[box.Parent].Parent])
		switch {
		case first < block && block < last && isSibling && (plain || prose):
			labels[i], trust[i] = 1, 1
		case frame.Has(block):
			if isSibling && plain && prose && !page.Styles[box.Style].Named {
				labels[i], trust[i] = 0.9, 0.4
			}
		case block < frame.Start && block > frame.Start-12 && (prose || box.Tag.IsHeading()):
			// The headline and the lead often stand just before the text's element.
		case prose && block >= frame.End && box.Style == page.Elements[page.Blocks[last].Box].Style && block < frame.End+12:
			// So may the text go on just after it.
		default:
			trust[i] = 0.7
		}
	}
}
