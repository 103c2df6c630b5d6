// Package xmltree reads XML leniently into a small tree.
//
// It stands on the HTML tokenizer, which takes the stray ampersands, control characters and HTML
// entities of real feeds in its stride, is several times faster than encoding/xml, and knows
// nothing of declared entities, so none can be expanded or fetched. Names come in lower case.
package xmltree

import (
	"context"
	"strings"

	"golang.org/x/net/html"

	"forage/core/fault"
)

const (
	// MaxDepth keeps recursion over the tree safe, and the trees built from it under 512 deep.
	MaxDepth = 200
	// MaxNodes bounds the elements, attributes and pieces of text of one tree.
	MaxNodes = 5_000_000
)

type parser struct {
	source    string
	tokenizer *html.Tokenizer
	open      []openElement
	names     map[string]string
	spare     []Node
	nodes     int
}

type openElement struct {
	node, lastChild *Node
	start           int
}

// Parse returns a node whose children are the top-level elements of source, which is UTF-8.
// complete says whether there was an element and all were closed.
func Parse(ctx context.Context, source string) (top *Node, complete bool, err error) {
	top = &Node{}
	p := parser{
		source: source, tokenizer: html.NewTokenizer(strings.NewReader(source)),
		open: []openElement{{node: top}}, names: map[string]string{},
	}
	p.tokenizer.AllowCDATA(true)
	for offset, count := 0, 0; ; count++ {
		kind := p.tokenizer.Next()
		end := offset + len(p.tokenizer.Raw())
		switch kind {
		case html.ErrorToken:
			return top, len(p.open) == 1 && top.First() != nil, nil
		case html.TextToken:
			p.add().Inner = source[offset:end]
		case html.StartTagToken, html.SelfClosingTagToken:
			p.start(kind == html.SelfClosingTagToken, end)
		case html.EndTagToken:
			p.end(offset)
		}
		offset = end
		if len(p.open) > MaxDepth {
			return nil, false, fault.New(fault.ContentTooComplex, "the file nests elements more than %d deep", MaxDepth)
		}
		if p.nodes > MaxNodes {
			return nil, false, fault.New(fault.ContentTooComplex, "the file has more than %d XML nodes in one part", MaxNodes)
		}
		if count%4096 == 0 && ctx.Err() != nil {
			return nil, false, ctx.Err()
		}
	}
}

func (p *parser) add() *Node {
	if len(p.spare) == 0 {
		p.spare = make([]Node, min(16+p.nodes, 1024))
	}
	node, parent := &p.spare[0], &p.open[len(p.open)-1]
	p.spare = p.spare[1:]
	p.nodes++
	if parent.lastChild == nil {
		parent.node.firstChild = node
	} else {
		parent.lastChild.next = node
	}
	parent.lastChild = node
	return node
}

func (p *parser) start(empty bool, contentStart int) {
	p.tokenizer.NextIsNotRawText()
	name, more := p.tokenizer.TagName()
	node := p.add()
	node.Prefix, node.Name = splitName(p.intern(name))
	for more {
		var key, value []byte
		key, value, more = p.tokenizer.TagAttr()
		node.attributes = append(node.attributes, attribute{p.intern(key), p.intern(value)})
		p.nodes++
	}
	// Sloppy feeds hold bare HTML, in which these are never closed.
	void := node.Prefix == "" && (node.Name == "br" || node.Name == "img" || node.Name == "hr")
	if !empty && !void {
		p.open = append(p.open, openElement{node: node, start: contentStart})
	}
}

// end closes the nearest open element of the name and all within it. A stray end tag is ignored.
func (p *parser) end(contentEnd int) {
	tag, _ := p.tokenizer.TagName()
	prefix, name := splitName(p.intern(tag))
	for i := len(p.open) - 1; i > 0; i-- {
		if node := p.open[i].node; node.Name == name && node.Prefix == prefix {
			for _, element := range p.open[i:] {
				element.node.Inner = p.source[element.start:contentEnd]
			}
			p.open = p.open[:i]
			return
		}
	}
}

func (p *parser) intern(text []byte) string {
	const mostNames = 4096
	known, ok := p.names[string(text)]
	if !ok {
		if known = string(text); len(p.names) < mostNames {
			p.names[known] = known
		}
	}
	return known
}

func splitName(qualified string) (prefix, name string) {
	if prefix, name, ok := strings.Cut(qualified, ":"); ok && name != "" {
		return prefix, name
	}
	return "", qualified
}
