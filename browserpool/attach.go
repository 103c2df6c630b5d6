package browserpool

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"forage/browserpool/devtools"
)

// discoverTimeout is ample for a browser on this machine.
const discoverTimeout = 3 * time.Second

// Attachable is a browser that its user runs with remote debugging on.
type Attachable struct {
	// Endpoint is what AttachedCookies takes.
	Endpoint string `json:"endpoint"`
	// Product is the browser's name and version.
	Product string `json:"product"`
	// Profile is the folder that announced the browser, if one did.
	Profile string `json:"profile,omitempty"`
}

// AttachedCookies reads the cookies of a user's own browser. It opens no page there and changes nothing.
func AttachedCookies(ctx context.Context, endpoint string) ([]Cookie, error) {
	conn, err := devtools.Dial(ctx, endpoint)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return readCookies(ctx, conn.Session(""), "")
}

// Discover returns the browsers that answer at the ports announced in the profile folders
// (see ProfileFolders) and at the "host:port" addresses. It tries loopback addresses only.
func Discover(ctx context.Context, profiles, addresses []string) []Attachable {
	var found []Attachable
	seen := map[string]bool{}
	try := func(candidate Attachable) {
		_, port, _ := net.SplitHostPort(addressOf(candidate.Endpoint))
		if seen[port] {
			return
		}
		if candidate.Product = productAt(ctx, candidate.Endpoint); candidate.Product != "" {
			seen[port] = true
			found = append(found, candidate)
		}
	}
	for _, profile := range profiles {
		content, _ := os.ReadFile(filepath.Join(profile, "DevToolsActivePort"))
		lines := strings.Fields(string(content))
		if len(lines) != 2 || !strings.HasPrefix(lines[1], "/") {
			continue
		}
		if _, err := strconv.ParseUint(lines[0], 10, 16); err == nil {
			try(Attachable{Endpoint: "ws://127.0.0.1:" + lines[0] + lines[1], Profile: profile})
		}
	}
	for _, address := range addresses {
		if host, _, _ := net.SplitHostPort(address); host == "localhost" || net.ParseIP(host).IsLoopback() {
			try(Attachable{Endpoint: "http://" + address})
		}
	}
	return found
}

func productAt(ctx context.Context, endpoint string) string {
	ctx, cancel := context.WithTimeout(ctx, discoverTimeout)
	defer cancel()
	conn, err := devtools.Dial(ctx, endpoint)
	if err != nil {
		return ""
	}
	defer conn.Close()
	var version proto.BrowserGetVersionResult
	_ = conn.Session("").Call(ctx, proto.BrowserGetVersion{}, &version)
	return version.Product
}

// ProfileFolders lists where Chrome, Chromium, Edge and Brave keep this user's profiles.
func ProfileFolders() []string {
	root, err := os.UserConfigDir()
	names, suffix := []string{"google-chrome", "chromium", "microsoft-edge", "BraveSoftware/Brave-Browser"}, ""
	switch runtime.GOOS {
	case "darwin":
		names = []string{"Google/Chrome", "Chromium", "Microsoft Edge", "BraveSoftware/Brave-Browser"}
	case "windows":
		root, err = os.UserCacheDir()
		names, suffix = []string{"Google/Chrome", "Chromium", "Microsoft/Edge", "BraveSoftware/Brave-Browser"}, "User Data"
	}
	if err != nil {
		return nil
	}
	for i, name := range names {
		names[i] = filepath.Join(root, name, suffix)
	}
	return names
}
