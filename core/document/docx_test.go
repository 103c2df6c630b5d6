package document

import (
	"strings"
	"testing"

	"forage/core/fault"
)

const (
	wordStyles = `<w:styles>
		<w:style w:styleId="berschrift2"><w:name w:val="heading 2"/></w:style>
		<w:style w:styleId="Mine"><w:name w:val="Mine"/><w:basedOn w:val="berschrift2"/></w:style>
		<w:style w:styleId="T3"><w:name w:val="Titre 3"/></w:style>
		<w:style w:styleId="Toc"><w:basedOn w:val="berschrift2"/><w:pPr><w:outlineLvl w:val="9"/></w:pPr></w:style>
		<w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style>
		<w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style></w:styles>`
	wordNumbering = `<w:numbering><w:abstractNum w:abstractNumId="0">
		<w:lvl w:ilvl="0"><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl>
		<w:lvl w:ilvl="1"><w:numFmt w:val="lowerRoman"/><w:lvlText w:val="%1.%2"/></w:lvl></w:abstractNum>
		<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
		<w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num></w:numbering>`
)

func wordFile(body string) []byte {
	return zipOf(map[string]string{
		"word/document.xml": "<w:document><w:body>" + body + "</w:body></w:document>",
		"word/styles.xml":   wordStyles, "word/numbering.xml": wordNumbering,
		"word/_rels/document.xml.rels": `<Relationships><Relationship Id="s" Type="x/styles" Target="styles.xml"/>
			<Relationship Id="n" Type="x/numbering" Target="/word/numbering.xml"/>
			<Relationship Id="near" Target="b.docx" TargetMode="External"/>
			<Relationship Id="script" Target="javascript:alert(1)" TargetMode="External"/></Relationships>`,
	})
}

func run(text string) string { return "<w:r><w:t>" + text + "</w:t></w:r>" }

func para(properties string, content ...string) string {
	return "<w:p><w:pPr>" + properties + "</w:pPr>" + strings.Join(content, "") + "</w:p>"
}

func styled(id string) string { return `<w:pStyle w:val="` + id + `"/>` }

func listed(id, level string) string {
	return `<w:numPr><w:ilvl w:val="` + level + `"/><w:numId w:val="` + id + `"/></w:numPr>`
}

func fieldMark(kind string) string { return `<w:r><w:fldChar w:fldCharType="` + kind + `"/></w:r>` }

var textBox = "<w:txbxContent>" + para("", run("boxed")) + "</w:txbxContent>"

var wordCases = map[string]struct{ body, want string }{
	"localised and inherited headings": {
		para(styled("berschrift2"), run("a")) + para(styled("Mine"), run("b")) + para(styled("T3"), run("c")) +
			para(styled("Toc"), run("d")) + para(styled("Loop"), run("e")) + para(`<w:outlineLvl w:val="3"/>`, run("f")),
		"<h2>a</h2><h2>b</h2><h3>c</h3><p>d</p><p>e</p><h4>f</h4>",
	},
	"numbers go on past a paragraph, and restart": {
		para(listed("1", "0"), run("a")) + para("", run("aside")) + para(listed("1", "0"), run("b")) + para(listed("2", "0"), run("c")),
		`<ol><li>a</li></ol><p>aside</p><ol start="2"><li>b</li></ol><ol><li>c</li></ol>`,
	},
	"headings and clauses keep their numbers": {
		para(styled("Mine")+listed("1", "0"), run("a")) + para(listed("1", "1"), run("b")) + para(listed("1", "1"), run("c")),
		"<h2>1. a</h2><p>1.i b</p><p>1.ii c</p>",
	},
	"tracked changes are accepted": {
		para(`<w:rPr><w:del/></w:rPr>`, run("one "), "<w:del><w:r><w:delText>old</w:delText></w:r></w:del><w:moveFrom>", run("moved"), "</w:moveFrom>") +
			para(`<w:pPrChange><w:pPr>`+styled("Mine")+`</w:pPr></w:pPrChange>`, "<w:ins>", run("new"), "</w:ins>"),
		"<p>one new</p>",
	},
	"hidden text": {
		para("", run("a"), `<w:r><w:rPr><w:vanish/></w:rPr><w:t>b</w:t></w:r><w:r><w:rPr><w:rStyle w:val="Secret"/></w:rPr><w:t>c</w:t></w:r>`,
			`<w:r><w:rPr><w:vanish w:val="0"/></w:rPr><w:t>d</w:t></w:r>`),
		"<p>ad</p>",
	},
	"links": {
		para("", `<w:hyperlink r:id="near" w:anchor="x">`, run("a"), `</w:hyperlink><w:hyperlink r:id="script">`, run("b"), "</w:hyperlink>",
			fieldMark("begin"), `<w:r><w:instrText> HYPERLINK \o "a tip" "https://exam</w:instrText></w:r><w:r><w:instrText>ple.org/" \l "y"</w:instrText></w:r>`,
			fieldMark("separate"), run("c"), fieldMark("end"), run("d")),
		`<p><a href="https://example.com/files/b.docx#x">a</a>b<a href="https://example.org/#y">c</a>d</p>`,
	},
	"a text box comes once": {
		para("", run("a"), "<w:r><mc:AlternateContent><mc:Choice><w:drawing>", textBox, "</w:drawing></mc:Choice><mc:Fallback><w:pict>", textBox,
			"</w:pict></mc:Fallback></mc:AlternateContent></w:r>"),
		"<p>a</p><p>boxed</p>",
	},
	"split runs, symbols and content controls": {
		"<w:sdt><w:sdtContent>" + para("", `<w:r><w:rPr><w:b/></w:rPr><w:t>A &amp;</w:t></w:r><w:r><w:rPr><w:b/></w:rPr><w:sym w:font="Symbol" w:char="F0B3"/></w:r>`) + "</w:sdtContent></w:sdt>",
		"<p><strong>A &amp;≥</strong></p>",
	},
	"a deleted row and a late first cell": {
		`<w:tbl><w:tr><w:trPr><w:del/></w:trPr><w:tc>` + para("", run("gone")) + `</w:tc></w:tr><w:tr><w:trPr><w:gridBefore w:val="1"/></w:trPr><w:tc>` +
			para("", run("a")) + para("", run("b")) + "</w:tc></w:tr></w:tbl>",
		"<table><tbody><tr><th></th><th><p>a</p><p>b</p></th></tr></tbody></table>",
	},
}

func TestWordFeatures(t *testing.T) {
	for name, c := range wordCases {
		t.Run(name, func(t *testing.T) { wantHTML(t, convert(t, DOCX, wordFile(c.body), origin), c.want) })
	}
}

func TestADocumentWithoutTextSaysSo(t *testing.T) {
	wantWarning(t, convert(t, DOCX, wordFile(para("", "<w:r><w:drawing/></w:r>")), origin), "no text")
}

func TestNestedTablesStayWithinTheDepth(t *testing.T) {
	nested := func(depth int) []byte {
		return wordFile(strings.Repeat("<w:tbl><w:tr><w:tc>", depth) + para("", run("core")) + strings.Repeat("</w:tc></w:tr></w:tbl>", depth))
	}
	if got := blocks(convert(t, DOCX, nested(60), origin), ""); !strings.Contains(got, "core") {
		t.Error("the innermost cell is lost")
	}
	wantFault(t, DOCX, nested(1000), fault.ContentTooComplex, "deep")
}
