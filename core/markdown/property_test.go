package markdown_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"forage/core/dom"
	"forage/core/markdown"
)

// gfm has no Linkify, which makes links of plain text by design.
var gfm = goldmark.New(
	goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.TaskList, extension.Footnote),
	goldmark.WithRendererOptions(goldhtml.WithUnsafe()),
)

func parseBack(t testing.TB, content string) *html.Node {
	t.Helper()
	var page bytes.Buffer
	if err := gfm.Convert([]byte(content), &page); err != nil {
		t.Fatal(err)
	}
	return parse(t, page.String())
}

// Words that would be markup if they were written carelessly.
var awkward = strings.Fields("alpha beta gamma snake_case 重要 です 「 」 。 € é * ** _ __ ` `` ``` ~ ~~ # ## - -- --- + = === > | : :-: ! [ ] ( ) " +
	`[^1] [a](b) [a]: ![ [y] [!NOTE] 1. 2) 10 . , " \ \* & &amp; &#35; amp ; < <b> </p> <!-- <a@b.c> <1@b.c> ^ %`)

type generator struct {
	*rand.Rand
	strings.Builder
}

func (g *generator) element(tag, attributes string, content func()) {
	fmt.Fprintf(g, "<%s%s>", tag, attributes)
	content()
	fmt.Fprintf(g, "</%s>", tag)
}

func (g *generator) words() {
	for range 1 + g.IntN(3) {
		g.WriteString(strings.Repeat(" ", g.IntN(2)) + html.EscapeString(awkward[g.IntN(len(awkward))]))
	}
	g.WriteString(strings.Repeat(" ", g.IntN(2)))
}

func (g *generator) inline(depth int, inLink bool) {
	for range 1 + g.IntN(3) {
		switch choice := g.IntN(12); {
		case depth == 0 || choice < 5:
			g.words()
		case choice < 9:
			g.element([]string{"em", "strong", "del", "sub", "em", "strong"}[g.IntN(6)], "", func() { g.inline(depth-1, inLink) })
		case choice == 9:
			g.element("code", "", g.words)
		case choice == 10 && !inLink:
			g.element("a", ` href="https://example.com/a_(b)"`, func() { g.WriteString("to"); g.inline(depth-1, true) })
			g.WriteString("<!---->") // an element that touches a link may be given a space
		default:
			g.WriteString("<br>")
			g.words()
		}
	}
}

func (g *generator) blocks(depth int) {
	line := func() { g.inline(3, false) }
	for range 1 + g.IntN(3) {
		switch choice := g.IntN(9); {
		case depth == 0 || choice < 3:
			g.element("p", "", line)
		case choice == 3:
			g.element("h3", "", line)
		case choice == 4:
			g.element("blockquote", "", func() { g.blocks(depth - 1) })
		case choice == 5:
			g.element("pre", "", func() { g.words(); g.WriteString("\n\n\t"); g.words() })
		case choice == 6:
			g.element("table", "", func() {
				for _, cell := range []string{"th", "td", "td"} {
					g.element("tr", "", func() { g.element(cell, "", line); g.element(cell, "", g.words) })
				}
			})
		default:
			g.element([]string{"ul", "ol"}[g.IntN(2)], fmt.Sprintf(` start="%d"`, 1+9*g.IntN(2)), func() {
				for range 1 + g.IntN(3) {
					g.element("li", "", func() { g.blocks(depth - 1) })
				}
			})
		}
	}
}

// structure lists each visible character with the blocks and styles around it. Punctuation may
// leave an emphasis, so its styles are not listed.
func structure(root *html.Node) (characters []string) {
	dom.Walk(root, func(n *html.Node) bool {
		if n.Type != html.TextNode {
			return true
		}
		var blocks, styles []string
		for parent := n.Parent; parent != nil; parent = parent.Parent {
			switch parent.Data {
			case "ul", "ol", "li", "blockquote", "h3", "pre", "td", "th":
				blocks = append(blocks, parent.Data)
			case "p", "div", "body", "html", "table", "thead", "tbody", "tr", "":
			default:
				styles = append(styles, parent.Data+dom.Attr(parent, "href"))
			}
		}
		styles = slices.DeleteFunc(styles, func(style string) bool {
			return style == "strong" && slices.Contains(blocks, "h3") || style == "code" && slices.Contains(blocks, "pre")
		})
		slices.Sort(styles)
		for _, r := range n.Data {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				characters = append(characters, fmt.Sprint(string(r), blocks, slices.Compact(slices.Clone(styles))))
			} else if !unicode.IsSpace(r) {
				characters = append(characters, fmt.Sprint(string(r), blocks))
			}
		}
		return true
	})
	return characters
}

func TestMarkdownParsesBackToTheSameTextAndStructure(t *testing.T) {
	for seed := range uint64(4000) {
		g := generator{Rand: rand.New(rand.NewPCG(seed, 1))}
		if seed%4 == 0 {
			g.blocks(int(seed / 4 % 4))
		} else {
			g.element("p", "", func() { g.inline(3, false) })
		}
		page := parse(t, g.String())
		content := render(t, g.String(), markdown.Options{}).Content
		back := parseBack(t, content)
		if !slices.Equal(structure(page), structure(back)) || dom.Text(page) != dom.Text(back) {
			t.Fatalf("seed %d\npage: %s\nmarkdown:\n%s\nwant: %s\ngot:  %s", seed, g.String(), content, dom.Text(page), dom.Text(back))
		}
		if text := render(t, g.String(), markdown.Options{Format: markdown.Text}).Content; dom.FoldSpace(text) != dom.Text(page) {
			t.Fatalf("seed %d\npage: %s\ntext: %s", seed, g.String(), text)
		}
	}
}
