package metadata

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// site knows the names that a page's site goes by.
type site struct {
	name string
	// keys are the names, and the parts of the host, as key gives them.
	keys []string
}

func (p *page) site(canonical string) site {
	var s site
	for _, name := range [...]string{
		p.tag("og:site_name"),
		p.graph.Find("WebSite").Get("name").Text(),
		p.subject.Get("publisher").Name(),
		p.tag("application-name", "apple-mobile-web-app-title"),
		p.graph.Find("Organization", "NewsMediaOrganization", "Corporation").Get("name").Text(),
	} {
		const longestName = 80
		if name = strings.Trim(clean(name), " |-"); name == "" || len(name) > longestName || strings.Contains(name, "://") {
			continue
		}
		if s.name == "" {
			s.name = name
		}
		s.keys = append(s.keys, key(name))
		if parts := splitTitle(name); len(parts) > 1 {
			s.keys = append(s.keys, parts[0].key)
		}
	}
	if parsed, err := url.Parse(canonical); err == nil {
		host := strings.TrimPrefix(parsed.Hostname(), "www.")
		for label, rest, more := strings.Cut(host, "."); more; label, rest, more = strings.Cut(rest, ".") {
			if !strings.Contains(rest, ".") || len(rest) <= len("com.au") {
				s.keys = append(s.keys, key(label), key(label+rest))
			}
		}
		s.keys = append(s.keys, key(host))
	}
	return s
}

// isNamed reports whether nameKey is the site's name.
func (s site) isNamed(nameKey string) bool {
	return nameKey != "" && slices.Contains(s.keys, nameKey)
}

// resembles is isNamed that allows a few more letters, as in "The Acme Blog".
func (s site) resembles(nameKey string) bool {
	const shortest, slack = 4, 12
	return s.isNamed(nameKey) || slices.ContainsFunc(s.keys, func(own string) bool {
		return len(own) >= shortest && len(nameKey) <= len(own)+slack && strings.Contains(nameKey, own)
	})
}

// key is the letters and digits of text in lower case: what two spellings of one title share.
func key(text string) string {
	var letters strings.Builder
	letters.Grow(len(text))
	for _, r := range text {
		switch {
		case 'a' <= r && r <= 'z':
			letters.WriteByte(byte(r))
		case isWordRune(r):
			letters.WriteRune(unicode.ToLower(r))
		}
	}
	return letters.String()
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
