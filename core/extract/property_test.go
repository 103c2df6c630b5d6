package extract_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/bench/score"
	"forage/core/dom"
	"forage/core/extract"
	"forage/core/table"
)

func randomMarkup(random *rand.Rand, depth int) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	text := func() string {
		return pick(harbour, trade, "Share", "Log in", `<a href="/x">More stories</a>`, "$12", "港口", "<b>Note:</b> see below")
	}
	var page strings.Builder
	for range 1 + random.IntN(5) {
		switch kind := random.IntN(12); {
		case kind < 4 && depth > 0:
			tag := pick("div", "div", "section", "article", "nav", "aside", "footer", "span", "form", "main")
			fmt.Fprintf(&page, `<%s class="%s">%s</%[1]s>`, tag, pick("content", "sidebar", "comments", "hidden", "ad", "a", "b"), randomMarkup(random, depth-1))
		case kind == 4:
			page.WriteString("<ul><li>" + text() + "<li>" + text() + "<ol><li>" + text() + "</ol></ul>")
		case kind == 5:
			page.WriteString("<table><tr><th>Key<th>Value<tr><td>" + text() + "<td>" + text() + "</table>")
		case kind == 6:
			page.WriteString(`<figure><img src="a.png"><figcaption><p>` + text() + "<p>" + text() + "</figcaption></figure>")
		case kind == 7:
			page.WriteString("<pre><div>" + text() + "</div><br><br><div class=comment>" + text() + "</div></pre>")
		case kind == 8:
			fmt.Fprintf(&page, "<h%d>%s</h%[1]d>", 1+random.IntN(3), text())
		default:
			page.WriteString(pick("<p>"+text()+"</p>", text(), "<hr>", "<br><br>", `<img src="b.png">`))
		}
	}
	return page.String()
}

func isIndivisible(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Ul, atom.Figure, atom.Pre:
		return true
	}
	return n.DataAtom == atom.Table && table.IsData(n)
}

func TestSelectionsKeepTablesListsFiguresAndCodeWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for i := range 1500 {
		page := randomMarkup(random, 3)
		if i%2 == 0 {
			page = template("Port", page)
		}
		root := parse(t, []byte(page))
		omit := extract.Main(root, extract.Options{IncludeReplies: i%3 == 0}).Omit
		dom.Walk(root, func(n *html.Node) bool {
			if !omit[n] && isIndivisible(n) && dom.Attr(n, "class") == "" {
				dom.Walk(n, func(part *html.Node) bool {
					if omit[part] {
						t.Fatalf("%q was cut out of a %s in %s", dom.Text(part), n.Data, page)
					}
					return true
				})
			}
			return !omit[n]
		})
	}
}

func TestConcurrentSelectionsAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	var group sync.WaitGroup
	for range 20 {
		root := parse(t, []byte(template("Port", randomMarkup(random, 4))))
		want := render(t, extract.Main(root, extract.Options{}))
		for range 3 {
			group.Go(func() {
				if got := render(t, extract.Main(root, extract.Options{})); got != want {
					t.Errorf("got %q, then %q", want, got)
				}
			})
		}
	}
	group.Wait()
}

// FuzzMain checks that a page that shows words never comes out empty, and that nothing hidden comes out.
func FuzzMain(f *testing.F) {
	random := rand.New(rand.NewPCG(5, 5))
	for range 60 {
		f.Add(randomMarkup(random, 2))
	}
	f.Add(template("Port", paragraphs(harbour)))
	f.Add(`<style>.a{display:none}}@media{</style><frameset><p class=a style="left:-">x`)
	f.Fuzz(func(t *testing.T, page string) {
		root, err := dom.Parse([]byte(page))
		if err != nil {
			return
		}
		chosen, visible := extract.Main(root, extract.Options{}), extract.Visible(root)
		if chosen.Root != root {
			return
		}
		for n := range visible.Omit {
			if !chosen.Omit[n] {
				t.Errorf("a hidden %s was kept", n.Data)
			}
		}
		if hasText(visible) && !hasText(chosen) {
			t.Error("the selection is empty")
		}
	})
}

func hasText(selection extract.Selection) bool {
	found := false
	dom.Walk(selection.Root, func(n *html.Node) bool {
		shown := !selection.Omit[n] && !dom.HoldsNoProse(n)
		found = found || (shown && n.Type == html.TextNode && len(score.Words(n.Data)) > 0)
		return shown
	})
	return found
}
