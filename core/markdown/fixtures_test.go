package markdown_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"forage/core/markdown"
)

var update = flag.Bool("update", false, "rewrite the expected markdown in testdata")

// A file in testdata is a row of cases: a title line, a page, the divider, and its markdown.
const titleMark, divider = "=== ", "--- markdown\n"

type fixture struct{ title, page, want string }

func fixtureFiles(t testing.TB) map[string][]fixture {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no fixtures: %v", err)
	}
	files := map[string][]fixture{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range strings.Split("\n"+string(content), "\n"+titleMark)[1:] {
			title, rest, _ := strings.Cut(text, "\n")
			page, want, _ := strings.Cut(rest, divider)
			files[path] = append(files[path], fixture{title, strings.TrimSpace(page), strings.TrimSpace(want)})
		}
	}
	return files
}

func TestFixtures(t *testing.T) {
	for path, fixtures := range fixtureFiles(t) {
		var updated []string
		for _, f := range fixtures {
			got := render(t, f.page, markdown.Options{}).Content
			updated = append(updated, titleMark+f.title+"\n"+f.page+"\n"+divider+got+"\n")
			if got != f.want && !*update {
				t.Errorf("%s: %s\ngot:\n%s\nwant:\n%s", path, f.title, got, f.want)
			}
		}
		if *update {
			if err := os.WriteFile(path, []byte(strings.Join(updated, "\n")), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}
