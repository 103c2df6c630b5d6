package model

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"testing"
)

func randomRow(random *rand.Rand) (row Row) {
	for i := range row {
		row[i] = uint8(random.IntN(top + 1))
	}
	return row
}

func TestForestAgreesWithAPlainWalk(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	trees := make(forest, 5)
	for i := range trees {
		for j := range leaves {
			trees[i].feature[j], trees[i].threshold[j] = uint8(random.IntN(256)), uint8(random.IntN(top))
			trees[i].leaf[j] = int16(random.IntN(2000) - 1000)
		}
	}
	var rows [batchSize]Row
	for i := range rows {
		rows[i] = randomRow(random)
	}
	for _, count := range []int{1, 7, batchSize} {
		var totals [batchSize]int32
		trees.sum(&rows, &totals, count)
		for i := range count {
			var want int32
			for _, tree := range trees {
				node := 1
				for node < leaves {
					node = 2*node + int(flag(rows[i][tree.feature[node]] > tree.threshold[node]))
				}
				want += int32(tree.leaf[node-leaves])
			}
			if totals[i] != want {
				t.Errorf("row %d of %d: got %d, want %d", i, count, totals[i], want)
			}
		}
	}
}

func TestPackedNetworkAgreesWithPlainArithmetic(t *testing.T) {
	const units = lanes * laneWords
	random := rand.New(rand.NewPCG(2, 2))
	var weights [Width + 1][units]int32
	var outputs [units + 1]float32
	for i := range weights {
		for j := range units {
			weights[i][j] = random.Int32N(201) - 100
		}
	}
	for i := range outputs {
		outputs[i] = random.Float32() - 0.5
	}
	file, _ := binary.Append(nil, binary.LittleEndian, weights)
	file, _ = binary.Append(file, binary.LittleEndian, outputs)
	packed := readNetwork(&reader{rest: file})
	for range 50 {
		row, want := randomRow(random), outputs[units]
		for j := range units {
			sum := weights[Width][j]
			for i := range Width {
				sum += int32(row[i]) * weights[i][j]
			}
			want += float32(max(sum, 0)) * laneUnit * outputs[j]
		}
		if got := packed.logOdds(&row); math.Abs(float64(got-want)) > 1e-3 {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestParseRefusesAFileThatIsCutOrFromOtherFeatures(t *testing.T) {
	file, err := os.ReadFile("../model.bin")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Parse(file); err != nil {
		t.Fatal(err)
	}
	for size := 0; size < len(file); size += 1 + size/3 {
		if _, err := Parse(file[:size]); err == nil {
			t.Errorf("the first %d bytes were accepted", size)
		}
	}
	file[len(magic)]--
	if _, err := Parse(file); err == nil {
		t.Error("another number of features was accepted")
	}
}
