// Package structured takes data from a page without a language model: the engine of the extract tool.
package structured

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"forage/core/fault"
	"forage/core/jsonld"
	"forage/core/metadata"
	"forage/core/structured/internal/brand"
	"forage/core/structured/internal/schema"
	"forage/core/structured/internal/view"
)

// The modes.
const (
	ModeMetadata   = "metadata"
	ModeSelector   = "selector"
	ModeTables     = "tables"
	ModeSchema     = "schema"
	ModeStructured = "structured"
	ModeBrand      = "brand"
)

// Modes lists the modes, the default first.
var Modes = []string{ModeMetadata, ModeSelector, ModeTables, ModeSchema, ModeStructured, ModeBrand}

// NamedSchemas lists the built-in schemas.
var NamedSchemas = schema.Names

// Request says what to extract. Without a Mode, a Selector or a schema implies its own.
type Request struct {
	Mode        string
	Selector    string
	Multiple    bool
	Schema      json.RawMessage
	NamedSchema string
}

// Result is what was extracted.
type Result struct {
	// Data is ready to encode as JSON, and keeps the order of columns and fields when it is.
	Data     any
	Mode     string
	Warnings []string
	// Sources says where each field of a schema was found, by its path.
	Sources   map[string]string
	Truncated bool
}

// plan is a valid Request, compiled.
type plan struct {
	mode     string
	selector selector
	schema   *schema.Schema
}

// Validate finds what is wrong with a request before any page is fetched.
func (r Request) Validate() error {
	_, err := r.plan()
	return err
}

func (r Request) hasSchema() bool {
	written := bytes.TrimSpace(r.Schema)
	return len(written) > 0 && string(written) != "null"
}

func (r Request) mode() string {
	switch mode := strings.ToLower(strings.TrimSpace(r.Mode)); {
	case mode != "":
		return mode
	case r.hasSchema() || r.NamedSchema != "":
		return ModeSchema
	case r.Selector != "":
		return ModeSelector
	}
	return ModeMetadata
}

func (r Request) plan() (p plan, err error) {
	if p.mode = r.mode(); !slices.Contains(Modes, p.mode) {
		return p, fault.New(fault.InvalidMode, "unknown mode %q", r.Mode).WithHint("Use one of: %s.", strings.Join(Modes, ", "))
	}
	for _, option := range []struct {
		name, mode string
		isSet      bool
	}{
		{"css_selector", ModeSelector, r.Selector != ""},
		{"multiple", ModeSelector, r.Multiple},
		{"schema", ModeSchema, r.hasSchema()},
		{"named_schema", ModeSchema, r.NamedSchema != ""},
	} {
		if option.isSet && option.mode != p.mode {
			return p, fault.New(fault.InvalidInput, "%s has no effect in mode %q", option.name, p.mode).
				WithHint("Leave %s out, or use mode %q.", option.name, option.mode)
		}
	}
	switch {
	case p.mode == ModeSelector && strings.TrimSpace(r.Selector) == "":
		err = fault.New(fault.MissingField, `mode "selector" needs css_selector`)
	case p.mode == ModeSelector:
		p.selector, err = parseSelector(r.Selector)
	case r.hasSchema() && r.NamedSchema != "":
		err = fault.New(fault.InvalidInput, "schema and named_schema cannot be used together")
	case r.hasSchema():
		p.schema, err = schema.Compile(r.Schema)
	case r.NamedSchema != "":
		p.schema, err = schema.Named(r.NamedSchema)
	case p.mode == ModeSchema:
		err = fault.New(fault.MissingField, `mode "schema" needs schema or named_schema`)
	}
	return p, err
}

// Extract takes what req asks for from a page. pageURL may be nil; a nil meta is read from the tree.
func Extract(root *html.Node, pageURL *url.URL, meta *metadata.Metadata, req Request) (Result, error) {
	p, err := req.plan()
	if err != nil {
		return Result{}, err
	}
	meta = withJSONLD(root, pageURL, meta)
	result := Result{Mode: p.mode}
	if meta.JSONLD.Unreadable > 0 && p.mode != ModeSelector && p.mode != ModeTables {
		result.Warnings = []string{fmt.Sprintf("%d of the page's JSON-LD scripts could not be read", meta.JSONLD.Unreadable)}
	}
	if p.mode == ModeMetadata {
		result.Data = describe(meta)
		return result, nil
	}
	page := view.New(root, pageURL, meta)
	var warnings []string
	switch p.mode {
	case ModeSelector:
		result.Data, warnings, err = p.selector.extract(page, req.Multiple)
	case ModeTables:
		result.Data, err = tables(page)
	case ModeStructured:
		result.Data, err = everything(page)
	case ModeBrand:
		result.Data = brand.Read(page)
	case ModeSchema:
		var filled schema.Filled
		filled, err = p.schema.Fill(page)
		result.Data, result.Sources, warnings = filled.Data, filled.Sources, filled.Warnings
	}
	if err = cmp.Or(err, page.Err()); err != nil {
		return Result{}, err
	}
	result.Warnings = append(result.Warnings, warnings...)
	return result, nil
}

// withJSONLD completes metadata that came from the cache, which does not store the graph.
func withJSONLD(root *html.Node, pageURL *url.URL, meta *metadata.Metadata) *metadata.Metadata {
	if meta == nil {
		return metadata.Read(root, pageURL)
	}
	if len(meta.JSONLD.Things) > 0 {
		return meta
	}
	complete := *meta
	complete.JSONLD = jsonld.Read(root)
	return &complete
}
