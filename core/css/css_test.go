package css

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"forage/core/dom"
)

func TestCombinatorsAgreeWithCascadia(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	for range 500 {
		var page, source strings.Builder
		for range 40 {
			page.WriteString(pick("<div>", "<span>", `<div class="a" title="x > y">`, "</div>", "</span>", "x"))
		}
		for i := range 1 + random.IntN(4) {
			if i > 0 {
				source.WriteString(pick(" ", ">", " > ", " + ", "~", " , "))
			}
			source.WriteString(pick("div", "span", ".a", `[title="x > y"]`, "div:nth-child(2n + 1)", "div:not(span .a)"))
		}
		root, _ := dom.Parse([]byte(page.String()))
		parsed, err := Parse("selector", source.String())
		if err != nil {
			t.Fatal(err)
		}
		found, _ := parsed.Match(root)
		want := cascadia.MustCompile(source.String()).MatchAll(root)
		if len(found) != len(want) || slices.ContainsFunc(want, func(n *html.Node) bool { return !found[n] }) {
			t.Fatalf("%q in %s: %d matches, want %d", source.String(), page.String(), len(found), len(want))
		}
	}
}
