package markdown_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/net/html"

	"forage/core/dom"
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
		for _, format := range formats {
			result, err := markdown.Render(root, markdown.Options{Format: format, Base: base, Omit: omitted(root)})
			if err != nil {
				return
			}
			if !utf8.ValidString(result.Content) {
				t.Fatalf("format %d is not UTF-8: %q", format, result.Content)
			}
			switch format {
			case markdown.Markdown:
				requireHarmless(t, parseBack(t, result.Content), result.Content)
			case markdown.HTML:
				requireHarmless(t, parse(t, result.Content), result.Content)
			case markdown.Text:
			}
		}
	})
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
