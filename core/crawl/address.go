package crawl

import (
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"forage/core/robots"
)

func hashOf(text string) uint64 { return xxhash.Sum64String(text) }

// key is the same for addresses that the job takes for one page.
func (r *run) key(target *url.URL) uint64 {
	return hashOf(identity(target, r.ExactURLs, r.IgnoreQuery))
}

var indexFiles = []string{"index.html", "index.htm", "index.php"}

// identity is for comparing only: a page is asked for at the address that its link had.
func identity(target *url.URL, exact, ignoreQuery bool) string {
	origin, route := target.Scheme+"://"+target.Host, robots.Normalize(target.EscapedPath())
	if at := strings.Index(strings.ToLower(route), ";jsessionid="); at >= 0 {
		route = route[:at]
	}
	if !exact {
		if folder, file := path.Split(route); slices.Contains(indexFiles, file) {
			route = folder
		}
		origin, route = siteOf(target), strings.TrimSuffix(route, "/")
	}
	if ignoreQuery || target.RawQuery == "" {
		return origin + route
	}
	parameters := slices.DeleteFunc(strings.Split(robots.Normalize(strings.ReplaceAll(target.RawQuery, "+", "%20")), "&"), isTracking)
	// The order of one name's values may matter, and that of names does not.
	slices.SortStableFunc(parameters, func(a, b string) int { return strings.Compare(nameOf(a), nameOf(b)) })
	return strings.TrimSuffix(origin+route+"?"+strings.Join(parameters, "&"), "?")
}

func nameOf(parameter string) string {
	name, _, _ := strings.Cut(parameter, "=")
	return name
}

var trackingNames = setOf("gclid gbraid wbraid dclid fbclid msclkid yclid twclid igshid mc_cid mc_eid _ga _gl _hsenc _hsmi mkt_tok " +
	"phpsessid jsessionid aspsessionid sessionid cfid cftoken oscsid zenid")

func isTracking(parameter string) bool {
	name := strings.ToLower(nameOf(parameter))
	return parameter == "" || strings.HasPrefix(name, "utm_") || trackingNames[name]
}

func setOf(list string) map[string]bool {
	set := map[string]bool{}
	for item := range strings.FieldsSeq(list) {
		set[item] = true
	}
	return set
}

func siteOf(target *url.URL) string { return strings.TrimPrefix(target.Host, "www.") }

func isAddress(target *url.URL) bool {
	_, err := netip.ParseAddr(target.Hostname())
	return err == nil
}

var (
	assetExtensions = setOf(".png .jpg .jpeg .gif .webp .avif .bmp .ico .svg .tif .tiff .heic .psd .css .woff .woff2 .ttf .otf .eot " +
		".mp3 .mp4 .m4a .m4v .wav .flac .ogg .avi .flv .mkv .mov .webm .wmv .zip .gz .tgz .bz2 .xz .zst .tar .rar .7z " +
		".exe .msi .dmg .pkg .apk .deb .rpm .iso .jar .whl .wasm")
	documentExtensions = setOf(".pdf .docx .xlsx .pptx .csv .txt .json")
	pageExtensions     = setOf(".html .htm .xhtml .shtml .php .asp .aspx .jsp .cfm .cgi .md .xml")
)

func extensionOf(target *url.URL) string { return strings.ToLower(path.Ext(target.Path)) }

// isAsset spares a request for a file that has no text. A script is one unless its name, such as
// Node.js, may be a page's.
func isAsset(target *url.URL) bool {
	lower := strings.ToLower(target.Path)
	if extension := extensionOf(target); extension != ".js" {
		return assetExtensions[extension]
	}
	return !strings.Contains(lower, "/wiki/") && !strings.Contains(lower, "/tag") && !strings.Contains(lower, "/topic")
}

func isDocument(target *url.URL) bool { return documentExtensions[extensionOf(target)] }

// The limits of an address that a person could have meant.
const (
	maxAddressLength = 2048
	maxSegments      = 32
	maxParameters    = 32
	maxRepeats       = 4
)

// isTrap recognises what a relative link or a filter makes when it is applied to its own result.
func isTrap(target *url.URL) bool {
	segments, parameters := segmentsOf(target), strings.Split(target.RawQuery, "&")
	if len(target.Path)+len(target.RawQuery) > maxAddressLength || len(segments) > maxSegments || len(parameters) > maxParameters {
		return true
	}
	// Numbers repeat in dates and in the paths of trees.
	segments = slices.DeleteFunc(segments, func(segment string) bool { return strings.Trim(segment, "0123456789") == "" })
	return repeats(segments) || repeats(parameters)
}

func segmentsOf(target *url.URL) []string {
	return strings.FieldsFunc(target.Path, func(r rune) bool { return r == '/' })
}

func repeats(parts []string) bool {
	slices.Sort(parts)
	for i := maxRepeats; i < len(parts); i++ {
		if parts[i] == parts[i-maxRepeats] {
			return true
		}
	}
	return false
}
