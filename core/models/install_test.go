package models

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

func TestTheRuntimeIsTakenFromItsCheckedArchive(t *testing.T) {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	if err := errors.Join(archive.AddFS(fstest.MapFS{
		"ort/debug/libonnxruntime.so.1": {Data: []byte("symbols")}, "ort/lib/libonnxruntime.so.1": {Data: []byte("library")},
	}), archive.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(packed.Bytes()) }))
	defer server.Close()
	dir, source, published := t.TempDir(), Source{Offline: true}, release{url: server.URL, sum: "other", library: "libonnxruntime.so.1"}
	if err := source.installRuntime(t.Context(), published, dir); err == nil || New(Config{Dir: dir}).runtimePath() != "" {
		t.Errorf("an archive with another checksum gave %v", err)
	}
	published.sum = fmt.Sprintf("%x", sha256.Sum256(packed.Bytes()))
	err := source.installRuntime(t.Context(), published, dir)
	if library, _ := os.ReadFile(filepath.Join(dir, published.library)); err != nil || string(library) != "library" {
		t.Errorf("the library is %q, and the error %v", library, err)
	}
}

func TestOfflineAdmitsOnlyLoopback(t *testing.T) {
	for host, admitted := range map[string]bool{
		"127.0.0.1:80": true, "[::1]:80": true, "localhost": true, "hub.example": false, "localhost.example": false, "192.0.2.1": false,
	} {
		if err := (Source{Offline: true}).admit(&url.URL{Host: host}); errors.Is(err, ErrOffline) == admitted {
			t.Errorf("%s gives %v", host, err)
		}
	}
}
