package cache

import (
	"context"
	"slices"
	"strings"
	"time"

	"forage/core/cache/shelf"
	"forage/core/models"
	"forage/core/passage"
)

const (
	// embedGatherTime is longer than most commands run, so they never load the model for this.
	embedGatherTime = 2 * time.Second
	// While pages are being written, embedding rests this many times as long as it works.
	busyRest  = 30
	quietTime = time.Second
	// embedRound is how many pages are embedded before the list is read again.
	embedRound = 256

	maxPassages = 12
	// passageBytes is about what the model reads of a text.
	passageBytes = 800
)

// unembedded lists, newest first, at most limit of the chosen pages that model has not read, and counts them all.
func (c *Cache) unembedded(ctx context.Context, model models.Embedder, chosen func(*card) bool, limit int) (ids []int64, count int, err error) {
	err = c.consult(ctx, tagOf(model.ID()), func(cards []card) {
		for i := len(cards) - 1; i >= 0; i-- {
			if cards[i].signs == nil && chosen(&cards[i]) {
				if count++; count <= limit {
					ids = append(ids, cards[i].id)
				}
			}
		}
	})
	return ids, count, err
}

// embedBacklog needs no list of its own: a page without this model's signs is still to do.
func (c *Cache) embedBacklog(ctx context.Context) error {
	model, _ := c.embedder()
	if model == nil {
		return nil
	}
	ids, count, err := c.unembedded(ctx, model, func(*card) bool { return true }, embedRound)
	if count == 0 {
		return err
	}
	defer c.release(ctx, "embedding")
	for _, id := range ids {
		started := time.Now()
		if err = c.claim(ctx, "embedding"); err == nil {
			err = c.embed(models.Background(ctx), model, id)
		}
		if err != nil {
			return err
		}
		for rested := time.Now().Add(busyRest * time.Since(started)); c.busy() && time.Now().Before(rested) && ctx.Err() == nil; {
			sleep(ctx, min(quietTime/4, time.Until(rested)), nil)
		}
	}
	if count > len(ids) {
		c.embedding.hurry()
	}
	return nil
}

func (c *Cache) busy() bool { return time.Since(time.Unix(0, c.lastWrite.Load())) < quietTime }

// embed also marks a page that the model cannot read, so that it is not tried again.
func (c *Cache) embed(ctx context.Context, model models.Embedder, id int64) error {
	packed, err := c.shelf.Read(ctx, shelf.Rendering, []int64{id})
	if err != nil {
		return err
	}
	var vectors [][]float32
	title, content, _, _ := unpackText(packed[id])
	if texts := passagesOf(title, content); len(texts) > 0 && passage.English(texts...) {
		if vectors, err = model.Embed(ctx, texts); err != nil {
			return err
		}
	}
	signs, quantized := encodeVectors(vectors, tagOf(model.ID()))
	return c.shelf.PutVectors(ctx, id, signs, quantized)
}

// passagesOf covers a short page, and samples a long one evenly from its start.
func passagesOf(title, content string) (texts []string) {
	count := min(maxPassages, (len(content)+passageBytes-1)/passageBytes)
	for i := range count {
		text := content[i*len(content)/count:]
		text = text[:min(len(text), passageBytes*3/2)]
		if i > 0 {
			text = text[strings.IndexAny(text, " \n")+1:]
		}
		texts = append(texts, strings.TrimSpace(title+"\n"+passage.Plain(strings.ToValidUTF8(text, ""))))
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}
