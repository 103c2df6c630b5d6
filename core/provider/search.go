package provider

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"forage/core/search/engine"
)

// Searchers are the hosted search providers, in the order of the chain.
var Searchers = []*engine.Engine{
	{Name: "jina", Origin: "https://s.jina.ai", NeedsKey: true, Broad: true, Unfiltered: true, Ask: askJina},
	{Name: "serpapi", Origin: "https://serpapi.com", NeedsKey: true, Broad: true, Ask: askSerpAPI},
	{Name: "tavily", Origin: tavilyOrigin, NeedsKey: true, Broad: true, Unfiltered: true, Ask: askTavily},
	{Name: "exa", Origin: "https://api.exa.ai", NeedsKey: true, Broad: true, Ask: askExa},
	{Name: "perplexity", Origin: perplexityOrigin, NeedsKey: true, Broad: true, Unfiltered: true, Ask: askPerplexity},
}

const (
	tavilyOrigin     = "https://api.tavily.com"
	perplexityOrigin = "https://api.perplexity.ai"
)

type object = map[string]any

// withoutEmpty drops the fields that are not set, as these APIs refuse an empty value.
func withoutEmpty(body object) object {
	for name, value := range body {
		if list, isList := value.([]string); (isList && len(list) == 0) || value == "" {
			delete(body, name)
		}
	}
	return body
}

func post(c *engine.Client, path string, body object) engine.Request {
	return engine.Request{Path: path, JSON: withoutEmpty(body), Header: engine.Params{"Authorization": c.Bearer()}}
}

// hitFrom reads a result whose fields are named url and title, with the given snippet and date.
func hitFrom(snippet, date string) func(gjson.Result) engine.Hit {
	return func(item gjson.Result) engine.Hit {
		return engine.Hit{
			Title: item.Get("title").Str, URL: cmp.Or(item.Get("url").Str, item.Get("link").Str), Author: item.Get("author").Str,
			Snippet: cmp.Or(item.Get(snippet).Str, item.Get("snippet").Str, item.Get("text").Str, item.Get("content").Str),
			Date:    engine.ParseDate(item.Get(date).Str, "en"),
		}
	}
}

func askJina(ctx context.Context, c *engine.Client, q engine.Query) ([]engine.Hit, error) {
	hits, err := c.List(ctx, engine.Request{
		Path:   "/",
		Query:  engine.Params{"q": q.WithOperators(), "num": strconv.Itoa(q.Limit(20)), "hl": q.Language, "gl": strings.ToLower(q.Country)},
		Header: engine.Params{"Authorization": c.Bearer(), "Accept": "application/json", "X-Respond-With": "no-content"},
	}, "data", hitFrom("description", "date"))
	if err != nil && strings.Contains(err.Error(), "No search results") {
		return nil, nil
	}
	return hits, err
}

func askSerpAPI(ctx context.Context, c *engine.Client, q engine.Query) ([]engine.Hit, error) {
	answer, err := c.JSON(ctx, engine.Request{Path: "/search.json", Query: engine.Params{
		"engine": "google", "q": q.WithOperators(), "api_key": c.Key, "num": strconv.Itoa(q.Limit(100)), "hl": q.Language,
		"gl": strings.ToLower(q.Country), "safe": q.Safe("off", "", "active"), "tbs": q.Within("qdr:d", "qdr:w", "qdr:m", "qdr:y"),
	}})
	// Nothing found is a success with an error in it.
	if err != nil || strings.Contains(answer.Get("error").Str, "any results") {
		return nil, err
	}
	return engine.Items(answer, "organic_results", hitFrom("snippet", "date"))
}

func askTavily(ctx context.Context, c *engine.Client, q engine.Query) ([]engine.Hit, error) {
	body := object{
		"query": q.Text, "max_results": q.Limit(20), "include_domains": q.Sites, "exclude_domains": q.NotSites,
		"start_date": engine.Formatted(q.From, time.DateOnly), "end_date": engine.Formatted(q.To, time.DateOnly),
	}
	if q.Kind == engine.News {
		body["topic"] = "news"
	}
	return c.List(ctx, post(c, "/search", body), "results", hitFrom("content", "published_date"))
}

func askExa(ctx context.Context, c *engine.Client, q engine.Query) ([]engine.Hit, error) {
	request := post(c, "/search", object{
		"query": q.Text, "numResults": q.Limit(100), "includeDomains": q.Sites, "excludeDomains": q.NotSites, "userLocation": q.Country,
		"startPublishedDate": engine.Formatted(q.From, time.RFC3339), "endPublishedDate": engine.Formatted(q.To, time.RFC3339),
		"category": map[engine.Kind]string{engine.News: "news"}[q.Kind], "moderation": q.Safety == engine.Strict,
		"contents": object{"highlights": true},
	})
	request.Header = engine.Params{"X-Api-Key": c.Key}
	return c.List(ctx, request, "results", hitFrom("highlights.0", "publishedDate"))
}

func askPerplexity(ctx context.Context, c *engine.Client, q engine.Query) ([]engine.Hit, error) {
	const (
		american = "01/02/2006"
		maxSites = 20
	)
	body := object{
		"query": q.Text, "max_results": q.Limit(20), "max_tokens_per_page": 256, "country": q.Country,
		"search_after_date_filter": engine.Formatted(q.From, american), "search_before_date_filter": engine.Formatted(q.To, american),
	}
	if len(q.Sites) <= maxSites {
		body["search_domain_filter"] = q.Sites
	}
	if q.Language != "" {
		body["search_language_filter"] = []string{q.Language}
	}
	return c.List(ctx, post(c, "/search", body), "results", hitFrom("snippet", "date"))
}
