package extract

import (
	"golang.org/x/net/html"

	"forage/core/metadata"
)

func (c *chooser) fromData(*html.Node, *metadata.Metadata) (Selection, bool) {
	return Selection{}, false
}
