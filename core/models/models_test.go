package models

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"forage/core/models/internal/bert"
	"forage/core/models/modeltest"
)

func must[T any](t *testing.T) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func vocabularyOf(t *testing.T) bert.Vocabulary {
	_, list := rerankerSpec.files(modeltest.Dir(t))
	return bert.NewVocabulary(string(must[[]byte](t)(os.ReadFile(list.path))))
}

func TestTokensAndScoresMatchTransformers(t *testing.T) {
	set, vocabulary, count := New(Config{Dir: modeltest.Dir(t)}), vocabularyOf(t), 0
	var worstLogit, worstVector float64
	for cases := json.NewDecoder(bytes.NewReader(must[[]byte](t)(os.ReadFile("testdata/reference.jsonl")))); cases.More(); count++ {
		var want struct {
			Query, Text string
			IDs         []int64
			Logit       float64
			Vector      []float64
		}
		if err := cases.Decode(&want); err != nil {
			t.Fatal(err)
		}
		if ids := vocabulary.Pair(want.Query, want.Text, rerankerSpec.maxTokens).IDs; !slices.Equal(ids, want.IDs) {
			t.Errorf("%.60q has the ids\n%v, want\n%v", want.Text, ids, want.IDs)
		}
		score := must[[]float64](t)(set.reranker.Rerank(t.Context(), want.Query, []string{want.Text}))[0]
		worstLogit = max(worstLogit, math.Abs(math.Log(score/(1-score))-want.Logit))
		vector := must[[][]float32](t)(set.embedder.Embed(t.Context(), []string{want.Text}))[0]
		for i, value := range want.Vector {
			worstVector = max(worstVector, math.Abs(float64(vector[i*len(vector)/len(want.Vector)])-value))
		}
	}
	t.Logf("%d texts: logits differ by at most %.1e, and vectors by %.1e", count, worstLogit, worstVector)
	if agree := worstLogit < 1e-3 && worstVector < 1e-4; !agree || count < 100 {
		t.Fail()
	}
}

func TestAnyBytesAreTokenizedWithinTheLimit(t *testing.T) {
	vocabulary, random := vocabularyOf(t), rand.New(rand.NewPCG(1, 2))
	parts := []string{"a", "ing", " ", "[SEP]", "[", "\xff", "\xe4\xb8", "中", "\u0301", "é", "\x00", "한", "🙂", strings.Repeat("q", 99)}
	for range 500 {
		var text strings.Builder
		for range random.IntN(80) {
			text.WriteString(parts[random.IntN(len(parts))])
		}
		input := vocabulary.Pair(text.String()[:text.Len()/2], text.String(), 32)
		if len(input.IDs) > 32 || input.IDs[input.First-1] != vocabulary["[SEP]"] || input.IDs[len(input.IDs)-1] != vocabulary["[SEP]"] {
			t.Fatalf("%q gives %v", text.String(), input)
		}
	}
}

func TestBackgroundAndConcurrentCallsGiveTheSameVectors(t *testing.T) {
	embedder, reason := New(Config{Dir: modeltest.Dir(t), Threads: 3}).Embedder()
	if embedder == nil {
		t.Fatal(reason)
	}
	texts := []string{"Otters eat crabs.", "", "The ferry leaves at dawn.", "Prune roses in March."}
	awaited := must[[][]float32](t)(embedder.Embed(t.Context(), texts))
	background := must[[][]float32](t)(embedder.Embed(Background(t.Context()), texts))
	if !slices.EqualFunc(awaited, background, slices.Equal) || slices.Equal(awaited[0], awaited[2]) {
		t.Error("the vectors depend on how they were asked for")
	}
}

func TestAnAbsentOrDamagedModelSaysWhy(t *testing.T) {
	dir := t.TempDir()
	set := New(Config{Dir: dir})
	absent := func(set *Set, want string) {
		t.Helper()
		if reranker, reason := set.Reranker(); reranker != nil || !strings.Contains(reason, want) {
			t.Errorf("the reranker is %v because %q, want none because %q", reranker, reason, want)
		}
	}
	create := func(path string) {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte("junk"), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	absent(nil, "turned off")
	absent(set, "reranking model is not installed")
	weights, vocabulary := rerankerSpec.files(dir)
	create(weights.path)
	create(vocabulary.path)
	absent(set, "ONNX Runtime")
	create(filepath.Join(dir, "libonnxruntime.so"))
	reranker, _ := set.Reranker()
	if _, err := reranker.Rerank(t.Context(), "a", []string{"b"}); err == nil {
		t.Error("junk was run")
	}
	absent(set, "is damaged")

	set = New(Config{Dir: modeltest.Dir(t), Runtime: filepath.Join(dir, "libonnxruntime.so")})
	if err := set.Install(t.Context(), Source{Offline: true}); err == nil {
		t.Error("junk was loaded as the runtime")
	}
	absent(set, "libonnxruntime.so")
}

func TestLanesBoundThreadsAndStopWhenCancelled(t *testing.T) {
	for _, mark := range []func(context.Context) context.Context{context.WithoutCancel, Background} {
		ctx, cancel := context.WithCancel(mark(t.Context()))
		var running, started atomic.Int32
		err := newLanes(2).each(ctx, 1000, func(int) error {
			defer running.Add(-1)
			if running.Add(1) > 2 {
				return errors.New("too many at once")
			}
			if started.Add(1) == 10 {
				cancel()
			}
			time.Sleep(time.Millisecond)
			return nil
		})
		if cancel(); !errors.Is(err, context.Canceled) || started.Load() > 13 {
			t.Errorf("%d texts were started, and the error is %v", started.Load(), err)
		}
	}
}

func TestBackgroundWorkWaitsForRequests(t *testing.T) {
	l, done := newLanes(2), make(chan error)
	var answered atomic.Bool
	_ = l.each(t.Context(), 1, func(int) error {
		go func() {
			done <- l.each(Background(t.Context()), 1, func(int) error {
				if !answered.Load() {
					return errors.New("background work ran beside a request")
				}
				return nil
			})
		}()
		time.Sleep(5 * idleCheck)
		answered.Store(true)
		return nil
	})
	if err := <-done; err != nil {
		t.Error(err)
	}
}
