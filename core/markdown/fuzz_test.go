package markdown_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/net/html"

	"forage/core/dom"
	"forage/core/fault"
	"forage/core/markdown"
)

// FuzzRender checks that no page makes the renderer panic, write broken UTF-8, or smuggle out an
// element or an address that runs code.
func FuzzRender(f *testing.F) {
	for _, fixtures := range fixtureFiles(f) {
		for _, fixture := range fixtures {
			f.Add(fixture.page)
		}
	}
	f.Fuzz(func(t *testing.T, page string) {
		root, err := dom.Parse([]byte(strings.ToValidUTF8(page, "")))
		if err != nil {
			return
		}
		requireSound(t, root, omitted(root))
	})
}

// Pieces of the fixtures in a random order reach the recognisers far more often than random bytes.
func TestShuffledMarkupWithAnyRootAndOmissionsRendersSoundly(t *testing.T) {
	var pages [][]string
	files := fixtureFiles(t)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		for _, fixture := range files[path] {
			pages = append(pages, strings.SplitAfter(fixture.page, ">"))
		}
	}
	for seed := range uint64(5000) {
		random := rand.New(rand.NewPCG(seed, 2))
		var pieces []string
		for range 1 + random.IntN(4) {
			page := pages[random.IntN(len(pages))]
			from := random.IntN(len(page)) * random.IntN(2)
			pieces = slices.Insert(pieces, random.IntN(len(pieces)+1), page[from:max(from, len(page)-random.IntN(6))]...)
		}
		root, omit := parse(t, strings.Join(pieces, "")), dom.Omitted{}
		chosen := root
		dom.Walk(root, func(n *html.Node) bool {
			omit[n] = random.IntN(30) == 0
			if n.Type == html.ElementNode && random.IntN(40) == 0 {
				chosen = n
			}
			return true
		})
		requireSound(t, chosen, omit)
	}
}

func requireSound(t *testing.T, root *html.Node, omit dom.Omitted) {
	t.Helper()
	for _, format := range formats {
		result, err := markdown.Render(root, markdown.Options{Format: format, Base: base, Omit: omit})
		if fault.Is(err, fault.ContentTooComplex) {
			return
		}
		if err != nil || !utf8.ValidString(result.Content) {
			t.Fatalf("format %d: %q, %v", format, result.Content, err)
		}
		switch format {
		case markdown.Markdown:
			back := parseBack(t, result.Content)
			requireHarmless(t, back, result.Content)
		case markdown.HTML:
			requireHarmless(t, parse(t, result.Content), result.Content)
		case markdown.Text:
		}
	}
}

func requireHarmless(t *testing.T, root *html.Node, content string) {
	t.Helper()
	dom.Walk(root, func(n *html.Node) bool {
		if n.Type == html.CommentNode || n.Data != "head" && dom.HoldsNoProse(n) || n.Type == html.ElementNode && n.DataAtom == 0 {
			t.Fatalf("%q came through:\n%s", n.Data, content)
		}
		for _, attr := range n.Attr {
			if strings.HasPrefix(attr.Key, "on") || attr.Key == "href" && strings.HasPrefix(strings.ToLower(attr.Val), "javascript:") {
				t.Fatalf("%s=%q came through:\n%s", attr.Key, attr.Val, content)
			}
		}
		return true
	})
}
