package layout

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"forage/core/document/internal/tree"
	"forage/core/dom"
)

var (
	testFonts = []*Font{{Named: true}, {Named: true}, {Bold: true}, {Monospace: true}, {Italic: true}}
	// awkward words steer the layout: markers, leaders, hyphens, tags and other scripts.
	awkward = []string{"•", "•x", "1.", "(a)", "-", "......", ".", "ab-", "and", "[Function]", "(1)", "=", "7", "שלום", ")", "港の", "A", "http://a/", "End."}
)

// randomPage has words in rough rows and columns, and returns the ones that occur nowhere else.
func randomPage(random *rand.Rand, number int) (page Page, unique []string) {
	page = Page{Width: 600, Height: 800, Bookmarks: []Bookmark{{"w", 1 + random.IntN(3)}}}
	x, y, size, font, degrees := 50.0, 200.0, 10.0, testFonts[0], int16(0)
	for i := range random.IntN(300) {
		switch random.IntN(24) {
		case 0, 1, 2, 3:
			x, y = 50+float64(random.IntN(3))*150, y+float64(random.IntN(4))*6
		case 4:
			x += 40
		case 5:
			x, y = random.Float64()*500, 200+random.Float64()*100
		case 6:
			size, font = []float64{10, 10, 10, 7, 14, 30}[random.IntN(6)], testFonts[random.IntN(len(testFonts))]
			degrees = int16(random.IntN(10) / 9 * 90)
		case 7:
			page.Dots = append(page.Dots, Dot{x - 8, y - 3})
		}
		text := awkward[random.IntN(len(awkward))]
		if random.IntN(3) > 0 {
			text = fmt.Sprintf("w%dp%dw", i, number)
			unique = append(unique, text)
		}
		width := float64(len(text)) * size / 2
		page.Words = append(page.Words, Word{Text: text, Font: font, X0: x, X1: x + width, Y: min(y, 600), Size: size, Degrees: degrees, SpaceBefore: true})
		x += width + size*0.3
	}
	return page, unique
}

func checkNothingIsLost(t *testing.T, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	var pages []Page
	var unique []string
	for number := range 1 + random.IntN(3) {
		page, words := randomPage(random, number)
		pages, unique = append(pages, page), append(unique, words...)
	}
	doc, body := tree.New()
	if err := Write(t.Context(), body, pages); err != nil {
		t.Fatal(err)
	}
	text := dom.Text(doc.Root)
	for _, word := range unique {
		if count := strings.Count(text, word); count != 1 {
			t.Fatalf("seed %d: %s occurs %d times", seed, word, count)
		}
	}
}

func TestEveryWordComesOutOnceWhereverItStands(t *testing.T) {
	for seed := range uint64(200) {
		checkNothingIsLost(t, seed)
	}
}

func FuzzLayout(f *testing.F) {
	f.Add(uint64(1000))
	f.Fuzz(checkNothingIsLost)
}
