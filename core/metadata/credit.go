package metadata

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/jsonld"
)

// credit says who wrote a page, and when.
type credit struct {
	author, published, modified string
}

var (
	authorTags = []string{"citation_author", "author", "article:author", "parsely-author", "dc.creator", "dcterms.creator", "sailthru.author", "og:author", "article:author_name", "byl"}

	publishedTags = []string{
		"article:published_time", "og:article:published_time", "og:published_time", "citation_publication_date", "citation_date",
		"parsely-pub-date", "datePublished", "dcterms.issued", "dc.date.issued", "dcterms.created", "dc.date.created", "dc.date", "dcterms.date",
		"sailthru.date", "pubdate", "publishdate", "publish-date", "publish_date", "published_time", "published-date", "published_at",
		"publication_date", "article:published", "article.published", "date", "dateCreated",
	}
	modifiedTags = []string{"article:modified_time", "og:updated_time", "dateModified", "dcterms.modified", "dc.date.modified", "last-modified", "ms.date", "lastmod"}
)

// credit takes what the page declares for machines, and reads the byline for the rest.
func (p *page) credit(title headline, s site, locale string) credit {
	if p.isShop() {
		listed := p.graph.FindFunc(isWebPage)
		return credit{"", pageDate(listed.Get("datePublished").Text(), locale), pageDate(listed.Get("dateModified").Text(), locale)}
	}
	c := p.declaredCredit(locale)
	if s.isNamed(key(c.author)) && !p.isArticle() {
		c.author = ""
	}
	addressDate := dateInPath(cmp.Or(p.canonical, p.tag("og:url")))
	b := byline{locale: locale, isArticle: p.isArticle() || addressDate != "" || isInArticle(title.node)}
	b.readNear(p.root, title.node)
	if b.labelled && !sameAuthor(b.author, c.author) && !s.isNamed(key(b.author)) {
		c.author = b.author
	}
	if isDaysBefore(b.published, c.published) {
		c.published = b.published
	}
	if c.author != "" && !s.isNamed(key(c.author)) {
		b.author = c.author
	}
	b.published = cmp.Or(c.published, b.published)
	b.readOn(p.root)
	if b.published == "" && b.modified == "" && p.times == 1 && !b.isList {
		b.readDateElement(p.lastTime, elementMarks(p.lastTime))
	}
	return credit{cmp.Or(b.author, c.author), cmp.Or(b.published, addressDate), cmp.Or(c.modified, b.modified)}
}

// dateInPath reads the "/2024/05/31/" of a blog's address.
func dateInPath(address string) string {
	if date, found := FindDate(truncate(address, maxTitle), ""); found && strings.HasSuffix(address[:date.Start], "/") && strings.HasPrefix(address[date.End:], "/") {
		return pageDate(date.ISO, "")
	}
	return ""
}

func (p *page) declaredCredit(locale string) credit {
	c := credit{
		author:    p.declaredAuthor(),
		published: cmp.Or(pageDate(p.article.Get("datePublished").Text(), locale), p.taggedDate(publishedTags, locale)),
		modified:  cmp.Or(pageDate(p.subject.Get("dateModified").Text(), locale), p.taggedDate(modifiedTags, locale)),
	}
	for _, property := range [...]string{"datePublished", "dateCreated", "datePosted"} {
		if c.published == "" {
			c.published = pageDate(p.subject.Get(property).Text(), locale)
		}
	}
	if c.published == "" {
		c.published = pageDate(p.graph.FindFunc(isWebPage).Get("datePublished").Text(), locale)
	}
	return c
}

func isInArticle(n *html.Node) bool {
	for n != nil && n.DataAtom != atom.Article {
		n = n.Parent
	}
	return n != nil
}

// sameAuthor reports whether two spellings share a name.
func sameAuthor(shown, declared string) bool {
	declared = key(declared)
	for word := range strings.FieldsSeq(shown) {
		if word = key(word); len(word) > 2 && strings.Contains(declared, word) {
			return true
		}
	}
	return false
}

// isDaysBefore spots a declared date that is only the last time the site was rebuilt. One day
// between the two is a matter of time zones.
func isDaysBefore(shown, declared string) bool {
	if shown == "" || declared == "" {
		return false
	}
	day, err := time.Parse(time.DateOnly, dayOf(shown))
	return err == nil && day.AddDate(0, 0, 1).Format(time.DateOnly) < dayOf(declared)
}

func dayOf(iso string) string { return iso[:min(len(iso), len(time.DateOnly))] }

// isShop spots a page whose names and dates are those of reviewers and deliveries.
func (p *page) isShop() bool {
	return p.article == nil && (strings.Contains(p.tag("og:type"), "product") || p.tag("priceCurrency") != "" ||
		p.graph.Find("Product", "ProductGroup", "CollectionPage") != nil)
}

func (p *page) declaredAuthor() string {
	if names := namesOf(cmp.Or(p.article.Get("author"), p.article.Get("creator"))); names != "" {
		return names
	}
	for _, tagName := range authorTags {
		var names nameList
		for _, tag := range p.tags {
			if tag.is(tagName) {
				names.add(personName(inSpokenOrder(tag)))
			}
		}
		if len(names) > 0 {
			return names.String()
		}
	}
	if _, isByline := cutBylineLabel(p.tag("twitter:label1") + " "); isByline {
		return personName(p.tag("twitter:data1"))
	}
	return namesOf(p.subject.Get("author"))
}

func namesOf(people *jsonld.Value) string {
	var names nameList
	for person := range people.Items() {
		name := person.Name()
		if name == "" {
			name = person.Get("givenName").Text() + " " + person.Get("familyName").Text()
		}
		if names.add(personName(name)); names.isFull() {
			break
		}
	}
	return names.String()
}

// inSpokenOrder turns a citation's "Curie, Marie" round, so that commas part people only.
func inSpokenOrder(tag Tag) string {
	if family, given, found := strings.Cut(tag.Content, ","); found && tag.is("citation_author") {
		return given + " " + family
	}
	return tag.Content
}

func (p *page) taggedDate(names []string, locale string) string {
	for _, name := range names {
		if date := pageDate(p.tag(name), locale); date != "" {
			return date
		}
	}
	return ""
}

// pageDate reads a date on which a page may have been published.
func pageDate(text, locale string) string {
	if seconds, err := strconv.ParseInt(text[:min(len(text), 10)], 10, 64); err == nil && (len(text) == 10 || len(text) == 13) && text[0] == '1' {
		return time.Unix(seconds, 0).UTC().Format(time.RFC3339)
	}
	date, _ := FindDate(truncate(text, maxBylineText), locale)
	// The Unix epoch, in any zone, is what a template prints for "no date".
	if strings.HasPrefix(date.ISO, "1970-01-01") || date.ISO < "1970" {
		return ""
	}
	return date.ISO
}
