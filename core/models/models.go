// Package models runs the optional on-device models: a reranker and an embedder. Both know only English,
// which passage.English tells.
package models

import "context"

// Embedder turns texts into unit vectors, whose dot product is their likeness.
type Embedder interface {
	// ID names the model. Vectors of different IDs cannot be compared.
	ID() string
	// Embed reads the start of each text, about 200 words.
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// Reranker scores texts as answers to a query, from 0 to 1.
type Reranker interface {
	Rerank(ctx context.Context, query string, texts []string) ([]float64, error)
}

// Set is the models of one folder. Each is loaded by its first use. A nil Set has none.
type Set struct{}

// Embedder returns the embedder, or nil and a sentence that says why there is none. It answers at once.
func (s *Set) Embedder() (Embedder, string) {
	return nil, "The embedding model is not installed; run forage warmup."
}

// Reranker returns the reranker, or nil and a sentence that says why there is none. It answers at once.
func (s *Set) Reranker() (Reranker, string) {
	return nil, "The reranking model is not installed; run forage warmup."
}

type backgroundKey struct{}

// Background marks work that nobody waits for. It takes one thread at most, and gives way to other calls.
func Background(ctx context.Context) context.Context {
	return context.WithValue(ctx, backgroundKey{}, true)
}
