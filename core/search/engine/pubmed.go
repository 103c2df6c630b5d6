package engine

import (
	"bytes"
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

var pubMed = &Engine{
	Name: "pubmed", Origin: "https://eutils.ncbi.nlm.nih.gov", Kinds: []Kind{Papers},
	Pace: Pace{3, time.Second}, KnownPace: Pace{10, time.Second}, Sample: "caffeine sleep", Ask: askPubMed,
}

type markup struct {
	Inner string `xml:",innerxml"`
}

type pubMedArticle struct {
	ID       string   `xml:"PMID"`
	Title    markup   `xml:"Article>ArticleTitle"`
	Abstract []markup `xml:"Article>Abstract>AbstractText"`
	Authors  []string `xml:"Article>AuthorList>Author>LastName"`
	Year     string   `xml:"Article>Journal>JournalIssue>PubDate>Year"`
	Online   struct {
		Year, Month, Day string
	} `xml:"Article>ArticleDate"`
}

func askPubMed(ctx context.Context, c *Client, q Query) (hits []Hit, err error) {
	ids, err := pubMedIDs(ctx, c, q)
	if len(ids) == 0 {
		return nil, err
	}
	response, err := c.Do(ctx, Request{Path: "/entrez/eutils/efetch.fcgi", Query: Params{
		"db": "pubmed", "id": strings.Join(ids, ","), "retmode": "xml", "tool": "forage", "email": c.email(), "api_key": c.Key,
	}})
	if err != nil {
		return nil, err
	}
	var set struct {
		XMLName  struct{}        `xml:"PubmedArticleSet"`
		Articles []pubMedArticle `xml:"PubmedArticle>MedlineCitation"`
	}
	err = parseXML(response.Body, &set)
	for _, article := range set.Articles {
		var abstract []string
		for _, part := range article.Abstract {
			abstract = append(abstract, part.Inner)
		}
		hits = append(hits, Hit{
			Title: plain(article.Title.Inner), URL: "https://pubmed.ncbi.nlm.nih.gov/" + article.ID + "/",
			Snippet: plain(strings.Join(abstract, " ")), Author: authors(article.Authors),
			Date: isoDate(cmp.Or(joined("-", article.Online.Year, article.Online.Month, article.Online.Day), article.Year)),
		})
	}
	return hits, err
}

func pubMedIDs(ctx context.Context, c *Client, q Query) ([]string, error) {
	params := Params{
		"db": "pubmed", "term": q.Text, "retmode": "json", "retmax": q.limit(100), "sort": "relevance",
		"tool": "forage", "email": c.email(), "api_key": c.Key,
	}
	if from, to, ok := strings.Cut(q.between("2006/01/02", " "), " "); ok {
		params["datetype"], params["mindate"], params["maxdate"] = "pdat", from, to
	}
	response, err := c.Do(ctx, Request{Path: "/entrez/eutils/esearch.fcgi", Query: params})
	if err != nil {
		return nil, err
	}
	// The service falls back to XML when it does not follow retmode.
	if bytes.HasPrefix(response.Body, []byte("<")) {
		var result struct {
			XMLName struct{} `xml:"eSearchResult"`
			IDs     []string `xml:"IdList>Id"`
		}
		err = parseXML(response.Body, &result)
		return result.IDs, err
	}
	answer := gjson.ParseBytes(response.Body)
	if !answer.Get("esearchresult.idlist").IsArray() {
		return nil, unrecognised()
	}
	return stringsAt(answer, "esearchresult.idlist"), nil
}
