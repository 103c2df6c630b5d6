package structured

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/fault"
	"forage/core/metadata"
	"forage/core/structured/internal/view"
)

func describe(meta *metadata.Metadata) view.Object {
	var data view.Object
	data.SetText("title", meta.Title)
	data.SetText("description", meta.Description)
	data.SetText("author", meta.Author)
	data.SetText("date", meta.Date())
	data.SetText("modified_date", meta.Modified)
	data.SetText("language", meta.Language)
	data.SetText("site_name", meta.SiteName)
	data.Set("keywords", view.List(meta.Keywords))
	data.SetText("og_image", meta.OGImage)
	data.SetText("og_type", meta.OGType)
	data.SetText("canonical_url", meta.Canonical)
	data.Set("jsonld", view.List(meta.JSONLD.Things))
	return data
}

func tables(page *view.Page) ([]any, error) {
	found, err := tableObjects(page)
	if err == nil && len(found) == 0 {
		err = fault.New(fault.NoTables, "the page has no data tables").
			WithHint(`Tables that only lay out the page are skipped. For lists and cards, use mode "schema" with an array schema.`)
	}
	return found, err
}

func tableObjects(page *view.Page) ([]any, error) {
	found, err := page.Tables(page.Root)
	objects := make([]any, len(found))
	for i, table := range found {
		rows := make([]any, len(table.Rows))
		for j, row := range table.Rows {
			rows[j] = view.Object{Keys: table.Headers, Values: view.List(row.Texts)}
		}
		var object view.Object
		object.SetText("caption", table.Caption)
		object.Set("headers", table.Headers)
		object.Set("rows", rows)
		objects[i] = object
	}
	return objects, err
}

// everything is the "structured" mode.
func everything(page *view.Page) (view.Object, error) {
	found, err := tableObjects(page)
	pairs := pairList{items: []any{}, seen: map[[2]string]bool{}}
	for _, item := range page.Items() {
		pairs.addItem(page, "", item)
	}
	pairs.addDataAttributes(page)
	definitions := []any{}
	page.Pairs(page.Root, nil, func(pair view.Pair) {
		switch pair.Layout {
		case view.Definition:
			if description := page.Text(pair.Node); description != "" {
				definitions = append(definitions, view.Object{Keys: definitionKeys, Values: []any{pair.Label, description}})
			}
		case view.Grid:
			pairs.add(pair.Label, page.ShortText(pair.Node, maxPairValue), "comparison-grid")
		case view.Line:
			// A colon in a heading starts its subtitle.
			if dom.HeadingLevel(pair.Node) == 0 {
				pairs.add(pair.Label, pair.Text, "text-pattern")
			}
		}
	})
	return view.Object{
		Keys:   []string{"tables", "definitions", "jsonld", "chart_hints", "key_value_pairs"},
		Values: []any{found, definitions, view.List(page.Meta.JSONLD.Things), chartHints(page), pairs.items},
	}, err
}

// maxPairValue is in bytes. Longer text is content, such as an article's body.
const maxPairValue = 1000

var (
	definitionKeys = []string{"term", "description"}
	pairKeys       = []string{"key", "value", "source"}
)

type pairList struct {
	items []any
	seen  map[[2]string]bool
}

func (l *pairList) add(key, value, source string) {
	if pair := [2]string{key, value}; key != "" && value != "" && !l.seen[pair] {
		l.seen[pair] = true
		l.items = append(l.items, view.Object{Keys: pairKeys, Values: []any{key, value, source}})
	}
}

func (l *pairList) addItem(page *view.Page, prefix string, item *view.Item) {
	var previous *view.Item
	for _, property := range item.Properties {
		switch key := prefix + property.Name; {
		case !page.Spend(len(key)):
			return
		case property.Item == nil:
			l.add(key, cmp.Or(page.Declared(property.Node), page.ShortText(property.Node, maxPairValue)), "microdata")
		case property.Item != previous:
			l.addItem(page, key+".", property.Item)
		}
		previous = property.Item
	}
}

// describingAttributes are the data attributes that hold facts. Most others drive scripts.
var describingAttributes = map[string]bool{
	"price": true, "currency": true, "sku": true, "gtin": true, "ean": true, "isbn": true, "brand": true, "rating": true,
	"stock": true, "availability": true, "weight": true, "color": true, "author": true, "date": true, "version": true,
	"product-id": true, "product-name": true, "product-price": true, "product-sku": true, "category": true,
}

func (l *pairList) addDataAttributes(page *view.Page) {
	page.Walk(page.Root, func(n *html.Node) bool {
		for _, attr := range n.Attr {
			name, isData := strings.CutPrefix(attr.Key, "data-")
			switch {
			case !isData || len(attr.Val) > maxPairValue:
			case describingAttributes[name]:
				l.add(name, dom.FoldSpace(attr.Val), "data-attr")
			case name == "label" || name == "key" || name == "field" || name == "spec" || name == "property":
				if n.DataAtom != atom.A && n.DataAtom != atom.Button {
					l.add(dom.FoldSpace(attr.Val), cmp.Or(dom.Attr(n, "data-value"), page.ShortText(n, maxPairValue)), "data-attr")
				}
			}
		}
		return true
	})
}
