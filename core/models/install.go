package models

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"forage/core/models/internal/onnx"
)

var (
	// ErrOffline refuses a download from anywhere but loopback.
	ErrOffline = errors.New("forage is offline")
	// ErrUnsupported is for a build that cannot load ONNX Runtime.
	ErrUnsupported = errors.New("this build of forage cannot run models")
)

// maxDownload is well above the largest file, in bytes.
const maxDownload = 200 << 20

// Source is where Install downloads from.
type Source struct {
	// Hub replaces Hugging Face's address.
	Hub     string
	Offline bool
	// Starting is told the address of each download.
	Starting func(address string)
}

// Install downloads what is missing or damaged, and then tries both models.
func (s *Set) Install(ctx context.Context, source Source) error {
	local, found := localRelease()
	if !onnx.Supported || !found {
		return ErrUnsupported
	}
	hub := strings.TrimRight(cmp.Or(source.Hub, "https://huggingface.co"), "/")
	for _, model := range []spec{rerankerSpec, embedderSpec} {
		weights, vocabulary := model.files(s.config.Dir)
		for _, f := range []file{vocabulary, weights} {
			if f.check() == nil {
				continue
			}
			address := fmt.Sprintf("%s/%s/resolve/%s/%s", hub, model.repository, model.revision, filepath.Base(f.path))
			if err := writeAtomically(f.path, func(to io.Writer) error { return source.download(ctx, address, f.sum, to) }); err != nil {
				return err
			}
		}
	}
	if s.runtimePath() == "" {
		if err := source.installRuntime(ctx, local, s.config.Dir); err != nil {
			return fmt.Errorf("%w (FORAGE_ONNX_RUNTIME can name a copy of ONNX Runtime's library instead)", err)
		}
	}
	if _, err := s.reranker.Rerank(ctx, "ready", []string{"ready"}); err != nil {
		return err
	}
	_, err := s.embedder.Embed(ctx, []string{"ready"})
	return err
}

func (s Source) installRuntime(ctx context.Context, r release, dir string) error {
	var packed bytes.Buffer
	if err := s.download(ctx, r.url, r.sum, &packed); err != nil {
		return err
	}
	unpacked, err := gzip.NewReader(&packed)
	if err != nil {
		return err
	}
	for archive := tar.NewReader(unpacked); ; {
		entry, err := archive.Next()
		if err != nil {
			return fmt.Errorf("looking for %s in %s: %w", r.library, r.url, err)
		}
		// The debugging symbols for macOS have the library's name too.
		if entry.Typeflag == tar.TypeReg && strings.HasSuffix(entry.Name, "/lib/"+r.library) {
			return writeAtomically(filepath.Join(dir, r.library), func(to io.Writer) error {
				_, err := io.Copy(to, archive)
				return err
			})
		}
	}
}

func (s Source) admit(address *url.URL) error {
	ip, _ := netip.ParseAddr(address.Hostname())
	if s.Offline && !ip.IsLoopback() && address.Hostname() != "localhost" {
		return fmt.Errorf("%w, so nothing is downloaded from %s", ErrOffline, address.Host)
	}
	return nil
}

// admitting judges every request, those of redirects included.
type admitting struct{ Source }

func (a admitting) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := a.admit(request.URL); err != nil {
		return nil, err
	}
	return http.DefaultTransport.RoundTrip(request)
}

func (s Source) download(ctx context.Context, address, sum string, to io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	if err := s.admit(request.URL); err != nil {
		return err
	}
	if s.Starting != nil {
		s.Starting(request.URL.Redacted())
	}
	response, err := (&http.Client{Transport: admitting{s}}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("downloading %s: %s", request.URL.Redacted(), response.Status)
	}
	return copyChecked(to, io.LimitReader(response.Body, maxDownload), request.URL.Redacted(), sum)
}

// writeAtomically leaves at path the whole of what write gives, or nothing new.
func writeAtomically(path string, write func(to io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	staged, err := os.CreateTemp(filepath.Dir(path), ".download-")
	if err != nil {
		return err
	}
	defer os.Remove(staged.Name())
	if err := errors.Join(write(staged), staged.Chmod(0o644), staged.Sync(), staged.Close()); err != nil {
		return err
	}
	return os.Rename(staged.Name(), path)
}
