// Package firecrawl answers Firecrawl's API, v1 and v2, so that its clients need only a new base URL.
package firecrawl

import (
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"forage/core/tools"
	"forage/core/wire"
)

const prefix = "/compat/firecrawl"

// Config is what the routes serve.
type Config struct {
	Services *tools.Services
	MaxBody  int64
}

// mount is one version of the API under one path.
type mount struct {
	Config
	path string
	// name keeps the operations of each mount apart in the contract.
	name string
	v1   bool
}

// Mount adds the routes. v2 is also at the root, because the Python SDK drops the path of its base URL.
func Mount(api huma.API, config Config) {
	for _, m := range []*mount{
		{Config: config, path: prefix + "/v2", name: "firecrawl-v2"},
		{Config: config, path: prefix + "/v1", name: "firecrawl-v1", v1: true},
		{Config: config, path: "/v2", name: "firecrawl-root-v2"},
	} {
		m.post(api, "scrape", "Scrape one page.", scrapeInput, reflect.TypeFor[ScrapeResponse](), m.scrape)
		m.serveFiles(api)
		m.serveJobs(api)
	}
}

// Serves reports whether path belongs to this API, and so fails in its shape.
func Serves(path string) bool {
	return strings.HasPrefix(path, prefix+"/") || strings.HasPrefix(path, "/v2/")
}

func (m *mount) operation(method, route, summary string) *huma.Operation {
	return &huma.Operation{
		OperationID: m.name + "-" + strings.ToLower(method) + "-" + strings.NewReplacer("/{id}", "", "/", "-").Replace(route),
		Method:      method, Path: m.path + "/" + route, Summary: summary, Tags: []string{"firecrawl"},
	}
}

func (m *mount) post(api huma.API, route, summary string, input *wire.Input, output reflect.Type, handle func(*http.Request, []byte) (any, error)) {
	registry := api.OpenAPI().Components.Schemas
	operation := m.operation(http.MethodPost, route, summary)
	operation.Extensions = map[string]any{"x-max-body-bytes": m.MaxBody}
	operation.RequestBody = &huma.RequestBody{Required: true, Content: wire.JSONContent(input.Register(registry))}
	operation.Responses = wire.Responses(wire.Register(registry, output), wire.Register(registry, reflect.TypeFor[FailureBody]()))
	wire.Route(api, operation, func(c echo.Context) error {
		body, err := wire.ReadBody(c.Request(), m.MaxBody, "FORAGE_MAX_COMPAT_BODY_SIZE")
		if err != nil {
			return err
		}
		response, err := handle(c.Request(), body)
		if err != nil {
			return err
		}
		return wire.WriteJSON(c.Response(), http.StatusOK, response)
	})
}

// serveFiles needs no token: clients hand these links to browsers, and the id cannot be guessed.
func (m *mount) serveFiles(api huma.API) {
	operation := m.operation(http.MethodGet, "files/{id}", "A screenshot or PDF from a scrape, for 24 hours.")
	operation.Security = wire.NoAuth
	operation.Parameters = []*huma.Param{{Name: "id", In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}}}
	operation.Responses = wire.Responses(nil, wire.Register(api.OpenAPI().Components.Schemas, reflect.TypeFor[FailureBody]()))
	operation.Responses["200"].Content = map[string]*huma.MediaType{"image/png": {}, "image/jpeg": {}, "application/pdf": {}}
	wire.Route(api, operation, func(c echo.Context) error {
		id, _, _ := strings.Cut(c.Param("id"), ".")
		contentType, data, err := m.Services.Scraper.Cache.File(c.Request().Context(), id)
		if err != nil {
			return err
		}
		c.Response().Header().Set("X-Content-Type-Options", "nosniff")
		return c.Blob(http.StatusOK, contentType, data)
	})
}
