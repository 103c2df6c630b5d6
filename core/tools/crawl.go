package tools

// JobServices is what the tools that run as jobs work with.
type JobServices struct{}

func jobTools(Limits) []*Tool { return nil }
