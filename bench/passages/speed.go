package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"forage/bench/passages/questions"
	"forage/core/models"
	"forage/core/passage"
)

// snippetChars is the length of a long search snippet with its title.
const snippetChars = 300

func timeRanking(modelsDir string) error {
	articles, err := questions.Load("en")
	if err != nil {
		return err
	}
	var paragraphs, snippets []string
	for _, article := range articles {
		paragraphs = append(paragraphs, article.Paragraphs...)
		first := []rune(strings.Join(article.Paragraphs, " "))
		snippets = append(snippets, string(first[:snippetChars]))
	}
	ctx, query, all := context.Background(), articles[0].Questions[0].Question, strings.Repeat(strings.Join(paragraphs, "\n\n"), 30)
	for _, size := range []int{20_000, 200_000, 2_000_000} {
		err = errors.Join(err, report(fmt.Sprintf("highlights of %d KB", size/1000), func() error {
			_, err := passage.NewQuery(query).Highlights(ctx, []string{all[:size]}, passage.Options{Max: 10})
			return err
		}), report(fmt.Sprintf("summary of %d KB", size/1000), func() error {
			passage.Summary(all[:size], 5)
			return nil
		}))
	}
	if modelsDir == "" {
		return err
	}
	set := models.New(models.Config{Dir: modelsDir})
	reranker, noReranker := set.Reranker()
	embedder, noEmbedder := set.Embedder()
	if reranker == nil || embedder == nil {
		return errors.New(noReranker + " " + noEmbedder)
	}
	return errors.Join(err, report("reranking 20 snippets", func() error {
		_, err := reranker.Rerank(ctx, query, snippets[:20])
		return err
	}), report("embedding a query", func() error {
		_, err := embedder.Embed(ctx, []string{query})
		return err
	}), report("embedding a page", func() error {
		_, err := embedder.Embed(ctx, []string{all[:20_000]})
		return err
	}))
}

func report(name string, work func() error) error {
	times := make([]time.Duration, 11)
	for i := range times {
		started := time.Now()
		if err := work(); err != nil {
			return err
		}
		times[i] = time.Since(started).Round(10 * time.Microsecond)
	}
	first := times[0]
	slices.Sort(times)
	fmt.Printf("%-24s median %-10s least %-10s first %s\n", name, times[len(times)/2], times[0], first)
	return nil
}
