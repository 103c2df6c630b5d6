package outline

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"forage/core/dom"
)

func read(t *testing.T, markup string) *Page {
	t.Helper()
	root, err := dom.Parse([]byte(markup))
	if err != nil {
		t.Fatal(err)
	}
	var page Page
	page.Read(root, nil, "quay.test")
	return &page
}

func TestBlocksAreWhatABrowserSetsApart(t *testing.T) {
	page := read(t, `<div>a <b>b</b><p>c<br>d<br> <br>e</p>f</div><script>x</script><pre><div>g</div><br><br><div>h</div></pre><p> </p>`)
	var got []string
	for _, b := range page.Blocks {
		var text strings.Builder
		for _, leaf := range page.Leaves[b.Leaves.Start:b.Leaves.End] {
			if leaf.Node.Type == html.TextNode {
				text.WriteString(leaf.Node.Data)
			}
		}
		got = append(got, text.String())
	}
	if want := []string{"a b", "cd", "e", "f", "gh"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLinksAreCountedByWhereTheyLead(t *testing.T) {
	b := read(t, `<p>See <a href="/a">one</a>, <a href="https://www.quay.test/b">two</a>, <a href="#c">three</a>,
<a href="//else.test">four five</a> and <a name="x">six</a>.`).Blocks[0]
	if got, want := []int32{b.Words, b.LinkWords, b.Links, b.PageLinks, b.ForeignLinks}, []int32{8, 5, 4, 1, 1}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestASentenceHasAboutOneLengthInEveryScript(t *testing.T) {
	for _, sentence := range []string{
		"Trade doubled within ten years, and wool and timber were shipped to ports abroad.",
		"За десять лет торговля выросла вдвое, а шерсть и лес вывозили в заграничные порты.",
		"十年之内贸易额翻了一番，羊毛和木材被运往海外的港口。",
		"貿易は十年で倍増し、羊毛と木材が海外の港へ運ばれていった。",
		"การค้าเพิ่มขึ้นเป็นสองเท่าภายในสิบปี และขนแกะกับไม้ถูกส่งไปยังท่าเรือต่างประเทศ",
	} {
		if b := read(t, sentence).Blocks[0]; b.Words < 11 || b.Words > 17 || b.Stops != 1 {
			t.Errorf("%d words and %d stops in %s", b.Words, b.Stops, sentence)
		}
	}
}

func TestNamesIgnoreSpelling(t *testing.T) {
	want := []uint32{Token("<", "p"), Token("", "post"), Token("", "body"), Token("", "postbody")}
	for _, name := range []string{"post-body", "postBody", "POST__BODY2"} {
		page := read(t, `<p class="`+name+`">x`)
		span := page.Styles[page.Elements[page.Blocks[0].Box].Style].Tokens
		if got := page.Names[span.Start:span.End]; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestIndexAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var index Index
	for range 3 {
		index.Reset()
		numbers := map[uint64]int32{}
		for range 20_000 {
			key := random.Uint64N(9000)
			want, known := numbers[key]
			if !known {
				want = int32(len(numbers))
				numbers[key] = want
			}
			if got, first := index.Number(key); got != want || first == known {
				t.Fatalf("key %d: got %d, %v, want %d, %v", key, got, first, want, !known)
			}
		}
	}
}

func TestElementsNamedAfterTheirTagsKeepTheirOwnStyles(t *testing.T) {
	var markup strings.Builder
	for letter := 'a'; letter <= 'z'; letter++ {
		fmt.Fprintf(&markup, `<x-%c class="x-%[1]c">text</x-%[1]c>`, letter)
	}
	if page := read(t, markup.String()); len(page.Styles) != len(read(t, "text").Styles)+26 {
		t.Errorf("got %d styles", len(page.Styles))
	}
}
