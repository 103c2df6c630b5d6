package ooxml

import (
	"strings"
	"unicode/utf8"

	"forage/core/document/internal/xmltree"
)

// Formula writes an equation on one line, such as (a+b)/2 or x^2, so that its parts stay apart.
func Formula(n *xmltree.Node) string {
	if n == nil {
		return ""
	}
	part := func(name string) string { return Formula(n.Child(name)) }
	sign := func(name, usual string) string {
		if setting := n.Child(n.Name+"pr", name); setting != nil {
			return setting.Attr("val")
		}
		return usual
	}
	switch n.Name {
	case "t":
		return n.Text()
	case "del":
		return ""
	case "f":
		return grouped("", part("num")) + grouped("/", part("den"))
	case "sup":
		return grouped("^", joinFormulas(n, ""))
	case "sub", "lim":
		return grouped("_", joinFormulas(n, ""))
	case "rad":
		return grouped("", part("deg")) + grouped("√", part("e"))
	case "nary":
		return sign("chr", "∫") + part("sub") + part("sup") + " " + part("e")
	case "d":
		return sign("begchr", "(") + joinFormulas(n, sign("sepchr", "|")) + sign("endchr", ")")
	case "func", "mr":
		return joinFormulas(n, " ")
	case "m", "eqarr":
		return joinFormulas(n, "; ")
	}
	return joinFormulas(n, "")
}

func joinFormulas(n *xmltree.Node, separator string) string {
	var parts []string
	for child := range n.Children() {
		if text := Formula(child); text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, separator)
}

func grouped(operator, operand string) string {
	switch {
	case operand == "":
		return ""
	case utf8.RuneCountInString(operand) == 1 || strings.Trim(operand, "0123456789") == "":
		return operator + operand
	}
	return operator + "(" + operand + ")"
}
