// Package corpus reads the evaluation data, which belongs to others and lives outside the repository.
package corpus

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
)

// Variable names the folder that holds corpus/.
const Variable = "EVAL_DATA_DIR"

// Page is one saved page with its ground truth. Each set fills only some of the fields.
type Page struct {
	ID          string   `json:"id"`
	URL         string   `json:"url"`
	Type        string   `json:"type"`
	Title       string   `json:"title"`
	Author      string   `json:"author"`
	PublishDate string   `json:"publish_date"`
	MainContent string   `json:"main_content"`
	With        []string `json:"with"`
	Without     []string `json:"without"`
	// HTML is the page in its own encoding.
	HTML []byte `json:"-"`
}

// Dir is the folder of a set: "pages", "multilingual", "markup" or "questions".
func Dir(set string) (string, error) {
	root := os.Getenv(Variable)
	if root == "" {
		return "", fmt.Errorf("set %s to the folder that holds corpus/", Variable)
	}
	return filepath.Join(root, "corpus", set), nil
}

// Require skips a test when the data is absent. In CI nothing is skipped, so there it fails.
func Require(tb testing.TB) {
	tb.Helper()
	if _, err := Dir(""); err != nil {
		if os.Getenv("CI") != "" {
			tb.Fatal(err)
		}
		tb.Skip(err)
	}
}

// Load reads every page of "pages" or "multilingual".
func Load(set string) ([]Page, error) {
	dir, err := Dir(set)
	if err != nil {
		return nil, err
	}
	truth, err := ReadGzip(filepath.Join(dir, "truth.jsonl.gz"))
	if err != nil {
		return nil, err
	}
	var pages []Page
	for lines := json.NewDecoder(bytes.NewReader(truth)); ; {
		var page Page
		if err := lines.Decode(&page); errors.Is(err, io.EOF) {
			return pages, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: truth line %d: %w", set, len(pages)+1, err)
		}
		if page.HTML, err = ReadGzip(filepath.Join(dir, "html", page.ID+".html.gz")); err != nil {
			return nil, err
		}
		pages = append(pages, page)
	}
}

// ReadGzip returns the contents of a gzip file.
func ReadGzip(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader, err := gzip.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return io.ReadAll(reader)
}
