package chromium

import (
	"archive/zip"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
)

func mockSource(t *testing.T, files ...string) Source {
	t.Helper()
	mux := http.NewServeMux()
	mux.HandleFunc("/latest", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "150.0.1.2\n") })
	b := localBuild()
	mux.HandleFunc("/150.0.1.2/"+b.platform+"/"+b.folder()+".zip", func(w http.ResponseWriter, _ *http.Request) {
		archive := zip.NewWriter(w)
		defer archive.Close()
		for _, name := range files {
			header := &zip.FileHeader{Name: b.folder() + "/" + name}
			header.SetMode(0o755)
			file, _ := archive.CreateHeader(header)
			_, _ = io.WriteString(file, "#!/bin/sh\necho Chrome 150.0.1.2\n")
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return Source{Latest: server.URL + "/latest", Builds: server.URL}
}

func TestInstalledBrowserIsFound(t *testing.T) {
	t.Setenv("PATH", "")
	dir := filepath.Join(t.TempDir(), "browser")
	if _, found := Find("", dir); found {
		t.Fatal("found a browser before the download")
	}
	path, err := mockSource(t, localBuild().binary, "locales/en.pak").Install(t.Context(), dir)
	if found, _ := Find("", dir); err != nil || found != path || AskVersion(path).Major != 150 {
		t.Fatalf("installed %q, found %q: %v", path, found, err)
	}
	if again, err := (Source{}).Install(t.Context(), dir); err != nil || again != path {
		t.Errorf("a second install gave %q, %v", again, err)
	}
}

func TestFailedInstallLeavesNothing(t *testing.T) {
	missing := mockSource(t)
	missing.Builds += "/elsewhere"
	for name, source := range map[string]Source{
		"missing": missing, "no browser": mockSource(t, "readme"), "escaping": mockSource(t, localBuild().binary, "../../outside"),
	} {
		dir := t.TempDir()
		_, err := source.Install(t.Context(), dir)
		if left, _ := os.ReadDir(dir); err == nil || len(left) > 0 {
			t.Errorf("%s: got %v and left %v", name, err, left)
		}
	}
}
