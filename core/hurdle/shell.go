package hurdle

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
)

// Shell is how much of its content a page leaves to scripts.
type Shell int

// A Thin page has some text of its own, which is worth returning when there is no browser.
const (
	NoShell Shell = iota
	Thin
	Empty
)

// The most text that a page can have and still be a shell, by how strong the other evidence is.
const (
	maxBesideMount  = 600
	maxBesideNotice = 300
	maxBesideSlot   = 120
)

var (
	mountIDs = []string{
		"root", "app", "__next", "__nuxt", "___gatsby", "svelte", "react-root", "react-app", "app-root", "main-app",
		"q-app", "application", "mount", "spa", "vue-app", "__docusaurus", "swagger-ui", "redoc-container",
	}
	mountAttrs   = []string{"ng-app", "ng-view", "ui-view", "data-reactroot", "v-cloak", "data-server-rendered"}
	waitingWords = []string{
		"loading", "please wait", "redirecting", "one moment", "wird geladen", "lädt", "laden", "chargement", "cargando",
		"carregando", "caricamento", "загрузка", "加载", "載入", "読み込み", "로딩",
	}
	demandWords = []string{
		"enable", "require", "need", "turn on", "disabled", "without", "not available", "aktivier", "activ", "habilit",
		"abilita", "включ", "启用", "有効", "활성",
	}
)

// IsShell judges a page as it came over HTTP.
func IsShell(root *html.Node) Shell {
	s, little := take(root)
	if !little || !s.hasScript {
		return NoShell
	}
	size := len(s.body)
	switch {
	case size == 0 && s.hasPicture && !s.emptyMount:
		return NoShell
	case isPlaceholder(s.body), size <= maxBesideSlot && asksForScripts(s.body):
		// A page may carry its real content in noscript.
		if len(s.noscript) > maxBesideMount {
			return Thin
		}
		return Empty
	case s.emptyMount && size <= maxBesideMount, s.emptySlot && size <= maxBesideSlot,
		asksForScripts(s.noscript) && size <= maxBesideNotice:
		return Thin
	}
	return NoShell
}

func asksForScripts(text string) bool {
	return strings.Contains(text, "javascript") && containsAny(text, demandWords)
}

// isPlaceholder reports whether text is nothing, or only asks the visitor to wait.
func isPlaceholder(text string) bool {
	if len(text) > 48 {
		return false
	}
	text = strings.ToLower(strings.Trim(text, " .…\u00a0"))
	return text == "" || slices.ContainsFunc(waitingWords, func(word string) bool {
		return strings.HasPrefix(text, word) || strings.HasSuffix(text, " "+word) || (word[0] > 0x7f && strings.Contains(text, word))
	})
}

func (s *survey) noteEmpty(n *html.Node) {
	id := strings.ToLower(dom.Attr(n, "id"))
	hasMountAttr := slices.ContainsFunc(n.Attr, func(attr html.Attribute) bool { return slices.Contains(mountAttrs, attr.Key) })
	isCustom := n.DataAtom == 0 && strings.Contains(n.Data, "-")
	switch {
	case slices.Contains(mountIDs, id), hasMountAttr, n.DataAtom == atom.Main && dom.FindTag(n, atom.Img) == nil,
		isCustom && (strings.HasSuffix(n.Data, "-root") || strings.HasSuffix(n.Data, "-app")):
		s.emptyMount = true
	case isCustom, id != "" && dom.IsBlock(n) && n.DataAtom != atom.Hr && dom.FindTag(n, atom.Img) == nil:
		s.emptySlot = true
	}
}
