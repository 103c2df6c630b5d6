package structured

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"forage/core/dom"
	"forage/core/fault"
	"forage/core/metadata"
)

func TestBadRequestsAreRefusedByName(t *testing.T) {
	schema := func(text string) Request { return Request{Schema: []byte(text)} }
	doubling := `{"$ref":"#/$defs/0","$defs":{"20":{"type":"string"}`
	for i := range 15 {
		doubling += fmt.Sprintf(`,"%d":{"properties":{"a":{"$ref":"#/$defs/%d"},"b":{"$ref":"#/$defs/%[2]d"}}}`, i, i+1+i/14*5)
	}
	for _, c := range []struct {
		req     Request
		reason  fault.Reason
		message string
	}{
		{Request{Mode: "all"}, fault.InvalidMode, `"all"`},
		{Request{Mode: "selector"}, fault.MissingField, "css_selector"},
		{Request{Mode: "schema", Schema: []byte("null")}, fault.MissingField, "schema"},
		{Request{Selector: "p["}, fault.InvalidInput, `"p["`},
		{Request{Mode: "tables", Selector: "p"}, fault.InvalidInput, "css_selector has no effect"},
		{Request{Multiple: true}, fault.InvalidInput, "multiple"},
		{Request{Schema: []byte(object("a")), NamedSchema: "Recipe"}, fault.InvalidInput, "together"},
		{Request{NamedSchema: "Poem"}, fault.InvalidSchema, "Poem"},
		{schema(`{`), fault.InvalidSchema, "not valid JSON"},
		{schema(`{"name":"string"}`), fault.InvalidSchema, "needs properties"},
		{schema(`{"properties":{"a":"string"}}`), fault.InvalidSchema, "properties.a"},
		{schema(object("a:float")), fault.InvalidSchema, `"float"`},
		{schema(object(`a:{"$ref":"#/nowhere"}`)), fault.InvalidSchema, "points at nothing"},
		{schema(object(`a:{"$ref":"other.json"}`)), fault.InvalidSchema, "not local"},
		{schema(`{"$ref":"#"}`), fault.InvalidSchema, "itself"},
		{schema(strings.Repeat(`{"items":`, 50) + "{}" + strings.Repeat("}", 50)), fault.InvalidSchema, "nested"},
		{schema(doubling + "}}"), fault.InvalidSchema, "fields"},
	} {
		if err := c.req.Validate(); !fault.Is(err, c.reason) || !strings.Contains(err.Error(), c.message) {
			t.Errorf("%.80v: got %v, want %s with %s", c.req, err, c.reason, c.message)
		}
	}
}

func TestMetadataIsTheDefaultMode(t *testing.T) {
	page := `<html lang="en"><title>Tides</title>` + jsonLD(`{"@type":"Article","author":"Ann Lee",}`) + jsonLD(`{"a" 1}`)
	example{page: page, warning: "1 of the page's JSON-LD",
		want: `{"title":"Tides","author":"Ann Lee","language":"en","keywords":[],"jsonld":[{"@type":"Article","author":"Ann Lee"}]}`}.check(t, Request{})
}

func TestCachedMetadataGetsItsJSONLDBack(t *testing.T) {
	root, _ := dom.Parse([]byte(kettle))
	result, err := Extract(root, nil, &metadata.Metadata{}, Request{Schema: []byte(object("sku"))})
	if got := encode(t, result.Data); err != nil || got != `{"sku":"K-1"}` {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestSelector(t *testing.T) {
	page := "<meta name=a content=b><p>One <i hidden>no</i><p hidden id=h>Two<p id=1a>Three<br>3<pre>a\n  b</pre><hr>"
	for _, c := range []struct {
		example
		multiple bool
	}{
		{example{name: "p", want: `"One"`}, false},
		{example{name: "p", want: `["One","Three 3"]`, warning: "1 hidden"}, true},
		{example{name: `#\31 a, meta[name="a"]`, want: `["b","Three 3"]`}, true},
		{example{name: "pre", want: `"a\n  b"`}, false},
		{example{name: "h1", want: `null`, warning: "matched no element"}, false},
		{example{name: "h1", want: `[]`, warning: "matched no element"}, true},
		{example{name: "#h", want: `null`, warning: "hidden"}, false},
		{example{name: "hr", want: `""`, warning: "no text"}, false},
	} {
		c.page = page
		t.Run(c.name, func(t *testing.T) { c.check(t, Request{Selector: c.name, Multiple: c.multiple}) })
	}
}

func TestTables(t *testing.T) {
	for _, e := range []example{
		{name: "merged cells", page: `<table><caption>Sales</caption><tr><th rowspan=2>Zone<th colspan=2>2024<tr><th>Q1<th>Q2<tr><td rowspan=2>N<td colspan=2>1<tr><td>2<td><img alt="Yes"></table>`,
			want: `[{"caption":"Sales","headers":["Zone","2024 / Q1","2024 / Q2"],"rows":[{"Zone":"N","2024 / Q1":"1","2024 / Q2":"1"},{"Zone":"N","2024 / Q1":"2","2024 / Q2":"Yes"}]}]`},
		{name: "repeated and missing headers", page: `<table><tr><th><th>b<th>b<th>b_2<tr><td>1<td>2<td>3<td>4<tr><td><td><td><td><tr hidden><td>5<td>6</table>`,
			want: `[{"headers":["column_1","b","b_3","b_2"],"rows":[{"column_1":"1","b":"2","b_3":"3","b_2":"4"}]}]`},
		{name: "title above a header of td", page: `<table><tr><td colspan=2>Stock<tr><td><b>Item</b><td><b>Left</b><tr><td>Pen<td>4</table>`,
			want: `[{"caption":"Stock","headers":["Item","Left"],"rows":[{"Item":"Pen","Left":"4"}]}]`},
		{name: "no header, within a layout", page: `<table role=presentation><tr><td><table><tr><td>a<td>1<tr><td>b<td>2</table></table>`,
			want: `[{"headers":["column_1","column_2"],"rows":[{"column_1":"a","column_2":"1"},{"column_1":"b","column_2":"2"}]}]`},
	} {
		t.Run(e.name, func(t *testing.T) { e.check(t, Request{Mode: "Tables"}) })
	}
	if _, err := tryExtract(t, `<table><tr><td>Only layout</table>`, Request{Mode: ModeTables}); !fault.Is(err, fault.NoTables) {
		t.Errorf("got %v, want no_tables_detected", err)
	}
}

func TestStructured(t *testing.T) {
	example{page: `<p>Hello</p>`, want: `{"tables":[],"definitions":[],"jsonld":[],"chart_hints":[],"key_value_pairs":[]}`}.check(t, Request{Mode: ModeStructured})
	example{
		page: `<dl><dt>API:<dd>A door</dl><figure><svg aria-label="Sales"><title>Bar chart</title></svg><figcaption>Up</figcaption></figure><svg><title>Close</title></svg>
			<p itemscope><b itemprop="name">Pen</b></p><i data-sku="7" data-toggle="x"></i><div><span class="label">Ink</span><span>Blue</span></div><p>Size: M</p><p>See https://a.example at 9:30</p>`,
		want: `{"tables":[],"definitions":[{"term":"API","description":"A door"}],"jsonld":[],` +
			`"chart_hints":[{"title":"Bar chart","aria_label":"Sales","figcaption":"Up","type_hint":"chart"}],"key_value_pairs":[{"key":"name","value":"Pen","source":"microdata"},` +
			`{"key":"sku","value":"7","source":"data-attr"},{"key":"Ink","value":"Blue","source":"comparison-grid"},{"key":"Size","value":"M","source":"text-pattern"}]}`,
	}.check(t, Request{Mode: ModeStructured})
}

func TestBrand(t *testing.T) {
	example{
		page: `<title>Acme - Tools that last</title><meta property="og:site_name" content="Acme"><link rel="icon" href="/i.png">
			<style>:root{--red:rgb(200 0 0);--color-primary:var(--red);/* c */--accent:hsl(120,100%,25%);--text-primary:#00f}
			@media (min-width:1px){h1,h2{font-family:"Lora",serif}}body{font-family:Inter,Arial}</style>
			<div class="customers"><img src="/other-logo.png"></div><header><a href="/"><img src="/logo.svg"></a></header>
			<article><a href="https://x.com/someone">x</a></article><footer><a href="https://twitter.com/intent/tweet">t</a><a href="https://x.com/acme">x</a></footer>` +
			jsonLD(`{"@type":"Organization","logo":"/i.png","sameAs":["https://www.linkedin.com/company/acme"]}`),
		want: `{"name":"Acme","tagline":"Tools that last","logo_url":"https://shop.example/logo.svg","favicon_url":"https://shop.example/i.png","primary_colors":["#c80000","#008000"],` +
			`"fonts":{"headings":["Lora"],"body":["Inter"]},"social_links":{"linkedin":"https://www.linkedin.com/company/acme","twitter":"https://x.com/acme"},` +
			`"provenance":{"logo":"heuristic","colors":"css-vars","fonts":"css-rule"}}`,
	}.check(t, Request{Mode: ModeBrand})
}

func TestFitKeepsAValidPrefixWithinAnyBudget(t *testing.T) {
	var page strings.Builder
	page.WriteString("<table><tr><th>n<th>word")
	for i := range 200 {
		fmt.Fprintf(&page, "<tr><td>%d<td>ünï", i)
	}
	whole := mustExtract(t, page.String(), Request{Mode: ModeTables})
	all := encode(t, whole.Data)
	for budget := 80; budget < len(all)+100; budget += 97 {
		result := whole.Fit(func(encoded string) bool { return len(encoded) <= budget })
		got := encode(t, result.Data)
		const longestRow = 27
		if !json.Valid([]byte(got)) || len(got) > budget || len(got) < min(budget, len(all))-longestRow ||
			!strings.HasPrefix(all, strings.TrimSuffix(got, "]}]")) || result.Truncated != (got != all) || result.Truncated != (len(result.Warnings) > 0) {
			t.Fatalf("budget %d: %s, truncated %v", budget, got, result.Truncated)
		}
	}
	if encode(t, whole.Data) != all {
		t.Error("Fit changed the result that it was given")
	}
	text := Result{Data: strings.Repeat("ü", 500)}.Fit(func(encoded string) bool { return len(encoded) <= 20 })
	if got := encode(t, text.Data); got != `"üüüüüüü…"` {
		t.Errorf("got %s", got)
	}
}

func TestRepeatsPastTheLimitAreRefused(t *testing.T) {
	page := strings.Repeat("<div>", 400) + strings.Repeat("x", 1<<20)
	if _, err := tryExtract(t, page, Request{Selector: "div", Multiple: true}); !fault.Is(err, fault.ContentTooComplex) {
		t.Errorf("got %v, want content_too_complex", err)
	}
	example{page: page, want: "null", warning: "no element"}.check(t, Request{Selector: "p " + strings.Repeat("div ", 20)})
}

func FuzzExtract(f *testing.F) {
	f.Add(kettle+`<h1>Kettle</h1><ul><li class=a><h3>x</h3>$1<li class=a><b>Size:</b> 2</ul><table><tr><th>a<th colspan=2>b<tr><td>1<td>2</table>`,
		object(`name price:number tags:strings self:{"$ref":"#"} items:`+array(object("name size:integer"))), "ul > li")
	f.Add(`<dl><dt>a<dd itemprop=a itemscope>1.000</dl><style>a{color:#f00}</style>`, `{"items":{"anyOf":[`+object(`a:{"enum":[1]} b:object`)+`,{"$ref":"#"}]}}`, `a\:b`)
	f.Fuzz(func(t *testing.T, page, schema, selector string) {
		root, err := dom.Parse([]byte(page))
		if err != nil {
			return
		}
		requests := []Request{{}, {Mode: ModeTables}, {Mode: ModeStructured}, {Mode: ModeBrand}, {Schema: []byte(schema)}, {Selector: selector}}
		for _, req := range append(requests, Request{NamedSchema: NamedSchemas[len(page)%len(NamedSchemas)]}) {
			result, err := Extract(root, pageURL, nil, req)
			if err != nil && fault.From(err).Reason == fault.Internal {
				t.Fatal(err)
			}
			if got := encode(t, result.Data); !json.Valid([]byte(got)) {
				t.Fatalf("invalid JSON: %s", got)
			}
		}
	})
}
