package schema

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"forage/core/dom"
	"forage/core/extract"
	"forage/core/markdown"
)

var (
	// mainTypes are what a page is about when it has one, whatever its headline says.
	mainTypes = strings.Fields("product productgroup article posting recipe event book movie course application game vehicle car listing")
	// furniture describes the site or the page's frame.
	furniture = strings.Fields("page website list listitem navigationelement wpheader wpfooter wpsidebar imageobject searchaction")
	// asides speak of themselves and never of the page.
	asides = strings.Fields("review comment question answer videoobject imageobject person list listitem")
)

// pageScope orders the sources of the whole page, for an object with the given fields.
func (fl *filler) pageScope(fields []*field) scope {
	subject := fl.findSubject(fields)
	s := scope{content{fl}}
	var others scope
	for _, t := range fl.things {
		switch {
		case subject != nil && t == subject:
			s = slices.Insert(s, 1, source(t))
		case len(s)+len(others) > maxFanOut:
		case subject != nil && sameType(t, subject):
			if name := fl.nameOf(t); name == "" || name == fl.nameOf(subject) {
				s = append(s, t)
			}
		case !t.is(asides...) && !t.is(mainTypes...) && fl.typeCounts[typeOf(t)] == 1:
			others = append(others, t)
		}
	}
	if subject != nil && subject.is("article", "blogposting") {
		// The page's metadata has already weighed the article's markup against its byline.
		s = slices.Insert(s, 1, source(limited{fl.earlyMeta, func(f *field) bool { return !f.isList() && objectShape(f.shape) == nil }}))
	}
	onlyDate := &thing{origin: "meta"}
	onlyDate.addText("date", fl.page.Meta.Date())
	loose := limited{fl.loose, func(f *field) bool { return f.concept != price || !fl.isArticle() }}
	return append(s, loose, fl.earlyMeta, fl.body, fl.lateMeta, limited{others, isSpecific},
		limited{onlyDate, func(f *field) bool { return f.stem == "date" }})
}

func typeOf(t *thing) string { return t.origin + " " + strings.Join(t.types, " ") }

func sameType(a, b *thing) bool {
	return slices.ContainsFunc(a.types, func(name string) bool { return b.is(strings.TrimSuffix(name, "group"), name+"group") })
}

func (fl *filler) nameOf(t *thing) string { return fl.textAt(t, "headline", "name", "title") }

// findSubject picks the thing that the page is about, among those that it declares.
func (fl *filler) findSubject(fields []*field) (subject *thing) {
	best := 0.0
	for _, t := range fl.things[:min(len(fl.things), maxFanOut)] {
		specific, likeness := countSpecific(t, fields), likeness(fl.nameOf(t), fl.page.Meta.Title)
		isAskedFor := fl.isAskedFor(t)
		if (t.is(furniture...) && !t.is(mainTypes...)) || (!isAskedFor && !t.is(mainTypes...) && likeness < nearlyEqual && specific < min(2, len(fields))) {
			continue
		}
		if count := fl.typeCounts[typeOf(t)]; count > 1 && likeness < alike && fl.page.Meta.Title != "" && fl.namesDiffer(t) {
			fl.hint = fmt.Sprintf("the page lists %d things of one kind; an array schema gives an item for each", count)
			continue
		}
		score := 1 + float64(specific) + 2*likeness
		if isAskedFor {
			score += float64(len(fields))
		}
		if t.is(mainTypes...) {
			score++
		}
		if score > best {
			subject, best = t, score
		}
	}
	return subject
}

func (fl *filler) isAskedFor(t *thing) bool {
	for name := range fl.schema.types {
		if t.is(name, name+"group", name+"posting") {
			return true
		}
	}
	return false
}

func (fl *filler) namesDiffer(t *thing) bool {
	name := fl.nameOf(t)
	return slices.ContainsFunc(fl.things[:min(len(fl.things), maxFanOut)], func(other *thing) bool {
		return typeOf(other) == typeOf(t) && fl.nameOf(other) != name && fl.nameOf(other) != ""
	})
}

func countSpecific(from source, fields []*field) (count int) {
	for _, f := range fields {
		for range (limited{from, isSpecific}).matches(f) {
			count++
			break
		}
	}
	return count
}

// From these likenesses two names are one thing's: a product's, and a company's that may only make it.
const (
	alike       = 0.6
	nearlyEqual = 0.9
)

// likeness is the share of words that two names have in common, from 0 to 1.
func likeness(a, b string) float64 {
	const longest = 400
	first, second := wordsOf(a[:min(len(a), longest)]), wordsOf(b[:min(len(b), longest)])
	shared := 0.0
	for _, word := range first {
		if slices.Contains(second, word) {
			shared++
		}
	}
	if shared == 0 {
		return 0
	}
	// A name that holds all of the other is alike, but less so than an equal one.
	return min(1, (3*shared/float64(min(len(first), len(second)))+shared/float64(max(len(first), len(second))))/4)
}

// factPrefixes start the meta tags that state facts about the page's subject.
var factPrefixes = set("og product article book music video place business citation")

// readMeta gives the page's metadata in two parts: what outranks a class or label, and what does not.
func (fl *filler) readMeta() (early, late *thing) {
	meta := fl.page.Meta
	early, late = &thing{origin: "meta"}, &thing{origin: "meta"}
	early.addText("datePublished", meta.Published)
	early.addText("dateModified", meta.Modified)
	unit := cmp.Or(meta.Tag("product:price:currency"), meta.Tag("og:price:currency"))
	for _, tag := range meta.Tags {
		prefix, name, _ := strings.Cut(strings.Replace(tag.Name, "citation_", "citation:", 1), ":")
		key := keyOf(name)
		c := conceptNamed(key)
		if factPrefixes[prefix] && !c.has(generic) && c != author && c != published && c != language && key != "type" {
			early.add(key, tag.Name, value{text: dom.DecodeEntities(tag.Content), forMachines: true, unit: unit})
		}
		if fl.schema.wanted[keyOf(tag.Name)] && conceptNamed(keyOf(tag.Name)) == noConcept {
			late.add(keyOf(tag.Name), tag.Name, value{text: tag.Content, forMachines: true})
		}
	}
	early.addText("author", meta.Author)
	if fl.body.showsTitle() {
		early.addText("title", meta.Title)
	}
	late.addText("title", meta.Title)
	late.addText("description", meta.Description)
	late.addText("image", meta.OGImage)
	late.addText("url", meta.Canonical)
	if fl.page.URL != nil && meta.Canonical == "" {
		late.addText("url", fl.page.URL.String())
	}
	late.addText("language", meta.Language)
	late.addText("siteName", meta.SiteName)
	for _, keyword := range meta.Keywords {
		late.addText("keywords", keyword)
	}
	return early, late
}

// content is the source of the page's main text.
type content struct{ fl *filler }

func (c content) matches(f *field) iter.Seq[match] {
	return func(yield func(match) bool) {
		if f.concept != body || f.shape.kind == "array" || f.shape.kind == "object" {
			return
		}
		page := c.fl.page
		main := extract.Main(page.Root, extract.Options{URL: page.URL, Meta: page.Meta})
		text, err := page.Render(main.Root, main.Omit, markdown.Markdown)
		c.fl.err = cmp.Or(c.fl.err, err)
		yield(match{values: []value{{text: strings.TrimSpace(text), verbatim: true}}, origin: "page", label: "main content"})
	}
}
