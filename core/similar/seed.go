package similar

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"forage/core/fault"
	"forage/core/passage"
	"forage/core/rank"
	"forage/core/scrape"
)

const (
	keywordCount = 12
	// queryWords is about as many as an engine still finds pages for.
	queryWords = 10
	// openingBytes is more than the embedding model reads.
	openingBytes = 4000
)

// seed is what the results should be like.
type seed struct {
	page *scrape.Result
	// keywords is for the cache, query for the engines, and vector is nil without a model.
	keywords, query string
	vector          []float32
	// noVector says why there is none.
	noVector string
}

func (f *finder) readSeed(ctx context.Context) error {
	f.seed = &seed{}
	keywords, words, prose := passage.Terms(f.Concept), strings.Fields(f.Concept), f.Concept
	if f.URL != "" {
		reading, err := f.search.Reader.Read(ctx, scrape.Request{URL: f.URL}, "")
		if err != nil {
			return err
		} else if reading.Status >= http.StatusBadRequest {
			return fault.New(fault.SiteStatus(reading.Status), "%s answered %d %s", reading.URL.Hostname(), reading.Status, http.StatusText(reading.Status))
		}
		f.seed.page, f.filter.Skip[rank.Key(f.URL)], f.filter.Skip[rank.Key(reading.URL.String())] = reading.Result, true, true
		title, content := reading.Rendering.Meta.Title, reading.Rendering.Content
		frequent := passage.Keywords(strings.Repeat(title+"\n", 3)+content, keywordCount)
		keywords, prose = append(keywords, frequent...), strings.TrimSpace(prose+"\n"+opening(title, content))
		words = append(words, strings.Fields(title)...)
		words = words[:min(len(words), queryWords)]
		for _, word := range frequent {
			if len(words) < queryWords/2+1 && !slices.Contains(passage.Terms(strings.Join(words, " ")), word) {
				words = append(words, word)
			}
		}
	}
	if len(keywords) > 4*keywordCount {
		keywords = passage.Keywords(strings.Join(keywords, " "), 2*keywordCount)
	}
	if len(words) > 3*queryWords || len(strings.Join(words, " ")) > 400 {
		words = passage.Keywords(prose, queryWords-2)
	}
	if len(keywords) == 0 {
		return fault.New(fault.InvalidInput, "the page or concept has no words to compare by")
	}
	f.seed.keywords, f.seed.query = strings.Join(keywords, " "), strings.Join(words, " ")
	f.Topic = f.seed.keywords
	f.embedSeed(ctx, prose)
	return nil
}

func (f *finder) embedSeed(ctx context.Context, prose string) {
	embedder, whyNot := f.search.Models.Embedder()
	switch f.Embeddings = embedder != nil; {
	case embedder == nil:
		f.seed.noVector = whyNot
	case !passage.English(prose):
		f.seed.noVector = "The embedding model knows only English."
	default:
		if vectors, err := embedder.Embed(ctx, []string{prose}); err == nil {
			f.seed.vector = vectors[0]
		} else {
			f.Embeddings = false
			f.Warnings = append(f.Warnings, "Pages are compared by their words alone: "+err.Error()+".")
		}
	}
}

func opening(title, markdown string) string {
	return title + "\n" + passage.Plain(strings.ToValidUTF8(markdown[:min(len(markdown), openingBytes)], ""))
}

// wanted applies the domains, and leaves out the seed itself.
func (f *finder) wanted(raw string) bool {
	address, err := url.Parse(raw)
	return err == nil && f.filter.Allows(address) && !f.filter.Skip[rank.Key(raw)]
}
