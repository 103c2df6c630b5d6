// Package models runs the optional on-device models: a reranker and an embedder. Both know only English,
// which passage.English tells.
package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"forage/core/models/internal/bert"
	"forage/core/models/internal/onnx"
)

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

// Config says where the models are and what they may take.
type Config struct {
	// Dir has a folder for each model, and ONNX Runtime's library unless Runtime names it.
	Dir, Runtime string
	// Threads is the most texts that are worked on at once for callers who wait. 0 fits the CPUs.
	Threads int
}

// defaultMaxThreads leaves a large machine's other cores to its other work.
const defaultMaxThreads = 4

// Set is the models of one folder. Each is loaded by its first use, and then stays. A nil Set has none.
type Set struct {
	config             Config
	runtime            func() (*onnx.Runtime, error)
	lanes              *lanes
	reranker, embedder *model
}

// New touches no file.
func New(config Config) *Set {
	s := &Set{config: config, lanes: newLanes(cmp.Or(config.Threads, min(runtime.GOMAXPROCS(0), defaultMaxThreads)))}
	s.runtime = sync.OnceValues(func() (*onnx.Runtime, error) { return onnx.Load(s.runtimePath()) })
	s.reranker = &model{spec: rerankerSpec, set: s, loaded: make(chan struct{})}
	s.embedder = &model{spec: embedderSpec, set: s, loaded: make(chan struct{})}
	return s
}

const turnedOff = "The models are turned off."

// Embedder returns the embedder, or nil and a sentence that says why there is none. It answers at once.
func (s *Set) Embedder() (Embedder, string) {
	if s == nil {
		return nil, turnedOff
	} else if reason := s.embedder.absence(); reason != "" {
		return nil, reason
	}
	return s.embedder, ""
}

// Reranker returns the reranker, or nil and a sentence that says why there is none. It answers at once.
func (s *Set) Reranker() (Reranker, string) {
	if s == nil {
		return nil, turnedOff
	} else if reason := s.reranker.absence(); reason != "" {
		return nil, reason
	}
	return s.reranker, ""
}

// runtimePath is empty if there is no library.
func (s *Set) runtimePath() string {
	if s.config.Runtime != "" {
		return s.config.Runtime
	}
	entries, _ := os.ReadDir(s.config.Dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "libonnxruntime.") {
			return filepath.Join(s.config.Dir, entry.Name())
		}
	}
	return ""
}

type model struct {
	spec
	set *Set

	loading sync.Once
	// loaded is closed once the fields below are set.
	loaded     chan struct{}
	vocabulary bert.Vocabulary
	network    *bert.Model
	failure    error
}

// absence looks at the folder until the model is loaded, so a running server finds what warmup brings.
func (m *model) absence() string {
	select {
	case <-m.loaded:
		if m.failure != nil {
			return fmt.Sprintf("The %s model could not be loaded (%v); run forage warmup and restart.", m.role, m.failure)
		}
		return ""
	default:
	}
	weights, vocabulary := m.files(m.set.config.Dir)
	switch {
	case !onnx.Supported:
		return "This build of forage cannot run models."
	case !exists(weights.path) || !exists(vocabulary.path):
		return fmt.Sprintf("The %s model is not installed; run forage warmup.", m.role)
	case m.set.runtimePath() == "":
		return fmt.Sprintf("ONNX Runtime, which the %s model needs, is not installed; run forage warmup.", m.role)
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (m *model) load() error {
	weights, vocabulary := m.files(m.set.config.Dir)
	if err := errors.Join(weights.check(), vocabulary.check()); err != nil {
		return err
	}
	list, err := os.ReadFile(vocabulary.path)
	if err != nil {
		return err
	}
	library, err := m.set.runtime()
	if err != nil {
		return err
	}
	m.vocabulary = bert.NewVocabulary(string(list))
	m.network, err = bert.Load(library, weights.path, m.head)
	return err
}

// run gives the network's output for each text.
func (m *model) run(ctx context.Context, texts []string, encode func(text string) bert.Input) ([][]float32, error) {
	m.loading.Do(func() {
		go func() {
			defer close(m.loaded)
			m.failure = m.load()
		}()
	})
	select {
	case <-m.loaded:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if m.failure != nil {
		return nil, fmt.Errorf("the %s model could not be loaded: %w", m.role, m.failure)
	}
	outputs := make([][]float32, len(texts))
	err := m.set.lanes.each(ctx, len(texts), func(i int) (err error) {
		outputs[i], err = m.network.Run(encode(texts[i]))
		return err
	})
	if err != nil {
		return nil, err
	}
	return outputs, nil
}

func (m *model) ID() string { return m.name() }

func (m *model) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors, err := m.run(ctx, texts, func(text string) bert.Input { return m.vocabulary.Single(text, m.maxTokens) })
	for _, vector := range vectors {
		var squares float64
		for _, value := range vector {
			squares += float64(value * value)
		}
		for i := range vector {
			vector[i] /= float32(math.Sqrt(squares))
		}
	}
	return vectors, err
}

func (m *model) Rerank(ctx context.Context, query string, texts []string) (scores []float64, err error) {
	logits, err := m.run(ctx, texts, func(text string) bert.Input { return m.vocabulary.Pair(query, text, m.maxTokens) })
	for _, logit := range logits {
		scores = append(scores, 1/(1+math.Exp(-float64(logit[0]))))
	}
	return scores, err
}
