// Package chromium finds, installs, starts and stops the browser's processes.
package chromium

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"time"
)

// Find returns the browser to run: path if it is set, else an installed one, else one in downloadDir.
func Find(path, downloadDir string) (string, bool) {
	candidates := []string{path}
	if path == "" {
		candidates = usualPlaces()
		if downloadDir != "" {
			candidates = append(candidates, downloadedPath(downloadDir))
		}
	}
	for _, candidate := range candidates {
		if found, err := exec.LookPath(candidate); err == nil {
			return found, true
		}
	}
	return "", false
}

// usualPlaces puts full browsers before the headless shell, which sites can tell from Chrome.
func usualPlaces() []string {
	places := []string{"chromium", "chromium-browser", "google-chrome-stable", "google-chrome", "chrome"}
	switch runtime.GOOS {
	case "darwin":
		for _, name := range []string{"Chromium", "Google Chrome", "Microsoft Edge"} {
			places = append(places, "/Applications/"+name+".app/Contents/MacOS/"+name)
		}
	case "windows":
		for _, name := range []string{`Chromium\Application\chrome.exe`, `Google\Chrome\Application\chrome.exe`, `Microsoft\Edge\Application\msedge.exe`} {
			for _, root := range []string{"LOCALAPPDATA", "ProgramFiles", "ProgramFiles(x86)"} {
				places = append(places, filepath.Join(os.Getenv(root), name))
			}
		}
	}
	return append(places, "microsoft-edge", "chromium-headless-shell", "chrome-headless-shell")
}

// Version is a release of Chromium. The zero value means unknown.
type Version struct {
	Major int
	Full  string
}

var versionPattern = regexp.MustCompile(`(\d+)\.\d+\.\d+\.\d+`)

// ParseVersion finds the version in a product name or an agent string.
func ParseVersion(text string) Version {
	match := versionPattern.FindStringSubmatch(text)
	if match == nil {
		return Version{}
	}
	major, _ := strconv.Atoi(match[1])
	return Version{major, match[0]}
}

// AskVersion runs the binary just long enough to print its version.
func AskVersion(path string) Version {
	if runtime.GOOS == "windows" {
		return Version{} // There the flag opens a window.
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "--version")
	cmd.WaitDelay = time.Second
	out, _ := cmd.Output()
	return ParseVersion(string(out))
}
