package model

import (
	"iter"

	"forage/core/extract/outline"
	"forage/core/metadata"
)

const (
	batchSize = 32
	// hopeless is the log odds below which a block skips the later rounds.
	hopeless = -4.2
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
	rounds     int
	rows       [batchSize]Row
}

// Score runs all of the model on a page.
func (s *Scorer) Score(m *Model, page *outline.Page, meta *metadata.Metadata) {
	s.model, s.page, s.rounds = m, page, 0
	s.claims.read(meta)
	s.weighStyles()
	s.measureBlocks()
	s.measureElements()
	s.describePage(meta)
	s.describeElements()
	s.describeBlocks()
	for _, r := range m.rounds {
		s.runRound(r)
	}
}

// Family is equal for elements that are reached by the same path of tags and leading classes.
func (s *Scorer) Family(element int32) int32 { return s.elements[element].family }

// Original is the first block that has the same words as the given one.
func (s *Scorer) Original(block int32) int32 { return s.copies[s.blocks[block].copies].first }

// Families is one more than the greatest Family.
func (s *Scorer) Families() int { return len(s.families) }

// NextRows are the blocks that one more round would score, with their features. A row is valid
// until the next one.
func (s *Scorer) NextRows() iter.Seq2[int, *Row] {
	return func(yield func(int, *Row) bool) {
		s.summarizeBelief()
		for i := range s.blocks {
			if !s.isOpen(i) {
				continue
			}
			s.fill(&s.rows[0], i)
			if !yield(i, &s.rows[0]) {
				return
			}
		}
	}
}

func (s *Scorer) isOpen(block int) bool {
	return s.rounds == 0 || s.logOdds[block] > hopeless
}

func (s *Scorer) runRound(r round) {
	s.summarizeBelief()
	for next := 0; next < len(s.blocks); {
		var batch [batchSize]int
		count := 0
		for ; next < len(s.blocks) && count < batchSize; next++ {
			if s.isOpen(next) {
				s.fill(&s.rows[count], next)
				batch[count] = next
				count++
			}
		}
		var totals [batchSize]int32
		r.trees.sum(&s.rows, &totals, count)
		for j, i := range batch[:count] {
			s.setLogOdds(i, r.network.logOdds(&s.rows[j])+float32(totals[j])*leafUnit)
		}
	}
	s.rounds++
}

func (s *Scorer) setLogOdds(block int, logOdds float32) {
	s.logOdds[block], s.Probabilities[block] = logOdds, sigmoid(logOdds)
}
