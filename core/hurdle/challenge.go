package hurdle

import (
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// vendors lists what only each vendor's interstitial has in its markup. The scripts that they add to
// ordinary pages, and CAPTCHA widgets in forms, are not among it.
var vendors = []struct {
	name  string
	marks []string
}{
	{"Cloudflare", []string{"_cf_chl_opt", "/orchestrate/", "cf-browser-verification", "challenge-error-text", "cf-challenge-running", "__cf_chl_"}},
	{"DataDome", []string{"captcha-delivery.com"}},
	{"HUMAN", []string{"px-captcha"}},
	{"Imperva", []string{"_incapsula_resource?cwudnsai", "_incapsula_resource?swudnsai"}},
	{"AWS WAF", []string{"window.gokuprops", "awswafintegration.checkforcerefresh"}},
	{"Akamai", []string{"sec-if-cpt-container", "/_sec/verify"}},
	{"Anubis", []string{"anubis_challenge"}},
	{"DDoS-Guard", []string{"ddos-guard/js-challenge"}},
	{"Sucuri", []string{"sucuri_cloudproxy_js"}},
	{"Kasada", []string{"window.kpsdk={}"}},
	{"Fastly", []string{"/_fs-ch-"}},
	{"Amazon", []string{"/errors/validatecaptcha"}},
	{"SiteGround", []string{"/.well-known/sgcaptcha"}},
}

// titles are whole titles, without their closing dots.
var titles = []string{
	"just a moment", "attention required! | cloudflare", "please wait... | cloudflare", "checking your browser", "one more step",
	"access to this page has been denied", "pardon our interruption", "vercel security checkpoint", "ddos-guard",
	"are you a robot?", "robot or human?", "robot check", "human verification", "bot verification", "client challenge",
	"verifying you are human", "verify you are human", "making sure you're not a bot!", "robot challenge screen",
	"einen moment", "nur einen moment", "un instant", "un momento", "один момент", "请稍候", "しばらくお待ちください",
}

// demands are addressed to the visitor.
var demands = []string{
	"verify you are human", "verify you are a human", "verify that you are human", "verifying you are human", "confirm you are human",
	"confirm you are a human", "prove you are human", "prove you're human", "you are not a robot", "you're not a robot",
	"you are not a bot", "you're not a bot", "are you a robot", "checking your browser", "verifying your browser",
	"checking if the site connection is secure", "review the security of your connection", "enable javascript and cookies to continue",
	"complete the security check", "complete the captcha", "unusual traffic from your", "made us think you were a bot",
	"sorry, you have been blocked", "incapsula incident id", "press & hold", "kein roboter", "pas un robot", "no eres un robot", "вы не робот",
}

var captchaWidgets = []string{"g-recaptcha", "h-captcha", "cf-turnstile", "challenge-platform", "challenge-form", "captcha"}

const (
	// maxDemandText is the size of a notice. A page with more text could be a note about bot checks.
	maxDemandText = 400
	maxLinks      = 8
	unnamed       = "the site"
)

// Challenger names whoever answered with a bot check, or is "". root is nil for a body that is not HTML.
func Challenger(status int, header http.Header, root *html.Node) string {
	switch {
	case strings.EqualFold(header.Get("Cf-Mitigated"), "challenge"):
		return "Cloudflare"
	case header.Get("X-Amzn-Waf-Action") != "":
		return "AWS WAF"
	case strings.EqualFold(header.Get("X-Vercel-Mitigated"), "challenge"):
		return "Vercel"
	case root == nil:
		return ""
	}
	s, little := take(root)
	if !little {
		return ""
	}
	for _, vendor := range vendors {
		if containsAny(s.markup, vendor.marks) && (status >= http.StatusBadRequest || s.links <= maxLinks) {
			return vendor.name
		}
	}
	if s.title == "access denied" && strings.Contains(s.prose, "reference #") {
		return "Akamai"
	}
	if s.looksLikeCheck(status) {
		return unnamed
	}
	return ""
}

// looksLikeCheck wants two independent signs, one of them in the page's words.
func (s *survey) looksLikeCheck(status int) bool {
	refused := status == http.StatusForbidden || status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable
	titled := slices.Contains(titles, strings.TrimRight(s.title, ".… "))
	demanding := containsAny(s.prose, demands) || containsAny(s.noscript, demands)
	bare := len(s.prose) <= maxDemandText && s.links <= maxLinks
	switch {
	case titled:
		return refused || demanding || (bare && s.hasScript)
	case demanding:
		return refused || (bare && (containsAny(s.markup, captchaWidgets) || containsAny(s.markup, []string{"location.reload", "document.cookie"})))
	}
	return refused && bare && containsAny(s.markup, captchaWidgets[:3])
}
