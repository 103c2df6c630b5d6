package browserpool

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-rod/rod/lib/proto"
	"golang.org/x/net/http/httpguts"

	"forage/browserpool/chromium"
)

// system is how Chrome describes an operating system in each place.
type system struct {
	agent, navigator             string
	hint, hintVersion            string
	architecture, model          string
	graphicsVendor, graphicsName string
}

var systems = map[string]system{
	"windows": {
		"Windows NT 10.0; Win64; x64", "Win32", "Windows", "19.0.0", "x86", "",
		"Google Inc. (Intel)", "ANGLE (Intel, Intel(R) UHD Graphics 630 (0x00003E9B) Direct3D11 vs_5_0 ps_5_0, D3D11)",
	},
	"macos": {
		"Macintosh; Intel Mac OS X 10_15_7", "MacIntel", "macOS", "15.5.0", "arm", "",
		"Google Inc. (Apple)", "ANGLE (Apple, ANGLE Metal Renderer: Apple M2, Unspecified Version)",
	},
	"linux": {
		"X11; Linux x86_64", "Linux x86_64", "Linux", "", "x86", "",
		"Google Inc. (Intel)", "ANGLE (Intel, Mesa Intel(R) UHD Graphics 630 (CFL GT2), OpenGL 4.6)",
	},
	"android": {
		"Linux; Android 10; K", "Linux armv81", "Android", "15.0.0", "", "Pixel 8",
		"Google Inc. (ARM)", "ANGLE (ARM, Mali-G715, OpenGL ES 3.2)",
	},
	// Only a caller's own agent string leads here.
	"ios": {navigator: "iPhone", graphicsVendor: "Apple Inc.", graphicsName: "Apple GPU"},
}

var languageTag = regexp.MustCompile(`^[A-Za-z]{2,3}(-[A-Za-z0-9]+)*$`)

func (id Identity) check() error {
	if id.OS != "" && systems[id.OS].agent == "" {
		return fmt.Errorf("the system %q is not windows, macos, linux or android", id.OS)
	}
	if !httpguts.ValidHeaderFieldValue(id.UserAgent) {
		return errors.New("the user agent is malformed")
	}
	for _, language := range id.Languages {
		if !languageTag.MatchString(language) {
			return fmt.Errorf("%q is not a language tag such as de-DE", language)
		}
	}
	return nil
}

func acceptedLanguages(header string) (languages []string) {
	for entry := range strings.SplitSeq(header, ",") {
		if tag, _, _ := strings.Cut(strings.TrimSpace(entry), ";"); languageTag.MatchString(tag) {
			languages = append(languages, tag)
		}
	}
	return languages
}

func (id Identity) os() string {
	for _, sign := range [][2]string{{"Android", "android"}, {"iPhone", "ios"}, {"iPad", "ios"}, {"Windows", "windows"}, {"Macintosh", "macos"}, {"Linux", "linux"}} {
		if strings.Contains(id.UserAgent, sign[0]) {
			return sign[1]
		}
	}
	if id.Mobile {
		return "android"
	}
	return cmp.Or(id.OS, "windows")
}

// persona is an Identity worked out for one version of Chromium.
type persona struct {
	system
	userAgent string
	languages []string
	mobile    bool
	// hints is nil for an agent that is not Chrome, as other browsers send none.
	hints *proto.EmulationUserAgentMetadata
}

func (id Identity) persona(version chromium.Version) persona {
	name := id.os()
	p := persona{system: systems[name], userAgent: id.UserAgent, languages: id.Languages}
	p.mobile = id.Mobile || name == "android" || name == "ios"
	if len(p.languages) == 0 {
		p.languages = []string{"en-US", "en"}
	}
	if p.userAgent == "" {
		product := "Safari/537.36"
		if p.mobile {
			product = "Mobile " + product
		}
		p.userAgent = fmt.Sprintf("Mozilla/5.0 (%s) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%d.0.0.0 %s", p.agent, version.Major, product)
	}
	_, claim, isChrome := strings.Cut(p.userAgent, "Chrome/")
	if claimed := chromium.ParseVersion(claim); claimed.Major != version.Major {
		version = claimed
	}
	if isChrome && version.Major > 0 {
		p.hints = &proto.EmulationUserAgentMetadata{
			Brands: brands(version.Major, strconv.Itoa(version.Major), ""), FullVersionList: brands(version.Major, version.Full, ".0.0.0"),
			FullVersion: version.Full, Platform: p.hint, PlatformVersion: p.hintVersion,
			Architecture: p.architecture, Model: p.model, Mobile: p.mobile, Bitness: "64",
		}
	}
	return p
}

// brands lists what Chrome does, whose made-up brand and order follow from the major version.
func brands(major int, version, madeUpSuffix string) []*proto.EmulationUserAgentBrandVersion {
	const marks = " (:-./);=?_"
	order := [][3]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}}[major%6]
	list := make([]*proto.EmulationUserAgentBrandVersion, 3)
	list[order[0]] = &proto.EmulationUserAgentBrandVersion{
		Brand:   fmt.Sprintf("Not%cA%cBrand", marks[major%len(marks)], marks[(major+1)%len(marks)]),
		Version: []string{"8", "99", "24"}[major%3] + madeUpSuffix,
	}
	list[order[1]] = &proto.EmulationUserAgentBrandVersion{Brand: "Chromium", Version: version}
	list[order[2]] = &proto.EmulationUserAgentBrandVersion{Brand: "Google Chrome", Version: version}
	return list
}

func (p persona) agentOverride() proto.Request {
	return proto.NetworkSetUserAgentOverride{
		UserAgent: p.userAgent, AcceptLanguage: strings.Join(p.languages, ","), Platform: p.navigator, UserAgentMetadata: p.hints,
	}
}

func (p persona) acceptLanguage() string {
	accepted := slices.Clone(p.languages)
	for i := 1; i < len(accepted); i++ {
		accepted[i] += fmt.Sprintf(";q=0.%d", max(1, 10-i))
	}
	return strings.Join(accepted, ",")
}

// metrics sizes the page to viewport, or with none to a maximised window on a common screen.
func (p persona) metrics(viewport Viewport) proto.EmulationSetDeviceMetricsOverride {
	screen, page := Viewport{1920, 1080}, Viewport{1920, 945}
	if p.mobile {
		screen, page = Viewport{412, 915}, Viewport{412, 839}
	}
	page = cmp.Or(viewport, page)
	return proto.EmulationSetDeviceMetricsOverride{
		Width: page.Width, Height: page.Height, DeviceScaleFactor: 1, Mobile: p.mobile,
		ScreenWidth: new(max(screen.Width, page.Width)), ScreenHeight: new(max(screen.Height, page.Height)),
	}
}
