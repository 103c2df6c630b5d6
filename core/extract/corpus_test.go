package extract_test

import (
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"forage/bench/corpus"
	"forage/bench/score"
	"forage/core/dom"
	"forage/core/extract"
	"forage/core/markdown"
	"forage/core/textenc"
)

func parse(tb testing.TB, page []byte) *html.Node {
	tb.Helper()
	root, err := dom.Parse(textenc.Decode(page, "text/html"))
	if err != nil {
		tb.Fatal(err)
	}
	return root
}

func textOf(tb testing.TB, selection extract.Selection) string {
	tb.Helper()
	result, err := markdown.Render(selection.Root, markdown.Options{Format: markdown.Text, Omit: selection.Omit})
	if err != nil {
		tb.Fatal(err)
	}
	return result.Content
}

func sample(t *testing.T, set string, every int) []corpus.Page {
	t.Helper()
	corpus.Require(t)
	pages, err := corpus.Load(set)
	if err != nil {
		t.Fatal(err)
	}
	var chosen []corpus.Page
	for i := 0; i < len(pages); i += every {
		chosen = append(chosen, pages[i])
	}
	return chosen
}

// The built-in model was trained on these pages, so the floors only catch features that have
// drifted from it. Cross-validation measures quality.
func TestTheModelFitsTheFeatures(t *testing.T) {
	pages, sum := sample(t, "pages", 14), 0.0
	for _, page := range pages {
		sum += score.WordF1(textOf(t, extract.Main(parse(t, page.HTML), extract.Options{})), page.MainContent).F1
	}
	if mean := sum / float64(len(pages)); mean < 0.88 {
		t.Errorf("word F1 is %.3f", mean)
	}
	var phrases score.Phrases
	for _, page := range sample(t, "multilingual", 8) {
		phrases.Add(textOf(t, extract.Main(parse(t, page.HTML), extract.Options{})), page.With, page.Without)
	}
	if f1 := phrases.Result().F1; f1 < 0.92 {
		t.Errorf("phrase F1 is %.3f", f1)
	}
}

func TestAwkwardMarkupKeepsItsContent(t *testing.T) {
	corpus.Require(t)
	dir, _ := corpus.Dir("markup")
	paths, _ := filepath.Glob(filepath.Join(dir, "*.html.gz"))
	if len(paths) == 0 {
		t.Fatal("no pages in", dir)
	}
	for _, path := range paths {
		page, err := corpus.ReadGzip(path)
		if err != nil {
			t.Fatal(err)
		}
		expected, err := corpus.ReadGzip(strings.Replace(path, ".html.", ".md.", 1))
		if err != nil {
			t.Fatal(err)
		}
		root := parse(t, page)
		chosen := score.WordF1(render(t, extract.Main(root, extract.Options{})), string(expected)).Recall
		if all := score.WordF1(render(t, extract.Selection{Root: root}), string(expected)).Recall; chosen < all-0.04 {
			t.Errorf("%s: recall is %.2f, against %.2f for the whole page", filepath.Base(path), chosen, all)
		}
	}
}
