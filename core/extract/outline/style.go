package outline

import (
	"hash/maphash"
	"strings"

	"golang.org/x/net/html"
)

const (
	// longestName bounds the work on one attribute.
	longestName = 256
	maxNames    = 32
)

var styleSeed = maphash.MakeSeed()

// style is the index of n's style. Names are cut into tokens once for all the elements that share them.
func (w *walker) style(n *html.Node) int32 {
	key := uint64(n.DataAtom)
	if key == 0 {
		key = maphash.String(styleSeed, n.Data)
	}
	for i := range n.Attr {
		if attr := &n.Attr[i]; isName(attr.Key) {
			key = Mix(Mix(key, uint64(len(attr.Key))<<32), maphash.String(styleSeed, clip(attr.Val)))
		}
	}
	number, first := w.styles.Number(key)
	if first {
		w.page.addStyle(n)
	}
	return number
}

func isName(key string) bool {
	switch key {
	case "class", "id", "role", "itemprop", "itemtype", "aria-hidden", "data-testid", "data-component", "slot", "rel":
		return true
	}
	return false
}

func clip(value string) string {
	return value[:min(len(value), longestName)]
}

func (p *Page) addStyle(n *html.Node) {
	start := len(p.Names)
	style := Style{Kind: Token("<", n.Data)}
	p.Names = append(p.Names, style.Kind)
	if n.DataAtom == 0 {
		p.addNames(n.Data, start)
	}
	for i := range n.Attr {
		key, value := n.Attr[i].Key, clip(n.Attr[i].Val)
		if !isName(key) || value == "" {
			continue
		}
		style.Named = true
		switch key {
		case "class":
			style.Kind = style.Kind*prime ^ p.addNames(value, start)
		case "id", "data-testid", "data-component", "slot":
			p.addNames(value, start)
		default:
			p.Names = append(p.Names, Token(key, value[strings.LastIndexByte(value, '/')+1:]))
		}
		style.Is |= contextOf(key, value)
	}
	style.Tokens = Span{int32(start), int32(len(p.Names))}
	// These two carry the classes of the whole page, such as "comments-open".
	if n.Data != "body" && n.Data != "html" {
		for _, token := range p.Names[start:] {
			style.Is |= conventions[token]
		}
	}
	p.Styles = append(p.Styles, style)
}

func contextOf(key, value string) Context {
	switch {
	case key == "role":
		return contextOfRole(value)
	case key == "aria-hidden" && value == "true":
		return InAriaHidden
	case key == "itemprop" && (value == "articleBody" || value == "text" || value == "description"):
		return InBody
	}
	return 0
}

// addNames adds each name of a list and each of its parts: "post-body2" and "postBody" both give
// "postbody", "post" and "body". It returns the first name's token.
func (p *Page) addNames(list string, start int) (first uint32) {
	name, part, parts, letters := offset, offset, 0, 0
	afterLower := false
	for i := 0; i <= len(list) && len(p.Names)-start < maxNames; i++ {
		c := byte(' ')
		if i < len(list) {
			c = list[i]
		}
		lower, upper := c-'a' < 26, c-'A' < 26
		if letters > 0 && !lower && (!upper || afterLower) {
			if parts++; letters > 1 {
				p.Names = append(p.Names, part)
			}
			part, letters = offset, 0
		}
		afterLower = lower
		if lower || upper {
			name, part = (name^uint32(c|' '))*prime, (part^uint32(c|' '))*prime
			letters++
		} else if c <= ' ' && parts > 0 {
			if parts > 1 {
				p.Names = append(p.Names, name)
			}
			if first == 0 {
				first = name
			}
			name, parts = offset, 0
		}
	}
	return first
}

// The constants of the FNV-1a hash. Models depend on them.
const (
	offset uint32 = 2166136261
	prime  uint32 = 16777619
)

// Token hashes a value, in either letter case, under the name of its kind.
func Token(kind, value string) uint32 {
	hash := offset
	for _, s := range [...]string{kind, value} {
		for i := range len(s) {
			hash = (hash ^ uint32(s[i]|' ')) * prime
		}
	}
	return hash
}
