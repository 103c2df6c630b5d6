// Package metadata reads what a page says about itself: its title, author, dates and addresses.
package metadata

import (
	"cmp"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/text/language"

	"forage/core/dom"
	"forage/core/jsonld"
)

// Tag is a meta element under its own name, property or itemprop.
type Tag struct {
	Name    string `json:"name"`
	Content string `json:"content"`
}

// Metadata describes a page. A field that the page does not give is empty.
type Metadata struct {
	// Title is the headline, without the site's name.
	Title string `json:"title,omitempty"`
	// DocumentTitle is the title element as written.
	DocumentTitle string `json:"document_title,omitempty"`
	Description   string `json:"description,omitempty"`
	// Author names one or more authors, parted by ", ".
	Author string `json:"author,omitempty"`
	// Published and Modified are ISO 8601: a date, with the time and zone if the page gives them.
	Published string   `json:"published,omitempty"`
	Modified  string   `json:"modified,omitempty"`
	Language  string   `json:"language,omitempty"`
	SiteName  string   `json:"site_name,omitempty"`
	Canonical string   `json:"canonical,omitempty"`
	Favicon   string   `json:"favicon,omitempty"`
	OGImage   string   `json:"og_image,omitempty"`
	OGType    string   `json:"og_type,omitempty"`
	Keywords  []string `json:"keywords,omitempty"`
	// Tags are all the meta elements, in page order.
	Tags   []Tag        `json:"tags,omitempty"`
	JSONLD jsonld.Graph `json:"-"`
}

// Read finds the metadata of a page. pageURL, which may be nil, makes addresses absolute.
func Read(root *html.Node, pageURL *url.URL) *Metadata {
	p := scan(root)
	base := pageURL
	if p.hasBase {
		base = dom.Base(root, pageURL)
	}
	m := &Metadata{
		DocumentTitle: p.title,
		Description:   clean(cmp.Or(p.tag(descriptionTags...), p.subject.Get("description").Text())),
		Language:      p.language(),
		Canonical:     address(base, cmp.Or(p.canonical, p.tag("og:url"))),
		Favicon:       address(base, cmp.Or(p.icon, p.touchIcon)),
		OGImage:       address(base, cmp.Or(p.tag(imageTags...), p.subject.Get("image").URL())),
		OGType:        p.tag("og:type"),
		Keywords:      p.keywords(),
		Tags:          p.tags,
		JSONLD:        p.graph,
	}
	site := p.site(m.Canonical)
	title := p.headline(site)
	m.Title, m.SiteName = title.text, cmp.Or(site.name, title.siteName)
	credit := p.credit(title, site, m.Locale())
	m.Author, m.Published, m.Modified = credit.author, credit.published, credit.modified
	return m
}

// Date is the one date to show for a page: when it was published, or failing that, last changed.
func (m *Metadata) Date() string {
	return cmp.Or(m.Published, m.Modified)
}

// Tag is the content of the first meta element with that name, in any letter case, or "".
func (m *Metadata) Tag(name string) string {
	return firstTag(m.Tags, name)
}

var (
	descriptionTags = []string{"description", "og:description", "twitter:description", "dc.description", "dcterms.description"}
	imageTags       = []string{"og:image", "og:image:secure_url", "og:image:url", "twitter:image", "twitter:image:src"}
)

const softHyphen = "\u00ad"

// clean folds the white space of text from an attribute, which templates often escape twice.
func clean(text string) string {
	text = strings.ReplaceAll(dom.DecodeEntities(text), softHyphen, "")
	for i := range len(text) {
		if c := text[i]; c < ' ' || c >= utf8.RuneSelf || (c == ' ' && (i == 0 || i == len(text)-1 || text[i+1] == ' ')) {
			return dom.FoldSpace(text)
		}
	}
	return text
}

// address is ref made absolute, or "" unless it is on the web.
func address(base *url.URL, ref string) string {
	if ref = strings.TrimSpace(ref); ref == "" {
		return ""
	}
	resolved, err := url.Parse(dom.Resolve(base, ref))
	if err != nil || (resolved.Scheme != "" && resolved.Scheme != "http" && resolved.Scheme != "https") {
		return ""
	}
	return resolved.String()
}

func (p *page) language() string {
	declared := [...]string{p.lang, p.contentLanguage, p.tag("og:locale", "dc.language", "language"), p.subject.Get("inLanguage").Text()}
	for _, tag := range declared {
		tag, _, _ = strings.Cut(tag, ",")
		if parsed, err := language.Raw.Parse(strings.TrimSpace(tag)); tag != "" && err == nil && parsed != language.Und {
			return parsed.String()
		}
	}
	return ""
}

// Locale is the language with the region that Open Graph adds to it, if any. It says how the page
// writes dates and numbers.
func (m *Metadata) Locale() string {
	if locale := m.Tag("og:locale"); strings.HasPrefix(locale, m.Language+"_") {
		return strings.Replace(locale, "_", "-", 1)
	}
	return m.Language
}

func (p *page) keywords() []string {
	var lists []string
	if declared := p.tag("keywords", "news_keywords"); declared != "" {
		lists = append(lists, declared)
	} else {
		for _, tag := range p.tags {
			if tag.Name == "article:tag" {
				lists = append(lists, tag.Content)
			}
		}
		for keyword := range p.subject.Get("keywords").Items() {
			lists = append(lists, keyword.Name())
		}
	}
	var keywords []string
	seen := map[string]bool{"": true}
	for _, list := range lists {
		for keyword := range strings.FieldsFuncSeq(clean(list), func(r rune) bool { return r == ',' || r == ';' || r == '，' || r == '、' || r == '،' }) {
			keyword = strings.TrimSpace(keyword)
			if folded := strings.ToLower(keyword); !seen[folded] {
				seen[folded] = true
				keywords = append(keywords, keyword)
			}
		}
	}
	return keywords
}
