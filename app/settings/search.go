package settings

// Search is the settings of search.
type Search struct{}
