package fetch

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"forage/core/fault"
)

// Browser is a family of browsers that we can pass for.
type Browser string

// The browsers.
const (
	Chrome  Browser = "chrome"
	Edge    Browser = "edge"
	Firefox Browser = "firefox"
	Safari  Browser = "safari"
)

// chromeVersion is the Chromium that chromeHello was compared with.
const chromeVersion = "156"

// Profile is the visitor that a site sees. Its zero value is Chrome on Windows, in English.
type Profile struct {
	Browser Browser
	// OS is windows, macos, linux, android or ios.
	OS string
	// Languages is a list of BCP 47 tags parted by commas, best first.
	Languages string
}

// NewProfile checks a caller's choices, any of which may be empty. A version after the browser's name,
// as in chrome_145, selects that family: the version must be the one that the handshake belongs to.
func NewProfile(browser, os string, mobile bool, languages []string) (Profile, error) {
	family := Browser(strings.TrimRight(strings.ToLower(browser), "0123456789_.- "))
	profile := Profile{Browser: family, OS: strings.ToLower(os)}
	// The first system is the default, and the second the default for a phone.
	runsOn, known := map[Browser][]string{
		"":      {"windows", "android", "macos", "linux", "ios"},
		Chrome:  {"windows", "android", "macos", "linux"},
		Edge:    {"windows", "android", "macos", "linux"},
		Firefox: {"windows", "android", "macos", "linux"},
		Safari:  {"macos", "ios"},
	}[family]
	switch {
	case !known:
		return profile, fault.New(fault.InvalidInput, "browser must be chrome, edge, firefox or safari, not %q", browser)
	case os == "" && mobile:
		profile.OS = runsOn[1]
	case os == "":
		profile.OS = runsOn[0]
	case !slices.Contains(runsOn, profile.OS):
		return profile, fault.New(fault.InvalidInput, "os must be one of %s for this browser, not %q", strings.Join(runsOn, ", "), os)
	case mobile && !profile.Mobile():
		return profile, fault.New(fault.InvalidInput, "mobile needs the os android or ios, not %q", os)
	}
	if profile.OS == "ios" {
		profile.Browser = Safari
	}
	var err error
	if profile.Languages, err = languageList(languages); err != nil {
		return profile, err
	}
	// Defaults are left empty, so that every spelling of a profile has the same cache key.
	if profile.Browser == Chrome {
		profile.Browser = ""
	}
	if profile.OS == "windows" {
		profile.OS = ""
	}
	return profile, nil
}

func languageList(tags []string) (string, error) {
	var list []string
	for _, tag := range tags {
		tag = strings.ReplaceAll(strings.TrimSpace(tag), "_", "-")
		if len(tag) < 2 || len(tag) > 35 || strings.Trim(strings.ToLower(tag), "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
			return "", fault.New(fault.InvalidInput, "%q is not a language tag such as de or pt-BR", tag)
		}
		base, _, _ := strings.Cut(tag, "-")
		for _, language := range []string{tag, base} {
			if !slices.Contains(list, language) {
				list = append(list, language)
			}
		}
	}
	return strings.Join(list, ","), nil
}

// Mobile reports whether the visitor is a phone.
func (p Profile) Mobile() bool { return p.OS == "android" || p.OS == "ios" }

func (p Profile) browser() Browser { return cmp.Or(p.Browser, Chrome) }

// system is an operating system as each browser names it.
type system struct{ hint, chrome, firefox string }

var systems = map[string]system{
	"":        {"Windows", "Windows NT 10.0; Win64; x64", "Windows NT 10.0; Win64; x64"},
	"macos":   {"macOS", "Macintosh; Intel Mac OS X 10_15_7", "Macintosh; Intel Mac OS X 10.15"},
	"linux":   {"Linux", "X11; Linux x86_64", "X11; Linux x86_64"},
	"android": {"Android", "Linux; Android 10; K", "Android 10; Mobile"},
}

func (p Profile) userAgent() string {
	system := systems[p.OS]
	switch {
	case p.OS == "ios":
		return "Mozilla/5.0 (iPhone; CPU iPhone OS 16_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/16.0 Mobile/15E148 Safari/604.1"
	case p.Browser == Safari:
		return "Mozilla/5.0 (" + system.chrome + ") AppleWebKit/605.1.15 (KHTML, like Gecko) Version/16.0 Safari/605.1.15"
	case p.Browser == Firefox && p.Mobile():
		return "Mozilla/5.0 (" + system.firefox + "; rv:120.0) Gecko/120.0 Firefox/120.0"
	case p.Browser == Firefox:
		return "Mozilla/5.0 (" + system.firefox + "; rv:120.0) Gecko/20100101 Firefox/120.0"
	}
	mobile, edge := "", " Edg/"
	if p.Mobile() {
		mobile, edge = "Mobile ", " EdgA/"
	}
	agent := "Mozilla/5.0 (" + system.chrome + ") AppleWebKit/537.36 (KHTML, like Gecko) Chrome/" + chromeVersion + ".0.0.0 " + mobile + "Safari/537.36"
	if p.Browser == Edge {
		agent += edge + chromeVersion + ".0.0.0"
	}
	return agent
}

func (p Profile) acceptLanguage() string {
	if p.Languages == "" {
		return "en-US,en;q=0.9"
	}
	tags := strings.Split(p.Languages, ",")
	for i := 1; i < len(tags); i++ {
		tags[i] += fmt.Sprintf(";q=0.%d", max(1, 10-i))
	}
	return strings.Join(tags, ",")
}

// header is what the browser sends when a person types target. Client hints would contradict a
// caller's own User-Agent, so they are optional.
func (p Profile) header(target *url.URL, withHints bool) http.Header {
	header := http.Header{
		"User-Agent":      {p.userAgent()},
		"Accept":          {"text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,*/*;q=0.8"},
		"Accept-Language": {p.acceptLanguage()},
		"Accept-Encoding": {"gzip, deflate, br"},
	}
	if p.Browser == Safari {
		header.Set("Accept", "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8")
		return header
	}
	header.Set("Upgrade-Insecure-Requests", "1")
	// Browsers send fetch metadata and hints to secure origins only.
	secure := target.Scheme == "https"
	if secure {
		header.Set("Sec-Fetch-Site", "none")
		header.Set("Sec-Fetch-Mode", "navigate")
		header.Set("Sec-Fetch-User", "?1")
		header.Set("Sec-Fetch-Dest", "document")
	}
	if p.Browser == Firefox {
		return header
	}
	header.Set("Accept", "text/html,application/xhtml+xml,application/xml;q=0.9,image/jxl,image/avif,image/webp,image/apng,*/*;q=0.8,application/signed-exchange;v=b3;q=0.7")
	header.Set("Accept-Encoding", "gzip, deflate, br, zstd")
	if secure && withHints {
		brand, mobile := "Google Chrome", "?0"
		if p.Browser == Edge {
			brand = "Microsoft Edge"
		}
		if p.Mobile() {
			mobile = "?1"
		}
		header.Set("Sec-Ch-Ua", `"Not:A-Brand";v="8", "Chromium";v="`+chromeVersion+`", "`+brand+`";v="`+chromeVersion+`"`)
		header.Set("Sec-Ch-Ua-Mobile", mobile)
		header.Set("Sec-Ch-Ua-Platform", `"`+systems[p.OS].hint+`"`)
	}
	return header
}
