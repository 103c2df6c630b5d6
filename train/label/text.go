// Package label turns a corpus's ground truth into a label for each block of a page.
//
// A label is the share of a block that is content, and its trust is how much training should heed it.
package label

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"forage/bench/score"
	"forage/core/extract/outline"
)

// seedWords is the shortest run of words that counts as a match wherever it lies.
const seedWords = 4

// alignment pairs the words of a page with those of its true text, each at most once.
type alignment struct {
	page, truth []string
	// starts[i] is the first word of block i.
	starts []int
	// match is the true word that each word of the page is paired with, or -1.
	match []int
	taken []bool
}

// ByText labels a page whose whole true text is known.
func ByText(page *outline.Page, truth string) (labels, trust []float32) {
	a := alignment{truth: score.Words(truth)}
	for i := range page.Blocks {
		a.starts = append(a.starts, len(a.page))
		a.page = append(a.page, score.Words(blockText(page, i, " "))...)
	}
	a.starts = append(a.starts, len(a.page))
	a.match, a.taken = slices.Repeat([]int{-1}, len(a.page)), make([]bool, len(a.truth))
	a.tile()
	a.fillGaps()
	a.placeStrays()

	labels, trust = make([]float32, len(page.Blocks)), make([]float32, len(page.Blocks))
	found := 0
	for i := range labels {
		matched := a.matched(i)
		found += matched
		if words := a.starts[i+1] - a.starts[i]; words > 0 {
			// Stray matches and small edits say nothing of whether a block was chosen.
			labels[i] = max(0, min(1, (float32(matched)/float32(words)-0.15)/0.7))
		}
	}
	// A true text that is mostly not on the page says little about the page.
	coverage := float32(found) / float32(max(1, len(a.truth)))
	for i := range trust {
		if a.starts[i+1] > a.starts[i] {
			trust[i] = max(0, min(1, 2*coverage-0.5))
		}
	}
	doubtOmissions(page, labels, trust)
	doubtChrome(page, labels, trust)
	return labels, trust
}

func blockText(page *outline.Page, block int, separator string) string {
	var parts []string
	span := page.Blocks[block].Leaves
	for _, leaf := range page.Leaves[span.Start:span.End] {
		if leaf.Node.Type == html.TextNode {
			parts = append(parts, leaf.Node.Data)
		}
	}
	return strings.Join(parts, separator)
}

func (a *alignment) matched(block int) int {
	count := 0
	for _, match := range a.match[a.starts[block]:a.starts[block+1]] {
		if match >= 0 {
			count++
		}
	}
	return count
}

type run struct {
	page, truth, length int
}

// tile pairs the longest common runs first, so that a heading goes with its section and not with
// its copy in a table of contents.
func (a *alignment) tile() {
	runs := a.commonRuns()
	slices.SortStableFunc(runs, func(x, y run) int { return cmp.Compare(y.length, x.length) })
	for _, r := range runs {
		free := 0
		for i := 0; i <= r.length; i++ {
			if i < r.length && a.match[r.page+i] < 0 && !a.taken[r.truth+i] {
				free++
				continue
			}
			if free >= seedWords {
				a.pair(run{r.page + i - free, r.truth + i - free, free})
			}
			free = 0
		}
	}
}

func (a *alignment) commonRuns() []run {
	const mostPlaces = 60
	places := map[[seedWords]string][]int{}
	for i := 0; i+seedWords <= len(a.truth); i++ {
		if seed := [seedWords]string(a.truth[i:]); len(places[seed]) < mostPlaces {
			places[seed] = append(places[seed], i)
		}
	}
	var runs []run
	for i := 0; i+seedWords <= len(a.page); i++ {
		for _, j := range places[[seedWords]string(a.page[i:])] {
			if i > 0 && j > 0 && a.page[i-1] == a.truth[j-1] {
				continue
			}
			length := seedWords
			for i+length < len(a.page) && j+length < len(a.truth) && a.page[i+length] == a.truth[j+length] {
				length++
			}
			runs = append(runs, run{i, j, length})
		}
	}
	return runs
}

func (a *alignment) pair(r run) {
	for i := range r.length {
		a.match[r.page+i], a.taken[r.truth+i] = r.truth+i, true
	}
}

// fillGaps looks for the words left over on the page among those left over close by in the true text.
func (a *alignment) fillGaps() {
	const reach = 40
	for _, forwards := range []bool{true, false} {
		anchor, idle := -1, 0
		for step := range len(a.starts) - 1 {
			block := step
			if !forwards {
				block = len(a.starts) - 2 - step
			}
			if at := a.firstMatch(block); at >= 0 {
				anchor, idle = at, 0
			}
			if idle++; anchor < 0 || idle > reach {
				continue
			}
			words := a.starts[block+1] - a.starts[block]
			from, to := max(0, anchor-reach-words), min(len(a.truth), anchor+reach+2*words)
			if !a.placeWhole(block, from, to) && words >= seedWords {
				a.placeLoosely(block, from, to)
			}
			if at := a.lastMatch(block); at >= 0 && forwards {
				anchor, idle = at, 0
			}
		}
	}
}

func (a *alignment) firstMatch(block int) int {
	for _, match := range a.match[a.starts[block]:a.starts[block+1]] {
		if match >= 0 {
			return match
		}
	}
	return -1
}

func (a *alignment) lastMatch(block int) int {
	return slices.Max(append([]int{-1}, a.match[a.starts[block]:a.starts[block+1]]...))
}

func (a *alignment) placeWhole(block, from, to int) bool {
	words := a.page[a.starts[block]:a.starts[block+1]]
	if len(words) == 0 || a.matched(block) > 0 {
		return false
	}
	for at := from; at+len(words) <= to; at++ {
		if slices.Equal(a.truth[at:at+len(words)], words) && !slices.Contains(a.taken[at:at+len(words)], true) {
			a.pair(run{a.starts[block], at, len(words)})
			return true
		}
	}
	return false
}

// placeLoosely pairs single words, in any order, if that accounts for most of the block.
func (a *alignment) placeLoosely(block, from, to int) {
	words, matched := a.starts[block+1]-a.starts[block], a.matched(block)
	if matched == words {
		return
	}
	free := map[string][]int{}
	for at := from; at < to; at++ {
		if !a.taken[at] {
			free[a.truth[at]] = append(free[a.truth[at]], at)
		}
	}
	var pairs []run
	for i := a.starts[block]; i < a.starts[block+1]; i++ {
		if places := free[a.page[i]]; a.match[i] < 0 && len(places) > 0 {
			pairs, free[a.page[i]] = append(pairs, run{i, places[0], 1}), places[1:]
		}
	}
	if 10*(matched+len(pairs)) >= 7*words {
		for _, r := range pairs {
			a.pair(r)
		}
	}
}

// placeStrays finds short blocks, such as the names in a listing, that have no longer match nearby.
func (a *alignment) placeStrays() {
	for block := range len(a.starts) - 1 {
		if words := a.starts[block+1] - a.starts[block]; words >= 2 && words < seedWords {
			a.placeWhole(block, 0, len(a.truth))
		}
	}
}
