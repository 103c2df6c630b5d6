// Package dom parses a page and holds the tree helpers that every reader of a page shares.
//
// A parsed tree is never changed: concurrent requests read it, each with its own options.
package dom

import (
	"bytes"

	"golang.org/x/net/html"

	"forage/core/fault"
)

// maxNodes is above what 20 MB of nothing but table cells makes, and takes about a gigabyte.
const maxNodes = 8_000_000

// Parse builds the tree of a UTF-8 page as a browser without scripts would, so the children of
// noscript are elements. The tree is at most 512 elements deep, which makes recursion safe.
func Parse(page []byte) (*html.Node, error) {
	if estimateNodes(page) > maxNodes {
		return nil, fault.New(fault.ContentTooComplex, "the page would have more than %d elements", maxNodes)
	}
	root, err := html.ParseWithOptions(bytes.NewReader(page), html.ParseOptionEnableScripting(false))
	if err != nil {
		return nil, fault.New(fault.ContentTooComplex, "the page nests elements more than 512 deep").WithCause(err)
	}
	return root, nil
}

// estimateNodes allows for the parser's one way to make more nodes than there are tags: it opens
// every unclosed formatting element again in each later block, keeping up to three that are alike.
func estimateNodes(page []byte) (nodes int) {
	const deepest = 512
	if tags := bytes.Count(page, []byte("<")); tags*deepest <= maxNodes || tags > maxNodes {
		return tags
	}
	unclosed, alike, reopened := map[string][][]byte{}, map[string]int{}, 0
	for rest := range bytes.SplitSeq(page, []byte("<")) {
		nodes += 1 + min(reopened, deepest)
		tag, _, _ := bytes.Cut(rest, []byte(">"))
		tag, closes := bytes.CutPrefix(tag, []byte("/"))
		name := formattingName(tag)
		switch open := unclosed[name]; {
		case name == "":
		case !closes:
			unclosed[name] = append(open, tag)
			if alike[string(tag)]++; alike[string(tag)] <= 3 {
				reopened++
			}
		case len(open) > 0:
			last := string(open[len(open)-1])
			unclosed[name] = open[:len(open)-1]
			if alike[last]--; alike[last] < 3 {
				reopened--
			}
		}
	}
	return nodes
}

var formattingNames = []string{"b", "i", "u", "s", "em", "tt", "big", "code", "font", "nobr", "small", "strike", "strong"}

func formattingName(tag []byte) string {
	end := 0
	for end < len(tag) && end <= len("strong") && tag[end] > '/' {
		end++
	}
	for _, name := range formattingNames {
		if len(name) == end && bytes.EqualFold(tag[:end], []byte(name)) {
			return name
		}
	}
	return ""
}
