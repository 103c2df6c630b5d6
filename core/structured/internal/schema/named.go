package schema

import (
	"fmt"
	"slices"
	"strings"

	"forage/core/fault"
	"forage/core/structured/internal/view"
)

// named is a built-in schema.
type named struct {
	name string
	// fields are names with their types: "price:number", "tags:list". A plain name is a string.
	fields string
	// types are the schema.org types, as keys, that declare such a thing.
	types string
	// signs are fields, of which the page must have as many as it needs unless it declares the type.
	signs string
	needs int
}

var namedSchemas = []named{
	{"Article", "title author date:date-time modified:date-time description language url image keywords:list body", "article blogposting", "body", 1},
	{
		"Recipe", "name description author ingredients:list instructions:list prepTime cookTime totalTime recipeYield cuisine calories:number rating:number image url",
		"recipe", "ingredients instructions", 2,
	},
	{
		"Product", "name description price:number priceCurrency availability brand sku gtin rating:number reviewCount:integer image url",
		"product", "price sku", 1,
	},
	{"CodeSnippet", "title description language filename code url", "", "code", 1},
	{"Paper", "title authors:list abstract publishedDate:date doi arxivId journal keywords:list pdfUrl url", "scholarlyarticle", "doi arxivId journal", 1},
	{
		"EventListing", "name description startDate:date-time endDate:date-time location organizer price:number priceCurrency image url",
		"event festival", "startDate location", 2,
	},
	{
		"JobPosting", "title description hiringOrganization jobLocation employmentType baseSalary datePosted:date validThrough:date url",
		"jobposting", "employmentType baseSalary hiringOrganization jobLocation", 2,
	},
}

// Names lists the built-in schemas.
var Names = func() (names []string) {
	for _, n := range namedSchemas {
		names = append(names, n.name)
	}
	return names
}()

var namedTypes = map[string]string{
	"": `{"type":"string"}`, "number": `{"type":"number"}`, "integer": `{"type":"integer"}`, "list": `{"items":{"type":"string"}}`,
	"date": `{"type":"string","format":"date"}`, "date-time": `{"type":"string","format":"date-time"}`,
}

// Named compiles a built-in schema.
func Named(name string) (*Schema, error) {
	at := slices.IndexFunc(namedSchemas, func(n named) bool { return keyOf(n.name) == keyOf(name) })
	if at < 0 {
		return nil, fault.New(fault.InvalidSchema, "unknown named_schema %q", name).WithHint("Use one of: %s.", strings.Join(Names, ", "))
	}
	var properties []string
	for f := range strings.FieldsSeq(namedSchemas[at].fields) {
		name, kind, _ := strings.Cut(f, ":")
		properties = append(properties, fmt.Sprintf("%q:%s", name, namedTypes[kind]))
	}
	s, err := Compile([]byte(`{"properties":{` + strings.Join(properties, ",") + `}}`))
	if err != nil {
		return nil, err
	}
	s.named, s.types = &namedSchemas[at], set(namedSchemas[at].types)
	return s, nil
}

func (n *named) isDeclared(fl *filler) bool {
	meta := fl.page.Meta
	return slices.ContainsFunc(fl.things, fl.isAskedFor) || (n.name == "Product" && fl.isForSale()) || (n.name == "Paper" && meta.Tag("citation_title") != "")
}

// report does not let the title and description of any page pass for a recipe or a job.
func (n *named) report(fl *filler, filled result) Filled {
	object := filled.data.(view.Object)
	put := func(key string, r result) {
		at := slices.Index(object.Keys, key)
		filled.parts[at], object.Values[at] = r, r.data
	}
	if n.name == "CodeSnippet" {
		for key, text := range fl.longestListing() {
			r := result{shape: anyShape, match: match{origin: "page", label: "longest code block"}}
			if r.found = text != ""; r.found {
				r.data = text
			}
			put(key, r)
		}
	}
	missing := slices.DeleteFunc(strings.Fields(n.signs), func(sign string) bool { return filled.parts[slices.Index(object.Keys, sign)].found })
	if n.name == "EventListing" && fl.isArticle() {
		// The date on an article is its own.
		missing = strings.Fields(n.signs)
	}
	if len(strings.Fields(n.signs))-len(missing) >= n.needs || n.isDeclared(fl) {
		return report(filled, fl.hint)
	}
	for _, f := range filled.shape.fields {
		if f.isList() {
			put(f.name, listResult(f.shape, nil))
		} else {
			put(f.name, result{})
		}
	}
	warning := fmt.Sprintf("the page shows no %s: it declares none, and has no %s", n.name, strings.Join(missing, " or "))
	return Filled{Data: object, Warnings: slices.DeleteFunc([]string{warning, fl.hint}, func(text string) bool { return text == "" })}
}
