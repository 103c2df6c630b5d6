package listing

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/markdown/internal/tree"
)

// knownLanguages are recognised as a bare class or label. With a prefix such as language-, any name is.
var knownLanguages = func() map[string]bool {
	known := map[string]bool{}
	for name := range strings.FieldsSeq(`applescript asm astro awk bash bat c c# c++ clojure cmake coffeescript console cpp cs
		csharp css csv cuda dart diff dockerfile elisp elixir elm erlang fish fortran fsharp glsl go golang graphql groovy haskell
		hcl html http ini java javascript js json json5 jsonc jsx julia kotlin latex lean less lisp lua makefile markdown matlab
		md mdx mermaid nginx nim nix objectivec ocaml perl php plaintext powershell proto protobuf py python r racket rb ruby rust
		sass scala scheme scss sh shell solidity sql svelte swift terraform tex text toml ts tsx txt typescript vb vim vue wasm xml
		yaml yml zig zsh`) {
		known[name] = true
	}
	return known
}()

// Language names the language of a listing in lower case, or is "".
func Language(block *html.Node) string {
	const wrappers = 5
	language := ""
	inner := func(n *html.Node) bool {
		if n == block || isCode(n) {
			language = declaredBy(n, true)
		}
		return language != ""
	}
	if block.DataAtom == atom.Table {
		if cell := tree.Near(block, 12, func(n *html.Node) bool { return n.DataAtom == atom.Td }); cell != nil && tree.Next(cell) != nil {
			tree.Near(tree.Next(cell), 12, inner)
		}
	}
	if language != "" || tree.Near(block, 40, inner) != nil {
		return clean(language)
	}
	for n, depth := block.Parent, 0; n != nil && n.DataAtom != atom.Body && depth < wrappers; n, depth = n.Parent, depth+1 {
		if language = declaredBy(n, depth < 2 && tree.ContainsAny(tree.Hint(n, "class"), "highlight", "code")); language != "" {
			return clean(language)
		}
	}
	return labelled(block)
}

// labelled reads the language from the bar above the code, inside or outside the block.
func labelled(block *html.Node) string {
	if text := barText(block); text != nil {
		language, _ := readLabel(text)
		return language
	}
	for n, depth := block, 0; n != nil && depth < 5; n, depth = n.Parent, depth+1 {
		if bar := tree.Previous(n); bar != nil {
			if bar.DataAtom != atom.Div && bar.DataAtom != atom.Span || !IsChrome(bar) {
				break
			}
			language, _ := readLabel(bar)
			return language
		}
	}
	return ""
}

// declaredBy reads n's attributes. On an element that is not known to hold code, lang-en or
// data-lang="de" is about human language, so only known names count there.
func declaredBy(n *html.Node, holdsCode bool) string {
	for _, attr := range n.Attr[:min(len(n.Attr), tree.MaxAttributes)] {
		switch attr.Key {
		case "data-lang", "data-language", "language", "data-code-language", "data-enlighter-language", "data-tagsearch-lang", "syntax", "lang":
			if name := clean(attr.Val); knownLanguages[name] || holdsCode && name != "" && attr.Key != "lang" {
				return name
			}
		}
	}
	bare, afterKeyword := "", false
	for class := range strings.FieldsSeq(tree.Hint(n, "class")) {
		if afterKeyword && class != "numberSource" {
			return strings.TrimRight(class, ";")
		}
		afterKeyword = afterKeyword || class == "brush:" || class == "sourceCode" && isCode(n)
		if name, ok := strings.CutPrefix(class, "highlight-"); ok && !tree.ContainsAny(name, "source-", "text-") && dom.HasClass(n, "notranslate") {
			return name // Sphinx
		}
		if name, sure := afterPrefix(class); knownLanguages[strings.ToLower(name)] || name != "" && sure && (holdsCode || len(name) > len("en-us")) {
			return name
		}
		if holdsCode && bare == "" && knownLanguages[class] {
			bare = class
		}
	}
	return bare
}

func afterPrefix(class string) (name string, sure bool) {
	for _, prefix := range [...]string{"highlight-source-", "highlight-text-", "mw-highlight-lang-"} {
		if name, ok := strings.CutPrefix(class, prefix); ok {
			name, _, _ = strings.Cut(name, "-")
			return name, true
		}
	}
	for _, prefix := range [...]string{"language-", "lang-", "lang:", "brush:", "src-"} {
		if name, ok := strings.CutPrefix(class, prefix); ok {
			return strings.TrimRight(name, ";"), true
		}
	}
	for _, prefix := range [...]string{"highlight-", "syntax-", "code-", "type-", "sp-"} {
		if name, ok := strings.CutPrefix(class, prefix); ok {
			return strings.TrimSuffix(name, "3"), false // python3
		}
	}
	return "", false
}

// clean keeps the name fit to follow a fence.
func clean(name string) string {
	const longest = 24
	end := 0
	for end < len(name) && end <= longest && (tree.IsAlphanumeric(name[end]) || strings.IndexByte("+#-_.", name[end]) >= 0) {
		end++
	}
	switch name = strings.ToLower(name[:end]); name {
	case "none", "default", "undefined", "null", "auto", "nohighlight", "generic", "fallback":
		return ""
	}
	if end > longest {
		return ""
	}
	return name
}
