package tex

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"

	"forage/core/dom"
	"forage/core/markdown/internal/tree"
)

// fromMathML converts presentation MathML, or the HTML or SVG that MathJax draws from it.
func fromMathML(math *html.Node) string {
	var c converter
	c.row(operands(math))
	return strings.TrimSpace(string(c.out))
}

type converter struct {
	out []byte
	// afterCommand is set when a letter would run into the name of the last command.
	afterCommand bool
}

// nameOf is the MathML element that n is or stands for, or "" for one that only lays others out.
func nameOf(n *html.Node) string {
	if n.Type != html.ElementNode {
		return ""
	}
	if n.Data == "g" {
		return dom.Attr(n, "data-mml-node")
	}
	name := strings.TrimPrefix(strings.TrimPrefix(n.Data, "mjx-"), "mml:")
	if name != "mark" && strings.HasPrefix(name, "m") || name == "texatom" || name == "semantics" || name == "none" || strings.HasPrefix(name, "annotation") {
		return name
	}
	return ""
}

func operands(n *html.Node) []*html.Node {
	var found []*html.Node
	dom.Walk(n, func(child *html.Node) bool {
		if child == n {
			return true
		}
		if nameOf(child) != "" || child.Parent == n && tree.HasText(child) {
			found = append(found, child)
			return false
		}
		return child.Data != "mjx-surd"
	})
	return found
}

// ordered lists n's operands in MathML's order, with nil for a missing one. MathJax's HTML has them
// from top to bottom.
func ordered(n *html.Node, name string) (parts [3]*html.Node) {
	found := operands(n)
	copy(parts[:], found)
	if !strings.HasPrefix(n.Data, "mjx-") {
		return parts
	}
	stacked := tree.First(n) != nil && tree.First(n).Data == "mjx-over"
	switch {
	case name == "munderover" && stacked && len(found) == 2:
		inner := ordered(parts[1], "munder")
		return [3]*html.Node{inner[0], inner[1], parts[0]}
	case name == "munderover" && stacked:
		return [3]*html.Node{parts[1], parts[2], parts[0]}
	case name == "munderover" || name == "msubsup":
		return [3]*html.Node{parts[0], parts[2], parts[1]}
	case name == "mover" && stacked || name == "mroot":
		return [3]*html.Node{parts[1], parts[0]}
	}
	return parts
}

func (c *converter) write(s string) {
	if s == "" {
		return
	}
	if c.afterCommand && (tree.IsLetter(s[0]) || s[0] >= utf8.RuneSelf) {
		c.out = append(c.out, ' ')
	}
	c.out = append(c.out, s...)
	c.afterCommand = s[0] == '\\' && tree.IsLetter(s[len(s)-1])
}

func (c *converter) row(nodes []*html.Node) {
	for _, n := range nodes {
		c.convert(n)
	}
}

func (c *converter) group(before string, n *html.Node) {
	c.write(before + "{")
	c.convert(n)
	c.write("}")
}

func (c *converter) enclose(before string, nodes []*html.Node, after string) {
	c.write(before)
	c.row(nodes)
	c.write(after)
}

func (c *converter) convert(n *html.Node) {
	if n == nil {
		return
	}
	switch name := nameOf(n); name {
	case "", "mi", "mn", "mo", "mtext", "ms":
		c.token(name, characters(n), dom.Attr(n, "mathvariant"))
	case "annotation", "annotation-xml", "mphantom", "none", "mprescripts":
	case "mspace":
		c.write(spaceOf(dom.Attr(n, "width")))
	case "mfrac":
		parts, command := ordered(n, name), `\frac`
		if thickness := dom.Attr(n, "linethickness"); thickness != "" && strings.Trim(thickness, "0.pxtem") == "" {
			command = `\genfrac{}{}{0pt}{}`
		}
		c.group(command, parts[0])
		c.group("", parts[1])
	case "msqrt":
		c.enclose(`\sqrt{`, slices.DeleteFunc(operands(n), isSurd), "}")
	case "mroot":
		parts := slices.DeleteFunc(operands(n), isSurd)
		if len(parts) == 2 && n.Data == "mjx-mroot" {
			slices.Reverse(parts)
		}
		c.enclose(`\sqrt[`, parts[min(1, len(parts)):], "]")
		c.enclose("{", parts[:min(1, len(parts))], "}")
	case "msub", "msup", "msubsup", "munder", "mover", "munderover":
		c.scripts(name, ordered(n, name))
	case "mmultiscripts":
		c.multiscripts(operands(n))
	case "mtable":
		c.table(n, "")
	case "mfenced":
		c.fenced(n)
	case "menclose":
		c.enclose(enclosureOf(dom.Attr(n, "notation"))+"{", operands(n), "}")
	case "semantics", "maction":
		c.convert(ordered(n, name)[0])
	default:
		if parts := operands(n); !c.bracketedTable(parts) {
			c.row(parts)
		}
	}
}

func isSurd(n *html.Node) bool { return nameOf(n) == "mo" && characters(n) == "√" }

// characters is the text of a token. MathJax may give it only as code points.
func characters(token *html.Node) string {
	var text strings.Builder
	dom.Walk(token, func(n *html.Node) bool {
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
		}
		code := dom.Attr(n, "data-c")
		if n.Data == "mjx-c" && n.FirstChild == nil || strings.HasPrefix(n.Data, "mjx-stretchy") {
			_, code, _ = strings.Cut(dom.Attr(n, "class"), "mjx-c")
			code, _, _ = strings.Cut(code, " ")
		}
		if code == "" {
			return true
		}
		if point, err := strconv.ParseInt(code, 16, 32); err == nil {
			text.WriteRune(rune(point))
		}
		return false
	})
	return strings.Trim(text.String(), " \t\r\n")
}

func (c *converter) scripts(name string, parts [3]*html.Node) {
	base, below, above := parts[0], parts[1], parts[2]
	if name == "msup" || name == "mover" {
		below, above = nil, parts[1]
	}
	if name == "mover" || name == "munder" {
		if command := accents[name+soleToken(parts[1])]; command != "" {
			c.group(command, base)
			return
		}
		if !takesLimits(soleToken(base)) {
			c.group(`\`+name[1:]+"set", parts[1])
			c.group("", base)
			return
		}
	}
	if soleToken(base) != "" {
		c.convert(base)
	} else {
		c.group("", base)
	}
	if below != nil {
		c.group("_", below)
	}
	if primes := soleToken(above); primes == "′" || primes == "″" {
		c.convert(above)
	} else if above != nil {
		c.group("^", above)
	}
}

// soleToken is the text of the one token that n is or wraps, or "".
func soleToken(n *html.Node) string {
	const wrappers = 4
	for depth := 0; n != nil && depth < wrappers; depth++ {
		switch nameOf(n) {
		case "mi", "mn", "mo", "mtext":
			return characters(n)
		case "mrow", "texatom", "TeXAtom", "mstyle":
			if n = tree.First(n); n != nil && tree.Next(n) == nil {
				continue
			}
		}
		break
	}
	return ""
}

func (c *converter) multiscripts(parts []*html.Node) {
	if len(parts) == 0 {
		return
	}
	pairs := func(scripts []*html.Node) {
		for i, script := range scripts {
			if nameOf(script) != "none" {
				c.group([...]string{"_", "^"}[i%2], script)
			}
		}
	}
	after := parts[1:]
	if split := slices.IndexFunc(after, func(n *html.Node) bool { return nameOf(n) == "mprescripts" }); split >= 0 {
		c.write("{}")
		pairs(after[split+1:])
		after = after[:split]
	}
	c.group("", parts[0])
	pairs(after)
}
