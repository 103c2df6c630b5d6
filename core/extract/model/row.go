package model

import "forage/core/extract/outline"

// Where each group of features starts in a row.
const (
	atBlock      = 0
	atNeighbours = atBlock + blockWidth
	atRelatives  = atNeighbours + 3*glanceWidth
	atContexts   = atRelatives + relatives*(elementWidth+2)
	atPage       = atContexts + outline.Contexts
	atBelief     = atPage + pageWidth
	// Width is the number of features.
	Width = uint32(atBelief + beliefWidth)
)

func (s *Scorer) fill(row *Row, i int) {
	b := &s.blocks[i]
	*(*[blockWidth]uint8)(row[atBlock:]) = b.shape
	for j, neighbour := range [...]int{i - 1, i + 1, int(b.heading)} {
		glance := (*[glanceWidth]uint8)(row[atNeighbours+j*glanceWidth:])
		if neighbour < 0 || neighbour >= len(s.blocks) {
			*glance = [glanceWidth]uint8{}
			continue
		}
		*glance = [glanceWidth]uint8(s.blocks[neighbour].shape[:])
	}
	for j, relative := range b.relatives {
		at := atRelatives + j*(elementWidth+2)
		*(*[elementWidth]uint8)(row[at:]) = s.elements[relative].shape
		*(*[2]uint8)(row[at+elementWidth:]) = s.belief.elements[relative]
	}
	within := s.page.Elements[s.page.Blocks[i].Owner].Within
	for j := range outline.Contexts {
		row[atContexts+j] = uint8(within >> j & 1)
	}
	*(*[pageWidth]uint8)(row[atPage:]) = s.pageShape
	*(*[beliefWidth]uint8)(row[atBelief:]) = s.describeBelief(int32(i))
}
