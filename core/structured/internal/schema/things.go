package schema

import (
	"slices"
	"strings"

	"forage/core/jsonld"
	"forage/core/structured/internal/view"
)

// entityPaths lead from a page to the things that it is about.
var entityPaths = [][]string{{"mainentity"}, {"mainentity", "offers", "itemoffered"}}

// readThings gives the top-level things of JSON-LD and then of microdata and RDFa, with the main
// entities that they name, and the properties that belong to no item.
func (fl *filler) readThings() (things []*thing, loose *thing) {
	for _, object := range fl.page.Meta.JSONLD.Things {
		things = append(things, fl.thingOfJSON(object))
	}
	items := fl.page.Items()
	for _, item := range items[1:] {
		things = append(things, fl.thingOfItem(item))
	}
	for _, t := range things {
		for _, path := range entityPaths {
			entities, _ := t.follow(path)
			for _, entity := range entities {
				if entity.thing != nil && fl.page.Spend(costOfValue) {
					things = append(things, entity.thing)
				}
			}
		}
	}
	seen := map[*thing]bool{}
	return slices.DeleteFunc(things, func(t *thing) bool {
		isRepeat := seen[t]
		seen[t] = true
		return isRepeat
	}), fl.thingOfItem(items[0])
}

func (fl *filler) thingOfJSON(object *jsonld.Value) *thing {
	object = object.Resolved()
	if known := fl.converted[object]; known != nil {
		return known
	}
	t := &thing{origin: "json-ld", load: func(t *thing) {
		for name, member := range object.Members() {
			if strings.HasPrefix(name, "@") {
				continue
			}
			name = jsonld.Term(name)
			for item := range member.Items() {
				if text := item.Text(); text != "" {
					t.add(keyOf(name), name, value{text: text, forMachines: true})
				} else if item.First().Kind() == jsonld.Object {
					t.add(keyOf(name), name, value{thing: fl.thingOfJSON(item.First())})
				}
			}
		}
		fl.simplify(t)
	}}
	for name := range object.Types() {
		t.types = append(t.types, keyOf(name))
	}
	fl.converted[object] = t
	return t
}

func (fl *filler) thingOfItem(item *view.Item) *thing {
	if known := fl.converted[item]; known != nil {
		return known
	}
	t := &thing{origin: item.Syntax, load: func(t *thing) {
		for _, p := range item.Properties {
			if p.Item != nil && len(p.Item.Properties) > 0 {
				t.add(keyOf(p.Name), p.Name, value{thing: fl.thingOfItem(p.Item)})
			} else {
				t.add(keyOf(p.Name), p.Name, value{node: p.Node})
			}
		}
		fl.simplify(t)
	}}
	for _, name := range item.Types {
		t.types = append(t.types, keyOf(name))
	}
	fl.converted[item] = t
	return t
}

// simplify undoes the detours of schema.org, so that a value is found under its plain name.
func (fl *filler) simplify(t *thing) {
	for _, extra := range t.get("additionalproperty") {
		if extra.thing != nil && fl.page.Spend(costOfValue) {
			if name := fl.textAt(extra.thing, "name"); name != "" {
				values := extra.thing.get("value")
				t.add(keyOf(name), name, values[:min(len(values), maxFanOut)]...)
			}
		}
	}
	for _, item := range t.get("item")[:min(len(t.get("item")), 1)] {
		if item.thing == nil {
			t.add("url", "item", item)
			continue
		}
		t.types = slices.Concat(t.types, item.thing.types)
		for _, key := range item.thing.loaded().order {
			if p := item.thing.properties[key]; t.get(key) == nil && fl.page.Spend(costOfValue*len(p.values)) {
				t.add(key, p.label, p.values...)
			}
		}
	}
	unit := fl.textAt(t, "pricecurrency")
	for _, key := range [...]string{"price", "lowprice", "highprice"} {
		for i := range t.get(key) {
			t.get(key)[i].unit = unit
		}
	}
	fl.setListPriceApart(t)
}

// setListPriceApart keeps the crossed-out price of an offer from passing for its price.
func (fl *filler) setListPriceApart(offer *thing) {
	specifications, found := offer.properties["pricespecification"]
	if !found {
		return
	}
	specifications.values = slices.DeleteFunc(specifications.values, func(v value) bool {
		if v.thing == nil {
			return false
		}
		kind := jsonld.Term(fl.textAt(v.thing, "pricetype"))
		isList := kind == "ListPrice" || kind == "StrikethroughPrice" || kind == "MSRP"
		if prices := v.thing.get("price"); isList && len(prices) > 0 {
			offer.add("listprice", "priceSpecification.price", prices[0])
		}
		return isList && (len(specifications.values) > 1 || offer.get("price") != nil)
	})
	offer.properties["pricespecification"] = specifications
}

// textAt is the first of the named properties of t that is plain text.
func (fl *filler) textAt(t *thing, keys ...string) string {
	for _, key := range keys {
		if values := t.get(key); len(values) > 0 && values[0].thing == nil {
			if text := fl.read(values[0], plainField).text; text != "" {
				return text
			}
		}
	}
	return ""
}

// describe says a thing in words, for a field that asks for text or a number.
func (fl *filler) describe(t *thing, f *field, depth int) value {
	if f.wantsLink {
		return value{text: fl.textAt(t, "url", "contenturl")}
	}
	unit := fl.textAt(t, "unittext", "unitcode", "currency", "pricecurrency")
	amount := fl.textAt(t, "value", "ratingvalue", "price")
	if low, high := fl.textAt(t, "minvalue"), fl.textAt(t, "maxvalue"); amount == "" && low+high != "" {
		amount = strings.Trim(low+"–"+high, "–")
	}
	if inner := t.get("value"); amount == "" && len(inner) > 0 && inner[0].thing != nil && depth == 0 {
		return value{text: strings.TrimSpace(unit + " " + fl.describe(inner[0].thing, f, 1).text), forMachines: true}
	}
	if amount != "" && !t.is("product", "offer") {
		return value{text: strings.TrimSpace(amount + " " + unit), forMachines: true}
	}
	if f.concept.has(isProse) {
		return value{text: fl.textAt(t, "text", "reviewbody", "description", "name")}
	}
	var parts []string
	for _, key := range [...]string{"name", "streetaddress", "addresslocality", "addressregion", "postalcode", "addresscountry", "address"} {
		values := t.get(key)
		if len(values) == 0 || (key == "address" && !t.is("place") && len(parts) > 0) {
			continue
		}
		part := fl.textAt(t, key)
		if values[0].thing != nil && depth < 2 {
			part = fl.describe(values[0].thing, f, depth+1).text
		}
		if part != "" {
			parts = append(parts, part)
		}
	}
	if len(parts) == 0 {
		return value{text: fl.textAt(t, "reviewbody", "text", "headline")}
	}
	return value{text: strings.Join(parts, ", ")}
}
