package native

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
)

func mountJobs(huma.API, Config, *huma.Schema) {}

// callContext is the context of a tool call.
func callContext(request *http.Request) context.Context { return request.Context() }
