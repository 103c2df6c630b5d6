package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"forage/bench/corpus"
	"forage/core/cache"
	"forage/core/extract"
	"forage/core/models"
	"forage/core/page"
)

// Each line is a question, a tab, and the pages that answer it.
//
//go:embed questions.tsv
var pythonQuestions string

func render(address string, body []byte) *page.Rendering {
	opened := must((&page.Reader{Select: extract.Main}).Open(ctx, page.Source{URL: must(url.Parse(address)), ContentType: "text/html", Body: body}))
	return must(opened.Render(page.View{}))
}

func eachPythonPage(found func(path string, rendering *page.Rendering)) {
	root := os.DirFS(*pythonDocs)
	must(0, fs.WalkDir(root, ".", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".html") {
			found(path, render("http://docs.test/"+path, must(fs.ReadFile(root, path))))
		}
		return err
	}))
}

func docs() {
	c := open("", nil)
	defer c.Close()
	eachPythonPage(func(path string, rendering *page.Rendering) { put(c, path, rendering, nil) })
	must(0, c.CatchUp(ctx))
	var quality tally
	for line := range strings.Lines(pythonQuestions) {
		question, answers, _ := strings.Cut(line, "\t")
		hits := must(c.Search(ctx, cache.Query{Text: question}))
		place := slices.IndexFunc(hits, func(hit cache.Hit) bool {
			return slices.Contains(strings.Fields(answers), strings.TrimSuffix(hit.URL, ".html"))
		})
		if quality.add(place); place != 0 {
			fmt.Printf("place %2d for %q, behind %s\n", place+1, question, hits[0].URL)
		}
	}
	fmt.Println(quality)
}

type article struct {
	Title      string
	Paragraphs []string
	Questions  []struct {
		Question  string
		Paragraph int
	}
}

func articlesIn(language string) (articles []article) {
	for line := range bytes.Lines(must(corpus.ReadGzip(filepath.Join(must(corpus.Dir("questions")), language+".jsonl.gz")))) {
		articles = append(articles, article{})
		must(0, json.Unmarshal(line, &articles[len(articles)-1]))
	}
	return articles
}

func realModel() models.Embedder {
	model, reason := models.New(models.Config{Dir: *modelsDir}).Embedder()
	if model == nil {
		panic(reason + " -models names their folder.")
	}
	return model
}

// hybrid makes a page of each paragraph, and asks for the one that a question was written about.
func hybrid() {
	model := realModel()
	for _, language := range []string{"en", "de", "es", "ru", "zh"} {
		c, articles := open("", func() (models.Embedder, string) { return model, "" }), articlesIn(language)
		for i, a := range articles {
			for j, paragraph := range a.Paragraphs {
				put(c, fmt.Sprint(i, "/", j), textOf("", paragraph), nil)
			}
		}
		must(0, c.CatchUp(ctx))
		awaitVectors(c, model)
		var byWords, byBoth tally
		for i, a := range articles {
			for _, asked := range a.Questions {
				query := cache.Query{Text: asked.Question, Limit: 10}
				right := func(hit cache.Hit) bool { return hit.URL == fmt.Sprint(i, "/", asked.Paragraph) }
				byWords.add(slices.IndexFunc(must(c.Search(ctx, query)), right))
				hits, _, err := c.Hybrid(ctx, query)
				byBoth.add(slices.IndexFunc(must(hits, err), right))
			}
		}
		fmt.Printf("%s fts:    %s\n%s hybrid: %s\n", language, byWords, language, byBoth)
		c.Close()
	}
}
