package document

import (
	"archive/zip"
	"bytes"
	"errors"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/document/internal/tree"
	"forage/core/dom"
	"forage/core/fault"
)

var origin = Options{URL: &url.URL{Scheme: "https", Host: "example.com", Path: "/files/a"}}

// cacheDir outlives the run, so that the PDF engine is compiled once per machine.
func cacheDir() string {
	folder, err := os.UserCacheDir()
	if err != nil {
		folder = os.TempDir()
	}
	return filepath.Join(folder, "forage-test", "pdf")
}

var shared = sync.OnceValue(func() *Converter { return NewConverter(cacheDir()) })

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	body, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return body
}

func convert(t *testing.T, format Format, body []byte, options Options) *Document {
	t.Helper()
	doc, err := shared().Convert(t.Context(), format, body, options)
	if err != nil {
		t.Fatalf("%v (cause: %v)", err, errors.Unwrap(err))
	}
	checkTree(t, doc.Root, 0)
	return doc
}

func checkTree(t *testing.T, n *html.Node, depth int) {
	if depth > 512 {
		t.Fatal("the tree is more than 512 deep")
	}
	if n.Type == html.ElementNode && n.DataAtom != 0 && n.DataAtom.String() != n.Data {
		t.Fatalf("element %q has the atom %q", n.Data, n.DataAtom)
	}
	for child := range n.ChildNodes() {
		checkTree(t, child, depth+1)
	}
}

// blocks is the body as HTML, with separator after each block.
func blocks(doc *Document, separator string) string {
	var text strings.Builder
	for block := range dom.FindTag(doc.Root, atom.Body).ChildNodes() {
		_ = html.Render(&text, block)
		text.WriteString(separator)
	}
	return strings.NewReplacer("&#34;", `"`, "&#39;", "'").Replace(text.String())
}

func wantHTML(t *testing.T, doc *Document, want string) {
	t.Helper()
	if got := blocks(doc, ""); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

// wantOutline is wantHTML with tables written as "a|b/1|2", where a slash ends a row.
func wantOutline(t *testing.T, doc *Document, want string) {
	t.Helper()
	got := strings.NewReplacer(
		"</th><th>", "|", "</td><td>", "|", "</th></tr></thead></table>", "", "</td></tr></tbody></table>", "",
		"</th></tr></thead><tbody><tr><td>", "/", "</td></tr><tr><td>", "/", "<table><thead><tr><th>", "",
	).Replace(blocks(doc, ""))
	if got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func wantWarning(t *testing.T, doc *Document, part string) {
	t.Helper()
	if got := strings.Join(doc.Warnings, "\n"); !strings.Contains(got, part) || part == "" && got != "" {
		t.Errorf("warnings are %q, want %q", got, part)
	}
}

func wantFault(t *testing.T, format Format, body []byte, reason fault.Reason, part string) {
	t.Helper()
	doc, err := shared().Convert(t.Context(), format, body, Options{})
	if doc != nil || !fault.Is(err, reason) || !strings.Contains(err.Error(), part) || errors.Is(err, tree.ErrPanic) {
		t.Errorf("got %v (cause: %v), want %s with %q", err, errors.Unwrap(err), reason, part)
	}
}

func zipOf(parts map[string]string) []byte {
	var body bytes.Buffer
	archive := zip.NewWriter(&body)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		part, _ := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		_, _ = part.Write([]byte(parts[name]))
	}
	_ = archive.Close()
	return body.Bytes()
}

func partsOf(t testing.TB, name string) map[string]string {
	body := fixture(t, name)
	archive, err := zip.NewReader(bytes.NewReader(body), int64(len(body)))
	if err != nil {
		t.Fatal(err)
	}
	parts := map[string]string{}
	for _, file := range archive.File {
		var content bytes.Buffer
		reader, _ := file.Open()
		_, _ = content.ReadFrom(reader)
		parts[file.Name] = content.String()
	}
	return parts
}
