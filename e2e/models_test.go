package e2e

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"forage/core/models/modeltest"
)

func TestTheRerankerServesEnglishAndLeavesOtherLanguagesAlone(t *testing.T) {
	t.Parallel()
	settings, web := []string{"FORAGE_ALLOW_TARGETS=127.0.0.1", "FORAGE_MODELS_DIR=" + modeltest.Dir(t), "FORAGE_MODEL_THREADS=1"}, newSite(t)
	forage, lexical := start(t, settings...), start(t, append(settings, "FORAGE_NO_MODELS=1")...)
	english := web.page("/harbour", harbourPage)
	forage.fetch(english, "highlight_query", "when does the ferry leave").is("ranking", "reranked", "notice", nil, "highlights.0.text", ferrySentence)
	lexical.fetch(english, "highlight_query", "when does the ferry leave").is("ranking", "lexical").has("notice", "turned off")

	german := web.file("/hafen", "text/plain", "Die Fähre legt am Morgen ab.\n\nDer Bäcker steht neben der Fähre und verkauft Brot.")
	forage.fetch(german, "highlight_query", "Fähre Morgen").is("ranking", "lexical").has("notice", "only English").
		is("highlights", lexical.fetch(german, "highlight_query", "Fähre Morgen").has("highlights", "Morgen").get("highlights"))
}

func TestRerankedHighlightsHoldTheAnswer(t *testing.T) {
	t.Parallel()
	if answered(t, start(t, "FORAGE_ALLOW_TARGETS=127.0.0.1", "FORAGE_MODELS_DIR="+modeltest.Dir(t)), "en", 6) < 95 {
		t.Error("below 95%")
	}
}

func TestWarmupInstallsCheckedModelsForARunningServer(t *testing.T) {
	t.Parallel()
	published, dataDir, hub := modeltest.Dir(t), t.TempDir(), newSite(t)
	libraries, _ := filepath.Glob(filepath.Join(published, "libonnxruntime.*"))
	need(t, libraries != nil, "ONNX Runtime")
	hub.route("/good/{owner}/{model}/resolve/{revision}/{file}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(w, r, filepath.Join(published, r.PathValue("model"), r.PathValue("file")))
	})
	hub.route("/bad/", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "Please log in.") })
	settings := []string{"FORAGE_ALLOW_TARGETS=127.0.0.1", "FORAGE_ONNX_RUNTIME=" + libraries[0]}
	forage, url := startIn(t, dataDir, settings...), hub.page("/harbour", harbourPage)
	warmup := func(endpoint, want string) string {
		t.Helper()
		stdout, stderr, _ := run(t, dataDir, append(settings, "HF_ENDPOINT="+endpoint), "warmup")
		if !strings.Contains(stdout+stderr, want) {
			t.Errorf("warmup from %q lacks %q: %s%s", endpoint, want, stdout, stderr)
		}
		return stdout
	}

	warmup(hub.URL+"/bad", "SHA-256")
	if left, _ := filepath.Glob(filepath.Join(dataDir, "models", "*", "*")); left != nil {
		t.Errorf("a bad download left %q", left)
	}
	forage.fetch(url, "highlight_query", "ferry").is("ranking", "lexical")
	warmup(hub.URL+"/good/", "Models: "+filepath.Join(dataDir, "models"))
	forage.fetch(url, "highlight_query", "ferry").is("ranking", "reranked")

	if err := os.WriteFile(filepath.Join(dataDir, "models", "all-MiniLM-L6-v2", "vocab.txt"), []byte("cut short"), 0o644); err != nil {
		t.Fatal(err)
	}
	if stdout := warmup(hub.URL+"/good", "vocab.txt"); strings.Count(stdout, "Downloading") != 1 {
		t.Errorf("more than the damaged file was downloaded: %s", stdout)
	}
}
