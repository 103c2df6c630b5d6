//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"forage/bench/corpus"
	"forage/bench/score"
	"forage/e2e/harness"
)

// fold is a model, and the pages that it was not trained on. The built-in model has no path and takes all.
type fold struct {
	model string
	pages map[string][]string
}

func (b *bench) loadFolds() ([]fold, error) {
	if b.folds == "" {
		fmt.Println("Without -folds this is the built-in model, which was trained on these pages.")
		return []fold{{}}, nil
	}
	lists, _ := filepath.Glob(filepath.Join(b.folds, "*.json"))
	if lists == nil {
		return nil, fmt.Errorf("%s has no folds", b.folds)
	}
	var folds []fold
	for _, list := range lists {
		one := fold{model: strings.TrimSuffix(list, ".json") + ".bin"}
		data, err := os.ReadFile(list)
		if err == nil {
			err = json.Unmarshal(data, &one.pages)
		}
		if err != nil {
			return nil, err
		}
		folds = append(folds, one)
	}
	return folds, nil
}

// texts reads each page of a set through /v1/fetch. A page that fails has no text.
func (b *bench) texts(set string, pages []corpus.Page, folds []fold) ([]string, error) {
	web := newSite(pages)
	defer web.Close()
	texts := make([]string, len(pages))
	for _, one := range folds {
		server, err := b.serve("FORAGE_EXTRACT_MODEL=" + one.model)
		if err != nil {
			return nil, err
		}
		err = b.each(len(pages), func(i int) error {
			if one.model != "" && !slices.Contains(one.pages[set], pages[i].ID) {
				return nil
			}
			var reply struct{ Markdown string }
			_, err := harness.Post(server.URL+"/v1/fetch", object{"url": web.url(i), "format": "text", "render_js": "never", "max_tokens_out": 0}, &reply)
			texts[i] = reply.Markdown
			return err
		})
		if _ = server.Stop(); err != nil {
			return nil, err
		}
	}
	return texts, nil
}

func quality(b *bench) error {
	folds, err := b.loadFolds()
	if err != nil {
		return err
	}
	for _, set := range []string{"pages", "multilingual"} {
		pages, err := corpus.Load(set)
		if err != nil {
			return err
		}
		ours, err := b.texts(set, pages, folds)
		if err != nil {
			return err
		}
		theirs := make([]string, len(pages))
		if b.python != "" {
			if theirs, _, err = b.rsTrafilatura(pages, false); err != nil {
				return err
			}
		}
		ourScores, theirScores := scores(pages, ours), scores(pages, theirs)
		fmt.Printf("%-16s %8s %15s\n", set, "forage", "rs-trafilatura")
		for _, row := range slices.Sorted(maps.Keys(ourScores)) {
			fmt.Printf("  %-14s %8.4f %15.4f\n", row, ourScores[row], theirScores[row])
		}
	}
	return nil
}

// scores is the word F1 of each page type and of all, or the phrase F1 for pages that have no true text.
func scores(pages []corpus.Page, texts []string) map[string]float64 {
	if pages[0].Type == "" {
		var phrases score.Phrases
		for i, page := range pages {
			phrases.Add(texts[i], page.With, page.Without)
		}
		return map[string]float64{"phrase F1": phrases.Result().F1}
	}
	means, counts := map[string]float64{}, map[string]float64{}
	for i, page := range pages {
		f1 := score.WordF1(texts[i], page.MainContent).F1
		for _, row := range []string{"all", page.Type} {
			counts[row]++
			means[row] += (f1 - means[row]) / counts[row]
		}
	}
	return means
}
