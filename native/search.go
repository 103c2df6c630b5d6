package native

import "github.com/danielgtaylor/huma/v2"

func mountSearch(huma.API, Config, *huma.Schema) {}
