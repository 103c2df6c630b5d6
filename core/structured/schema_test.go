package structured

import (
	"maps"
	"strings"
	"testing"
)

var (
	kettle = jsonLD(`{"@graph":[{"@type":"Organization","@id":"#acme","name":"Acme","telephone":"555 0100"},
		{"@type":"Product","name":"Kettle","sku":"K-1","brand":{"@id":"#acme"},"image":["/k.jpg","/l.jpg"],"description":"<p>Boils &amp; pours</p>",
		"aggregateRating":{"ratingValue":"4.667","reviewCount":"1,204"},
		"additionalProperty":[{"@type":"PropertyValue","name":"Capacity","value":"1.7 l"}],
		"review":[{"@type":"Review","author":{"name":"Ann"},"reviewRating":{"ratingValue":5},"reviewBody":"Quick."}],
		"offers":{"price":"39.90","priceCurrency":"EUR","availability":"https://schema.org/InStock"}}]}`)
	filler = strings.Repeat("<p>Some words that make this a page of an ordinary length.</p>", 130)
)

func TestFieldsAreFoundInEachKindOfMarkup(t *testing.T) {
	checkSchemas(t, []example{
		{"json-ld", kettle, object("productName brand price:number currency in_stock:boolean rating:number number_of_reviews:integer capacity phone"),
			`{"productName":"Kettle","brand":"Acme","price":39.9,"currency":"EUR","in_stock":true,"rating":4.667,"number_of_reviews":1204,"capacity":"1.7 l","phone":"555 0100"}`, ""},
		{"addresses and html in json-ld", kettle, object("image_url images:strings description availability"),
			`{"image_url":"https://shop.example/k.jpg","images":["https://shop.example/k.jpg","https://shop.example/l.jpg"],"description":"Boils & pours","availability":"InStock"}`, ""},
		{"microdata", `<div itemscope itemtype="https://schema.org/Product"><b itemprop="name">Mug</b><div itemprop="offers" itemscope>
			<span itemprop="price" content="7.50">7,50 €</span><link itemprop="availability" href="https://schema.org/OutOfStock"></div></div>`,
			object("title price:number available:boolean"), `{"title":"Mug","price":7.5,"available":false}`, ""},
		{"rdfa", `<div vocab="https://schema.org/" typeof="Book"><i property="name">Emma</i><span property="schema:isbn">123</span></div>`,
			object("name ISBN"), `{"name":"Emma","ISBN":"123"}`, ""},
		{"open graph", `<meta property="og:title" content="Lamp"><meta property="product:price:amount" content="12.00"><meta property="product:price:currency" content="GBP">`,
			object("name price:number currency"), `{"name":"Lamp","price":12,"currency":"GBP"}`, ""},
		{"classes", `<title>Shop</title><h1>Shop</h1><b class="product-name">Desk</b><i class="old-price">$30</i><i class="ProductBox__price">$25</i><p class="sku">SKU: D7</p>`,
			object("name price:number original_price:number sku"), `{"name":"Desk","price":25,"original_price":30,"sku":"D7"}`, ""},
		{"aria labels", `<span aria-label="Battery life">9 h</span><div class="rating" aria-label="4.5 out of 5 stars"></div>`,
			object("battery_life rating:number"), `{"battery_life":"9 h","rating":4.5}`, ""},
		{"labels", `<dl><dt>Colour</dt><dd>Red</dd></dl><table><tr><th>Weight (kg)</th><td>2.5</td></tr><tr><th>Waterproof</th><td>✓</td></tr></table>
			<p><b>Release date:</b> 3 March 2021<br>Sizes: S, M | Opens: 9:30</p><h2>Features</h2><ul><li>Light, yet firm<li>Folds</ul>`,
			object("color weight_kg:number waterproof:boolean releaseDate:date sizes:strings opens features:strings"),
			`{"color":"Red","weight_kg":2.5,"waterproof":true,"releaseDate":"2021-03-03","sizes":["S","M"],"opens":"9:30","features":["Light, yet firm","Folds"]}`, ""},
		{"labels in another language", `<html lang="de"><h1>Tisch</h1><p>Preis: 1.299,- €</p><p>Hersteller: Holz AG</p><p>Verfügbarkeit: nicht lieferbar</p>`,
			object("price:number brand in_stock:boolean"), `{"price":1299,"brand":"Holz AG","in_stock":false}`, ""},
		{"nested", kettle, object("product:" + object("name price:"+object("amount:number currency")) + " brand:" + object("name") + " reviews:" + array(object("author rating:integer text"))),
			`{"product":{"name":"Kettle","price":{"amount":39.9,"currency":"EUR"}},"brand":{"name":"Acme"},"reviews":[{"author":"Ann","rating":5,"text":"Quick."}]}`, ""},
		{"grouping", `<h1>Bag</h1><p>Width: 30 cm</p>`, object("dimensions:" + object("width:number name")),
			`{"dimensions":{"width":30,"name":null}}`, "dimensions.name: not found"},
		{"dictionary", `<h2>Specs</h2><table><tr><td>CPU</td><td>8 cores</td></tr><tr><td>RAM</td><td>16 GB</td></tr></table>`, object("specs:object"),
			`{"specs":{"CPU":"8 cores","RAM":"16 GB"}}`, ""},
		{"durations", jsonLD(`{"@type":"Recipe","name":"Soup","prepTime":"PT1H5M","cookTime":"PT30M"}`), object("prep_time_minutes:integer cook_time_hours:number"),
			`{"prep_time_minutes":65,"cook_time_hours":0.5}`, ""},
	})
}

func TestValuesAreTypedAsTheSchemaAsks(t *testing.T) {
	price := object("price:number")
	checkSchemas(t, []example{
		{"raised cents", `<span class="price">$1,019<sup>99</sup></span>`, price, `{"price":1019.99}`, ""},
		{"crossed out", `<p class="price"><del>€20,00</del> <ins>€15,50</ins></p>`, price, `{"price":15.5}`, ""},
		{"was and now", `<p class="price">Was $20, now $15 (25% off)</p>`, price, `{"price":15}`, ""},
		{"free", `<p class="price">Free</p>`, price, `{"price":0}`, ""},
		{"unnamed", `<h1>Pen</h1><p class="mt-2 text-xl">£3.20</p>`, object("price:number currency"), `{"price":3.2,"currency":"GBP"}`, ""},
		{"as text", `<p class="price">$15.00</p>`, object("price"), `{"price":"$15.00"}`, ""},
		{"range", `<p class="price">10–20 €</p>`, price, `{"price":null}`, "several numbers"},
		{"no number", `<p class="price">Call us</p>`, price, `{"price":null}`, `found "Call us"`},
		{"ambiguous mark", `<p class="price">1.299 €</p>`, price, `{"price":null}`, "thousands or decimals"},
		{"mark settled by other numbers", `<p class="price">1.299 €</p><p>Versand 4,95 €</p>`, price, `{"price":1299}`, ""},
		{"not whole", `<p class="price">$9.50</p>`, object("price:integer"), `{"price":null}`, "whole number"},
		{"another currency", kettle, object("price_usd:number"), `{"price_usd":null}`, "does not give in USD"},
		{"another unit", `<p>Weight: 3 lb</p><p>Height: 5 in (12.7 cm)</p>`, object("weight_kg:number height_cm:number"), `{"weight_kg":null,"height_cm":12.7}`, "in kg"},
		{"rating and count", `<p class="rating">4.5 out of 5 (1,200 reviews)</p><a class="reviews">1,200 reviews</a>`, object("rating:number review_count:integer"),
			`{"rating":4.5,"review_count":1200}`, ""},
		{"ambiguous date", `<p>Date: 01/02/2024</p>`, object("date:date"), `{"date":null}`, "day or the month"},
		{"date settled by language", `<html lang="en-GB"><p>Date: 01/02/2024</p>`, object("date:date"), `{"date":"2024-02-01"}`, ""},
		{"enum", kettle, object(`availability:{"enum":["in_stock","out_of_stock"]} currency:{"enum":["usd","eur"]}`), `{"availability":"in_stock","currency":"eur"}`, ""},
		{"denied enum", `<p>Condition: not new</p>`, object(`condition:{"enum":["new","used"]}`), `{"condition":null}`, "one of the schema's values"},
		{"out of range", kettle, object(`rating:{"type":"number","maximum":1}`), `{"rating":null}`, "range"},
		{"list price set apart", jsonLD(`{"@type":"Product","name":"A","offers":{"priceSpecification":[{"price":9,"priceType":"https://schema.org/ListPrice"},{"price":7}]}}`),
			object("price:number list_price:number"), `{"price":7,"list_price":9}`, ""},
		{"variant on show", `<h1>A</h1><p class="price">$12</p>` + jsonLD(`{"@type":"Product","name":"A","offers":[{"price":10},{"price":12}]}`), price, `{"price":12}`, "2 different prices"},
	})
}

func TestNothingIsInvented(t *testing.T) {
	both := object("name price:number")
	teaser := func(price string) string {
		return `<div class="tile"><a href="/x"><img src="x.jpg"></a><span class="price">` + price + `</span></div>`
	}
	checkSchemas(t, []example{
		{"missing", `<h1>About</h1>`, object(`price:{"type":"number","default":5} company_name tags:strings`), `{"price":null,"company_name":null,"tags":[]}`, "price: not found"},
		{"hidden", `<h1>A</h1><p class="price" hidden>$1</p><p style="display:none">Price: $2</p>`, both, `{"name":"A","price":null}`, "not found"},
		{"related", `<h1>A</h1><div class="related-products"><i class="price">$1</i></div>`, both, `{"name":"A","price":null}`, "not found"},
		{"a list", `<h1>Sale</h1>` + teaser("$1") + teaser("$2"), both, `{"name":"Sale","price":null}`, "array schema"},
		{"several declared", `<h1>Sale</h1>` + jsonLD(`[{"@type":"Product","name":"B","offers":{"price":1}},{"@type":"Product","name":"C","offers":{"price":2}}]`),
			both, `{"name":"Sale","price":null}`, "array schema"},
		{"an article's mention", `<h1>News</h1><p>It cost <b>$5</b></p><p>Price: $5</p>` + filler + jsonLD(`{"@type":"NewsArticle"}`), both, `{"name":"News","price":null}`, "not found"},
		{"the basket", `<a class="cart"><i class="price">$0</i></a><h1>A</h1>`, both, `{"name":"A","price":null}`, "not found"},
		{"shipping", `<h1>A</h1><p class="shipping-price">Shipping $4</p>`, both, `{"name":"A","price":null}`, "not found"},
		{"style classes", `<p class="font-weight">Bold</p><p class="section">Hello</p>`, object("weight category"), `{"weight":null,"category":null}`, "not found"},
	})
}

func TestAnArrayGivesAnItemForEachThing(t *testing.T) {
	products := array(object("name price:number"))
	card := func(name, price string) string {
		return `<li class="card"><a href="/` + name + `"><img src="/` + name + `.jpg"></a><h3>` + name + `</h3><span>` + price + `</span></li>`
	}
	menu := `<nav><ul><li><a href="/">Home</a><li><a href="/b">Blog</a><li><a href="/c">Shop</a><li><a href="/d">Help</a></ul></nav>`
	checkSchemas(t, []example{
		{"cards", menu + `<ul>` + card("Ax", "$1") + card("Bo", "") + card("Cy", "$3") + `</ul>`, products,
			`[{"name":"Ax","price":1},{"name":"Bo","price":null},{"name":"Cy","price":3}]`, "[].price: missing in 1 of 3"},
		{"cards at two depths", `<div><ul>` + card("Ax", "$1") + `</ul></div><ul>` + card("Bo", "$2") + card("Cy", "$3") + `</ul>`, products,
			`[{"name":"Ax","price":1},{"name":"Bo","price":2},{"name":"Cy","price":3}]`, ""},
		{"under a key", `<h1>Sale</h1><ul>` + card("Ax", "$1") + card("Bo", "$2") + `</ul>`, object("title products:" + array(object("url image")) + " prices:" + array(`{"type":"number"}`)),
			`{"title":"Sale","products":[{"url":"https://shop.example/Ax","image":"https://shop.example/Ax.jpg"},{"url":"https://shop.example/Bo","image":"https://shop.example/Bo.jpg"}],"prices":[1,2]}`, ""},
		{"inner lists", strings.Repeat(`<div class="quote"><span class="text">Hi</span><small class="author">Al</small><div class="tags">Tags: <a class="tag">a</a><a class="tag">b</a></div></div>`, 2),
			array(object("text author tags:strings")), `[{"text":"Hi","author":"Al","tags":["a","b"]},{"text":"Hi","author":"Al","tags":["a","b"]}]`, ""},
		{"rows", `<html lang="en"><table><tr><th>Model<th>Price (USD)<tr><td>Ax<td>1,200<tr><td>Bo<td>900</table>`, products,
			`[{"name":"Ax","price":1200},{"name":"Bo","price":900}]`, ""},
		{"columns", `<table><tr><th><th>Basic<th>Pro<tr><th>Price<td>$5<td>$9<tr><th>Support<td>No<td>Yes</table>`, array(object("name price:number support:boolean")),
			`[{"name":"Basic","price":5,"support":false},{"name":"Pro","price":9,"support":true}]`, ""},
		{"item list", jsonLD(`[{"@type":"BreadcrumbList","itemListElement":[{"name":"a"},{"name":"b"},{"name":"c"}]},{"@type":"ItemList","itemListElement":[
			{"@type":"ListItem","item":{"name":"Ax","offers":{"price":1}}},{"@type":"ListItem","item":{"name":"Bo","offers":{"price":2}}}]}]`), products,
			`[{"name":"Ax","price":1},{"name":"Bo","price":2}]`, ""},
		{"questions", jsonLD(`{"@type":"FAQPage","mainEntity":[{"@type":"Question","name":"Why?","acceptedAnswer":{"text":"So."}}]}`),
			object("faqs:" + array(object("question answer"))), `{"faqs":[{"question":"Why?","answer":"So."}]}`, ""},
		{"one thing", `<h1>Kettle</h1>` + kettle + `<ul>` + card("Ax", "$1") + card("Bo", "$2") + `</ul>`, products, `[{"name":"Kettle","price":39.9}]`, ""},
		{"none", menu + `<h1>About</h1><div class="s"><h2>Us</h2></div><div class="s"><h2>You</h2></div>`, products, `[]`, "not found"},
		{"products are no reviews", `<ul>` + card("Ax", "$1") + card("Bo", "$2") + `</ul>`, object("reviews:" + array(object("title"))), `{"reviews":[]}`, "reviews: not found"},
	})
}

func TestSchemasFromPydanticAndZodAreFollowed(t *testing.T) {
	checkSchemas(t, []example{
		{"pydantic", kettle, `{"$defs":{"Brand":` + object("name") + `},"title":"Item","type":"object","properties":{
			"price":{"anyOf":[{"type":"number"},{"type":"string"},{"type":"null"}],"default":null},
			"brand":{"anyOf":[{"$ref":"#/$defs/Brand"},{"type":"null"}]},"manufacturer":{"allOf":[{"$ref":"#/$defs/Brand"}]}}}`,
			`{"price":39.9,"brand":{"name":"Acme"},"manufacturer":{"name":"Acme"}}`, ""},
		{"zod", kettle, `{"$ref":"#/definitions/P","definitions":{"P":{"type":"object","additionalProperties":false,
			"properties":{"name":{"type":["string","null"]},"sku":{"$ref":"#/definitions/P/properties/name"}}}}}`, `{"name":"Kettle","sku":"K-1"}`, ""},
		{"cycles in both", jsonLD(`[{"@id":"a","@type":"Book","name":"A","sequel":{"@id":"b"}},{"@id":"b","name":"B","sequel":{"@id":"a"}}]`),
			object(`name sequel:{"$ref":"#"}`), `{"name":"A","sequel":{"name":"B","sequel":{"name":"A","sequel":null}}}`, "not found"},
	})
}

func TestSourcesSayWhereEachValueWasFound(t *testing.T) {
	page := kettle + `<p>Colour: red</p>`
	got := mustExtract(t, page, Request{Schema: []byte(object("price:number color reviews:" + array(object("rating"))))}).Sources
	want := map[string]string{"price": "json-ld: offers.price", "color": "text: Colour", "reviews[].rating": "json-ld: reviewRating.ratingValue"}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestNamedSchemas(t *testing.T) {
	for name, c := range map[string]struct {
		page  string
		wants []string
	}{
		"Article": {`<title>Tides | Sea</title><nav>Menu</nav><article><h1>Tides</h1><p>By Ann Lee</p><time datetime="2020-05-01">May</time><p>The <b>moon</b> pulls the sea.</p></article>`,
			[]string{`"title":"Tides","author":"Ann Lee","date":"2020-05-01"`, `**moon**`}},
		"Recipe": {jsonLD(`{"@type":"Recipe","name":"Tea","recipeIngredient":["1 bag, black","water"],"recipeYield":["2","2 cups"],"nutrition":{"calories":"5 kcal"},
			"recipeInstructions":[{"@type":"HowToSection","name":"Brew","itemListElement":[{"name":"1","text":"Boil."},{"text":"Pour."}]}]}`),
			[]string{`"ingredients":["1 bag, black","water"],"instructions":["Boil.","Pour."]`, `"recipeYield":"2"`, `"calories":5`}},
		"Product": {kettle, []string{`"price":39.9,"priceCurrency":"EUR","availability":"InStock","brand":"Acme"`}},
		"CodeSnippet": {"<pre>ls</pre><p>main.go</p><pre><code class=\"language-go\">func main() {\n\trun()\n}</code></pre>",
			[]string{`"language":"go","filename":"main.go","code":"func main() {\n\trun()\n}"`}},
		"Paper": {`<meta name="citation_title" content="On X"><meta name="citation_author" content="Lee, Ann"><meta name="citation_author" content="Ray, Bo">
			<meta name="citation_date" content="2020/01/02"><meta name="citation_doi" content="10.1/x"><meta name="citation_pdf_url" content="/x.pdf">
			<blockquote class="abstract">Abstract: We show X.</blockquote>`,
			[]string{`"title":"On X","authors":["Ann Lee","Bo Ray"],"abstract":"We show X.","publishedDate":"2020-01-02","doi":"10.1/x"`, `"pdfUrl":"https://shop.example/x.pdf"`}},
		"EventListing": {jsonLD(`{"@type":"MusicEvent","name":"Gig","startDate":"2025-07-21T19:00-05:00","location":{"@type":"Place","name":"Hall","address":{"addressLocality":"Rome"}}}`),
			[]string{`"startDate":"2025-07-21T19:00:00-05:00","endDate":null,"location":"Hall, Rome"`}},
		"JobPosting": {jsonLD(`{"@type":"JobPosting","title":"Cook","hiringOrganization":{"name":"Inn"},"datePosted":"2024-01-05",
			"baseSalary":{"currency":"USD","value":{"minValue":20,"maxValue":25,"unitText":"HOUR"}}}`),
			[]string{`"title":"Cook"`, `"hiringOrganization":"Inn"`, `"baseSalary":"USD 20–25 HOUR","datePosted":"2024-01-05"`}},
	} {
		got := encode(t, mustExtract(t, c.page, Request{NamedSchema: name}).Data)
		for _, want := range c.wants {
			if !strings.Contains(got, want) {
				t.Errorf("%s: %s lacks %s", name, got, want)
			}
		}
		if name == "Article" {
			continue
		}
		other := mustExtract(t, `<title>News</title><h1>News</h1><p>Nothing happened.</p>`, Request{NamedSchema: name})
		if strings.Contains(encode(t, other.Data), "News") || !strings.Contains(other.Warnings[0], "shows no "+name) {
			t.Errorf("%s of another page: %s, %q", name, encode(t, other.Data), other.Warnings)
		}
	}
}
