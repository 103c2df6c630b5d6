package firecrawl

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"forage/core/fault"
	"forage/core/markdown"
	"forage/core/scrape"
	"forage/core/structured"
	"forage/core/wire"
)

// ScrapeRequest is the body of POST /scrape.
type ScrapeRequest struct {
	URL string `json:"url" minLength:"1"`
	ScrapeOptions
}

var scrapeInput = &wire.Input{Type: reflect.TypeFor[ScrapeRequest]()}

// ScrapeResponse is the answer of POST /scrape.
type ScrapeResponse struct {
	Success bool      `json:"success"`
	Data    *Document `json:"data"`
}

// Document has the formats that were asked for.
type Document struct {
	Markdown   *string        `json:"markdown,omitempty"`
	HTML       *string        `json:"html,omitempty"`
	RawHTML    *string        `json:"rawHtml,omitempty"`
	Links      *[]string      `json:"links,omitempty"`
	Images     *[]string      `json:"images,omitempty"`
	Attributes *[]Attribute   `json:"attributes,omitempty"`
	Screenshot string         `json:"screenshot,omitempty" doc:"A link that works for 24 hours."`
	JSON       any            `json:"json,omitempty"`
	Extract    any            `json:"extract,omitempty"`
	Actions    *ActionResults `json:"actions,omitempty"`
	Warning    string         `json:"warning,omitempty"`
	Metadata   map[string]any `json:"metadata"`
}

// Attribute is the values of one attribute.
type Attribute struct {
	AttributeSelector
	Values []string `json:"values"`
}

// ActionResults is what the actions produced.
type ActionResults struct {
	Screenshots       []string      `json:"screenshots"`
	PDFs              []string      `json:"pdfs"`
	Scrapes           []Snapshot    `json:"scrapes"`
	JavascriptReturns []ScriptValue `json:"javascriptReturns"`
}

// Snapshot is the page at one step.
type Snapshot struct {
	URL  string `json:"url"`
	HTML string `json:"html"`
}

// ScriptValue is what a script returned.
type ScriptValue struct {
	Type  string          `json:"type"`
	Value json.RawMessage `json:"value,omitempty"`
}

func (m *mount) scrape(httpRequest *http.Request, body []byte) (any, error) {
	var input ScrapeRequest
	// Clients send stray fields, so those get no warning.
	if _, err := scrapeInput.Decode(body, &input); err != nil {
		return nil, err
	}
	j, err := m.translate(&input.ScrapeOptions)
	if err != nil {
		return nil, err
	}
	ctx := httpRequest.Context()
	request := j.request
	request.URL = input.URL
	result, err := m.Services.Scraper.Scrape(ctx, request)
	if fault.Is(err, fault.CacheMiss) || (err == nil && result.Stale) {
		miss := fault.New(fault.CacheMiss, "no cached copy of the page is of the age asked for")
		if j.lockdown {
			return nil, miss.WithCause(errLockdown)
		}
		return nil, miss
	} else if err != nil {
		return nil, err
	}
	document, err := j.document(input.URL, result)
	if err != nil {
		return nil, err
	}
	return ScrapeResponse{Success: true, Data: document}, m.addBrowserResults(ctx, wire.Origin(httpRequest), document, result)
}

func (j *job) document(sourceURL string, result *scrape.Result) (*Document, error) {
	rendering := result.Rendering
	document := &Document{Metadata: metadataOf(sourceURL, result)}
	warnings := slices.Concat(j.warnings, result.Warnings)
	if j.request.RawPDF && result.Page == nil {
		if len(j.formats) > 1 || !j.wants("markdown") {
			warnings = append(warnings, "The PDF was not parsed, so the only format is its base64 in markdown.")
		}
		document.Markdown, document.Warning = new(base64.StdEncoding.EncodeToString(result.Body)), strings.Join(warnings, " ")
		return document, nil
	}
	for name, format := range j.formats {
		var err error
		switch name {
		case "markdown":
			document.Markdown = new(rendering.Titled())
		case "links":
			document.Links = new(append([]string{}, rendering.Links...))
		case "images":
			document.Images = new(append([]string{}, rendering.Images...))
		case "html":
			document.HTML, err = j.cleanedHTML(result)
		case "rawHtml":
			// A document has no HTML of its own.
			if document.RawHTML = new(string(result.Page.Text)); result.Page.Text == nil {
				document.RawHTML, err = j.cleanedHTML(result)
			}
		case "attributes":
			document.Attributes, err = attributesOf(result, format.Selectors)
		case "json", "extract":
			var extracted structured.Result
			if extracted, err = result.Page.Extract(structured.Request{Mode: "schema", Schema: format.Schema}); name == "json" {
				document.JSON = extracted.Data
			} else {
				document.Extract = extracted.Data
			}
			warnings = append(append(warnings, name+" was filled from the page's markup, without an LLM or the prompt."), extracted.Warnings...)
		}
		if err != nil {
			return nil, err
		}
	}
	document.Warning = strings.Join(warnings, " ")
	return document, nil
}

func (j *job) cleanedHTML(result *scrape.Result) (*string, error) {
	view := j.request.View
	view.Format = markdown.HTML
	rendering, err := result.Page.Render(view)
	if err != nil {
		return nil, err
	}
	return new(rendering.Titled()), nil
}

func attributesOf(result *scrape.Result, selectors []AttributeSelector) (*[]Attribute, error) {
	attributes := []Attribute{}
	for _, selector := range selectors {
		values, err := result.Page.Attributes(selector.Selector, selector.Attribute)
		if err != nil {
			return nil, err
		}
		attributes = append(attributes, Attribute{selector, values})
	}
	return &attributes, nil
}

func (m *mount) addBrowserResults(ctx context.Context, origin string, document *Document, result *scrape.Result) (err error) {
	link := func(file *scrape.File) string {
		id, failure := m.Services.Scraper.Cache.PutFile(ctx, scrape.CallerOf(ctx).Key, file.ContentType, file.Data)
		if failure != nil {
			err = failure
		}
		_, extension, _ := strings.Cut(file.ContentType, "/")
		return origin + m.path + "/files/" + id + "." + extension
	}
	if result.Screenshot != nil {
		document.Screenshot = link(result.Screenshot)
	}
	if result.Actions == nil {
		return err
	}
	actions := &ActionResults{[]string{}, []string{}, []Snapshot{}, []ScriptValue{}}
	for _, action := range result.Actions {
		switch action.Type {
		case "screenshot":
			actions.Screenshots = append(actions.Screenshots, link(action.File))
		case "pdf":
			actions.PDFs = append(actions.PDFs, link(action.File))
		case "scrape":
			actions.Scrapes = append(actions.Scrapes, Snapshot{action.URL, action.HTML})
		case "javascript":
			actions.JavascriptReturns = append(actions.JavascriptReturns, ScriptValue{action.ValueType, action.Value})
		}
	}
	document.Actions = actions
	return err
}
