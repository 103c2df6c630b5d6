// Package dom parses a page and holds the tree helpers that every reader of a page shares.
//
// A parsed tree is never changed: concurrent requests read it, each with its own options.
package dom

import (
	"bytes"

	"golang.org/x/net/html"

	"forage/core/fault"
)

// Parse builds the tree of a UTF-8 page as a browser without scripts would, so the children of
// noscript are elements. The tree is at most 512 elements deep, which makes recursion safe.
func Parse(page []byte) (*html.Node, error) {
	root, err := html.ParseWithOptions(bytes.NewReader(page), html.ParseOptionEnableScripting(false))
	if err != nil {
		return nil, fault.New(fault.ContentTooComplex, "the page nests elements more than 512 deep").WithCause(err)
	}
	return root, nil
}
