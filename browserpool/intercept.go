package browserpool

import (
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"forage/browserpool/devtools"
)

// trackers serve advertising and analytics, and no page's content.
var trackers = strings.Fields(`
	2mdn.net adform.net adnxs.com adsafeprotected.com adsrvr.org amazon-adsystem.com analytics.tiktok.com
	bat.bing.com casalemedia.com chartbeat.com clarity.ms criteo.com criteo.net doubleclick.net doubleverify.com
	fullstory.com google-analytics.com googleadservices.com googlesyndication.com googletagmanager.com
	googletagservices.com hotjar.com hs-analytics.net mc.yandex.ru moatads.com mouseflow.com nr-data.net
	openx.net outbrain.com pubmatic.com quantserve.com rubiconproject.com scorecardresearch.com
	smartadserver.com snap.licdn.com static.ads-twitter.com taboola.com teads.tv`)

// challengeParts mark the addresses of bot checks, which notice a missing image.
var challengeParts = []string{"/cdn-cgi/challenge-platform/", "://challenges.cloudflare.com/", "captcha"}

// blankGIF stands in for images. A failure would run the onerror handlers that swap in a placeholder's address.
const blankGIF = "GIF89a\x01\x00\x01\x00\x80\x00\x00\x00\x00\x00\xff\xff\xff!\xf9\x04\x01\x00\x00\x00\x00,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;"

type pausedRequest struct {
	RequestID    proto.FetchRequestID
	FrameID      proto.PageFrameID
	ResourceType proto.NetworkResourceType
	Request      struct {
		URL, Method     string
		Headers         map[string]string
		PostDataEntries []struct{ Bytes []byte }
	}
}

var pixelTypes = []proto.NetworkResourceType{proto.NetworkResourceTypeImage, proto.NetworkResourceTypeFont, proto.NetworkResourceTypeMedia}

// interception pauses only the requests that we change, since each pause is a round trip.
func (r *render) interception() proto.Request {
	if r.relay != nil {
		return proto.FetchEnable{}
	}
	var patterns []*proto.FetchRequestPattern
	if len(r.plan.Headers) > 0 {
		patterns = append(patterns, &proto.FetchRequestPattern{URLPattern: "*" + strings.SplitN(r.plan.origin, "://", 2)[1] + "/*"})
	}
	if !r.plan.needsPixels() {
		for _, kind := range pixelTypes {
			patterns = append(patterns, &proto.FetchRequestPattern{ResourceType: kind})
		}
	}
	if r.plan.BlockTrackers {
		for _, host := range trackers {
			patterns = append(patterns, &proto.FetchRequestPattern{URLPattern: "*" + host + "*"})
		}
	}
	if patterns == nil {
		return proto.FetchDisable{}
	}
	return proto.FetchEnable{Patterns: patterns}
}

func (r *render) intercept(session devtools.Session, paused pausedRequest) {
	id, url := paused.RequestID, paused.Request.URL
	isMain := paused.ResourceType == proto.NetworkResourceTypeDocument && paused.FrameID == r.mainFrame().id
	skip := !r.plan.needsPixels() && slices.Contains(pixelTypes, paused.ResourceType) &&
		!slices.ContainsFunc(challengeParts, func(part string) bool { return strings.Contains(url, part) })
	switch {
	case skip && paused.ResourceType == proto.NetworkResourceTypeImage:
		session.Send(proto.FetchFulfillRequest{
			RequestID: id, ResponseCode: http.StatusOK, Body: []byte(blankGIF),
			ResponseHeaders: headerEntries(http.Header{"Content-Type": {"image/gif"}, "Access-Control-Allow-Origin": {"*"}}),
		})
	case skip || r.plan.BlockTrackers && !isMain && isTracker(url, r.document()):
		session.Send(proto.FetchFailRequest{RequestID: id, ErrorReason: proto.NetworkErrorReasonBlockedByClient})
	case r.relay != nil:
		go func() { session.Send(r.relayRequest(paused)) }()
	case len(r.plan.Headers) > 0 || paused.Request.Headers["User-Agent"] != r.persona.userAgent:
		session.Send(proto.FetchContinueRequest{RequestID: id, Headers: headerEntries(r.headersFor(paused))})
	default:
		session.Send(proto.FetchContinueRequest{RequestID: id})
	}
}

// headersFor adds the caller's headers to a request for the caller's origin, unless another origin's
// script makes it. Chromium does not carry them over a redirect.
func (r *render) headersFor(paused pausedRequest) http.Header {
	header := toHeader(paused.Request.Headers)
	// No override reaches the request for a service worker's script.
	if header.Get("User-Agent") != r.persona.userAgent {
		header.Set("User-Agent", r.persona.userAgent)
		header.Set("Accept-Language", r.persona.acceptLanguage())
	}
	if from := header.Get("Origin"); originOf(paused.Request.URL) == r.plan.origin && (from == "" || from == r.plan.origin) {
		for name, values := range r.plan.Headers {
			header.Set(name, strings.Join(values, ", "))
		}
	}
	return header
}

// isTracker spares a tracker's own site.
func isTracker(url string, page *document) bool {
	under := func(url, domain string) bool {
		host, _, _ := net.SplitHostPort(addressOf(url))
		return strings.HasSuffix("."+host, "."+domain)
	}
	return slices.ContainsFunc(trackers, func(domain string) bool {
		return strings.Contains(url, domain) && under(url, domain) && (page == nil || !under(page.url, domain))
	})
}

func headerEntries(header http.Header) []*proto.FetchHeaderEntry {
	var entries []*proto.FetchHeaderEntry
	for name, values := range header {
		for _, value := range values {
			entries = append(entries, &proto.FetchHeaderEntry{Name: name, Value: value})
		}
	}
	return entries
}
