package main

import (
	"fmt"
	"strings"

	"golang.org/x/net/publicsuffix"

	"forage/bench/corpus"
	"forage/bench/score"
	"forage/core/dom"
	"forage/core/extract/model"
	"forage/core/extract/outline"
	"forage/core/extract/visibility"
	"forage/core/metadata"
	"forage/core/textenc"
	"forage/train/label"
)

// sample is a page with a label for each block.
type sample struct {
	Set    string `json:"set"`
	ID     string `json:"id"`
	Domain string `json:"domain"`
	Type   string `json:"type"`
	// TrueWords is the length of the true text, or zero if only phrases of it are known.
	TrueWords int `json:"true_words"`

	page          outline.Page
	meta          *metadata.Metadata
	labels, trust []float32
}

func loadSamples() ([]*sample, error) {
	var samples []*sample
	for _, set := range []string{"pages", "multilingual"} {
		pages, err := corpus.Load(set)
		if err != nil {
			return nil, err
		}
		for i := range pages {
			s, err := newSample(set, &pages[i])
			if err != nil {
				return nil, fmt.Errorf("%s/%s: %w", set, pages[i].ID, err)
			}
			samples = append(samples, s)
		}
	}
	return samples, nil
}

func newSample(set string, page *corpus.Page) (*sample, error) {
	root, err := dom.Parse(textenc.Decode(page.HTML, "text/html"))
	if err != nil {
		return nil, err
	}
	s := &sample{Set: set, ID: page.ID, Domain: domain(page.URL), Type: page.Type, meta: metadata.Read(root, nil)}
	s.page.Read(root, visibility.Hidden(root), model.Site(s.meta))
	if set == "pages" {
		s.TrueWords = len(score.Words(page.MainContent))
		s.labels, s.trust = label.ByText(&s.page, page.MainContent)
	} else {
		s.labels, s.trust = label.ByPhrases(&s.page, page.With, page.Without)
	}
	// Features need no nodes, and two thousand trees would keep the collector busy.
	s.page.Release()
	return s, nil
}

func domain(address string) string {
	host := strings.ToLower(outline.Host(address))
	if registered, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return registered
	}
	return host
}
