package model

import "encoding/binary"

const (
	leaves = 64
	// leafUnit is the log odds that a leaf value of one stands for.
	leafUnit = 1.0 / 2048
	treeSize = 4 * leaves
)

// Row is the features of one block. It is longer than Width so that a byte indexes it unchecked.
type Row [256]uint8

// tree is complete and six deep, so that it is walked without a branch. Node i has children 2i and 2i+1.
type tree struct {
	feature, threshold [leaves]uint8
	leaf               [leaves]int16
}

type forest []tree

func readForest(r *reader) forest {
	records := r.records(treeSize)
	trees := make(forest, len(records)/treeSize)
	for i := range trees {
		record := records[i*treeSize:]
		copy(trees[i].feature[:], record)
		copy(trees[i].threshold[:], record[leaves:])
		for j := range leaves {
			trees[i].leaf[j] = int16(binary.LittleEndian.Uint16(record[2*leaves+2*j:]))
		}
	}
	return trees
}

func (t *tree) step(i uint, row *Row) uint {
	return 2*i + (uint(t.threshold[i])-uint(row[t.feature[i]]))>>63
}

// sum adds the leaves that each row reaches to its total. Rows go four abreast, because each step of
// one waits for the step before.
func (f forest) sum(rows *[batchSize]Row, totals *[batchSize]int32, count int) {
	for i := range f {
		t := &f[i]
		for j := 0; j < count && j <= batchSize-4; j += 4 {
			r := (*[4]Row)(rows[j:])
			a, b, c, d := t.step(1, &r[0]), t.step(1, &r[1]), t.step(1, &r[2]), t.step(1, &r[3])
			a, b, c, d = t.step(a, &r[0]), t.step(b, &r[1]), t.step(c, &r[2]), t.step(d, &r[3])
			a, b, c, d = t.step(a, &r[0]), t.step(b, &r[1]), t.step(c, &r[2]), t.step(d, &r[3])
			a, b, c, d = t.step(a, &r[0]), t.step(b, &r[1]), t.step(c, &r[2]), t.step(d, &r[3])
			a, b, c, d = t.step(a, &r[0]), t.step(b, &r[1]), t.step(c, &r[2]), t.step(d, &r[3])
			a, b, c, d = t.step(a, &r[0]), t.step(b, &r[1]), t.step(c, &r[2]), t.step(d, &r[3])
			total := (*[4]int32)(totals[j:])
			total[0] += int32(t.leaf[a%leaves])
			total[1] += int32(t.leaf[b%leaves])
			total[2] += int32(t.leaf[c%leaves])
			total[3] += int32(t.leaf[d%leaves])
		}
	}
}
