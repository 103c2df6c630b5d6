// Package questions scores highlights on XQuAD's articles.
package questions

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"path/filepath"
	"strings"

	"forage/bench/corpus"
	"forage/e2e/harness"
)

// Article is a text with questions that it answers. It serves itself as a web page.
type Article struct {
	Title      string
	Paragraphs []string
	Questions  []struct{ Question, Answer string }
	language   string
}

// Load reads the articles of one language.
func Load(language string) (articles []Article, err error) {
	dir, err := corpus.Dir("questions")
	if err != nil {
		return nil, err
	}
	data, err := corpus.ReadGzip(filepath.Join(dir, language+".jsonl.gz"))
	for lines := json.NewDecoder(bytes.NewReader(data)); err == nil && lines.More(); {
		article := Article{language: language}
		err = lines.Decode(&article)
		articles = append(articles, article)
	}
	return articles, err
}

func (a Article) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprintf(w, "<!doctype html><title>%s</title><article><h1>%[1]s</h1>", html.EscapeString(strings.ReplaceAll(a.Title, "_", " ")))
	for _, paragraph := range a.Paragraphs {
		fmt.Fprintf(w, "<p>%s</p>", html.EscapeString(paragraph))
	}
	fmt.Fprint(w, "</article>")
}

// Tally counts the questions whose answer is in the first 600 characters (Chinese: 200) of the top three highlights together.
type Tally struct{ Asked, Answered int }

// Percent is the share that was answered.
func (t *Tally) Percent() float64 { return 100 * float64(t.Answered) / float64(t.Asked) }

// Ask puts the article's questions to a server, and fails if a highlight is not at its span.
func (t *Tally) Ask(serverURL, pageURL string, article Article) error {
	window := 600
	if article.language == "zh" {
		window = 200
	}
	for _, q := range article.Questions {
		var page struct {
			Markdown, Error string
			Highlights      []struct {
				Text string
				Span struct{ Start, End int } `json:"source_span"`
			}
		}
		request := map[string]any{"url": pageURL, "render_js": "never", "highlight_query": q.Question, "max_highlights": 3}
		if _, err := harness.Post(serverURL+"/v1/fetch", request, &page); err != nil {
			return err
		} else if page.Error != "" {
			return fmt.Errorf("%s: %s", pageURL, page.Error)
		}
		var top []rune
		for _, h := range page.Highlights {
			if string([]rune(page.Markdown)[h.Span.Start:h.Span.End]) != h.Text {
				return fmt.Errorf("%s: %q is not at its span", pageURL, h.Text)
			}
			top = append(top, []rune(h.Text+" ")...)
		}
		if t.Asked++; strings.Contains(string(top[:min(len(top), window)]), q.Answer) {
			t.Answered++
		}
	}
	return nil
}
