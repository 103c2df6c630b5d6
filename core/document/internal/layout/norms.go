package layout

import (
	"math"
	"slices"
)

// norms is what is usual in a document.
type norms struct {
	size float64
	// pitches go from a size, in half points, to the usual distance between lines, in ems.
	pitches map[int]float64
	// bold and monospace are set if most text is, so that they mark nothing.
	bold, monospace bool
	// words has those that occur unbroken, in lower case.
	words map[string]bool
}

func halfPoints(size float64) int { return int(math.Round(size * 2)) }

func measure(pages []Page, sheets []*sheet) *norms {
	n := &norms{pitches: map[int]float64{}, words: map[string]bool{}}
	markMonospace(pages)
	sizes, pitches := map[int]int{}, map[int]map[int]int{}
	var all, bold, monospace, sentenceEnds float64
	for _, s := range sheets {
		phrases := phrasesIn(s.lines)
		slices.SortFunc(phrases, func(a, b *line) int { return int(a.first - b.first) })
		for i, l := range phrases {
			size, letters := halfPoints(l.size), float64(l.letters)
			code := l.share(func(w *Word) bool { return w.Font.Monospace })
			// Cells and code count for less: the usual size is that of the prose.
			if sizes[size] += l.letters; l.letters > 30 && code < 0.5 {
				sizes[size] += 4 * l.letters
			}
			all, bold, monospace = all+letters, bold+letters*l.share(func(w *Word) bool { return w.Font.Bold }), monospace+letters*code
			sentenceEnds += n.noteWords(l)
			if above := phrases[max(i-1, 0)]; halfPoints(above.size) == size && above.letters > 15 && l.y-above.y > 0.8*l.size && l.y-above.y < 2.6*l.size {
				if pitches[size] == nil {
					pitches[size] = map[int]int{}
				}
				if !endsSentence(above.words[len(above.words)-1].Text) && !startsUpper(l.words[0].Text) {
					pitches[size][int(math.Round((l.y-above.y)/l.size*20))]++
				}
			}
		}
	}
	const lettersPerSentence = 400
	n.size, n.bold = float64(commonest(sizes))/2, bold > 0.7*all
	n.monospace = monospace > 0.95*all && sentenceEnds*lettersPerSentence > all
	for size, counts := range pitches {
		n.pitches[size] = float64(commonest(counts)) / 20
	}
	return n
}

// commonest is the key with the highest count, the lowest of several, or 0.
func commonest(counts map[int]int) (best int) {
	most := 0
	for key, count := range counts {
		if count > most || count == most && key < best {
			best, most = key, count
		}
	}
	return best
}

// markMonospace finds by measuring the fonts whose names do not tell.
func markMonospace(pages []Page) {
	type sample struct {
		advance     float64
		even, count int
	}
	const enough = 40
	samples := map[*Font]*sample{}
	for _, page := range pages {
		for i := range page.Words {
			word := &page.Words[i]
			s := samples[word.Font]
			if s != nil && s.count >= enough || len(word.Text) < 3 || !startsLower(word.Text) || !isASCII(word.Text) {
				continue
			}
			advance := (word.X1 - word.X0) / word.Size / float64(len(word.Text))
			if s == nil {
				s = &sample{advance: advance}
				samples[word.Font] = s
			}
			if s.count++; math.Abs(advance-s.advance) < 0.003 {
				s.even++
			}
		}
	}
	for font, s := range samples {
		// The Latin letters of East Asian fonts are half an em wide, and are no code.
		if s.count >= 12 && s.even*10 >= s.count*9 && s.advance > 0.51 {
			font.Monospace = true
		}
	}
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= 0x80 {
			return false
		}
	}
	return true
}
