package markdown_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/bench/corpus"
	"forage/core/dom"
	"forage/core/markdown"
)

// kept is what the markdown of two converters can be compared by.
type kept struct {
	listings      []string
	notes, images int
}

func keptIn(t *testing.T, content string) (k kept) {
	t.Helper()
	dom.Walk(parseBack(t, content), func(n *html.Node) bool {
		switch {
		case n.DataAtom == atom.Pre && n.FirstChild.FirstChild != nil:
			k.listings = append(k.listings, strings.TrimSpace(n.FirstChild.FirstChild.Data))
		case n.DataAtom == atom.Li && strings.HasPrefix(dom.Attr(n, "id"), "fn:"):
			k.notes++
		case n.DataAtom == atom.Img && !strings.Contains(dom.Attr(n, "src"), "youtube.com") && !strings.Contains(dom.Attr(n, "src"), "x.com"):
			k.images++
		}
		return true
	})
	return k
}

// holdsEachLine allows for Defuddle dropping what looks like an empty link from code.
func holdsEachLine(got, want string) bool {
	return slices.EqualFunc(strings.Split(got, "\n"), strings.Split(want, "\n"), func(got, want string) bool {
		return got == want || strings.Contains(got, "[](") && strings.HasSuffix(got, strings.TrimSpace(want))
	})
}

func TestKeepsTheCodeFootnotesAndImagesThatDefuddleKeeps(t *testing.T) {
	corpus.Require(t)
	dir, err := corpus.Dir("markup")
	if err != nil {
		t.Fatal(err)
	}
	paths, err := filepath.Glob(filepath.Join(dir, "*.html.gz"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no pages in %s: %v", dir, err)
	}
	read := func(path string) string {
		content, err := corpus.ReadGzip(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	for _, path := range paths {
		got := keptIn(t, render(t, read(path), markdown.Options{}).Content)
		want := keptIn(t, read(strings.TrimSuffix(path, ".html.gz")+".md.gz"))
		want.listings = want.listings[1:] // the first holds the page's metadata
		if !slices.EqualFunc(got.listings, want.listings, holdsEachLine) || got.notes != want.notes || got.images < want.images {
			t.Errorf("%s:\ngot  %+v\nwant %+v", filepath.Base(path), got, want)
		}
	}
}
