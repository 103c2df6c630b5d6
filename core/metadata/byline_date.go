package metadata

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
)

var (
	publishedStems = strings.Fields("publish posted veröffentlicht erstellt erschienen publié publicado pubblicato gepubliceerd opublikowan опубликован 发布 公開")
	updatedStems   = strings.Fields("update modified edited revised reviewed aktualisier geändert änderung actualiz atualiz aggiorna modifié jour bijgewerkt обновл 更新 수정")
	otherDateStems = strings.Fields("joined join since registered expire until deadline deliver born release")

	// dateLabels date the page wherever on it they stand.
	dateLabels = []string{
		"Published", "Posted on", "Posted:", "Last updated", "Last Updated", "Last modified", "Page last ", "This page was last ", "This entry was posted",
		"Veröffentlicht", "Erstellt am", "Zuletzt aktualisiert", "Letzte Änderung", "Stand:", "Aktualisiert", "Updated on", "Updated:", "Publié le", "Publicado",
	}
)

func isDateLabel(text string) bool {
	return slices.ContainsFunc(dateLabels, func(label string) bool { return strings.HasPrefix(text, label) })
}

func (b *byline) readDateElement(n *html.Node, found marks) {
	text := shownText(n, maxBylineText/2)
	if hasAny(text, otherDateStems) || hasAny(b.previous, otherDateStems) {
		return
	}
	if dom.Attr(n, "datetime") == "" && text != "" {
		if child := dom.FindTag(n, atom.Time); child != nil {
			n, found = child, found|elementMarks(child)
		}
	}
	for _, written := range [...]string{dom.Attr(n, "datetime"), dom.Attr(n, "content"), dom.Attr(n, "title"), text} {
		if date := pageDate(written, b.locale); date != "" {
			b.setDate(date, saysUpdated(text) || (found&markPublished == 0 && (found&markModified != 0 || saysUpdated(b.previous))))
			return
		}
	}
}

func (b *byline) readDateText(label, text string, near bool) {
	date, found := FindDate(text, b.locale)
	if !found || pageDate(date.ISO, "") == "" {
		return
	}
	label = cmp.Or(strings.Trim(text[:date.Start], " :"), label)
	const longestRemark = 50
	if !hasAny(label, otherDateStems) && (!near || hasAny(label, publishedStems) || len(text)-(date.End-date.Start) < longestRemark) {
		b.setDate(date.ISO, saysUpdated(label))
	}
}

func (b *byline) setDate(date string, isUpdate bool) {
	switch {
	case isUpdate:
		b.modified = cmp.Or(b.modified, date)
	case b.modified == "" || dayOf(date) < dayOf(b.modified):
		b.published = date
	}
}

func saysUpdated(text string) bool {
	return hasAny(text, updatedStems) && !hasAny(text, publishedStems)
}

func hasAny(text string, stems []string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(stems, func(stem string) bool { return strings.Contains(text, stem) })
}
