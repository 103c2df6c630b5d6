package dom

import (
	"bytes"
	"net/url"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxBase keeps a page from making each of its links as long as it likes.
const maxBase = 2048

// Base is the address that the page's relative links resolve against: its base element, if it has
// one, else where the page ended up. pageURL may be nil, and so may the result.
func Base(root *html.Node, pageURL *url.URL) *url.URL {
	element := Find(root, func(n *html.Node) bool { return n.DataAtom == atom.Base && Attr(n, "href") != "" })
	if element == nil || len(Attr(element, "href")) > maxBase {
		return pageURL
	}
	base, err := url.Parse(Resolve(pageURL, Attr(element, "href")))
	if err != nil || !isWeb(base.Scheme) {
		return pageURL
	}
	return base
}

// Resolve makes ref absolute, and forgives what browsers forgive: white space, backslashes, a stray
// %, capitals in the scheme and host, and too few or too many slashes. net/url can parse every web
// address that it returns. It returns "" for a ref that is no URL, and a relative ref as it is
// without a base.
func Resolve(base *url.URL, ref string) string {
	ref = trimURL(ref)
	scheme, rest := cutScheme(ref)
	hasBase := base != nil && base.Host != ""
	switch {
	case scheme == "" && !hasBase:
		return ref
	case scheme != "" && !isWeb(scheme):
		if strings.HasPrefix(ref, scheme) {
			return ref
		}
		return scheme + ":" + rest
	}
	var space [256]byte
	buf := space[:0]
	if hasBase && (scheme == "" || scheme == base.Scheme) && !startsAuthority(rest) {
		buf = appendRelative(buf, base, rest)
	} else {
		if scheme == "" {
			scheme = base.Scheme
		}
		buf = appendAbsolute(buf, scheme, strings.TrimLeft(rest, `/\`))
	}
	if string(buf) == ref {
		return ref
	}
	return string(buf)
}

func isWeb(scheme string) bool { return scheme == "https" || scheme == "http" }

func isSlash(c byte) bool { return c == '/' || c == '\\' }

func startsAuthority(s string) bool { return len(s) > 1 && isSlash(s[0]) && isSlash(s[1]) }

var droppedFromURLs = strings.NewReplacer("\t", "", "\n", "", "\r", "")

func trimURL(ref string) string {
	ref = strings.TrimFunc(ref, func(r rune) bool { return r <= ' ' })
	if strings.IndexByte(ref, '\n') >= 0 || strings.IndexByte(ref, '\t') >= 0 || strings.IndexByte(ref, '\r') >= 0 {
		return droppedFromURLs.Replace(ref)
	}
	return ref
}

// cutScheme returns the scheme in lower case, or "" and all of ref.
func cutScheme(ref string) (scheme, rest string) {
	for i := range len(ref) {
		switch c := ref[i]; {
		case 'a' <= c|0x20 && c|0x20 <= 'z':
		case i > 0 && c == ':':
			return strings.ToLower(ref[:i]), ref[i+1:]
		case i == 0 || (c < '0' || c > '9') && c != '+' && c != '-' && c != '.':
			return "", ref
		}
	}
	return "", ref
}

// appendAbsolute returns nil if rest does not start with a host.
func appendAbsolute(buf []byte, scheme, rest string) []byte {
	end, plain := 0, true
	for ; end < len(rest) && !isSlash(rest[end]) && rest[end] != '?' && rest[end] != '#'; end++ {
		c := rest[end]
		plain = plain && ('a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '.' || c == '-')
	}
	buf = append(append(buf, scheme...), "://"...)
	if plain && end > 0 {
		buf = append(buf, rest[:end]...)
	} else if parsed, err := url.Parse("http://" + rest[:end]); err == nil && parsed.Host != "" {
		buf = appendAuthority(buf, parsed.User, strings.ToLower(parsed.Host))
	} else {
		return nil
	}
	return appendPath(buf, len(buf), rest[end:])
}

func appendAuthority(buf []byte, user *url.Userinfo, host string) []byte {
	if user != nil {
		buf = append(append(buf, user.String()...), '@')
	}
	if strings.IndexByte(host, '%') >= 0 {
		host = strings.ReplaceAll(host, "%", "%25")
	}
	return append(buf, host...)
}

func appendRelative(buf []byte, base *url.URL, ref string) []byte {
	buf = appendAuthority(append(append(buf, base.Scheme...), "://"...), base.User, base.Host)
	root := len(buf)
	if ref != "" && isSlash(ref[0]) {
		return appendPath(buf, root, ref)
	}
	path := base.EscapedPath()
	if ref != "" && ref[0] != '?' && ref[0] != '#' {
		buf = appendPath(buf, root, path[:strings.LastIndexByte(path, '/')+1])
		if len(buf) == root {
			buf = append(buf, '/')
		}
		return appendPath(buf, root, ref)
	}
	buf = appendPath(buf, root, path)
	if base.RawQuery != "" && !strings.HasPrefix(ref, "?") {
		buf = appendEscaped(append(buf, '?'), base.RawQuery, true)
	}
	return appendPath(buf, root, ref)
}

// appendPath adds a path with its query and fragment. The address's path starts at buf[root].
func appendPath(buf []byte, root int, ref string) []byte {
	ref, fragment, hasFragment := strings.Cut(ref, "#")
	path, query, hasQuery := strings.Cut(ref, "?")
	for path != "" {
		end := 0
		for end < len(path) && !isSlash(path[end]) {
			end++
		}
		switch segment := path[:end]; {
		case segment == "..":
			buf = buf[:root+max(0, bytes.LastIndexByte(buf[root:len(buf)-1], '/'))+1]
		case segment == ".":
		case end < len(path):
			buf = append(appendEscaped(buf, segment, false), '/')
		default:
			buf = appendEscaped(buf, segment, false)
		}
		path = path[min(end+1, len(path)):]
	}
	if hasQuery {
		buf = appendEscaped(append(buf, '?'), query, true)
	}
	if hasFragment {
		buf = appendEscaped(append(buf, '#'), fragment, false)
	}
	return buf
}

var mayNeedEscape = func() (table [256]bool) {
	for c := range table {
		table[c] = c <= ' ' || c > '~' || strings.IndexByte("\"<>%`{}#", byte(c)) >= 0
	}
	return table
}()

func appendEscaped(buf []byte, s string, isQuery bool) []byte {
	const hex = "0123456789ABCDEF"
	done := 0
	for i := range len(s) {
		c := s[i]
		if !mayNeedEscape[c] || isQuery && strings.IndexByte("%`{}", c) >= 0 || c == '%' && i+2 < len(s) && isHex(s[i+1]) && isHex(s[i+2]) {
			continue
		}
		buf, done = append(append(buf, s[done:i]...), '%', hex[c>>4], hex[c&15]), i+1
	}
	return append(buf, s[done:]...)
}

func isHex(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'f' }
