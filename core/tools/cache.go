package tools

func cacheTools(Limits) []*Tool { return nil }
