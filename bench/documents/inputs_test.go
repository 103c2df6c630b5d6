//go:build unix

package documents

import (
	"archive/zip"
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

var vocabulary = strings.Fields("the harbour office measured every tide at five posts and wrote each height into a public register before dusk")

// sentence is the same for the same seed.
func sentence(seed, words int) string {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	picked := make([]string, words)
	for i := range picked {
		picked[i] = vocabulary[random.IntN(len(vocabulary))]
	}
	return strings.Join(picked, " ")
}

func repeat(count int, piece func(i int) string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(piece(i))
	}
	return text.String()
}

func zipOf(b *testing.B, parts map[string]string) []byte {
	var body bytes.Buffer
	archive := zip.NewWriter(&body)
	for name, content := range parts {
		part, err := archive.Create(name)
		check(b, err)
		_, err = part.Write([]byte(content))
		check(b, err)
	}
	check(b, archive.Close())
	return body.Bytes()
}

func csvOf(_ *testing.B, rows int) []byte {
	return []byte("id,name,amount,day,remark\n" + repeat(rows, func(i int) string {
		return fmt.Sprintf("%d,%s,%d.50,2024-03-%02d,\"%s, %s\"\n", i, sentence(i, 2), i%977, i%28+1, sentence(i, 3), sentence(-i, 3))
	}))
}

func xlsxOf(b *testing.B, rows int) []byte {
	book := excelize.NewFile()
	money, err := book.NewStyle(&excelize.Style{NumFmt: 4})
	check(b, err)
	sheet, err := book.NewStreamWriter("Sheet1")
	check(b, err)
	for i := 1; i <= rows; i++ {
		check(b, sheet.SetRow(fmt.Sprint("A", i), []any{i, sentence(i, 2), excelize.Cell{StyleID: money, Value: float64(i) * 1.5}, i % 28, sentence(i, 6)}))
	}
	check(b, sheet.Flush())
	body, err := book.WriteToBuffer()
	check(b, err)
	return body.Bytes()
}

func docxOf(b *testing.B, paragraphs int) []byte {
	return zipOf(b, map[string]string{"word/document.xml": "<w:document><w:body>" + repeat(paragraphs, func(i int) string {
		return fmt.Sprintf(`<w:p><w:pPr><w:pStyle w:val="Body"/></w:pPr><w:r><w:t xml:space="preserve">%s </w:t></w:r>`+
			`<w:r><w:rPr><w:b/><w:sz w:val="22"/></w:rPr><w:t>%s</w:t></w:r></w:p>`, sentence(i, 40), sentence(-i, 3))
	}) + "</w:body></w:document>"})
}

func pptxOf(b *testing.B, slides int) []byte {
	parts := map[string]string{
		"ppt/presentation.xml": "<p:presentation><p:sldIdLst>" + repeat(slides, func(i int) string {
			return fmt.Sprintf(`<p:sldId r:id="r%d"/>`, i)
		}) + "</p:sldIdLst></p:presentation>",
		"ppt/_rels/presentation.xml.rels": "<Relationships>" + repeat(slides, func(i int) string {
			return fmt.Sprintf(`<Relationship Id="r%d" Target="slides/%d.xml"/>`, i, i)
		}) + "</Relationships>",
	}
	for slide := range slides {
		parts[fmt.Sprintf("ppt/slides/%d.xml", slide)] = "<p:sld><p:cSld><p:spTree><p:sp><p:txBody>" + repeat(10, func(i int) string {
			return `<a:p><a:pPr><a:buChar char="-"/></a:pPr><a:r><a:rPr lang="en"/><a:t>` + sentence(slide+i, 10) + "</a:t></a:r></a:p>"
		}) + "</p:txBody></p:sp></p:spTree></p:cSld></p:sld>"
	}
	return zipOf(b, parts)
}

func feedOf(_ *testing.B, entries int) []byte {
	return []byte("<rss><channel><title>Tides</title>" + repeat(entries, func(i int) string {
		return fmt.Sprintf("<item><title>%s</title><link>https://example.com/%d</link><pubDate>Sun, 03 Mar 2024 09:00:00 GMT</pubDate>"+
			"<description><![CDATA[%s]]></description></item>", sentence(i, 6), i, strings.Repeat("<p>"+sentence(i, 60)+` <a href="/more">more</a></p>`, 5))
	}) + "</channel></rss>")
}
