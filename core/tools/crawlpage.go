package tools

import (
	"context"
	"encoding/json"
	"strings"

	"forage/core/crawl"
	"forage/core/page"
	"forage/core/scrape"
)

// NativeDialect names the jobs whose results are CrawledPage.
const NativeDialect = "native"

const excerptChars = 600

// PageOptions say how each page of a job is read.
type PageOptions struct {
	SourceOptions
	Format          string   `json:"format,omitempty" enum:"markdown,text,html" default:"markdown" doc:"The form of the content, which is always in the markdown field."`
	OnlyMainContent *bool    `json:"only_main_content,omitempty" default:"true" doc:"false gives the whole visible page."`
	IncludeReplies  bool     `json:"include_replies,omitempty" doc:"Keep readers' comments under an article."`
	IncludeTags     []string `json:"include_tags,omitempty" maxItems:"100" doc:"CSS selectors. Only what they match is kept, in place of the main content."`
	ExcludeTags     []string `json:"exclude_tags,omitempty" maxItems:"100" doc:"CSS selectors of what to leave out."`
	RemoveImages    bool     `json:"remove_images,omitempty" doc:"Leave images out."`
}

type storedOptions struct {
	PageOptions
	Links   bool `json:"links,omitempty"`
	Excerpt bool `json:"excerpt,omitempty"`
}

// CrawledPage is one page of a crawl or a batch.
type CrawledPage struct {
	URL          string   `json:"url" doc:"Where the page ended up, after redirects."`
	RequestedURL string   `json:"requested_url,omitempty" doc:"Set if it differs from url."`
	Title        string   `json:"title"`
	Markdown     string   `json:"markdown"`
	Excerpt      string   `json:"excerpt,omitempty" doc:"The start of the content, when include_full_markdown is false."`
	Depth        *int     `json:"depth,omitempty" doc:"In a crawl, how many links away from the start or a sitemap it was found."`
	Index        *int     `json:"index,omitempty" doc:"In a batch, its place in urls."`
	Links        []string `json:"links,omitempty" doc:"In a job with extract_links, all that the page links to."`
	Description  string   `json:"description,omitempty"`
	Language     string   `json:"language,omitempty"`
	HTTPStatus   int      `json:"http_status"`
	Cached       bool     `json:"cached,omitempty" doc:"The page was not downloaded again."`
	Changed      *bool    `json:"changed,omitempty" doc:"Set when the site was asked and an earlier copy was cached."`
	ContentHash  string   `json:"content_hash"`
	Truncated    bool     `json:"truncated,omitempty"`
	Warning      string   `json:"warning,omitempty"`
}

// NativeReader is the crawl.Dialect of the native API.
func NativeReader(encoded json.RawMessage) (*crawl.Reader, error) {
	var options storedOptions
	if err := json.Unmarshal(encoded, &options); err != nil {
		return nil, err
	}
	fetching, err := newFetchJob(&FetchInput{
		SourceOptions: options.SourceOptions, Format: options.Format, OnlyMainContent: options.OnlyMainContent, IncludeReplies: options.IncludeReplies,
		IncludeTags: options.IncludeTags, ExcludeTags: options.ExcludeTags, RemoveImages: options.RemoveImages,
	})
	if err != nil {
		return nil, err
	}
	return &crawl.Reader{Request: fetching.request, Result: options.result}, nil
}

func (o *storedOptions) result(_ context.Context, read crawl.Page) (any, error) {
	meta := read.Rendering.Meta
	result := &CrawledPage{
		URL: read.URL.String(), Title: meta.Title, Markdown: read.Rendering.Content, Depth: read.Depth, Index: read.Index,
		Description: meta.Description, Language: meta.Language, HTTPStatus: read.Status, Cached: read.Method == scrape.FromCache,
		ContentHash: read.ContentHash, Warning: strings.Join(read.Warnings, " "),
	}
	if read.RequestedURL != result.URL {
		result.RequestedURL = read.RequestedURL
	}
	if read.Change != nil {
		result.Changed = &read.Change.Changed
	}
	if o.Links {
		for _, link := range read.Links {
			result.Links = append(result.Links, link.URL)
		}
	}
	if o.Excerpt {
		result.cut(page.Caps{Chars: excerptChars})
		result.Excerpt, result.Markdown, result.Truncated = result.Markdown, "", false
	}
	return result, nil
}

func (p *CrawledPage) cut(caps page.Caps) {
	// Only an offset can be out of range.
	window, _ := (&page.Rendering{Content: p.Markdown}).Window(caps)
	p.Markdown, p.Truncated = window.Text, p.Truncated || window.Next > 0
}
