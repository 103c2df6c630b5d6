package document

import (
	"bytes"
	"encoding/csv"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/text/encoding/unicode"

	"forage/core/dom"
	"forage/core/fault"
)

func TestCSVAsPeopleSaveIt(t *testing.T) {
	const want = "name|sum/Zoë|1,5/Bob|2"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("name\tsum\r\nZoë\t1,5\r\nBob\t2\r\n")
	for name, body := range map[string]string{
		"commas":              "name,sum\nZoë,\"1,5\"\nBob,2\n",
		"semicolons":          "name;sum\r\nZoë;1,5\r\nBob;2",
		"bars":                "name|sum\nZoë|1,5\nBob|2",
		"sep line":            "\uFEFFsep=^\r\nname^sum\nZoë^1,5\nBob^2",
		"lone returns":        "name;sum\rZoë;1,5\rBob;2\r",
		"Windows-1252":        "name;sum\nZo\xEB;1,5\nBob;2\x1a",
		"UTF-16":              wide,
		"padding":             "name , sum\nZoë , \"1,5\" \nBob , 2",
		"empty rows, columns": ";;;\n;name;;sum;\n\n;Zoë;;1,5;\n;;;\n;Bob;;2;",
	} {
		t.Run(name, func(t *testing.T) {
			doc := convert(t, CSV, []byte(body), origin)
			wantOutline(t, doc, want)
			wantWarning(t, doc, "")
		})
	}
}

func TestCSVShapes(t *testing.T) {
	for name, c := range map[string]struct{ body, want, warning string }{
		"title":              {"Sales, 2024\n\na;b\n1;2\n3;4", "<p>Sales, 2024</p>a|b/1|2/3|4", ""},
		"labelled preamble":  {"Report,,\nDate,today,\n,,\na,b,c\n1,2,3", "<p>Report</p><p>Date today</p>a|b|c/1|2|3", ""},
		"header over names":  {",sum\nAnn,1\nBob,2", "|sum/Ann|1/Bob|2", ""},
		"one column":         {"name\nAnn\nBob", "name/Ann/Bob", ""},
		"ragged":             {"a,b\n1\n2,3,4\n5,6", "a|b|/1||/2|3|4/5|6|", ""},
		"line break":         {"a,b\n\"x\ny\",2", "a|b/x<br/>y|2", ""},
		"markup stays text":  {"a,b\n<i>,2", "a|b/&lt;i&gt;|2", ""},
		"inches":             {"a,b\n5\" nail,\"x, y\"", `a|b/5" nail|x, y`, ""},
		"quoted first word":  {"a\tb\n\"Big\" day\t1\n\"x\"\t2", `a|b/"Big" day|1/x|2`, ""},
		"quote never closed": {"a,b\n\"open,1\nnext,2", `a|b/"open|1/next|2`, "Line 2"},
		"no values":          {",,\n", "", "no values"},
	} {
		t.Run(name, func(t *testing.T) {
			doc := convert(t, CSV, []byte(c.body), origin)
			wantOutline(t, doc, c.want)
			wantWarning(t, doc, c.warning)
		})
	}
}

func TestWhatACSVWriterWroteIsReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "é", "7", ",", ";", "|", `"`, " ", "\n", "\t"}
	for range 300 {
		var body bytes.Buffer
		var want []string
		writer, width := csv.NewWriter(&body), 2+random.IntN(4)
		writer.Comma = rune(",;\t|"[random.IntN(4)])
		for row := range 8 {
			fields := make([]string, width)
			for i := range fields {
				fields[i] = "x"
				for range min(row, random.IntN(3)) {
					fields[i] += pieces[random.IntN(len(pieces))] + "y"
				}
				want = append(want, dom.FoldSpace(fields[i]))
			}
			_ = writer.Write(fields)
		}
		writer.Flush()
		var got []string
		dom.Walk(convert(t, CSV, body.Bytes(), origin).Root, func(n *html.Node) bool {
			if n.DataAtom == atom.Td || n.DataAtom == atom.Th {
				got = append(got, dom.Text(n))
			}
			return true
		})
		if !slices.Equal(got, want) {
			t.Fatalf("%q\n got %q\nwant %q", body.String(), got, want)
		}
	}
}

// workbook is a real one whose first sheet has other content.
func workbook(t testing.TB, rows, after string) map[string]string {
	parts := partsOf(t, "xlsxwriter.xlsx")
	parts["xl/worksheets/sheet1.xml"] = `<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>` +
		rows + "</sheetData>" + after + "</worksheet>"
	return parts
}

func TestMergesSkipTheRowsAndColumnsThatAreLeftOut(t *testing.T) {
	rows := `<row r="1"><c r="A1"><v>1</v></c><c r="B1"><v>2</v></c></row><row r="2"><c r="B2"><v>3</v></c><c r="E2"><v>4</v></c></row>` +
		`<row r="5"><c r="A5"><v>5</v></c><c r="B5"><v>6</v></c><c r="E5"><v>7</v></c></row><row r="9"><c r="B9"><v>8</v></c></row>`
	merges := `<mergeCells><mergeCell ref="A1:A2"/><mergeCell ref="B1:XFD1"/><mergeCell ref="A5:A1048576"/></mergeCells>`
	wantHTML(t, convert(t, XLSX, zipOf(workbook(t, rows, merges)), origin), `<h2>Sales</h2><table><thead>`+
		`<tr><th rowspan="2">1</th><th colspan="2">2</th></tr><tr><th>3</th><th>4</th></tr></thead><tbody>`+
		`<tr><td rowspan="2">5</td><td>6</td><td>7</td></tr><tr><td>8</td><td></td></tr></tbody></table>`)
}

func TestSheetsPastTheLimitsAreRefused(t *testing.T) {
	wantFault(t, CSV, bytes.Repeat([]byte("a,"), 200_000), fault.ContentTooComplex, "fields")
	// One wide row makes every other row as wide.
	wantFault(t, CSV, []byte(strings.Repeat("a,", 3000)+strings.Repeat("\n1,2", 1000)), fault.ContentTooComplex, "cells")

	parts := workbook(t, strings.Repeat(`<row><c t="s"><v>0</v></c></row>`, 300), "")
	parts["xl/sharedStrings.xml"] = strings.Replace(parts["xl/sharedStrings.xml"], "<t>", "<t>"+strings.Repeat("a", 1<<20), 1)
	wantFault(t, XLSX, zipOf(parts), fault.ContentTooComplex, "of text")
}
