// Package jsonld reads the JSON-LD of a page as sites write it, which is often not valid JSON.
package jsonld

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
)

// Graph is the JSON-LD of one page. The zero Graph is empty. It never changes once built.
type Graph struct {
	// Things are the top-level objects in page order, with arrays and @graph opened.
	Things []*Value
	// Unreadable counts the scripts that could not be repaired.
	Unreadable int
}

// IsScript reports whether n is a script that holds JSON-LD.
func IsScript(n *html.Node) bool {
	const mediaType = "application/ld+json"
	if n.DataAtom != atom.Script || n.FirstChild == nil {
		return false
	}
	declared := strings.TrimSpace(dom.Attr(n, "type"))
	return len(declared) >= len(mediaType) && strings.EqualFold(declared[:len(mediaType)], mediaType)
}

// Read parses every JSON-LD script below root.
func Read(root *html.Node) Graph {
	var scripts []string
	dom.Walk(root, func(n *html.Node) bool {
		if IsScript(n) {
			scripts = append(scripts, n.FirstChild.Data)
		}
		return true
	})
	return Parse(scripts...)
}

// Parse builds the graph of a page from the bodies of its scripts.
func Parse(scripts ...string) Graph {
	var graph Graph
	var p parser
	for _, script := range scripts {
		documents, ok := p.parseScript(script)
		if !ok {
			graph.Unreadable++
		}
		for _, document := range documents {
			graph.add(document)
		}
	}
	link(p.identified)
	return graph
}

func (g *Graph) add(v *Value) {
	if v.kind == Array {
		for item := v.first; item != nil; item = item.next {
			g.add(item)
		}
		return
	}
	if v.kind != Object || v.first == nil {
		return
	}
	members := v.member("@graph")
	if members == nil || v.member("@type") != nil {
		g.Things = append(g.Things, v)
	}
	if members != nil {
		g.add(members)
	}
}

// link points each object that has an @id at the fullest object with that @id.
func link(objects []identified) {
	if len(objects) < 2 {
		return
	}
	fullest := make(map[string]identified, len(objects))
	for _, object := range objects {
		if object.members > fullest[object.id].members {
			fullest[object.id] = object
		}
	}
	for _, object := range objects {
		if target := fullest[object.id].value; target != object.value {
			object.value.target = target
		}
	}
}

// Find is the first thing of one of the given types, or nil. It looks at the top-level things,
// then at the main entities that they name.
func (g Graph) Find(types ...string) *Value {
	return g.FindFunc(func(v *Value) bool { return v.Is(types...) })
}

// FindFunc is Find with any test.
func (g Graph) FindFunc(match func(*Value) bool) *Value {
	for _, thing := range g.Things {
		if match(thing) {
			return thing
		}
	}
	for _, thing := range g.Things {
		for entity := range thing.Get("mainEntity").Items() {
			if match(entity) {
				return entity
			}
		}
	}
	return nil
}
