// Package robots reads robots.txt as RFC 9309 has it, with Crawl-delay and Sitemap.
package robots

import (
	"bytes"
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"forage/core/textenc"
)

// maxSize is how much of a file is read. The RFC asks for at least 500 KiB.
const maxSize = 512 << 10

// Rules is what a file says to one crawler. The zero value allows everything.
type Rules struct {
	Delay time.Duration
	// Sitemaps are as written, and may be relative.
	Sitemaps []string
	// rules has the most specific first, and of two alike the one that allows.
	rules []rule
}

type rule struct {
	allow bool
	// parts lie between the wildcards.
	parts    []string
	anchored bool
	length   int
}

// Parse reads the groups for the first of agents that has any, or else those for all crawlers.
func Parse(file []byte, agents ...string) *Rules {
	if len(file) > maxSize {
		file = file[:bytes.LastIndexAny(file[:maxSize], "\r\n")+1]
	}
	groups := map[string]*Rules{}
	wanted := make([]string, 0, len(agents)+1)
	for _, agent := range append(slices.Clone(agents), "*") {
		wanted = append(wanted, productToken(agent))
	}
	var sitemaps []string
	var current []*Rules
	naming := false
	for line := range strings.FieldsFuncSeq(string(textenc.Decode(file, "")), func(r rune) bool { return r == '\n' || r == '\r' }) {
		line, _, _ = strings.Cut(line, "#")
		field, value, _ := strings.Cut(line, ":")
		switch field, value = strings.ToLower(strings.TrimSpace(field)), strings.TrimSpace(value); field {
		case "user-agent":
			if !naming {
				current, naming = nil, true
			}
			if token := productToken(value); slices.Contains(wanted, token) && !slices.Contains(current, groups[token]) {
				groups[token] = cmp.Or(groups[token], &Rules{})
				current = append(current, groups[token])
			}
		case "allow", "disallow", "crawl-delay":
			naming = false
			for _, group := range current {
				group.add(field, value)
			}
		case "sitemap":
			sitemaps = append(sitemaps, value)
		}
	}
	chosen := &Rules{}
	for _, token := range slices.Backward(wanted) {
		chosen = cmp.Or(groups[token], chosen)
	}
	chosen.Sitemaps = sitemaps
	slices.SortFunc(chosen.rules, func(a, b rule) int { return b.precedence() - a.precedence() })
	return chosen
}

func (r rule) precedence() int {
	if r.allow {
		return 2*r.length + 1
	}
	return 2 * r.length
}

// productToken is "forage" for "Forage/1.0".
func productToken(agent string) string {
	agent = strings.ToLower(agent)
	end := strings.IndexFunc(agent+" ", func(r rune) bool { return (r < 'a' || r > 'z') && r != '-' && r != '_' })
	if end == 0 {
		token, _, _ := strings.Cut(agent, " ")
		return token
	}
	return agent[:end]
}

func (r *Rules) add(field, value string) {
	switch {
	case field == "crawl-delay":
		if seconds, err := strconv.ParseFloat(strings.Replace(value, ",", ".", 1), 64); err == nil && seconds > 0 {
			r.Delay = time.Duration(min(seconds, 86400) * float64(time.Second))
		}
	case value != "":
		pattern, anchored := strings.CutSuffix(value, "$")
		parts, length := strings.Split(pattern, "*"), len(value)
		for i, part := range parts {
			parts[i] = Normalize(part)
			length += len(parts[i]) - len(part)
		}
		r.rules = append(r.rules, rule{allow: field == "allow", parts: parts, anchored: anchored, length: length})
	}
}

// Allows reports whether the crawler may ask for target.
func (r *Rules) Allows(target *url.URL) bool {
	if len(r.rules) == 0 || target.Path == "/robots.txt" {
		return true
	}
	path := Normalize(target.RequestURI())
	for _, rule := range r.rules {
		if rule.matches(path) {
			return rule.allow
		}
	}
	return true
}

// matches takes the earliest place for each part, which never needs to go back.
func (r rule) matches(path string) bool {
	rest, ok := strings.CutPrefix(path, r.parts[0])
	last := len(r.parts) - 1
	if last == 0 {
		return ok && (!r.anchored || rest == "")
	}
	for i := 1; ok && i < last; i++ {
		_, rest, ok = strings.Cut(rest, r.parts[i])
	}
	if r.anchored {
		return ok && strings.HasSuffix(rest, r.parts[last])
	}
	return ok && strings.Contains(rest, r.parts[last])
}

// Normalize spells a path or query one way: unreserved characters bare, escapes in upper case, and
// whatever is written both ways escaped. That includes * and $, which a rule can only write so.
func Normalize(text string) string {
	const hex = "0123456789ABCDEF"
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		escape := c <= ' ' || c > '~' || strings.IndexByte("\"<>\\^`{|}[]'()!*$", c) >= 0
		if c == '%' && i+2 < len(text) {
			if value, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c, i = byte(value), i+2
				escape = (c|0x20 < 'a' || c|0x20 > 'z') && (c < '0' || c > '9') && strings.IndexByte("-._~", c) < 0
			}
		}
		if escape {
			out = append(out, '%', hex[c>>4], hex[c&15])
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}
