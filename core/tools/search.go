package tools

// SearchServices is what the search tools work with.
type SearchServices struct{}

func searchTools(Limits) []*Tool { return nil }
