package chromium

import (
	"archive/zip"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Source is where builds of Chrome for Testing are published.
type Source struct {
	// Latest answers with the number of the current stable release.
	Latest string
	// Builds holds VERSION/PLATFORM/chrome-PLATFORM.zip.
	Builds string
}

// Official is Google's own source.
var Official = Source{
	Latest: "https://googlechromelabs.github.io/chrome-for-testing/LATEST_RELEASE_STABLE",
	Builds: "https://storage.googleapis.com/chrome-for-testing-public",
}

type build struct{ platform, binary string }

const macBinary = "Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing"

func localBuild() build {
	return map[string]build{
		"linux/amd64":   {"linux64", "chrome"},
		"darwin/amd64":  {"mac-x64", macBinary},
		"darwin/arm64":  {"mac-arm64", macBinary},
		"windows/amd64": {"win64", "chrome.exe"},
	}[runtime.GOOS+"/"+runtime.GOARCH]
}

func (b build) folder() string { return "chrome-" + b.platform }

func downloadedPath(dir string) string {
	b := localBuild()
	return filepath.Join(dir, b.folder(), b.binary)
}

// Install downloads the current stable browser into dir, unless one is there, and returns its path.
// An interrupted download leaves nothing that Find would take for a browser.
func (s Source) Install(ctx context.Context, dir string) (string, error) {
	b, path := localBuild(), downloadedPath(dir)
	if b.platform == "" {
		return "", fmt.Errorf("no browser download is known for %s/%s: install Chromium with the system's package manager", runtime.GOOS, runtime.GOARCH)
	}
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	var latest strings.Builder
	if err := download(ctx, s.Latest, &latest); err != nil {
		return "", err
	}
	version := ParseVersion(latest.String())
	if version.Major == 0 {
		return "", fmt.Errorf("%s names no browser version", s.Latest)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	staging, err := os.MkdirTemp(dir, "download-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(staging)
	if err := fetchArchive(ctx, fmt.Sprintf("%s/%s/%s/%s.zip", s.Builds, version.Full, b.platform, b.folder()), staging); err != nil {
		return "", err
	}
	if _, err := os.Stat(downloadedPath(staging)); err != nil {
		return "", fmt.Errorf("the download holds no browser: %w", err)
	}
	return path, os.Rename(filepath.Join(staging, b.folder()), filepath.Join(dir, b.folder()))
}

func download(ctx context.Context, url string, to io.Writer) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("downloading %s: %s", url, resp.Status)
	}
	_, err = io.Copy(to, resp.Body)
	return err
}

func fetchArchive(ctx context.Context, url, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	file, err := root.Create("archive.zip")
	if err != nil {
		return err
	}
	defer file.Close()
	if err := download(ctx, url, file); err != nil {
		return err
	}
	archive, err := zip.OpenReader(file.Name())
	if err != nil {
		return fmt.Errorf("reading %s: %w", url, err)
	}
	defer archive.Close()
	for _, entry := range archive.File {
		if err := unpack(root, entry); err != nil {
			return fmt.Errorf("unpacking %s: %w", entry.Name, err)
		}
	}
	return nil
}

func unpack(root *os.Root, entry *zip.File) error {
	if entry.Mode().IsDir() {
		return nil
	}
	if err := root.MkdirAll(filepath.Dir(entry.Name), 0o755); err != nil {
		return err
	}
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	if entry.Mode()&fs.ModeSymlink != 0 {
		target, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		return root.Symlink(string(target), entry.Name)
	}
	file, err := root.OpenFile(entry.Name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, entry.Mode().Perm())
	if err != nil {
		return err
	}
	if _, err := io.Copy(file, content); err != nil {
		_ = file.Close()
		return err
	}
	return file.Close()
}
