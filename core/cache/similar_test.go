package cache

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"forage/core/models"
)

// topics embeds a text as the first of its groups of synonyms that the text mentions.
type topics []string

func (m topics) ID() string { return strings.Join(m, ",") }

func (m topics) Embed(_ context.Context, texts []string) (vectors [][]float32, err error) {
	for _, text := range texts {
		vector := make([]float32, 70)
		for i, synonyms := range m {
			if slices.ContainsFunc(strings.Fields(synonyms), func(word string) bool { return strings.Contains(text, word) }) {
				vector[60+4*i] = 1
				break
			}
		}
		vectors = append(vectors, vector)
	}
	return vectors, nil
}

func (m topics) embedder() (models.Embedder, string) { return m, "" }

func TestHybridFindsByMeaningAndKeepsToFiltersAndOperators(t *testing.T) {
	onEachPair(t, func(t *testing.T, node func(...func(*Config)) *Cache) {
		writer := node()
		put(t, writer, newEntry("car", "a fast car"), nil)
		put(t, writer, newEntry("dog", strings.Repeat("It is a long page. ", 200)+"a fast dog"), nil)
		put(t, writer, newEntry("russian", "Это не car, это было в другом месте"), nil)
		secret := newEntry("secret", "car")
		secret.Owner = "ann"
		put(t, writer, secret, nil)
		if _, err := writer.Similar(t.Context(), []float32{1}, Query{}); !errors.Is(err, ErrNoVectors) {
			t.Errorf("without a model: %v", err)
		}
		for _, model := range []topics{{"car automobile", "dog puppy"}, {"dog puppy", "car automobile"}} {
			c := node(func(config *Config) { config.Embedder = model.embedder })
			for _, test := range []struct {
				Query
				want string
			}{
				{Query{Text: "automobile"}, "car"}, {Query{Text: "fast puppy"}, "dog car"}, {Query{Text: "puppy", URLGlob: "c*"}, ""},
				{Query{Text: "(fast OR puppy) NOT dog"}, "car"}, {Query{Text: "automobile", Owner: "ann"}, "secret"}, {Query{Text: "месте"}, "russian"},
			} {
				test.Patience = time.Minute
				hits, usedVectors, err := c.Hybrid(t.Context(), test.Query)
				if urlsOf(hits) != test.want || err != nil || usedVectors != (test.want != "russian") {
					t.Errorf("%+v gives %q, %t, %v", test.Query, urlsOf(hits), usedVectors, err)
				}
			}
			vectors, _ := model.Embed(t.Context(), []string{"puppy"})
			if hits, err := c.Similar(t.Context(), vectors[0], Query{}); urlsOf(hits) != "dog car" || hits[0].Score < 0.99 {
				t.Errorf("got %q, %v", urlsOf(hits), err)
			}
			c.stopUpkeep()
		}
	})
}

func TestStoredVectorsKeepTheirCosines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		stored, wanted, exact := make([]float32, 384), make([]float32, 384), 0.0
		for i := range stored {
			stored[i], wanted[i] = float32(random.NormFloat64()/20), float32(random.NormFloat64()/20)
			exact += float64(stored[i] * wanted[i])
		}
		signs, quantized := encodeVectors([][]float32{stored}, 7)
		if got := bestCosine(quantized, wanted); math.Abs(got-exact) > 0.003 || fewestDifferences(decodeSigns(signs, 7), signsOf(stored)) != 0 || decodeSigns(signs, 9) != nil {
			t.Fatalf("got %f, want %f", got, exact)
		}
	}
}
