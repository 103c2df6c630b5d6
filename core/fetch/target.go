package fetch

import (
	"net"
	"net/url"
	"strconv"
	"strings"

	"forage/core/dom"
	"forage/core/fault"
	"forage/core/guard"
)

// MaxURLLength is above what servers accept in a request line.
const MaxURLLength = 32 << 10

// ParseURL reads an address as a person would type it, and returns it in canonical form: no
// fragment, no default port, an ASCII host. Without a scheme it takes defaultScheme, or http for
// what looks like a development server.
func ParseURL(raw, defaultScheme string) (*url.URL, error) {
	raw = strings.TrimSpace(raw)
	if len(raw) > MaxURLLength {
		return nil, fault.New(fault.InvalidURL, "the URL is longer than %d characters", MaxURLLength)
	}
	if !hasScheme(raw) {
		raw = strings.TrimPrefix(raw, "//")
		host, _, _ := strings.Cut(raw, "/")
		name, port, hasPort := strings.Cut(host, ":")
		switch {
		case name == "localhost", hasPort && port != "443", net.ParseIP(name) != nil:
			defaultScheme = "http"
		case !strings.Contains(strings.Trim(name, "."), "."):
			return nil, invalidURL()
		}
		raw = defaultScheme + "://" + raw
	}
	target, err := url.Parse(raw)
	if err != nil {
		// Browsers take more than net/url does, such as a bare percent sign.
		if target, err = url.Parse(dom.Resolve(&url.URL{Scheme: "about", Opaque: "blank"}, raw)); err != nil || target.Scheme == "" {
			return nil, invalidURL()
		}
	}
	return canonical(target)
}

// hasScheme tells "mailto:x" from "localhost:3000".
func hasScheme(raw string) bool {
	scheme, rest, found := strings.Cut(raw, ":")
	if !found || scheme == "" || strings.ContainsAny(scheme, "/?#[ ") {
		return false
	}
	port := rest[:strings.IndexAny(rest+"/", "/?#")]
	_, err := strconv.ParseUint(port, 10, 32)
	return err != nil
}

func canonical(target *url.URL) (*url.URL, error) {
	if target.Scheme != "http" && target.Scheme != "https" {
		return nil, fault.New(fault.UnsupportedScheme, "the scheme %q is not supported", target.Scheme).
			WithHint("Only http and https URLs can be fetched.")
	}
	host, err := guard.CanonicalHost(target.Hostname())
	port := Port(target)
	if err != nil || port == 0 {
		return nil, invalidURL()
	}
	target.Host = strings.TrimSuffix(net.JoinHostPort(host, strconv.Itoa(int(port))), ":"+defaultPort(target.Scheme))
	target.Fragment, target.RawFragment = "", ""
	target.RawQuery = escapeQuery(target.RawQuery)
	if target.Path == "" {
		target.Path = "/"
	} else if strings.Contains(target.Path, "/.") {
		target = target.ResolveReference(target)
	}
	return target, nil
}

// escapeQuery escapes what net/url would send raw and a server would refuse.
func escapeQuery(query string) string {
	const hex = "0123456789ABCDEF"
	escaped := make([]byte, 0, len(query))
	for _, c := range []byte(query) {
		if c <= ' ' || c > '~' || c == '"' || c == '<' || c == '>' {
			escaped = append(escaped, '%', hex[c>>4], hex[c&15])
		} else {
			escaped = append(escaped, c)
		}
	}
	return string(escaped)
}

// Port is the port that target is reached on, or 0 if it is out of range.
func Port(target *url.URL) uint16 {
	text := target.Port()
	if text == "" {
		text = defaultPort(target.Scheme)
	}
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0
	}
	return uint16(port)
}

func defaultPort(scheme string) string {
	switch scheme {
	case "https":
		return "443"
	case "http":
		return "80"
	}
	return "1080"
}

// WithoutCredentials is target as it may be shown, stored and used as a base for links.
func WithoutCredentials(target *url.URL) *url.URL {
	if target.User == nil {
		return target
	}
	bare := *target
	bare.User = nil
	return &bare
}

// The message leaves the text out, since it may hold a password.
func invalidURL() error {
	return fault.New(fault.InvalidURL, "the URL is not a valid web address").
		WithHint("Give a URL such as https://example.com/page.")
}

// Redact returns a URL as the caller wrote it, less any credentials.
func Redact(raw string) string {
	start := 0
	if at := strings.Index(raw, "://"); at >= 0 {
		start = at + len("://")
	}
	authority := raw[start : start+strings.IndexAny(raw[start:]+"/", "/?#")]
	return raw[:start] + raw[start+strings.LastIndexByte(authority, '@')+1:]
}
