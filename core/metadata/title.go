package metadata

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
)

// maxTitle is in bytes. Longer text is a paragraph in a heading's tags.
const maxTitle = 600

// headline is a page's title and the place where a visitor reads it.
type headline struct {
	text string
	// node is nil when no heading shows the title.
	node *html.Node
	// siteName is what was cut from the end of the title element.
	siteName string
}

// declaredTitle is a title meant for tabs and link previews, which may hold the site's name.
type declaredTitle struct {
	text, key string
	parts     []titlePart
}

type titlePart struct {
	start, end int
	key        string
}

// headline prefers the heading that the declared titles agree with. Neither is right alone: a
// heading may be a logo or a slogan, and a declared title is padded for search engines.
func (p *page) headline(s site) headline {
	var declared []declaredTitle
	for _, text := range [...]string{p.tag("citation_title"), p.tag("og:title", "twitter:title"), p.title, p.article.Get("headline").Text()} {
		text = clean(truncate(text, 2*maxTitle))
		if text != "" && !slices.ContainsFunc(declared, func(d declaredTitle) bool { return d.text == text }) {
			declared = append(declared, declaredTitle{text, key(text), splitTitle(text)})
		}
	}
	plain := plainTitle(declared, s)
	best, score := bestHeading(p.h1s, declared, plain, s)
	if score < agrees {
		if second, secondScore := bestHeading(p.h2s, declared, plain, s); secondScore >= equals {
			best, score = second, secondScore
		}
	}
	switch {
	case score >= overlaps && score < mostlyOverlaps && !p.isArticle() && !isInArticle(best.node), score >= overlaps && isLabelled(best.text, plain.text):
		plain.node = best.node
	case score >= overlaps || (score > 0 && (plain.text == "" || key(plain.text) == key(s.name))):
		plain.text, plain.node = best.text, best.node
	case score > 0:
		plain.node = best.node
	}
	if plain.text == "" {
		plain.text = clean(cmp.Or(p.subject.Get("name").Text(), p.tag("dc.title", "title")))
	}
	return plain
}

// isLabelled spots a heading that adds a date, number or tag to the title.
func isLabelled(heading, title string) bool {
	if remark, found := strings.CutPrefix(heading, title); found && title != "" {
		_, isDated := FindDate(remark, "")
		return isDated
	}
	label, found := strings.CutSuffix(heading, title)
	return found && title != "" && len(label) < len(title)
}

// How well a heading matches the declared titles.
const (
	unrelated = 0.01
	overlaps  = 0.5
	// mostlyOverlaps is asked of pages that are no articles, whose heading is often a slogan.
	mostlyOverlaps = 0.7
	agrees         = 1.5
	equals         = 2
)

func bestHeading(headings []*html.Node, declared []declaredTitle, plain headline, s site) (best headline, bestScore float64) {
	plainKey := key(plain.text)
	for _, heading := range headings {
		text := strings.TrimRight(shownText(heading, maxTitle), " #¶§🔗\u200b")
		textKey := key(text)
		if textKey == "" || (textKey != plainKey && (s.isNamed(textKey) || linksHome(heading))) {
			continue
		}
		score := unrelated
		for _, title := range declared {
			score = max(score, title.match(text, textKey, heading.DataAtom == atom.H1))
		}
		if score >= equals && strings.Contains(plainKey, textKey) {
			score++
		}
		if score > bestScore {
			best, bestScore = headline{text: withoutSite(text, s), node: heading}, score
		}
		if textKey == plainKey {
			return best, bestScore
		}
	}
	return best, bestScore
}

// match scores a heading. Among equals the longer wins, since the shorter is the site or section.
func (d declaredTitle) match(text, textKey string, loosely bool) float64 {
	if at := strings.Index(d.key, textKey); at >= 0 {
		share := float64(len(textKey)) / float64(len(d.key))
		switch {
		case d.hasBoundary(at) && d.hasBoundary(at+len(textKey)) && (at == 0 || share > 0.4 || loosely) && (loosely || share > 0.15):
			return equals + share
		case share > 0.4:
			return agrees + share/4
		}
	}
	if !loosely {
		return 0
	}
	var shared, total, count int
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !isWordRune(r) }) {
		total += len(word)
		count++
		if strings.Contains(d.key, strings.TrimSuffix(word, "s")) {
			shared += len(word)
		}
	}
	if count < 3 && 2*total < len(d.parts[0].key) {
		return 0
	}
	return min(1, float64(shared)/float64(max(1, total/3, min(total, len(d.key)))))
}

func (d declaredTitle) hasBoundary(offset int) bool {
	for _, part := range d.parts {
		if offset <= 0 {
			break
		}
		offset -= len(part.key)
	}
	return offset == 0
}

// plainTitle is the best declared title without the site's name.
func plainTitle(declared []declaredTitle, s site) headline {
	var plain headline
	for _, title := range declared {
		text, cut := title.strip(s, declared)
		// Some sites give every page the same Open Graph title: their name.
		if plain.text == "" || key(plain.text) == key(s.name) {
			plain.text = text
		}
		plain.siteName = cmp.Or(plain.siteName, cut)
	}
	return plain
}

// strip cuts the site's name, and with it the sections that lead up to it.
func (d declaredTitle) strip(s site, all []declaredTitle) (text, siteName string) {
	parts := d.parts
	last := len(parts) - 1
	if last < 1 {
		return d.text, ""
	}
	named := slices.IndexFunc(parts[1:], func(part titlePart) bool { return s.isNamed(part.key) }) + 1
	switch {
	case named > 0:
		siteName, parts = d.text[parts[named].start:parts[named].end], parts[:named]
	case s.isNamed(parts[0].key):
		siteName, parts = d.text[:parts[0].end], parts[1:]
	case s.resembles(parts[last].key) || d.endsInSite(s, all):
		siteName, parts = d.text[parts[last].start:], parts[:last]
	}
	return beforeBar(d.text, parts), siteName
}

// beforeBar is the text of parts up to a vertical bar, which unlike a dash is never punctuation.
func beforeBar(text string, parts []titlePart) string {
	for i := 1; i < len(parts); i++ {
		if strings.ContainsAny(text[parts[i-1].end:parts[i].start], "|｜") && len(parts[0].key) >= len(parts[i].key)/2 {
			parts = parts[:i]
		}
	}
	return text[parts[0].start:parts[len(parts)-1].end]
}

// endsInSite judges a last part that is no known name of the site.
func (d declaredTitle) endsInSite(s site, all []declaredTitle) bool {
	const longestSiteName = 30
	last := d.parts[len(d.parts)-1]
	if s.name != "" && slices.ContainsFunc(all, func(other declaredTitle) bool {
		return len(other.key) > len(d.key) && strings.HasPrefix(other.key, d.key)
	}) {
		return false
	}
	return len(last.key) <= longestSiteName && (s.name == "" || len(last.key) < len(d.key)/2) && 3*len(last.key) < 2*len(d.key)+12
}

func withoutSite(text string, s site) string {
	parts := splitTitle(text)
	if len(parts) > 1 && s.isNamed(parts[len(parts)-1].key) {
		parts = parts[:len(parts)-1]
	}
	return beforeBar(text, parts)
}

// splitTitle cuts a title at separators such as " | " and " - ". It returns at least one part.
func splitTitle(title string) []titlePart {
	parts := make([]titlePart, 0, 3)
	start := 0
	for at, r := range title {
		if at < start {
			continue
		}
		end := at + utf8.RuneLen(r)
		switch r {
		case '|', '｜':
		case '-', '–', '—', '·', '•', '»', '«', '›', '‹', '>', '~', '/', ':', '―', '⋆':
			end = len(title) - len(strings.TrimLeft(title[at:], string(r)))
			if !strings.HasSuffix(title[:at], " ") || !strings.HasPrefix(title[end:], " ") {
				continue
			}
		case '_':
			// Chinese sites part a title with a bare underscore.
			if at == 0 || title[at-1] < utf8.RuneSelf {
				continue
			}
		default:
			continue
		}
		if text := strings.TrimRight(title[start:at], " "); text != "" {
			parts = append(parts, titlePart{start, start + len(text), key(text)})
		}
		start = len(title) - len(strings.TrimLeft(title[end:], " "))
	}
	if start < len(title) || len(parts) == 0 {
		parts = append(parts, titlePart{start, len(title), key(title[start:])})
	}
	return parts
}

// linksHome spots a heading that is the site's logo.
func linksHome(heading *html.Node) bool {
	link := heading.Parent
	if link.DataAtom != atom.A {
		if link = dom.FindTag(heading, atom.A); link == nil {
			return false
		}
	}
	href := dom.Attr(link, "href")
	if _, afterScheme, absolute := strings.Cut(href, "//"); absolute {
		_, path, _ := strings.Cut(afterScheme, "/")
		href = "/" + path
	}
	return href == "/" || href == "/index.html" || dom.Attr(link, "rel") == "home"
}

func truncate(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "")
}
