package firecrawl

import (
	"bytes"
	"encoding/json"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
)

// FirecrawlScrapeOptions holds the spellings of both versions, since clients mix them.
type FirecrawlScrapeOptions struct {
	Formats             []FirecrawlFormat  `json:"formats,omitempty" maxItems:"30"`
	OnlyMainContent     *bool              `json:"onlyMainContent,omitempty" default:"true"`
	IncludeTags         []string           `json:"includeTags,omitempty" maxItems:"1000"`
	ExcludeTags         []string           `json:"excludeTags,omitempty" maxItems:"1000"`
	RemoveBase64Images  *bool              `json:"removeBase64Images,omitempty" default:"true"`
	Timeout             int                `json:"timeout,omitempty" minimum:"1" maximum:"86400000" doc:"In ms; FORAGE_FETCH_TIMEOUT ends it sooner."`
	WaitFor             int                `json:"waitFor,omitempty" minimum:"0" maximum:"60000"`
	MaxAge              *float64           `json:"maxAge,omitempty" minimum:"0" doc:"In ms."`
	MinAge              *float64           `json:"minAge,omitempty" minimum:"0" doc:"In ms; only the cache is read."`
	StoreInCache        *bool              `json:"storeInCache,omitempty" default:"true"`
	Lockdown            bool               `json:"lockdown,omitempty"`
	ZeroDataRetention   bool               `json:"zeroDataRetention,omitempty"`
	Parsers             []FirecrawlParser  `json:"parsers,omitempty"`
	ParsePDF            *bool              `json:"parsePDF,omitempty"`
	SkipTLSVerification bool               `json:"skipTlsVerification,omitempty" doc:"Applies only after a certificate error."`
	Headers             map[string]string  `json:"headers,omitempty" maxProperties:"100"`
	Mobile              bool               `json:"mobile,omitempty"`
	BlockAds            *bool              `json:"blockAds,omitempty" default:"true"`
	FastMode            bool               `json:"fastMode,omitempty" doc:"Never escalate to the browser."`
	Location            *FirecrawlLocation `json:"location,omitempty"`
	Geolocation         *FirecrawlLocation `json:"geolocation,omitempty"`
	Proxy               string             `json:"proxy,omitempty" enum:"auto,basic,stealth,enhanced"`
	Actions             []FirecrawlAction  `json:"actions,omitempty" maxItems:"50"`
	JSONOptions         *FirecrawlSchema   `json:"jsonOptions,omitempty"`
	Extract             *FirecrawlSchema   `json:"extract,omitempty"`

	// The hosted service's own, each of which gets a warning or a refusal.
	Profile          any  `json:"profile,omitempty"`
	OnlyCleanContent bool `json:"onlyCleanContent,omitempty"`
	RedactPII        any  `json:"redactPII,omitempty"`
	ThreatProtection any  `json:"threatProtection,omitempty"`
	AuditMetadata    any  `json:"auditMetadata,omitempty"`
}

// FirecrawlLocation chooses the languages that are asked for.
type FirecrawlLocation struct {
	Country   string   `json:"country,omitempty"`
	Languages []string `json:"languages,omitempty" maxItems:"20"`
}

// FirecrawlSchema describes the data to extract.
type FirecrawlSchema struct {
	Schema json.RawMessage `json:"schema,omitempty"`
	Prompt string          `json:"prompt,omitempty"`
}

// FirecrawlPicture describes a screenshot.
type FirecrawlPicture struct {
	FullPage bool               `json:"fullPage,omitempty"`
	Quality  int                `json:"quality,omitempty" minimum:"1" maximum:"100"`
	Viewport *FirecrawlViewport `json:"viewport,omitempty"`
}

// FirecrawlViewport is a size in CSS pixels.
type FirecrawlViewport struct {
	Width  int `json:"width" minimum:"1" maximum:"7680"`
	Height int `json:"height" minimum:"1" maximum:"4320"`
}

// FirecrawlAction is one step in the browser.
type FirecrawlAction struct {
	Type         string  `json:"type" enum:"wait,click,write,press,scroll,screenshot,scrape,executeJavascript,pdf"`
	Milliseconds int     `json:"milliseconds,omitempty" minimum:"0" maximum:"60000"`
	Selector     string  `json:"selector,omitempty"`
	All          bool    `json:"all,omitempty"`
	Text         string  `json:"text,omitempty"`
	Key          string  `json:"key,omitempty"`
	Direction    string  `json:"direction,omitempty" enum:"up,down"`
	Script       string  `json:"script,omitempty"`
	Format       string  `json:"format,omitempty"`
	Landscape    bool    `json:"landscape,omitempty"`
	Scale        float64 `json:"scale,omitempty" minimum:"0.1" maximum:"2"`
	FirecrawlPicture
}

// FirecrawlFormat is a format's name, or an object with its options.
type FirecrawlFormat struct{ FirecrawlFormatOptions }

// FirecrawlFormatOptions is the object form of a FirecrawlFormat.
type FirecrawlFormatOptions struct {
	Type      string                       `json:"type"`
	Selectors []FirecrawlAttributeSelector `json:"selectors,omitempty" maxItems:"100"`
	FirecrawlPicture
	FirecrawlSchema
}

// FirecrawlAttributeSelector names an attribute to collect.
type FirecrawlAttributeSelector struct {
	Selector  string `json:"selector"`
	Attribute string `json:"attribute"`
}

// UnmarshalJSON implements json.Unmarshaler.
func (f *FirecrawlFormat) UnmarshalJSON(data []byte) error {
	return nameOrObject(data, &f.Type, &f.FirecrawlFormatOptions)
}

// Schema implements huma.SchemaProvider.
func (FirecrawlFormat) Schema(registry huma.Registry) *huma.Schema {
	return nameOrObjectSchema(registry, reflect.TypeFor[FirecrawlFormatOptions]())
}

// FirecrawlParser is "pdf", or an object with its options.
type FirecrawlParser struct{ FirecrawlParserOptions }

// FirecrawlParserOptions is the object form of a FirecrawlParser.
type FirecrawlParserOptions struct {
	Type        string `json:"type"`
	MaxPages    int    `json:"maxPages,omitempty" minimum:"1"`
	Mode        string `json:"mode,omitempty"`
	Pages       bool   `json:"pages,omitempty"`
	Blocks      bool   `json:"blocks,omitempty"`
	PageMarkers bool   `json:"pageMarkers,omitempty"`
}

// UnmarshalJSON implements json.Unmarshaler.
func (p *FirecrawlParser) UnmarshalJSON(data []byte) error {
	return nameOrObject(data, &p.Type, &p.FirecrawlParserOptions)
}

// Schema implements huma.SchemaProvider.
func (FirecrawlParser) Schema(registry huma.Registry) *huma.Schema {
	return nameOrObjectSchema(registry, reflect.TypeFor[FirecrawlParserOptions]())
}

func nameOrObject(data []byte, name *string, object any) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, name)
	}
	return json.Unmarshal(data, object)
}

func nameOrObjectSchema(registry huma.Registry, object reflect.Type) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{{Type: huma.TypeString}, registry.Schema(object, true, "")}}
}
