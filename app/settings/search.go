package settings

import (
	"cmp"
	"errors"
	"net/url"
	"reflect"
	"strings"
	"time"

	"forage/core/search/engine"
)

// Search is the settings of search.
type Search struct {
	SearchEngines       []string      `name:"search-engines" doc:"Engine names, parted by commas, to use in place of the defaults"`
	SearchEngineTimeout time.Duration `name:"search-engine-timeout" default:"8s" doc:"The deadline of one engine; a search waits this long only while it has no results"`
	SearchCacheLife     time.Duration `name:"search-cache-life" default:"24h" zero:"ok" doc:"How long the engines' answers are reused; 0 keeps none"`
	Contact             string        `name:"contact" doc:"Your e-mail address or URL, told to the APIs that ask for one; it raises the limits of Wikipedia and Crossref"`

	SearXNGURL Endpoint `name:"searxng-url" doc:"A SearXNG instance with the JSON format turned on, to ask beside the other engines"`

	BraveKey           string `name:"brave-api-key" secret:"true" doc:"Asks Brave through its API, in place of its pages"`
	GitHubKey          string `name:"github-api-key" secret:"true" doc:"A token, which triples GitHub's rate limit"`
	StackExchangeKey   string `name:"stackexchange-api-key" secret:"true" doc:"Raises Stack Exchange's daily quota"`
	PubMedKey          string `name:"pubmed-api-key" secret:"true" doc:"Raises PubMed's rate limit"`
	OpenAlexKey        string `name:"openalex-api-key" secret:"true" doc:"Raises OpenAlex's daily quota"`
	SemanticScholarKey string `name:"semanticscholar-api-key" secret:"true" doc:"Adds Semantic Scholar to the engines for papers"`
	MarginaliaKey      string `name:"marginalia-api-key" secret:"true" doc:"Adds Marginalia to the general engines"`
	JinaKey            string `name:"jina-api-key" secret:"true" doc:"Turns on Jina as a fallback for search and reading"`
	SerpAPIKey         string `name:"serpapi-api-key" secret:"true" doc:"Turns on SerpAPI as a fallback for search"`
	TavilyKey          string `name:"tavily-api-key" secret:"true" doc:"Turns on Tavily as a fallback for search and reading"`
	ExaKey             string `name:"exa-api-key" secret:"true" doc:"Turns on Exa as a fallback for search"`
	PerplexityKey      string `name:"perplexity-api-key" secret:"true" doc:"Turns on Perplexity as a fallback for search and reading"`
	FirecrawlKey       string `name:"firecrawl-api-key" secret:"true" doc:"Turns on Firecrawl as a fallback for reading"`

	DuckDuckGoURL       Endpoint `name:"duckduckgo-url" doc:"Replaces the scheme and host of duckduckgo"`
	DuckDuckGoNewsURL   Endpoint `name:"duckduckgo-news-url" doc:"Replaces the scheme and host of duckduckgo-news (default: FORAGE_DUCKDUCKGO_URL)"`
	DuckDuckGoImagesURL Endpoint `name:"duckduckgo-images-url" doc:"Replaces the scheme and host of duckduckgo-images (default: FORAGE_DUCKDUCKGO_URL)"`
	DuckDuckGoVideosURL Endpoint `name:"duckduckgo-videos-url" doc:"Replaces the scheme and host of duckduckgo-videos (default: FORAGE_DUCKDUCKGO_URL)"`
	BingURL             Endpoint `name:"bing-url" doc:"Replaces the scheme and host of bing"`
	BingNewsURL         Endpoint `name:"bing-news-url" doc:"Replaces the scheme and host of bing-news (default: FORAGE_BING_URL)"`
	BingImagesURL       Endpoint `name:"bing-images-url" doc:"Replaces the scheme and host of bing-images (default: FORAGE_BING_URL)"`
	BraveURL            Endpoint `name:"brave-url" doc:"Replaces the scheme and host of brave"`
	BraveAPIURL         Endpoint `name:"brave-api-url" doc:"Replaces the scheme and host of brave-api (default: FORAGE_BRAVE_URL)"`
	YahooURL            Endpoint `name:"yahoo-url" doc:"Replaces the scheme and host of yahoo"`
	MojeekURL           Endpoint `name:"mojeek-url" doc:"Replaces the scheme and host of mojeek"`
	MarginaliaURL       Endpoint `name:"marginalia-url" doc:"Replaces the scheme and host of marginalia"`
	WikipediaURL        Endpoint `name:"wikipedia-url" doc:"Replaces the scheme and host of wikipedia"`
	HackerNewsURL       Endpoint `name:"hackernews-url" doc:"Replaces the scheme and host of hackernews"`
	GitHubURL           Endpoint `name:"github-url" doc:"Replaces the scheme and host of github"`
	StackExchangeURL    Endpoint `name:"stackexchange-url" doc:"Replaces the scheme and host of stackexchange"`
	MDNURL              Endpoint `name:"mdn-url" doc:"Replaces the scheme and host of mdn"`
	NPMURL              Endpoint `name:"npm-url" doc:"Replaces the scheme and host of npm"`
	CratesURL           Endpoint `name:"crates-url" doc:"Replaces the scheme and host of crates"`
	PkgGoDevURL         Endpoint `name:"pkggodev-url" doc:"Replaces the scheme and host of pkggodev"`
	ArXivURL            Endpoint `name:"arxiv-url" doc:"Replaces the scheme and host of arxiv"`
	CrossrefURL         Endpoint `name:"crossref-url" doc:"Replaces the scheme and host of crossref"`
	PubMedURL           Endpoint `name:"pubmed-url" doc:"Replaces the scheme and host of pubmed"`
	OpenAlexURL         Endpoint `name:"openalex-url" doc:"Replaces the scheme and host of openalex"`
	SemanticScholarURL  Endpoint `name:"semanticscholar-url" doc:"Replaces the scheme and host of semanticscholar"`
	YouTubeURL          Endpoint `name:"youtube-url" doc:"Replaces the scheme and host of youtube"`
	JinaURL             Endpoint `name:"jina-url" doc:"Replaces the scheme and host of jina"`
	JinaReaderURL       Endpoint `name:"jina-reader-url" doc:"Replaces the scheme and host of jina-reader (default: FORAGE_JINA_URL)"`
	SerpAPIURL          Endpoint `name:"serpapi-url" doc:"Replaces the scheme and host of serpapi"`
	TavilyURL           Endpoint `name:"tavily-url" doc:"Replaces the scheme and host of tavily"`
	ExaURL              Endpoint `name:"exa-url" doc:"Replaces the scheme and host of exa"`
	PerplexityURL       Endpoint `name:"perplexity-url" doc:"Replaces the scheme and host of perplexity"`
	FirecrawlURL        Endpoint `name:"firecrawl-url" doc:"Replaces the scheme and host of firecrawl"`
}

// Endpoint is the address of a service, with a path prefix if it has one.
type Endpoint struct{ url *url.URL }

// UnmarshalText does not repeat the text in its error, as it may hold a password.
func (e *Endpoint) UnmarshalText(text []byte) error {
	parsed, err := url.Parse(string(text))
	if err != nil || parsed.Hostname() == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return errors.New("it must be an http or https address, such as http://localhost:8080")
	}
	// People paste the address of a search, as other programs ask for that.
	path := strings.TrimSuffix(strings.TrimRight(parsed.Path, "/"), "/search")
	e.url = &url.URL{Scheme: parsed.Scheme, User: parsed.User, Host: strings.ToLower(parsed.Host), Path: path}
	return nil
}

// Access is the address and key of the named engine or provider. bing-news has those of bing unless it has its own.
func (s *Search) Access(name string) engine.Access {
	family, _, _ := strings.Cut(name, "-")
	own, _ := s.named(name + "-url").(Endpoint)
	shared, _ := s.named(family + "-url").(Endpoint)
	key, _ := s.named(family + "-api-key").(string)
	if name == "brave" {
		key = ""
	}
	return engine.Access{URL: cmp.Or(own.url, shared.url), Key: key}
}

func (s *Search) named(name string) any {
	fields := reflect.ValueOf(s).Elem()
	for i := range fields.NumField() {
		if fields.Type().Field(i).Tag.Get("name") == name {
			return fields.Field(i).Interface()
		}
	}
	return nil
}
