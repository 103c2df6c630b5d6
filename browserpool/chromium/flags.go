package chromium

import (
	"os"
	"strings"
)

var disabledFeatures = []string{
	// Renderers that each context or window would start and never use.
	"SpareRendererForSitePerProcess", "PreloadTopChromeWebUI", "InitialWebUI", "WebUIReloadButton",
	"WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup",
	// Work that only pays in a long-lived tab.
	"BackForwardCache", "RenderDocument", "PaintHolding", "Prerender2",
	// Traffic that the page did not ask for.
	"AutofillServerCommunication", "OptimizationHints", "Translate", "LensOverlay", "HttpsUpgrades",
	"HttpsFirstBalancedModeAutoEnable", "NetworkTimeServiceQuerying",
	// In a process of its own, a sandboxed srcdoc frame can run before we have set it up.
	"IsolateSandboxedIframes",
	// Multicast on the local network.
	"MediaRouter", "DialMediaRouteProvider", "WebRtcHideLocalIpsWithMdns",
}

func flags(profile string, options Options) []string {
	args := []string{
		"--headless", "--remote-debugging-pipe", "--user-data-dir=" + profile,
		"--no-startup-window", "--no-first-run", "--no-default-browser-check",

		// Chromium resolves nothing, and outside our contexts its proxy is a name that it cannot resolve.
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--proxy-server=socks5://nowhere.invalid", "--proxy-bypass-list=<-loopback>", "--disable-quic",
		// WebRTC's UDP ignores proxies. The full browser reads the first spelling, the headless shell the second.
		"--webrtc-ip-handling-policy=disable_non_proxied_udp",
		"--force-webrtc-ip-handling-policy=disable_non_proxied_udp",

		"--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--disable-extensions", "--disable-component-extensions-with-background-pages", "--disable-default-apps",
		"--disable-breakpad", "--disable-domain-reliability", "--disable-client-side-phishing-detection",
		"--disable-field-trial-config", "--disable-hang-monitor", "--metrics-recording-only",
		"--password-store=basic", "--use-mock-keychain", "--mute-audio", "--deny-permission-prompts",
		"--disable-features=" + strings.Join(disabledFeatures, ","),

		"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows",
		"--disable-renderer-backgrounding", "--disable-gpu", "--hide-scrollbars", "--force-color-profile=srgb",

		"--disable-blink-features=AutomationControlled",
		// Headless mode otherwise tells media queries that there is no mouse.
		"--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
	}
	if options.ForbidUDP {
		// Only such a browser has pages with no window, which get no frames from a display. This makes them
		// time their own, without which requestAnimationFrame and IntersectionObserver would never fire.
		args = append(args, "--disable-frame-rate-limit")
	}
	if smallSharedMemory() {
		args = append(args, "--disable-dev-shm-usage")
	}
	if options.NoSandbox || os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	return args
}

// environment passes on what a browser needs, and so none of our secrets, proxies or desktop session.
func environment(profile string) []string {
	env := []string{"TMPDIR=" + profile, "CHROME_CONFIG_HOME=" + profile, "DBUS_SESSION_BUS_ADDRESS=disabled:"}
	for _, name := range []string{
		"PATH", "HOME", "USER", "LANG", "TZ", "LD_LIBRARY_PATH", "FONTCONFIG_FILE", "FONTCONFIG_PATH",
		"XDG_CACHE_HOME", "XDG_DATA_DIRS", "CHROME_DEVEL_SANDBOX",
		"SystemDrive", "USERPROFILE", "LOCALAPPDATA", "APPDATA", "TEMP", "TMP",
	} {
		value, ok := os.LookupEnv(name)
		if name == "PATH" {
			value = profile + string(os.PathListSeparator) + value // See disarmLaunchers.
		}
		if ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
