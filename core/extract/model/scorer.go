package model

import (
	"iter"

	"forage/core/extract/outline"
	"forage/core/metadata"
)

const (
	batchSize = 32
	// hopeless is the linear log odds below which a block is plainly not content.
	hopeless = -6
	// sure is the network's log odds beyond which the trees are not asked.
	sure = 3
)

// Scorer scores one page at a time and reuses its memory. The zero value is ready.
type Scorer struct {
	// Probabilities has an entry for each block.
	Probabilities []float32
	// PageType is one of PageTypes.
	PageType string
	// Headline is the block that titles the page, or -1.
	Headline int32
	// PageTokens are what the page's type is told from.
	PageTokens []uint32

	model    *Model
	page     *outline.Page
	logOdds  []float32
	styles   [][heads]float32
	blocks   []block
	elements []element
	// sums[i] totals the blocks before block i.
	sums       []sums
	families   []family
	copies     []copies
	index      outline.Index
	claims     claims
	seen       tokenSet
	knownWords uint8
	pageShape  [pageWidth]uint8
	belief     belief
	rows       [batchSize]Row
}

// Score runs all of the model on a page.
func (s *Scorer) Score(m *Model, page *outline.Page, meta *metadata.Metadata) {
	s.model, s.page = m, page
	s.claims.read(meta)
	s.weighStyles()
	s.measureBlocks()
	s.measureElements()
	s.describePage(meta)
	s.describeElements()
	s.describeBlocks()
	s.summarizeBelief()
	if m.network != nil {
		s.refine()
	}
}

// Family is equal for elements that are reached by the same path of tags and leading classes.
func (s *Scorer) Family(element int32) int32 { return s.elements[element].family }

// Original is the first block that has the same words as the given one.
func (s *Scorer) Original(block int32) int32 { return s.copies[s.blocks[block].copies].first }

// Suspect is the highest element, from the given one up, whose names are those of clutter, or zero.
func (s *Scorer) Suspect(element int32) int32 { return s.elements[element].suspect }

// Card is the lowest element around a block that holds several blocks in a form that repeats, or zero.
func (s *Scorer) Card(block int32) int32 { return s.elements[s.page.Blocks[block].Owner].card }

// Wording is the log odds that some blocks are content by their words alone.
func (s *Scorer) Wording(blocks outline.Span) float32 {
	sum := s.between(blocks)
	return sum.amid / float32(max(sum.words, 1))
}

// Families is one more than the greatest Family.
func (s *Scorer) Families() int { return len(s.families) }

// Rows are the features of the blocks that the linear scores leave open, after a Score with a model
// that has only those. A row is valid until the next one.
func (s *Scorer) Rows() iter.Seq2[int, *Row] {
	return func(yield func(int, *Row) bool) {
		for i := range s.blocks {
			if s.logOdds[i] < hopeless {
				continue
			}
			s.fill(&s.rows[0], i)
			if !yield(i, &s.rows[0]) {
				return
			}
		}
	}
}

// refine replaces the linear scores by the network's, averaged with the trees' where it is unsure.
func (s *Scorer) refine() {
	for next := 0; next < len(s.blocks); {
		var batch [batchSize]int
		count := 0
		for ; next < len(s.blocks) && count < batchSize; next++ {
			if s.logOdds[next] < hopeless {
				continue
			}
			s.fill(&s.rows[count], next)
			s.setLogOdds(next, s.model.network.logOdds(&s.rows[count]))
			if logOdds := s.logOdds[next]; -sure < logOdds && logOdds < sure {
				batch[count] = next
				count++
			}
		}
		var totals [batchSize]int32
		s.model.trees.sum(&s.rows, &totals, count)
		for j, i := range batch[:count] {
			s.setLogOdds(i, (s.logOdds[i]+float32(totals[j])*leafUnit)/2)
		}
	}
}

func (s *Scorer) setLogOdds(block int, logOdds float32) {
	s.logOdds[block], s.Probabilities[block] = logOdds, sigmoid(logOdds)
}
