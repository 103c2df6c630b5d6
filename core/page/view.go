package page

import (
	"forage/core/css"
	"forage/core/markdown"
)

// View is one way to read a page. Its zero value is the main content as markdown.
type View struct {
	Format         markdown.Format
	WholePage      bool
	IncludeReplies bool
	RemoveImages   bool
	// Images that exist only as data: URLs are dropped, unless they are kept or given a placeholder as their target.
	KeepDataImages       bool
	DataImagePlaceholder string
	// Include, if set, replaces the choice of main content. Exclude applies on top of either.
	Include, Exclude css.Selectors
	// Section is the text of a heading, and SectionIndex chooses among several that match.
	Section      string
	SectionIndex int
}

// SameAs reports whether v would give just the page's default rendering, which the cache keeps ready.
func (v View) SameAs(standard *Rendering) bool {
	if standard.HasDataImages && (v.KeepDataImages || v.DataImagePlaceholder != "") {
		return false
	}
	return v.Format == markdown.Markdown && !v.WholePage && !v.IncludeReplies && !v.RemoveImages &&
		v.Include == nil && v.Exclude == nil && v.Section == ""
}
