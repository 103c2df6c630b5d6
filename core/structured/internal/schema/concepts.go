package schema

import "strings"

// concept is something that many pages state, each in its own words.
type concept struct {
	// names are what a field, a label or a class may call it.
	names string
	// paths are where structured data keeps it, beyond those names.
	paths  string
	traits traits
}

type traits uint16

const (
	// generic: every thing has one, so finding it says nothing about which thing was found.
	generic traits = 1 << iota
	// leading: a class that starts with the name, as in "price-box", marks it too.
	leading
	isMoney
	isLink
	isDate
	// isProse may be long.
	isProse
	// isSeveral is a list that pages write with commas.
	isSeveral
	// isPart is a list that belongs to the page's subject, which other lists cannot stand in for.
	isPart
)

func (c *concept) has(t traits) bool { return c.traits&t != 0 }

// The concepts that need code of their own.
var (
	nameConcept = &concept{"name title headline heading titel nom titre nombre título nome", "", generic}
	summary     = &concept{
		"description summary desc excerpt overview snippet teaser about beschreibung descripción descrizione descrição", "abstract", generic | isProse,
	}
	body    = &concept{"body content articlebody fulltext maincontent markdown", "reviewbody text", generic | isProse}
	remark  = &concept{"text comment reviewtext reviewbody message", "review body content description", generic | isProse}
	link    = &concept{"url link href permalink canonicalurl", "", generic | isLink}
	picture = &concept{"image img photo picture thumbnail cover bild", "thumbnailurl", generic | isLink}
	price   = &concept{
		"price saleprice currentprice finalprice ourprice sellingprice cost preis prix precio prezzo preço prijs cena цена 価格 价格",
		"offers.price offers.lowprice offers.pricespecification.price offers.offers.price hasvariant.offers.price hasvariant.offers.pricespecification.price " +
			"model.offers.price lowprice pricespecification.price priceamount", isMoney | leading,
	}
	formerPrice = &concept{
		"originalprice oldprice listprice regularprice wasprice compareatprice compareprice priceold pricewas msrp rrp uvp", "offers.listprice", isMoney,
	}
	currency = &concept{
		"currency pricecurrency currencycode währung devise moneda",
		"offers.pricecurrency offers.pricespecification.pricecurrency hasvariant.offers.pricecurrency basesalary.currency", 0,
	}
	stock = &concept{
		"availability instock stock available stockstatus verfügbarkeit disponibilité disponibilidad",
		"offers.availability offers.offers.availability hasvariant.offers.availability", leading,
	}
	soldOut = &concept{"outofstock soldout", stock.paths + " availability stock", 0}
	rating  = &concept{
		"rating ratingvalue averagerating avgrating starrating stars score bewertung", "aggregaterating.ratingvalue reviewrating.ratingvalue", leading,
	}
	reviewCount = &concept{
		"reviewcount ratingcount reviewscount ratingscount", "aggregaterating.reviewcount aggregaterating.ratingcount reviews ratings", 0,
	}
	author    = &concept{"author byline writer creator writtenby postedby reviewer autor auteur autore", "", isSeveral | isPart | leading}
	published = &concept{
		"datepublished publisheddate publishdate publicationdate published publishedat publishedon pubdate publishedtime date dateposted posteddate posted " +
			"postedat postedon createdat datecreated datum fecha", "uploaddate startdate", isDate | leading,
	}
	modified = &concept{"datemodified modifieddate modified modifiedat updated updatedat lastupdated lastmodified", "", isDate}
	email    = &concept{"email emailaddress mail contactemail", "contactpoint.email", 0}
	phone    = &concept{"telephone phone phonenumber tel telefon téléphone teléfono", "contactpoint.telephone", 0}
	address  = &concept{"address adresse dirección", "location.address joblocation.address", 0}
	steps    = &concept{"instructions recipeinstructions step directions method preparation zubereitung préparation", "", isProse | isPart}
	details  = &concept{"specifications specs attributes properties details technicaldetails techspecs facts", "additionalproperty", isPart}
	language = &concept{"language lang inlanguage locale sprache", "", 0}
	siteName = &concept{"sitename site publisher", "", 0}
	keywords = &concept{"keywords tag topic", "articletag", isSeveral | isPart}
)

var concepts = []*concept{
	nameConcept, summary, body, remark, link, picture, price, formerPrice, currency, stock, soldOut, rating, reviewCount,
	author, published, modified, email, phone, address, steps, details, language, siteName, keywords,
	{"brand manufacturer vendor make marke hersteller marque marca", "", leading},
	{"sku itemnumber articlenumber productcode productid artikelnummer", "offers.sku hasvariant.sku retaileritemid", leading},
	{"gtin ean upc barcode gtin13 gtin12 gtin14 gtin8", "offers.gtin13 offers.gtin", 0},
	{"mpn partnumber modelnumber", "", 0},
	{"isbn isbn13 isbn10", "workexample.isbn", 0},
	{"color colour farbe couleur colore", "", 0},
	{"weight gewicht poids peso", "", 0},
	{"size größe taille talla", "", 0},
	{"condition itemcondition zustand", "offers.itemcondition", 0},
	{"seller soldby merchant", "offers.seller", 0},
	{"category section articlesection recipecategory genre kategorie catégorie categoría", "applicationcategory", isSeveral | isPart},
	{"amount value", "price ratingvalue", 0},
	{"review customerreview testimonial", "", isPart},
	{"comments reply", "comment", isPart},
	{"offer", "offers hasvariant.offers", isPart},
	{"variant variation", "hasvariant", isPart},
	{"breadcrumb breadcrumblist", "", isPart},
	{"faq", "question", isPart},
	{"question", "name", 0},
	{"answer acceptedanswer", "suggestedanswer", isProse},
	{"feature highlight keyfeature", "featurelist", isPart},
	{"ingredient recipeingredient zutaten ingrédients ingrediente ingredienti", "", isPart},
	{"servings recipeyield yield serves portions portionen", "", 0},
	{"preptime preparationtime prep", "", 0},
	{"cooktime cookingtime cook", "", 0},
	{"totaltime readyin", "", 0},
	{"cuisine recipecuisine servescuisine", "", isSeveral},
	{"calories kcal", "nutrition.calories", 0},
	{"protein proteincontent", "nutrition.proteincontent", 0},
	{"fat fatcontent", "nutrition.fatcontent", 0},
	{"carbohydrates carbs carbohydratecontent", "nutrition.carbohydratecontent", 0},
	{"startdate start starts starttime startsat begins when", "date", isDate},
	{"enddate end ends endtime endsat", "", isDate},
	{"location venue where place joblocation ort standort lieu ubicación", "address", leading},
	{"street streetaddress", "address.streetaddress location.address.streetaddress", 0},
	{"city addresslocality locality town", "address.addresslocality location.address.addresslocality joblocation.address.addresslocality", 0},
	{"state addressregion region province", "address.addressregion location.address.addressregion joblocation.address.addressregion", 0},
	{"postalcode zip zipcode postcode plz", "address.postalcode location.address.postalcode", 0},
	{"country addresscountry", "address.addresscountry location.address.addresscountry joblocation.address.addresscountry", 0},
	{"latitude lat", "geo.latitude location.geo.latitude", 0},
	{"longitude lng lon", "geo.longitude location.geo.longitude", 0},
	{"openinghours hours businesshours öffnungszeiten", "", isSeveral},
	{"organizer organiser host veranstalter", "", isSeveral},
	{"company hiringorganization employer organization organisation unternehmen", "worksfor", leading},
	{"salary basesalary pay compensation salaryrange gehalt salaire", "estimatedsalary", isMoney | leading},
	{"salarymin minsalary", "basesalary.value.minvalue basesalary.minvalue", isMoney},
	{"salarymax maxsalary", "basesalary.value.maxvalue basesalary.maxvalue", isMoney},
	{"min minvalue minimum low", "value.minvalue lowprice", 0},
	{"max maxvalue maximum high", "value.maxvalue highprice", 0},
	{"employmenttype jobtype contracttype", "", isSeveral},
	{"validthrough deadline closingdate applyby", "", isDate},
	{"role position", "jobtitle", 0},
	{"version softwareversion", "", 0},
	{"pages numberofpages pagecount", "", 0},
	{"abstract", "description", isProse},
	{"journal journaltitle conferencetitle", "", 0},
	{"pdfurl pdf", "", isLink},
	{"website homepage", "url", isLink},
	{"logo", "", isLink},
}

var conceptsByName = func() map[string]*concept {
	byName := map[string]*concept{}
	for _, c := range concepts {
		for name := range strings.FieldsSeq(c.names) {
			if byName[name] == nil {
				byName[name] = c
			}
		}
	}
	return byName
}()

func set(list string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		members[word] = true
	}
	return members
}

// layoutWords are synonyms that, as a class, are about the design. They count only for a field of that very name.
var layoutWords = set(`section highlight highlights position place where when start end state host make about heading method score
	site region overview cover topic low high min max value details properties attributes preparation prep message language lang locale`)

// subjects are words for the thing that a page or card is about: "product_name" is its name.
var subjects = set(`product item article post page job recipe event book movie course listing plan paper story video entry result
	card property hotel restaurant business app game news blog main primary data info record row`)
