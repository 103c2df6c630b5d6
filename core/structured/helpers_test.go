package structured

import (
	"net/url"
	"strings"
	"testing"

	"forage/core/dom"
	"forage/core/structured/internal/view"
)

var pageURL = &url.URL{Scheme: "https", Host: "shop.example", Path: "/a/page"}

func tryExtract(t testing.TB, page string, req Request) (Result, error) {
	t.Helper()
	root, err := dom.Parse([]byte(page))
	if err != nil {
		t.Fatal(err)
	}
	return Extract(root, pageURL, nil, req)
}

func mustExtract(t testing.TB, page string, req Request) Result {
	t.Helper()
	result, err := tryExtract(t, page, req)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func encode(t testing.TB, data any) string {
	t.Helper()
	encoded, err := view.AppendJSON(nil, data)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

// object writes a schema from "name:type" pairs. A type may be a schema without spaces.
func object(fields string) string {
	var properties []string
	for field := range strings.FieldsSeq(fields) {
		name, kind, _ := strings.Cut(field, ":")
		switch {
		case kind == "":
			kind = `{"type":"string"}`
		case kind == "strings":
			kind = array(`{"type":"string"}`)
		case kind == "date":
			kind = `{"type":"string","format":"date"}`
		case kind[0] != '{':
			kind = `{"type":"` + kind + `"}`
		}
		properties = append(properties, `"`+name+`":`+kind)
	}
	return `{"type":"object","properties":{` + strings.Join(properties, ",") + `}}`
}

func array(items string) string { return `{"type":"array","items":` + items + `}` }

func jsonLD(body string) string { return `<script type="application/ld+json">` + body + `</script>` }

// example is a page, what to take from it, and the JSON and part of a warning to expect.
type example struct {
	name, page, schema, want, warning string
}

func (e example) check(t *testing.T, req Request) {
	t.Helper()
	result := mustExtract(t, e.page, req)
	if got := encode(t, result.Data); got != e.want {
		t.Errorf("got  %s\nwant %s\nfrom %v", got, e.want, result.Sources)
	}
	if warnings := strings.Join(result.Warnings, "\n"); !strings.Contains(warnings, e.warning) || (e.warning == "" && warnings != "") {
		t.Errorf("warnings %q, want %q", warnings, e.warning)
	}
}

func checkSchemas(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) { e.check(t, Request{Schema: []byte(e.schema)}) })
	}
}
