package extract

import (
	"golang.org/x/net/html"

	"forage/core/dom"
	"forage/core/extract/embedded"
	"forage/core/extract/model"
	"forage/core/extract/outline"
	"forage/core/metadata"
)

// fromData builds a page from the text that it carries for its scripts to show, or returns nil if
// the markup has that text too.
func (c *chooser) fromData(root *html.Node, meta *metadata.Metadata) (built *html.Node, pageType string) {
	const shellProse = 60
	if c.all().prose < shellProse {
		if thread := embedded.Discourse(root); thread != nil {
			return thread, "forum"
		}
	}
	const shortestStatement, bytesPerWord = 80, 6
	text, name := model.Statement(meta)
	kept := c.all().keptWords
	if kept > 2*shellProse || len(text) < max(shortestStatement, 2*bytesPerWord*int(kept)) {
		return nil, ""
	}
	if built = embedded.Page(name, text); built == nil {
		return nil, ""
	}
	// Markup within the text may have made it look longer than it is.
	stated := outline.AppendTokens(nil, dom.Text(built), 2*int(kept)+1)
	if len(stated) <= 2*int(kept) {
		return nil, ""
	}
	return built, c.scorer.PageType
}
