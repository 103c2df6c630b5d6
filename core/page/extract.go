package page

import (
	"strings"

	"golang.org/x/net/html"

	"forage/core/css"
	"forage/core/dom"
	"forage/core/structured"
)

// Extract takes structured data from the page.
func (p *Page) Extract(request structured.Request) (structured.Result, error) {
	root, err := p.Tree()
	if err != nil {
		return structured.Result{}, err
	}
	return structured.Extract(root, p.URL, p.Meta, request)
}

// Attributes lists the values that the elements matching selector have for an attribute, or for its data- form.
func (p *Page) Attributes(selector, attribute string) ([]string, error) {
	selectors, err := css.Parse("selector", selector)
	if err != nil {
		return nil, err
	}
	root, err := p.Tree()
	if err != nil {
		return nil, err
	}
	matching, err := selectors.Match(root)
	if err != nil {
		return nil, err
	}
	values, attribute := []string{}, strings.ToLower(attribute)
	dom.Walk(root, func(n *html.Node) bool {
		if !matching[n] {
			return true
		}
		value, ok := dom.LookupAttr(n, attribute)
		if !ok {
			value, ok = dom.LookupAttr(n, "data-"+attribute)
		}
		if ok {
			values = append(values, value)
		}
		return true
	})
	return values, nil
}
