package docx

import (
	"slices"
	"strconv"
	"strings"

	"forage/core/document/internal/ooxml"
	"forage/core/document/internal/tree"
	"forage/core/document/internal/xmltree"
)

// look is the formatting that matters to structure, as styles and direct properties build it up.
type look struct {
	marks  tree.Marks
	hidden bool
	// heading is the level, or 0 for body text.
	heading     int
	quote, code bool
	list        string
	listLevel   int
	indent      int
	hasIndent   bool
}

// headingNames are what programs other than Word, which always stores the English name, call headings.
var headingNames = []string{
	"heading", "überschrift", "titre", "título", "titolo", "kop", "rubrik", "overskrift", "otsikko",
	"nagłówek", "nadpis", "заголовок", "başlık", "見出し", "标题", "標題", "제목",
}

type styles struct {
	byID  map[string]*xmltree.Node
	looks map[string]look
	// plainIsCode is set when the whole document is in a typewriter face, which then marks nothing.
	plainIsCode bool
}

func newStyles(root *xmltree.Node) *styles {
	s := &styles{byID: map[string]*xmltree.Node{}, looks: map[string]look{}}
	font := root.Child("docdefaults").Find("rfonts").Attr("ascii")
	for style := range root.All("style") {
		s.byID[style.Attr("styleid")] = style
		if own := style.Child("rpr", "rfonts").Attr("ascii"); own != "" && ooxml.IsOn(style.Attr("default")) {
			font = own
		}
	}
	s.plainIsCode = tree.IsMonospace(font)
	return s
}

// named is the look of a style, with all that it inherits.
func (s *styles) named(id string) look {
	if known, ok := s.looks[id]; ok || id == "" {
		return known
	}
	const longestChain = 32
	var chain []*xmltree.Node
	for style := s.byID[id]; style != nil && len(chain) < longestChain; style = s.byID[value(style, "basedon")] {
		chain = append(chain, style)
	}
	var result look
	if len(chain) == 0 {
		result.applyName(id)
	}
	for _, style := range slices.Backward(chain) {
		result.applyParagraph(style.Child("ppr"))
		result.applyRun(style.Child("rpr"))
		result.applyName(value(style, "name"))
	}
	s.looks[id] = result
	return result
}

func (l *look) applyName(name string) {
	name = strings.ToLower(name)
	stem := strings.TrimRight(name, " 123456789")
	if level, err := strconv.Atoi(strings.TrimSpace(name[len(stem):])); err == nil && slices.Contains(headingNames, stem) {
		l.heading = level
	}
	switch name {
	case "title":
		l.heading = 1
	case "subtitle", "author", "date":
		l.heading = 0
	case "quote", "intense quote", "block text", "quotations", "block quotation":
		l.quote = true
	case "source code", "html preformatted", "preformatted text", "code", "code block":
		l.code = true
	}
}

func (l *look) applyParagraph(properties *xmltree.Node) {
	if outline := properties.Child("outlinelvl"); outline != nil {
		const bodyText = 9
		l.heading = (min(max(outline.Int("val", bodyText), 0), bodyText) + 1) % (bodyText + 1)
	}
	if numbering := properties.Child("numpr"); numbering != nil {
		if id := value(numbering, "numid"); id != "" {
			l.list, l.hasIndent = id, false
		}
		l.listLevel = min(max(numbering.Child("ilvl").Int("val", l.listLevel), 0), listLevels-1)
	}
	if indent, ok := leftIndent(properties); ok {
		l.indent, l.hasIndent = indent, true
	}
}

func leftIndent(properties *xmltree.Node) (int, bool) {
	indent := properties.Child("ind")
	left := indent.Int("left", indent.Int("start", -1))
	return left, left >= 0
}

func (l *look) applyRun(properties *xmltree.Node) {
	for property := range properties.Children() {
		setting := property.Attr("val")
		on := setting == "" || ooxml.IsOn(setting)
		switch property.Name {
		case "b":
			l.marks = l.marks.With(tree.Bold, on)
		case "i":
			l.marks = l.marks.With(tree.Italic, on)
		case "strike", "dstrike":
			l.marks = l.marks.With(tree.Struck, on)
		case "vanish":
			l.hidden = on
		case "vertalign":
			l.marks = l.marks.With(tree.Raised, setting == "superscript").With(tree.Lowered, setting == "subscript")
		case "rfonts":
			if font := property.Attr("ascii"); font != "" {
				l.marks = l.marks.With(tree.Code, tree.IsMonospace(font))
			}
		}
	}
}

// value is the val attribute of n's child, which is how Word stores most settings.
func value(n *xmltree.Node, child string) string { return n.Child(child).Attr("val") }
